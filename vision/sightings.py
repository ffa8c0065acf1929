"""What the camera has to say. Plain values, so that importing them loads no OpenCV."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Reading:
    """A reader's answer. `card` is like "TH", or None for a refusal."""

    card: str | None
    confidence: float


@dataclass(frozen=True)
class MotionStarted:
    """The settled face began to slide, or went out of sight. A Sighting follows in time."""

    time_s: float
    frame: int


@dataclass(frozen=True)
class Sighting:
    """The window has settled: for the first time, or after a stir or a blind stretch."""

    shows: Literal["card", "unknown", "empty"]
    card: str | None
    confidence: float
    time_s: float
    frame: int
    picture: bytes
    """The straightened window with a margin, as a JPEG of at most 20 KB."""
    blind_s: float = 0.0
    """The longest stretch since the last sighting in which a pull could have passed unseen."""
    slid: bool = False
    """The face before this one was seen to slide out."""
    same_face: bool = False
    """It looks like the face of the last sighting, which tells one unknown face from the next."""
    left: bool = False
    """The face before was seen to go all the way, so even the same card is now another one."""
    skipped: bool = False
    """Another face seems to have lain there since the last sighting, and was never judged."""

    def may_have_missed_a_pull(self, most_blind_s: float) -> bool:
        return self.skipped or self.blind_s > most_blind_s
