"""One frame of the window, read, and the sighting that it makes."""

from dataclasses import dataclass
from typing import Literal, Self

from vision.aim import Aim
from vision.capture.cameras import Frame
from vision.glance import Glance
from vision.pictures import Image, evidence_of, face_in_evidence
from vision.recognition.reader import Reader
from vision.recognition.templates.matching import same_face
from vision.sightings import Reading
from vision.sliding import in_place


@dataclass(frozen=True, eq=False)
class Look:
    shows: Literal["card", "unknown", "empty"]
    reading: Reading
    time_s: float
    frame: int
    glance: Glance
    picture: bytes
    face: Image

    @classmethod
    def at(cls, frame: Frame, glance: Glance, aim: Aim, reader: Reader) -> Self:
        # The reader is given the evidence itself, so that it is sure to read the same later.
        picture = evidence_of(frame.image, glance.window)
        face = face_in_evidence(picture)
        reading = reader.read(face)
        shows: Literal["card", "unknown", "empty"] = (
            "card" if reading.card else "empty" if aim.is_empty(glance) else "unknown"
        )
        return cls(shows, reading, frame.time_s, frame.index, glance, picture, face)

    @property
    def has_face(self) -> bool:
        return self.shows != "empty"

    def remains_in(self, glance: Glance) -> float:
        """The share of this face's print that still shows in its place."""
        return in_place(self.glance.marks, glance.marks) if self.has_face else 0.0

    def same_face_as(self, before: "Look") -> bool:
        if not (self.has_face and before.has_face):
            return self.shows == before.shows
        if self.shows == before.shows == "card" and self.reading.card != before.reading.card:
            return False
        return same_face(self.face, before.face)

    def is_news_after(self, before: "Look") -> bool:
        """Whether a change that nothing stirred is more than the light, or a chip on the card."""
        if self.shows != "unknown":
            return (self.shows, self.reading.card) != (before.shows, before.reading.card)
        return before.remains_in(self.glance) < 0.6 and not (
            before.has_face and self.glance.is_plain
        )
