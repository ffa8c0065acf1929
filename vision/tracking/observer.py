"""One plain record a frame of what lies in one place. The network runs only when something moves."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.locating.inspector import Inspection, Inspector, State, crop_of
from vision.locating.region import Region, distance_between
from vision.pictures import Image, Quad, sampling_of
from vision.tracking.appearance import Appearance
from vision.tracking.thresholds import THRESHOLDS

_SAMPLE_PX = (40, 56)
_LEAST_MOTION_LEVELS = 7


@dataclass(frozen=True, eq=False)
class Observation:
    state: State
    certain: bool = False
    slide: float | None = None
    """The share of the window that a sliding card has left. None if the whole pack is moving."""
    occlusion: float = 0.0
    card_share: float = 0.0
    boxed: bool = False
    quad: Quad | None = None
    appearance: Appearance | None = None
    """These two are given for a seated face."""
    changed: bool = True
    """The picture differs from the one before."""


NOTHING_SEEN = Observation(State.UNSEEN)


class Observer:
    def __init__(self, region: Region, inspector: Inspector) -> None:
        self.region, self._inspector = region, inspector
        self._inspected: tuple[Quad, Image, Image, float] | None = None
        """The region when last inspected, how to sample it, the sample, and what change counts."""
        self._repeat = NOTHING_SEEN
        self._displaced: Quad | None = None

    def observe(self, image: Image) -> Observation:
        quad = self.region.quad
        if self._inspected and self._inspected[0] is quad:
            _, sampling, earlier, least_change = self._inspected
            sample = _sample(image, sampling)
            if self._displaced is None and cv2.norm(sample, earlier, cv2.NORM_INF) < least_change:
                return self._repeat
        observation = self._inspect(image)
        sampling = sampling_of(self.region.quad, _SAMPLE_PX)
        sample = _sample(image, sampling)
        least_change = THRESHOLDS.motion * cv2.norm(sample, cv2.NORM_INF)
        self._inspected = (
            self.region.quad,
            sampling,
            sample,
            max(least_change, _LEAST_MOTION_LEVELS),
        )
        self._repeat = replace(observation, changed=False)
        return observation

    def _inspect(self, image: Image) -> Observation:
        quad, displaced, self._displaced = self.region.quad, self._displaced, None
        found = self._inspector.inspect(crop := crop_of(image, quad), quad)
        occlusion = float(np.count_nonzero(found.occluded > 0.5)) / found.occluded.size
        if found.has_corners and found.error > THRESHOLDS.corner_error + 0.2 * occlusion:
            again = self._inspector.refine(image, found.quad)
            at_rest = displaced is not None and (
                distance_between(again.quad, displaced) < THRESHOLDS.corner_rest
            )
            if again.state is found.state and again.error < THRESHOLDS.corner_error:
                if not at_rest:
                    self._displaced = again.quad
                    if found.state is State.SEATED:
                        return Observation(State.SLIDING, card_share=found.card_share)
                else:
                    found, quad = again, again.quad
                    crop = crop_of(image, quad)
                    self._follow(found, occlusion, share=1)
        elif found.has_corners and occlusion < THRESHOLDS.clear:
            self._follow(found, occlusion, share=0.5)
            quad = self.region.quad
        seated = found.state is State.SEATED
        return Observation(
            found.state,
            found.certainty > THRESHOLDS.certain,
            found.slide if found.state is State.SLIDING else None,
            occlusion,
            found.card_share,
            found.boxed,
            quad if seated else None,
            Appearance(crop, found.occluded) if seated else None,
        )

    def _follow(self, found: Inspection, occlusion: float, share: float) -> None:
        # A bare card under a finger may be on its way to a pile, and must not take the region along.
        if self.region.boxed or occlusion < THRESHOLDS.clear:
            self.region.move_towards(found.quad, share)
            self.region.vote(boxed=found.boxed)


def _sample(image: Image, sampling: Image) -> Image:
    fine = cv2.warpPerspective(image, sampling, _SAMPLE_PX, flags=cv2.WARP_INVERSE_MAP | 1)
    return cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
