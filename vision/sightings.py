"""The events that the camera reports. Plain values, so that importing them loads no OpenCV."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal


@dataclass(frozen=True)
class Reading:
    """A reader's answer. `card` is like "TH", or None for a refusal."""

    card: str | None
    confidence: float


UNREAD = Reading(None, 0.0)


@dataclass(frozen=True)
class MotionStarted:
    """The settled face began to slide, or went out of sight. A Sighting follows in time."""

    time_s: float
    frame: int


class Transition(Enum):
    """What happened in the window since the last sighting."""

    FOUND = auto()
    """The first sighting. The face, or the empty box, was there when watching began."""
    LOADED = auto()
    """A face came into an empty box or onto an empty table, with the camera working throughout."""
    UNMOVED = auto()
    """The same face, which never moved. It may now be read where it was refused."""
    PUSHED_BACK = auto()
    """The same face, which slid and came back."""
    RETURNED = auto()
    """The same face, or still the empty box, after a blind period."""
    PULLED = auto()
    """One card was seen to leave, so even the same card is now another one."""
    CHANGED = auto()
    """Another face, or empty. No slide was seen, but there was no time for a second pull."""
    COVERED = auto()
    """Another face, or empty, after a hand hid the window with no sign of a pull, as in a cut."""
    GAP = auto()
    """The camera itself was blind, or another face may have lain there. It may come first."""
    DOUBTED = auto()
    """The same face again. A card on the table shows that another may have lain there first."""
    INTERRUPTED = auto()
    """The last face was seen to start leaving, and then came a gap."""


@dataclass(frozen=True)
class Sighting:
    """The window has settled: for the first time, or after motion or a blind period."""

    shows: Literal["card", "unknown", "empty"]
    card: str | None
    confidence: float
    time_s: float
    frame: int
    picture: bytes
    """The straightened window with a margin, as a JPEG of at most 20 KB."""
    transition: Transition


@dataclass(frozen=True)
class Usability:
    """Pictures come, but cards cannot be followed in them; or, with no cause, they can again."""

    time_s: float
    cause: str | None
    """The whole message for the dealer. It is published."""


CameraEvent = MotionStarted | Sighting | Usability
