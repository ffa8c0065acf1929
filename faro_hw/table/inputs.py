"""The inputs of the table. Other threads make these frozen values and only enqueue them."""

from dataclasses import dataclass

from faro_hw.records.format import facts
from faro_hw.records.format.commands import Command
from faro_hw.records.format.values import Operator, Part, Setup
from firmware_bridge.messages import Report
from vision.sightings import CameraEvent


@dataclass(frozen=True)
class Started:
    """`setup.deck` is worked out from `deck`, the bytes of the deck file."""

    setup: Setup
    deck: bytes | None = None


@dataclass(frozen=True)
class PackChosen:
    name: str | None
    deck: bytes | None


@dataclass(frozen=True)
class Arrival:
    signed_in: facts.SignedIn
    may_deal: bool


@dataclass(frozen=True)
class Departure:
    signed_out: facts.SignedOut
    dealers_left: tuple[Operator, ...]
    """Those still signed in who may deal, in the order in which they signed in."""


@dataclass(frozen=True)
class Presence:
    part: Part
    present: bool


@dataclass(frozen=True)
class NameClash:
    """Whether another table is publishing under this table's name."""

    present: bool


@dataclass(frozen=True)
class Tick:
    """Time has passed. `camera_time_s` is that of the latest frame, if the camera sent this."""

    camera_time_s: float | None = None


@dataclass(frozen=True)
class LogRecovered:
    """`sightings_lost`: the buffer overflowed while the log could not be written."""

    sightings_lost: bool


Input = (
    Started
    | PackChosen
    | Arrival
    | Departure
    | facts.LockedOut
    | facts.SettingsChanged
    | Presence
    | NameClash
    | Tick
    | LogRecovered
    | CameraEvent
    | Report
    | Command
)
