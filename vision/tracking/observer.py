"""One plain record a frame of what lies in one place. The network runs only when it moves."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.locating.inspector import Inspection, Inspector, State, crop_of, window_in
from vision.locating.region import Region, distance_between
from vision.pictures import Image, Quad, area_of, overlap, sampling_of
from vision.tracking.appearance import Appearance
from vision.tracking.motion import MotionDetector
from vision.tracking.thresholds import THRESHOLDS

_LEAST_CELLS = 6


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
    relocated: bool = False
    """The whole pack has moved, and not only its top card."""
    side: float = 0.0
    """Of a sliding card, from -1 on the left of the window to 1 on the right."""
    changed: bool = True
    """The picture differs from the one before."""

    @property
    def fill(self) -> float:
        """The share of the window that shows card or hand."""
        return self.card_share + self.occlusion

    @property
    def is_filled(self) -> bool:
        return self.fill > THRESHOLDS.filled and self.state is not State.EMPTY


NOTHING_SEEN = Observation(State.UNSEEN)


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
        self.looking_back = False
        """The frames are from before a card was found here, when it may have been on its way."""

    def observe(self, image: Image, *, by_print: bool = False) -> Observation:
        """With `by_print`, a change that leaves the face's print in place is not looked into."""
        last = self._last
        undecided = self._displaced is not None or self._may_rest
        # Whether it is at rest takes a second look, even if nothing has changed.
        second_look = undecided and last.state is State.SLIDING and not self._looked_twice
        # A fingertip that trembles on a seated card is not worth a look.
        tolerance = 2 if last.state is State.SEATED and last.certain and last.occlusion else 1
        motion = self._motion
        changed = motion is None or (
            motion.has_changed(image, tolerance) and not (by_print and motion.print_is_in_place())
        )
        self._looked_twice = not changed
        if not (changed or second_look):
            self._last = replace(last, changed=False) if last.changed else last
        else:
            self._last = self._inspect(image, changed=changed)
        return self._last

    def follow(self, seen: Observation, *, new_card: bool = False) -> None:
        """Moves the region to a view that has settled."""
        # A white box round a card with little print can pass for a larger, bare card.
        agrees = seen.boxed == self.region.boxed
        # A top card may be on its way to a pile, and must not take the region.
        at_rest = seen.paused_at is None and (seen.boxed or seen.occlusion < THRESHOLDS.clear)
        is_pack = at_rest or seen.relocated or new_card
        if seen.quad is not None and agrees and is_pack:
            self.region.move_to(seen.quad)
        if (
            seen.quad is not None
            and seen.appearance
            and seen.certain
            and seen.occlusion < THRESHOLDS.clear
        ):
            self._settled[seen.state] = seen.appearance

    def is_displaced(self, seen: Observation) -> bool:
        return seen.quad is not None and _is_far(seen.quad, self.region.quad)

    def refresh(self) -> None:
        self._motion = None

    def relocate(self, quad: Quad) -> None:
        self.region.move_to(quad)
        self._motion, self._settled = None, {}

    def _inspect(self, image: Image, *, changed: bool) -> Observation:
        quad, displaced = self.region.quad, self._displaced
        self._displaced, self._may_rest = None, False
        found = self._inspector.inspect(crop := crop_of(image, quad), quad)
        self._motion = MotionDetector(image, quad, found.occluded)
        occlusion = float(np.count_nonzero(found.occluded > 0.5)) / found.occluded.size
        state, certain = found.state, found.certainty > THRESHOLDS.certain
        paused_at, relocated = None, False
        if found.has_corners and found.error > THRESHOLDS.corner_error + 0.2 * occlusion:
            again = self._inspector.refine(image, found.quad)
            resized = abs(math.log(area_of(again.quad) / area_of(quad))) > THRESHOLDS.resized
            unboxed = resized and self.region.boxed and not again.boxed
            if again.state is state and again.error < THRESHOLDS.corner_error and not unboxed:
                self._displaced = again.quad
                moved = crop_of(image, again.quad)
                if state is State.SEATED and _is_far(again.quad, quad):
                    in_box = self.region.boxed and again.boxed
                    relocated = not resized and (
                        in_box or _is_vacated(found, crop, quad, again.quad, moved)
                    )
                    paused_at = None if relocated else _slide_to(again.quad, quad)
                    certain = certain and relocated
                    if changed and (displaced is None or _is_moving(again.quad, displaced)):
                        return Observation(
                            State.SLIDING, False, paused_at, occlusion, found.card_share
                        )
                found, quad, crop = again, again.quad, moved
        elif found.has_corners and occlusion < THRESHOLDS.clear:
            # A box creeps, but keeps its shape, which the print on a card can make seem to change.
            shift = (found.quad - quad).mean(axis=0)
            reshaping = THRESHOLDS.reshaping * (found.quad - quad - shift)
            quad = quad + THRESHOLDS.smoothing * shift + reshaping
        appearance = Appearance(crop, found.occluded)
        if state is State.SLIDING and found.card_share + occlusion > THRESHOLDS.filled:
            # A seated face can look like a slide, so whatever keeps still is offered to the reader.
            self._may_rest, last = True, self._last
            slid = abs(found.slide - (last.slide or last.paused_at or found.slide))
            before = last.appearance if slid < THRESHOLDS.slide_at_rest else None
            residual = before and before.residual(appearance)
            if residual and residual.worst < THRESHOLDS.still_face:
                state, certain, paused_at = State.SEATED, False, found.slide
        elif state is State.EMPTY and self._is_face(appearance, found, occlusion):
            state, certain = State.SEATED, False
        elif state is State.EMPTY and self._is_hand(appearance):
            state = State.COVERED
        elif state is State.UNSEEN and self.looking_back:
            # In a sound picture, that is a plain table or a card that is only partly here.
            state = state if appearance.may_hide_a_face else State.COVERED
        placed = state is State.SEATED or (state is State.EMPTY and found.boxed)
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
            relocated,
            found.side if state is State.SLIDING else 0.0,
        )

    def _is_face(self, appearance: Appearance, found: Inspection, occlusion: float) -> bool:
        floor, face = self._settled.get(State.EMPTY), self._settled.get(State.SEATED)
        if floor and face and found.boxed and occlusion < THRESHOLDS.legible:
            return appearance.is_unlike_floor(floor, face)
        return False

    def _is_hand(self, appearance: Appearance) -> bool:
        """A hand of the box's colour can pass for its floor, so it is there until seen to go."""
        face = self._settled.get(State.SEATED)
        came = self._last.state is State.COVERED or self._last.occlusion > THRESHOLDS.legible
        if face and came and self.region.boxed:
            return appearance.changed_around(face) > THRESHOLDS.changed_around
        return False


def _is_far(quad: Quad, home: Quad) -> bool:
    return distance_between(quad, home) > 2 * THRESHOLDS.corner_error


def _is_moving(quad: Quad, before: Quad) -> bool:
    return distance_between(quad, before) > THRESHOLDS.corner_rest


def _slide_to(quad: Quad, home: Quad) -> float:
    return 1 - min(overlap(home, quad), overlap(quad, home))


def _is_vacated(found: Inspection, crop: Image, home: Quad, quad: Quad, moved: Image) -> bool:
    """Whether the table shows where a card has left its home. If more cards do, it alone moved."""
    size = found.cards.shape[::-1]
    in_cells = cv2.perspectiveTransform(quad[None], np.linalg.inv(sampling_of(home, size)))
    in_sight = (found.occluded < 0.25).astype(np.uint8)
    left = cv2.fillConvexPoly(in_sight, np.rint(in_cells).astype(np.int32), [0]) > 0
    if left.sum() < _LEAST_CELLS or found.cards[left].mean() > 0.5:
        return False
    # The network can overlook one white card under another, which colour tells from most tables.
    if not Appearance(moved, found.occluded).stands_out:
        return True
    before, after = (cv2.resize(window_in(one), size) for one in (crop, moved))
    ground, paper = (np.percentile(one, 75, axis=0) for one in (before[left], after.reshape(-1, 3)))
    return bool(np.abs(np.log((ground + 8) / (paper + 8))).max() > THRESHOLDS.other_colour)
