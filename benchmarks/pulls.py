"""Whole deals in full motion, each with its own pack, box, camera, light and frame rate.

    FARO_SAMPLES=FOLDER python benchmarks/pulls.py [--deals 20] [--rough] [--alike]

Each pack is enrolled from one sorted pass through the same box, and then dealt shuffled. The faces
are photographs. The box, the hand and the motion are drawn.
"""

import argparse
import math
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random

from faro_hw.sim.scene import Frames, Look, Picture, Scene
from faro_hw.table.decide import FLAGS
from vision.capture.cameras import Frame
from vision.enrollment.deck import Deck
from vision.enrollment.folders import faces_in
from vision.enrollment.labels import read_labels
from vision.enrollment.passes import Enroller
from vision.errors import VisionError
from vision.names import SORTED_PACK
from vision.recognition.reader import EnrolledReader
from vision.settings import CameraSettings
from vision.sightings import Sighting, Transition
from vision.watcher import Watcher

PACKS = (
    *("webcam-enroll", "deck-antique", "deck-french-grey", "deck-dim", "deck-small"),
    *("deck-four-index", "deck-yellow", "art-classic", "art-jumbo"),
)
FRAME_RATES = (30, 15, 30, 25, 60)
MOST_FRAMES_LATE = 3
LAST_OF_A_PULL = 0.17
"""For this share of a pull's frames, nine tenths of the next card show. It may be named then."""


@cache
def faces_of(pack: str) -> dict[str, Picture]:
    labelled = read_labels(Path(os.environ["FARO_SAMPLES"]) / "cards" / pack)
    return faces_in({each.card: each.path for each in labelled if each.card})


@dataclass
class Deal:
    scene: Scene
    order: Sequence[str]
    fps: int
    rng: Random
    rough: bool = False
    clear_from: list[int] = field(default_factory=list)
    """For each card, and then for the empty box, the first frame in which it lies clear."""
    shown_from: list[int] = field(default_factory=list)
    """For each card after the first, and the empty box, the first frame that may name it."""
    filmed: int = 0

    def frames(self) -> Iterator[Frame]:
        for move in self._moves():
            for image in move:
                yield Frame(image, self.filmed, self.filmed / self.fps)
                self.filmed += 1

    def _lasting(self, least_s: float, most_s: float) -> int:
        return max(3, round(self.rng.uniform(least_s, most_s) * self.fps))

    def _moves(self) -> Iterator[Frames]:
        yield self.scene.rest(self._lasting(0.5, 0.7))
        yield self.scene.load(self.order, self._lasting(0.6, 0.9))
        for _ in self.order:
            self.clear_from.append(self.filmed)
            yield self.scene.rest(self._lasting(0.2, 0.35))
            if self.rough and self.rng.random() < 0.25:
                yield self._mishap()
                yield self.scene.rest(self._lasting(0.2, 0.35))
            frames = self._lasting(0.13, 0.3)
            yield self.scene.pull(frames)
            self.shown_from.append(self.filmed - math.ceil(LAST_OF_A_PULL * frames))
        self.clear_from.append(self.filmed)
        yield self.scene.rest(self._lasting(0.5, 0.6))

    def _mishap(self) -> Frames:
        scene, between = self.scene, self.rng.uniform
        # A knock lands the box near the middle, so that many knocks cannot lose it.
        x, y = (
            (between(0.47, 0.53) - at) * side
            for at, side in zip(scene.look.centre, scene.look.size_px, strict=True)
        )
        level = between(0.6, 0.95)
        light = (level * between(0.8, 1), level * between(0.9, 1), level * between(0.8, 1))
        mishaps = (
            scene.cover(self._lasting(0.2, 0.8)),
            scene.finger(self._lasting(0.3, 0.8), (between(0.3, 0.7), between(0.3, 0.7))),
            scene.push_back(self._lasting(0.3, 0.6), between(0.1, 0.4)),
            scene.nudge(x, y, between(-3, 3), self.rng.randint(1, 3)),
            scene.relight(light, self._lasting(0.1, 0.8)),
        )
        return self.rng.choice(mishaps)


def enrolled(deal: Deal) -> Deck:
    enroller = Enroller(CameraSettings())
    for frame in deal.frames():
        enroller.see(frame)
    return enroller.deck()


def outcomes(deal: Deal, deck: Deck) -> Iterator[tuple[str, str]]:
    """How each card fared, and which it was."""
    settings = CameraSettings()
    watcher = Watcher(EnrolledReader(deck), settings)
    events = [event for frame in deal.frames() for event in watcher.see(frame)]
    sightings = [event for event in events if isinstance(event, Sighting)]
    spans = pairwise([deal.clear_from[0] - 1, *deal.shown_from])
    for card, start, (first, end) in zip(deal.order, deal.clear_from, spans, strict=False):
        seen = [each for each in sightings if first <= each.frame < end]
        where = f"{card} at frame {start}"
        if any(each.card not in (card, None) for each in seen):
            yield "wrong", where
        elif not seen:
            yield "missed", where
        elif any(each.card is None for each in seen):
            yield "refused", where
        elif any(each.transition is Transition.PULLED for each in seen[1:]):
            yield "counted twice", where
        elif FLAGS[seen[0].transition].blind and card != deal.order[0]:
            yield "after a gap", where
        else:
            yield "late" if seen[0].frame - start > MOST_FRAMES_LATE else "right", where
    if not sightings or sightings[-1].shows != "empty":
        yield "empty box not seen", "at the end"


def alike_in_a_row(rng: Random) -> list[str]:
    """The hardest order: one card's pips, slid along, can pass for those of the next."""
    runs = [[rank + suit for rank in ranks] for suit in "SHDC" for ranks in ("6789T45", "A23JQK")]
    return [card for run in runs for card in rng.sample(run, len(run))]


def deals_for(seed: int, rough: bool, alike: bool = False) -> tuple[str, Deal, Deal]:
    """The pack's name, its sorted pass and its deal."""
    pack, fps = PACKS[seed % len(PACKS)], FRAME_RATES[seed % len(FRAME_RATES)]
    faces, look = faces_of(pack), Look.random(seed)
    shuffled = Random(seed).sample(SORTED_PACK, len(SORTED_PACK))
    order = alike_in_a_row(Random(seed)) if alike else shuffled
    return (
        pack,
        Deal(Scene(faces, look, seed), SORTED_PACK, fps, Random(seed)),
        Deal(Scene(faces, look, seed + 1), order, fps, Random(seed + 1), rough),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--rough", action="store_true", help="a mishap after one card in four")
    parser.add_argument("--alike", action="store_true", help="like cards follow each other")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for seed in range(options.first_seed, options.first_seed + options.deals):
        pack, sorted_pass, deal = deals_for(seed, options.rough, options.alike)
        try:
            results = list(outcomes(deal, enrolled(sorted_pass)))
        except VisionError as error:
            results = [("pack not enrolled", f"({error})")]
        total.update(outcome for outcome, _ in results)
        faults = [f"{outcome}: {where}" for outcome, where in results if outcome != "right"]
        width, height = deal.scene.look.size_px
        summary = "; ".join(faults[:6]) or "all right"
        print(f"{seed} {pack}, {width}x{height} at {deal.fps}: {summary}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in total.most_common()))


if __name__ == "__main__":
    main()
