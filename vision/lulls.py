"""Faces that lay in the window between two sightings, and were never judged.

A finger, noise, glare or a slow camera can keep a face from settling until it is pulled. What is
found here is too weak to count a card by. It is enough to say that one may have been missed.
"""

from collections.abc import Callable
from dataclasses import dataclass

from vision.capture.cameras import Frame
from vision.glance import Glance, Intrusion
from vision.looks import Look
from vision.sliding import MOSTLY, Slide, in_place

_LEAST_S = 0.09
_STEADY = 0.8


@dataclass(eq=False)
class _Lull:
    """A run of frames with much the same print."""

    first: Glance
    after_a_pull: bool
    frame: Frame
    glance: Glance
    lasted_s: float = 0.0
    overhangs: bool = False

    def holds(self, glance: Glance) -> bool:
        a, b = self.first.marks, glance.marks
        return min(in_place(a, b), in_place(b, a)) > _STEADY or glance.is_near(self.first)


class Lulls:
    """What lay in the window since `before` last did."""

    def __init__(self, before: Look, read: Callable[[Frame, Glance], Look]) -> None:
        self._before, self._read = before, read
        self._lull: _Lull | None = None
        self._pulled = False
        self._upset = False
        """The face before may have gone. Until then nothing is worth the time of a reading."""
        self._named: set[str] = set()
        self._unread: Glance | None = None
        self._unread_and_pulled: Glance | None = None
        """Until another pull follows, a refused face may be the next card with a finger on it."""

    def follow(self, frame: Frame, now: Intrusion, slide: Slide, period_s: float) -> None:
        part_way = slide.overhangs and slide.shift > 0
        if self._lull and (now.covered or part_way or not self._lull.holds(now.glance)):
            self._close(self._lull)
        self._upset = self._upset or period_s >= _LEAST_S or self._is_new(now.glance)
        if now.covered or slide.overhangs:
            self._pulled = True
            if self._unread:
                self._unread_and_pulled, self._unread = self._unread, None
        if self._upset and not (now.covered or part_way):
            lull = self._lull = self._lull or _Lull(now.glance, self._pulled, frame, now.glance)
            lull.frame, lull.glance, lull.overhangs = frame, now.glance, slide.overhangs
            lull.lasted_s += period_s

    def hid_a_face_before(self, look: Look) -> bool:
        """Whether one of them was neither the face before nor this one."""
        unread = self._unread_and_pulled
        strange = unread is not None and look.remains_in(unread) < MOSTLY
        return strange or bool(self._named - {self._before.reading.card, look.reading.card})

    def _close(self, lull: _Lull) -> None:
        self._lull = None
        if lull.lasted_s < _LEAST_S:
            return
        card = self._read(lull.frame, lull.glance).reading.card
        if card:
            self._named.add(card)
        elif lull.after_a_pull and not lull.overhangs and self._is_new(lull.glance):
            self._unread = lull.glance

    def _is_new(self, glance: Glance) -> bool:
        return self._before.remains_in(glance) < MOSTLY
