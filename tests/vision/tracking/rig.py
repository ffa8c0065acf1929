"""A simulated table under the pipeline."""

from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from itertools import chain

import numpy as np

from tests.vision.filming import SMALL, scene_of, staged
from vision.capture.cameras import Frame
from vision.pipeline import Pipeline
from vision.settings import CameraSettings
from vision.sightings import Sighting, Usability
from vision.synthetic.rng import Rng

PACK = ["5H", "4H", "KS", "9C", "AD"]
WIDE = staged(size_px=(640, 360), card_share=0.4, centre=(0.3, 0.5), distance_mm=450)
"""Both piles are in view."""
BARE = replace(WIDE, box=None, piles=((80, 0), (155, 4)))


class Table:
    """With `loaded`, the first card has settled."""

    def __init__(self, reader, cards=PACK, stage=SMALL, loaded=True, corners=None, **scene):
        self.scene = scene_of(cards, stage, **scene)
        self.pipeline = Pipeline(reader, CameraSettings(corners=corners))
        self.frame, self.events = 0, []
        if loaded:
            self.opening = self.play(self.rest(0.5), self.scene.load(cards), self.rest(0.6))

    def copy(self):
        """The reader and the networks keep nothing from frame to frame, so they are shared."""
        locator = self.pipeline._locator
        shared = self.pipeline.reader, locator, locator.inspector, self.scene._textures
        copies = {id(one): one for one in shared}
        for rng in (self.scene._rng, self.scene._sensor._rng):
            # NumPy would copy it as a plain Generator.
            copies[id(rng)] = Rng(0)
            copies[id(rng)].bit_generator.state = rng.bit_generator.state
        return deepcopy(self, copies)

    def rest(self, seconds=0.4):
        return self.scene.rest(round(seconds * self.scene.fps))

    def play(self, *moves, frozen=False):
        """Returns what the moves showed, as "4H pulled" or "empty found"."""
        self.events = []
        for picture in chain(*moves):
            time_s = self.frame / self.scene.fps
            self.events += self.pipeline.see(Frame(picture, self.frame, time_s, frozen))
            self.frame += 1
        return [f"{one.card or one.shows} {one.transition.name.lower()}" for one in self.sightings]

    @property
    def sightings(self):
        return [event for event in self.events if isinstance(event, Sighting)]

    @property
    def causes(self):
        return [event.cause for event in self.events if isinstance(event, Usability)]

    def miss(self, *moves):
        self.frame += sum(1 for _ in chain(*moves))

    def pull(self, frames=6, **how):
        return self.play(self.scene.pull(frames, **how), self.rest(0.6))

    def aim_error(self):
        """In widths of the window."""
        found, true = np.array(self.pipeline.corners), self.scene.window_corners
        error_px = np.linalg.norm(found[:, None] - true, axis=2).min(axis=1).max()
        return error_px / np.linalg.norm(true[0] - true[1])


def loaded_table(reader, stage=SMALL, pulls=0, **scene):
    """A table on which PACK has been loaded. The opening is filmed once, and then copied."""
    return _opened(reader, stage, pulls, **scene).copy()


@lru_cache(maxsize=8)
def _opened(reader, stage, pulls, **scene):
    table = Table(reader, stage=stage, **scene)
    for _ in range(pulls):
        table.pull()
    return table
