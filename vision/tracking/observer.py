"""One observation a frame of what lies in one place. The network runs only on a change."""

import math
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from vision.locating.inspector import Inspection, Inspector, State, crop_of, window_in
from vision.locating.region import Region, distance_between
from vision.pictures import Image, Quad, area_of, overlap, sampling_of
from vision.thresholds import THRESHOLDS
from vision.tracking.appearance import Appearance
from vision.tracking.motion import MotionDetector

_MIN_VACATED_CELLS = 6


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
    """The corners of a seated face or of an empty window."""
    appearance: Appearance | None = None
    paused_at: float | None = None
    """For a face that is taken as seated only because it keeps still, its apparent slide."""
    relocated: bool = False
    """The whole pack has moved, and not only its top card."""
    side: float = 0.0
    """Where a sliding card is, from -1 on the left of the window to 1 on the right."""
    changed: bool = True
    """The picture differs from the one before."""

    @classmethod
    def of(cls, found: Inspection, quad: Quad) -> Self:
        sliding = found.state is State.SLIDING
        return cls(
            found.state,
            found.certainty > THRESHOLDS.certain,
            found.slide if sliding else None,
            float(np.count_nonzero(found.occluded > 0.5)) / found.occluded.size,
            found.card_share,
            found.boxed,
            quad if found.has_corners else None,
            Appearance(found.crop, found.occluded),
            side=found.side if sliding else 0.0,
        )

    @property
    def is_touched(self) -> bool:
        return self.occlusion > THRESHOLDS.clear

    @property
    def is_half_hidden(self) -> bool:
        return self.occlusion > THRESHOLDS.legible

    @property
    def is_plain_ground(self) -> bool:
        """The inspector makes out nothing, though neither glare nor blur could hide a face."""
        view = self.appearance
        return self.state is State.UNSEEN and view is not None and not view.may_hide_a_face

    @property
    def fill(self) -> float:
        """The share of the window that shows card or hand."""
        return self.card_share + self.occlusion

    @property
    def quality(self) -> float:
        """Ranks the frames of one face for reading."""
        face = self.appearance
        if face is None or self.state is not State.SEATED:
            return 0.0
        return face.sharpness - 3 * self.occlusion - 0.25 * face.touched + 0.1 * self.certain

    @property
    def is_in_focus(self) -> bool:
        return self.appearance is not None and self.appearance.sharpness > THRESHOLDS.blurred

    @property
    def is_filled(self) -> bool:
        return self.fill > THRESHOLDS.filled and self.state is not State.EMPTY


NOTHING_SEEN = Observation(State.UNSEEN)


class Observer:
    def __init__(self, region: Region, inspector: Inspector) -> None:
        self.region, self._inspector = region, inspector
        self._motion: MotionDetector | None = None
        self._last, self._inspected_again = NOTHING_SEEN, False
        self._displaced: Quad | None = None
        """Where the last frame's corners were, if far from the region."""
        self._may_rest = False
        """A slide filled the window in the last frame."""
        self._settled: dict[State, Appearance] = {}
        """The floor and a face, as last seen clear."""

    def observe(self, image: Image, *, trust_ink: bool = False) -> Observation:
        """With `trust_ink`, a change that leaves the face's ink in place is not inspected."""
        last = self._last
        undecided = self._displaced is not None or self._may_rest
        # Telling that it is at rest takes a second inspection, even if nothing has changed.
        inspect_again = undecided and last.state is State.SLIDING and not self._inspected_again
        # A fingertip that trembles on a seated card is not worth an inspection.
        tolerance = 2 if last.state is State.SEATED and last.certain and last.occlusion else 1
        motion = self._motion
        changed = motion is None or (
            motion.has_changed(image, tolerance) and not (trust_ink and motion.ink_is_in_place())
        )
        self._inspected_again = not changed
        if not (changed or inspect_again):
            self._last = replace(last, changed=False) if last.changed else last
        else:
            self._last = self._inspect(image, changed=changed)
        return self._last

    def follow(self, seen: Observation, *, new_card: bool = False) -> None:
        """Moves the region to a view that has settled."""
        # A white box round a card with little print can look like a larger, bare card.
        agrees = seen.boxed == self.region.boxed
        # A top card may be on its way to a pile, and the region must not follow it.
        at_rest = seen.paused_at is None and (seen.boxed or not seen.is_touched)
        is_pack = at_rest or seen.relocated or new_card
        if seen.quad is not None and agrees and is_pack:
            self.region.move_to(seen.quad)
        if seen.quad is not None and seen.appearance and seen.certain and not seen.is_touched:
            self._settled[seen.state] = seen.appearance

    def is_displaced(self, seen: Observation) -> bool:
        return (
            seen.quad is not None
            and distance_between(seen.quad, self.region.quad) > 2 * THRESHOLDS.corner_error
        )

    def refresh(self) -> None:
        self._motion = None

    def relocate(self, quad: Quad) -> None:
        self.region.move_to(quad)
        self._motion, self._settled = None, {}

    def _inspect(self, image: Image, *, changed: bool) -> Observation:
        quad, displaced = self.region.quad, self._displaced
        self._displaced, self._may_rest = None, False
        found = self._inspector.inspect(image, quad)
        self._motion = MotionDetector(image, quad, found.occluded)
        seen = at_home = Observation.of(found, quad)
        if found.has_corners and found.error > THRESHOLDS.corner_error + 0.2 * seen.occlusion:
            seen = self._refined(image, found, seen)
            if changed and seen.state is State.SEATED and self.is_displaced(seen):
                assert seen.quad is not None
                moved = math.inf if displaced is None else distance_between(seen.quad, displaced)
                if moved > THRESHOLDS.corner_rest:
                    shares = seen.paused_at, seen.occlusion, found.card_share
                    return Observation(State.SLIDING, False, *shares, appearance=at_home.appearance)
        elif found.has_corners and not seen.is_touched:
            # A box creeps, but keeps its shape, which the print on a card can make seem to change.
            shift = (found.quad - quad).mean(axis=0)
            reshaping = THRESHOLDS.reshaping * (found.quad - quad - shift)
            seen = replace(seen, quad=quad + THRESHOLDS.smoothing * shift + reshaping)
        return self._corrected(seen)

    def _refined(self, image: Image, found: Inspection, seen: Observation) -> Observation:
        """The view at the corners that were found, and whether the pack or only a card is there."""
        home, again = self.region.quad, self._inspector.refine(image, found.quad)
        resized = abs(math.log(area_of(again.quad) / area_of(home))) > THRESHOLDS.resized
        unboxed = resized and self.region.boxed and not again.boxed
        if again.state is not found.state or again.error >= THRESHOLDS.corner_error or unboxed:
            return seen
        self._displaced = again.quad
        there = Observation.of(replace(again, crop=crop_of(image, again.quad)), again.quad)
        seen = replace(there, certain=seen.certain, occlusion=seen.occlusion)
        if not (seen.state is State.SEATED and self.is_displaced(seen)):
            return seen
        in_box = self.region.boxed and again.boxed
        if not resized and (in_box or is_vacated(image, found, home, again.quad)):
            return replace(seen, relocated=True)
        shared = min(overlap(home, again.quad), overlap(again.quad, home))
        return replace(seen, certain=False, paused_at=1 - shared)

    def _corrected(self, seen: Observation) -> Observation:
        """Corrects, from earlier frames, the mistakes that the inspector makes on a single one."""
        face, quad = seen.appearance, self.region.quad if seen.quad is None else seen.quad
        assert face is not None
        if seen.slide is not None and seen.is_filled:
            # A seated face can look like a slide, so whatever keeps still is offered to the reader.
            self._may_rest, last = True, self._last
            slid = abs(seen.slide - (last.slide or last.paused_at or seen.slide))
            before = last.appearance if slid < THRESHOLDS.slide_at_rest else None
            residual = before and before.residual(face)
            if residual and residual.worst < THRESHOLDS.still_face:
                paused = replace(seen, slide=None, side=0.0, paused_at=seen.slide)
                return replace(paused, state=State.SEATED, certain=False, quad=quad)
        elif seen.state is State.EMPTY and self._is_face(face, seen):
            return replace(seen, state=State.SEATED, certain=False, quad=quad)
        elif seen.state is State.EMPTY and self._is_hand(face):
            return replace(seen, state=State.COVERED, quad=None)
        return seen

    def _is_face(self, appearance: Appearance, seen: Observation) -> bool:
        floor, face = self._settled.get(State.EMPTY), self._settled.get(State.SEATED)
        if floor and face and seen.boxed and not seen.is_half_hidden:
            return appearance.is_unlike_floor(floor, face)
        return False

    def _is_hand(self, appearance: Appearance) -> bool:
        """A hand of the box's colour looks like its floor, so it is assumed until seen to go."""
        face = self._settled.get(State.SEATED)
        came = self._last.state is State.COVERED or self._last.is_half_hidden
        if face and came and self.region.boxed:
            return appearance.changed_around(face) > THRESHOLDS.changed_around
        return False


def is_vacated(image: Image, found: Inspection, home: Quad, quad: Quad) -> bool:
    """Whether the table shows where a card was. If more cards show, only the top one moved."""
    size = found.cards.shape[::-1]
    in_cells = cv2.perspectiveTransform(quad[None], np.linalg.inv(sampling_of(home, size)))
    in_sight = (found.occluded < 0.25).astype(np.uint8)
    left = cv2.fillConvexPoly(in_sight, np.rint(in_cells).astype(np.int32), [0]) > 0
    if left.sum() < _MIN_VACATED_CELLS or found.cards[left].mean() > 0.5:
        return False
    moved = crop_of(image, quad)
    # The network can overlook one white card under another, which colour tells from most tables.
    if not Appearance(moved, found.occluded).stands_out:
        return True
    before, after = (cv2.resize(window_in(one), size) for one in (found.crop, moved))
    ground, paper = (np.percentile(one, 75, axis=0) for one in (before[left], after.reshape(-1, 3)))
    return bool(np.abs(np.log((ground + 8) / (paper + 8))).max() > THRESHOLDS.other_colour)
