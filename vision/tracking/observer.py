"""One plain record a frame of what lies in one place. The network runs only when it moves."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.locating.inspector import Inspection, Inspector, State, crop_of
from vision.locating.region import Region, distance_between
from vision.pictures import Image, Quad, area_of, sampling_of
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
    """Of a seated face or an empty window."""
    appearance: Appearance | None = None
    paused_at: float | None = None
    """For a face that is taken as seated only because it keeps still, the slide that it seems."""
    side: float = 0.0
    """Of a sliding card, from -1 on the left of the window to 1 on the right."""
    changed: bool = True
    """The picture differs from the one before."""


NOTHING_SEEN = Observation(State.UNSEEN)


class MotionDetector:
    """Whether a place has changed since this was made, by more than the exposure."""

    def __init__(self, image: Image, quad: Quad) -> None:
        self._sampling = sampling_of(quad, _SAMPLE_PX)
        self._first = self._sample(image)
        self._level = cv2.norm(self._first, cv2.NORM_L1) + 1
        white = cv2.norm(self._first, cv2.NORM_INF)
        self._least = max(THRESHOLDS.motion * white, _LEAST_MOTION_LEVELS)

    def has_changed(self, image: Image, tolerance: float) -> bool:
        sample = self._sample(image)
        gain = min(1.3, max(0.77, self._level / (cv2.norm(sample, cv2.NORM_L1) + 1)))
        levelled = cv2.convertScaleAbs(sample, alpha=gain)
        return cv2.norm(levelled, self._first, cv2.NORM_INF) > tolerance * self._least

    def _sample(self, image: Image) -> Image:
        backwards = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        fine = cv2.warpPerspective(image, self._sampling, _SAMPLE_PX, flags=backwards)
        return cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


class Observer:
    def __init__(self, region: Region, inspector: Inspector) -> None:
        self.region, self._inspector = region, inspector
        self._motion: MotionDetector | None = None
        self._last, self._looked_twice = NOTHING_SEEN, False
        self._displaced: Quad | None = None
        """Where the last frame's corners were, if far from the region."""
        self._may_rest = False
        """A slide filled the window in the last frame."""
        self._settled: dict[State, Appearance] = {}
        """The floor and a face, as last seen clear."""

    def observe(self, image: Image) -> Observation:
        last = self._last
        undecided = self._displaced is not None or self._may_rest
        # Whether it is at rest takes a second look, even if nothing has changed.
        second_look = undecided and last.state is State.SLIDING and not self._looked_twice
        # A fingertip that trembles on a seated card is not worth a look.
        tolerance = 2 if last.state is State.SEATED and last.certain and last.occlusion else 1
        changed = self._motion is None or self._motion.has_changed(image, tolerance)
        self._looked_twice = not changed
        if not (changed or second_look):
            self._last = replace(last, changed=False) if last.changed else last
        else:
            self._motion, self._last = MotionDetector(image, self.region.quad), self._inspect(image)
        return self._last

    def follow(self, seen: Observation) -> None:
        """Moves the region to a view that has settled."""
        # A white box round a card with little print can pass for a larger, bare card.
        agrees = seen.boxed == self.region.boxed
        # A bare card under a finger may be on its way to a pile, and must not take the region.
        if seen.quad is not None and agrees and (seen.boxed or seen.occlusion < THRESHOLDS.clear):
            self.region.move_to(seen.quad)
        if (
            seen.quad is not None
            and seen.appearance
            and seen.certain
            and seen.occlusion < THRESHOLDS.clear
        ):
            self._settled[seen.state] = seen.appearance

    def refresh(self) -> None:
        self._motion = None

    def relocate(self, quad: Quad) -> None:
        self.region.move_to(quad)
        self._motion, self._settled = None, {}

    def _inspect(self, image: Image) -> Observation:
        quad, displaced = self.region.quad, self._displaced
        self._displaced, self._may_rest = None, False
        found = self._inspector.inspect(crop := crop_of(image, quad), quad)
        occlusion = float(np.count_nonzero(found.occluded > 0.5)) / found.occluded.size
        state, certain = found.state, found.certainty > THRESHOLDS.certain
        if found.has_corners and found.error > THRESHOLDS.corner_error + 0.2 * occlusion:
            again = self._inspector.refine(image, found.quad)
            resized = abs(math.log(area_of(again.quad) / area_of(quad))) > THRESHOLDS.resized
            unboxed = resized and self.region.boxed and not again.boxed
            if again.state is state and again.error < THRESHOLDS.corner_error and not unboxed:
                self._displaced = again.quad
                if state is State.SEATED and _is_moving(again.quad, displaced, quad):
                    return Observation(State.SLIDING, card_share=found.card_share)
                found, quad, crop = again, again.quad, crop_of(image, again.quad)
        elif found.has_corners and occlusion < THRESHOLDS.clear:
            # A box creeps, but keeps its shape, which the print on a card can make seem to change.
            shift = (found.quad - quad).mean(axis=0)
            reshaping = THRESHOLDS.reshaping * (found.quad - quad - shift)
            quad = quad + THRESHOLDS.smoothing * shift + reshaping
        appearance = Appearance(crop, found.occluded)
        paused_at = None
        if state is State.SLIDING and found.card_share + occlusion > THRESHOLDS.filled:
            # A seated face can look like a slide, so whatever keeps still is offered to the reader.
            self._may_rest, before = True, self._last.appearance
            residual = before and before.residual(appearance)
            if residual and residual.worst < THRESHOLDS.still_face:
                state, certain, paused_at = State.SEATED, False, found.slide
        elif state is State.EMPTY and self._is_face(appearance, found, occlusion):
            state, certain = State.SEATED, False
        placed = state is State.SEATED or found.has_corners
        return Observation(
            state,
            certain,
            found.slide if state is State.SLIDING else None,
            occlusion,
            found.card_share,
            found.boxed,
            quad if placed else None,
            appearance,
            paused_at,
            found.side if state is State.SLIDING else 0.0,
        )

    def _is_face(self, appearance: Appearance, found: Inspection, occlusion: float) -> bool:
        floor, face = self._settled.get(State.EMPTY), self._settled.get(State.SEATED)
        if floor and face and found.boxed and occlusion < THRESHOLDS.legible:
            return appearance.is_unlike_floor(floor, face)
        return False


def _is_moving(quad: Quad, before: Quad | None, home: Quad) -> bool:
    if distance_between(quad, home) < 2 * THRESHOLDS.corner_error:
        return False
    return before is None or distance_between(quad, before) > THRESHOLDS.corner_rest
