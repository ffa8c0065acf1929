"""A run of frames in which one face lies seated, or the box lies empty, and its reading."""

from dataclasses import dataclass
from typing import Self

from vision.capture.cameras import Frame
from vision.locating.inspector import State
from vision.pictures import evidence_of, face_in_evidence, scaled, straighten
from vision.recognition.reader import Reader
from vision.sightings import UNREAD, Reading
from vision.thresholds import SLACK_S, THRESHOLDS
from vision.tracking.appearance import Appearance, Residual
from vision.tracking.observer import Observation

_SCALES = (1.07, 0.95, 1.13, 0.91)
"""Tried on a refused face, since its corners may cut off an index or include the box's lip."""


@dataclass(eq=False)
class Run:
    number: int
    start_s: float
    best: Observation
    """The clearest observation so far."""
    frame: Frame | None
    """The frame of `best`, until its picture has been cut out."""
    refused_in: Frame | None = None
    """The frame of `best` after that, if the reader refused it."""
    lasted_s: float = 0.0
    clear_s: float = 0.0
    paused_s: float = 0.0
    """For how long it looked more like a slide that had stopped."""
    frames: int = 0
    was_certain: bool = False
    doubted: bool = False
    """Its reading is not to be used."""
    tries: int = 0
    reading: Reading = UNREAD
    read_s: float = float("-inf")
    picture: bytes = b""
    time_s: float = 0.0
    index: int = 0

    @property
    def is_empty(self) -> bool:
        return self.best.state is State.EMPTY

    @property
    def is_brief(self) -> bool:
        return self.lasted_s < THRESHOLDS.briefest_face_s - SLACK_S

    @property
    def seems_paused(self) -> bool:
        return self.paused_s > self.lasted_s / 2

    @property
    def was_never_certain(self) -> bool:
        return self.reading.card is None and self.tries > 2 and not self.was_certain

    @property
    def is_brief_and_hidden(self) -> bool:
        return self.is_brief and self.best.is_half_hidden and self.reading.card is None

    def residual(self, view: Appearance | None) -> Residual | None:
        mine = self.best.appearance
        return mine.residual(view) if mine and view and not self.is_empty else None

    def is_in_place(self, view: Appearance | None) -> bool:
        residual = self.residual(view)
        return residual is not None and residual.same and residual.overall < THRESHOLDS.in_place

    def extend(self, frame: Frame, seen: Observation, period_s: float, *, clear: bool) -> None:
        self.frames, self.lasted_s = self.frames + 1, self.lasted_s + period_s
        self.clear_s = self.clear_s + period_s if clear else 0.0
        self.was_certain |= seen.certain
        self.paused_s += period_s * (seen.paused_at is not None)
        if self.reading.card is None and seen.quality > self.best.quality:
            self.best, self.frame = seen, frame

    def is_due(self, time_s: float) -> bool:
        """A refused face is read again often at first, and then less often."""
        wait_s = THRESHOLDS.reread_s
        if self.lasted_s < 2 * THRESHOLDS.reread_s and not (self.seems_paused and self.tries > 2):
            wait_s = THRESHOLDS.reread_s / 2 if self.seems_paused else 0.0
        return self.reading.card is None and time_s - self.read_s > wait_s - SLACK_S

    def is_contradicted(self, reader: Reader, frame: Frame, seen: Observation) -> bool:
        if not self.is_empty:
            self.read_best_frame(reader)
        if self.reading.card is None or seen.quad is None or not seen.is_in_focus:
            return False
        return reader.read(straighten(frame.image, seen.quad)).card not in (None, self.reading.card)

    def read_best_frame(self, reader: Reader) -> Self:
        if self.frame:
            self.read(reader, self.frame, self.best)
        return self

    def read_again(self, reader: Reader, frame: Frame, seen: Observation) -> None:
        self.read(reader, frame, seen, _SCALES[0] if self.tries % 2 else 1)

    def read_rescaled(self, reader: Reader) -> Self:
        """The last attempt, before the face is called unknown."""
        refused = self.read_best_frame(reader).refused_in
        for scale in _SCALES:
            if refused and self.reading.card is None:
                self.read(reader, refused, self.best, scale)
        self.refused_in = None
        return self

    def read(self, reader: Reader, frame: Frame, seen: Observation, scale: float = 1) -> None:
        assert seen.quad is not None
        # The reader is given the JPEG that is logged, so that an audit reads the same card.
        scale = 1 if frame is self.frame else scale
        self.tries += 1
        picture = evidence_of(frame.image, scaled(seen.quad, scale))
        reading = reader.read(face_in_evidence(picture)) if seen.is_in_focus else UNREAD
        self.read_s = frame.time_s
        if reading.card or frame is self.frame:
            self.reading, self.best, self.frame = reading, seen, None
            self.refused_in = None if reading.card else frame
            self.picture, self.time_s, self.index = picture, frame.time_s, frame.index
