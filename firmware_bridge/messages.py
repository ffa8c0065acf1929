"""The messages between the box and the Pi. docs/integrators/box-protocol.md gives every byte."""

import struct
from dataclasses import astuple, dataclass
from enum import IntFlag
from typing import Literal, get_args

from firmware_bridge.framing import frame

PROTOCOL_VERSION = 1
BAUD = 57600
CAPACITY = 128
"""How many reports the box can keep."""

Kind = Literal[
    "booted",
    "slit_entered",
    "pull",
    "pushed_back",
    "lid_opened",
    "lid_closed",
    "emptied",
    "loaded",
    "overflow",
]
Thickness = Literal["one", "two", "unsure"]

# A value's place here is its code on the wire.
KINDS: tuple[Kind, ...] = get_args(Kind)
THICKNESSES: tuple[Thickness | None, ...] = (None, *get_args(Thickness))


@dataclass(frozen=True)
class Report:
    """Something that happened at the box. Only a pull has a thickness and counts."""

    boot: int
    number: int
    kind: Kind
    thickness: Thickness | None
    counts: int | None
    """How far the lever moved, in ADC counts."""
    time_s: float
    """When it happened, not when it arrived, on `time.monotonic()`."""


class Inputs(IntFlag):
    INNER_BEAM_COVERED = 1
    OUTER_BEAM_COVERED = 2
    LID_OPEN = 4
    LOADED = 8


@dataclass(frozen=True)
class Calibrate:
    card_counts: int
    rest_counts: int


@dataclass(frozen=True)
class Heartbeat:
    boot: int
    oldest: int
    """The box keeps the reports from this number up to, but not including, `upcoming`."""
    upcoming: int
    inputs: int
    lever_counts: int
    rest_counts: int
    card_counts: int
    """One card's thickness as calibrated, or 0."""
    calibrated_rest_counts: int

    @property
    def calibration(self) -> Calibrate:
        return Calibrate(self.card_counts, self.calibrated_rest_counts)


@dataclass(frozen=True)
class KeptReport:
    """A report as it is encoded on the wire."""

    boot: int
    oldest: int
    number: int
    kind_code: int
    thickness_code: int
    counts: int
    age_ms: int

    def arrived_at(self, now_s: float) -> Report:
        thickness = THICKNESSES[self.thickness_code]
        counts = self.counts if thickness else None
        time_s = now_s - self.age_ms / 1000
        return Report(self.boot, self.number, KINDS[self.kind_code], thickness, counts, time_s)


@dataclass(frozen=True)
class Acknowledge:
    """Every report of this boot, up to and including this number, is logged."""

    boot: int
    number: int


Message = Heartbeat | KeptReport | Acknowledge | Calibrate

_LAYOUTS: dict[type[Message], tuple[bytes, struct.Struct]] = {
    Heartbeat: (b"H", struct.Struct("<IIIBHHHH")),
    KeptReport: (b"R", struct.Struct("<IIIBBHI")),
    Acknowledge: (b"A", struct.Struct("<II")),
    Calibrate: (b"C", struct.Struct("<HH")),
}
_VERSION = bytes([PROTOCOL_VERSION])


def encode(message: Message) -> bytes:
    """The whole frame."""
    letter, layout = _LAYOUTS[type(message)]
    return frame(_VERSION + letter + layout.pack(*astuple(message)))


def decode(payload: bytes) -> Message | None:
    """None for a payload that is no part of this version of the protocol."""
    header, fields = payload[:2], payload[2:]
    for build, (letter, layout) in _LAYOUTS.items():
        if header == _VERSION + letter and len(fields) == layout.size:
            message = build(*layout.unpack(fields))
            return message if _has_known_codes(message) else None
    return None


def _has_known_codes(message: Message) -> bool:
    return not isinstance(message, KeptReport) or (
        message.kind_code < len(KINDS) and message.thickness_code < len(THICKNESSES)
    )
