"""Keeping hold of the window, and of how the box looks, while light and camera change."""

import numpy as np

from vision.capture.cameras import Frame
from vision.glance import Glance, Intrusion, Surround
from vision.knocks import carried
from vision.pictures import Image, Quad
from vision.window import (
    borne_out,
    distance_between,
    facing_as,
    find_window,
    moved_windows,
    surrounds,
    trued,
    windows_like,
)

_SEARCH_EVERY_S = 0.25
_LOST_AFTER_S = 2.0
_RELEARN_EVERY_S = 0.5
_RELEARN_SOON_S = 0.1
"""As a card settles, the one before may still be beside the box, and would hide the next there."""
_TRUE_EVERY_S = 5.0
_WORTH_MOVING = 0.008
_KNOCKED = 0.02
_FAR = 0.15
"""Like the two above, in widths of the window."""
_HIDDEN = 0.6
"""With this share of its edge gone, the window is under a hand and has not merely moved."""
_NEVER = float("-inf")


class Aim:
    """Where the window is. Corners that a person gave are not corrected, but follow a knock."""

    def __init__(self, window: Quad, *, given: bool) -> None:
        self.window = window
        self.knocked = False
        """The last `inspect` found that the whole box had moved."""
        self._given = given
        self._proven = given
        self._has_dealt = given
        """A card was read or pulled there. Until then, the face may have been a still hand."""
        self._surround: Surround | None = None
        self._with_face: Surround | None = None
        self._read: Glance | None = None
        self._relearn_at_s = self._trued_s = self._searched_s = _NEVER
        self._lost_since_s: float | None = None

    def inspect(self, frame: Frame, glance: Glance, *, came_to_rest: bool) -> Intrusion:
        """Moves the window if the box has moved, and tells what then lies across it."""
        if came_to_rest and (before := self._never_left(frame.image)):
            self._surround = self._with_face = before
            self.window = before.glance.window
            glance = Glance(frame.image, self.window)
        intrusion = self._intrusion(glance)
        found = self._refitted(frame, intrusion) if came_to_rest else None
        if not intrusion.disturbed:
            self._lost_since_s = None
        elif found is None and (came_to_rest or frame.time_s - self._searched_s > _SEARCH_EVERY_S):
            found = self._recovered(frame, intrusion, came_to_rest)
        distance = 0.0 if found is None else distance_between(found, self.window)
        self.knocked = distance > _KNOCKED
        if found is None or distance < _WORTH_MOVING:
            return intrusion
        self.window, self._searched_s, self._lost_since_s = found, _NEVER, None
        glance = Glance(frame.image, found)
        if self._surround and not self._surround.fits(glance):
            self._surround = None
        return self._intrusion(glance)

    def learn(
        self, glance: Glance, time_s: float, *, has_face: bool, at_once: bool = False
    ) -> None:
        """Takes this as the box's ordinary look, unless a hand is on it."""
        self._proven |= has_face
        fresh = at_once or (self._with_face is None and has_face)
        if self._surround and not fresh and time_s < self._relearn_at_s:
            return
        self._relearn_at_s = time_s + (_RELEARN_SOON_S if at_once else _RELEARN_EVERY_S)
        if self._surround is None or not self._intrusion(glance).touched:
            self._surround = Surround(glance)
            if has_face:
                self._with_face = self._surround

    def confirm(self, read: Glance | None) -> None:
        """A card was pulled here, or read in this glance."""
        self._has_dealt = True
        if read is not None:
            self._read = read

    def is_empty(self, glance: Glance) -> bool:
        """Whether the window shows the bottom of the box. A blank card or a back is no such."""
        paper = self._paper(glance)
        if paper is None:
            return glance.is_plain or glance.paper.max() < 0.6 * np.percentile(glance.around, 90)
        shade = (glance.paper + 1) / (paper + 1)
        like_paper = shade.min() > 0.75 and np.ptp(shade) < 0.15
        return bool(shade.max() < 0.45 or (glance.is_plain and not like_paper))

    def _paper(self, glance: Glance) -> Image | None:
        """The colour that a card would have in this light."""
        if self._with_face is None:
            return None
        colour: Image = self._with_face.glance.paper * self._with_face.gain(glance)
        # Otherwise a card that glare has bleached is too dark for paper, and so is the floor.
        return colour.clip(max=255)

    def _intrusion(self, glance: Glance) -> Intrusion:
        return Intrusion(glance, self._surround, self._paper(glance))

    def _never_left(self, image: Image) -> Surround | None:
        """A card held part way out can pass for a knock. The box is then found where it was."""
        read = self._read
        if read is None or read.window is self.window:
            return None
        if distance_between(read.window, self.window) < _FAR:
            return None
        before = Surround(read)
        return before if Intrusion(Glance(image, read.window), before, None).rim_in_place else None

    def _refitted(self, frame: Frame, intrusion: Intrusion) -> Quad | None:
        image = frame.image
        if self._given or intrusion.covered:
            return None
        if self._proven:
            if intrusion.rim_in_place and frame.time_s - self._trued_s < _TRUE_EVERY_S:
                return None
            self._trued_s = frame.time_s
            fitted = trued(image, self.window)
            if fitted is None and (moved := self._carried(image)) is not None:
                # In a box as pale as the cards and the table, a knock shows in no other way.
                return trued(image, moved)
            return fitted
        # An empty window may have been too faint to tell from the box. A card makes it plain.
        found = find_window(image)
        was_the_box = found is not None and surrounds(self.window, found)
        if not was_the_box and (fitted := borne_out(image, self.window)) is not None:
            return fitted
        if found is not None and surrounds(found, self.window):
            # A card as pale as the box hides the window's edge, and leaves only the box to find.
            found = find_window(image, in_a_box=True)
        return None if found is None else facing_as(found, self.window)

    def _carried(self, image: Image) -> Quad | None:
        before = self._surround and self._surround.glance
        return carried(before.window, before.image, image) if before else None

    def _recovered(self, frame: Frame, now: Intrusion, came_to_rest: bool) -> Quad | None:
        assert self._surround
        self._searched_s = frame.time_s
        if self._lost_since_s is None:
            self._lost_since_s = frame.time_s
        quads = moved_windows(frame.image, self.window, self._surround.rim(now.glance))
        if not quads and came_to_rest and now.crossed < _HIDDEN:
            moved = self._carried(frame.image)
            quads = [] if moved is None else [moved]
        overdue = frame.time_s - self._lost_since_s > _LOST_AFTER_S and not self._given
        if came_to_rest and self._proven and not self._has_dealt:
            overdue |= not self._surround.fits(now.glance)
        if overdue:
            self._lost_since_s = frame.time_s
            quads += windows_like(frame.image, self.window)
        for quad in quads:
            # A card that lies on the table is the window's size too, but has no box around it.
            if self._surround.fits(Glance(frame.image, quad)):
                return quad
        found = find_window(frame.image, in_a_box=self._proven) if overdue else None
        return None if found is None else facing_as(found, self.window)
