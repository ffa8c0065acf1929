"""A model of the box and its firmware, with no I/O and no clock.

Its inputs are the dealer's actions, where the firmware's are pins. The conformance tests check
that both give the same reports.
"""

import secrets
from collections import deque
from typing import NamedTuple

from firmware_bridge.framing import FrameParser
from firmware_bridge.messages import (
    CAPACITY,
    KINDS,
    THICKNESSES,
    Acknowledge,
    Calibrate,
    Heartbeat,
    Inputs,
    KeptReport,
    Kind,
    Thickness,
    decode,
    encode,
)

HEARTBEAT_MS = 100
NOMINAL = Calibrate(card_counts=38, rest_counts=750)
"""What the drawn lever, magnet and sensor should give, by calculation."""

_SWITCHES: dict[Inputs, tuple[Kind, Kind]] = {
    Inputs.LID_OPEN: ("lid_closed", "lid_opened"),
    Inputs.LOADED: ("emptied", "loaded"),
}


class _Kept(NamedTuple):
    kind: Kind
    thickness: Thickness | None
    counts: int
    at_ms: int


class ModelBoard:
    """It begins calibrated, shut and empty."""

    def __init__(self) -> None:
        self._calibration = NOMINAL
        self._inputs = self._reported = Inputs(0)
        self._parser = FrameParser()
        self._now_ms = self._heartbeat_due_ms = 0
        self._boot = secrets.randbits(31)
        self._oldest = self._next_to_send = 1
        self._kept: deque[_Kept] = deque()
        self._keep("booted")

    def exchange(self, incoming: bytes, elapsed_ms: int) -> bytes:
        """Feed it bytes, advance its clock, and return what it has sent."""
        for message in map(decode, self._parser.feed(incoming)):
            if isinstance(message, Calibrate):
                self._calibration = message
            elif isinstance(message, Acknowledge) and message.boot == self._boot:
                self._forget_through(message.number)
        self._report_switches()
        self._now_ms += elapsed_ms
        sent = self._unsent_reports()
        if self._now_ms >= self._heartbeat_due_ms:
            self._heartbeat_due_ms = self._now_ms + HEARTBEAT_MS
            sent += encode(self._heartbeat())
            self._next_to_send = self._oldest
        return sent

    def enter_slit(self) -> None:
        self._inputs |= Inputs.INNER_BEAM_COVERED
        self._keep("slit_entered")

    def finish_pull(self, cards: float) -> None:
        self._inputs &= ~Inputs.INNER_BEAM_COVERED
        counts = round(cards * NOMINAL.card_counts)
        self._keep("pull", self._classify(counts), counts)

    def set_switch(self, switch: Inputs, on: bool) -> None:
        self._inputs = self._inputs | switch if on else self._inputs & ~switch
        self._report_switches()

    def _classify(self, counts: int) -> Thickness:
        card = self._calibration.card_counts
        if card and 100 * counts >= 165 * card:
            return "two"
        at_rest = 2 * abs(NOMINAL.rest_counts - self._calibration.rest_counts) <= card
        return "one" if card and at_rest and 60 * card <= 100 * counts <= 135 * card else "unsure"

    def _keep(self, kind: Kind, thickness: Thickness | None = None, counts: int = 0) -> bool:
        if len(self._kept) < CAPACITY - 1:
            self._kept.append(_Kept(kind, thickness, counts, self._now_ms))
            return True
        if self._kept[-1].kind != "overflow":
            self._kept.append(_Kept("overflow", None, 0, self._now_ms))
        return False

    def _report_switches(self) -> None:
        for switch, kinds in _SWITCHES.items():
            if switch in self._inputs ^ self._reported and self._keep(
                kinds[switch in self._inputs]
            ):
                self._reported ^= switch

    def _forget_through(self, number: int) -> None:
        if number < self._oldest + len(self._kept):
            while self._oldest <= number:
                self._kept.popleft()
                self._oldest += 1

    def _unsent_reports(self) -> bytes:
        sent = b""
        for number, kept in enumerate(self._kept, start=self._oldest):
            if number >= self._next_to_send:
                codes = KINDS.index(kept.kind), THICKNESSES.index(kept.thickness)
                age_ms = (self._now_ms - kept.at_ms) % 2**32
                sent += encode(
                    KeptReport(self._boot, self._oldest, number, *codes, kept.counts, age_ms)
                )
                self._next_to_send = number + 1
        return sent

    def _heartbeat(self) -> Heartbeat:
        return Heartbeat(
            boot=self._boot,
            oldest=self._oldest,
            upcoming=self._oldest + len(self._kept),
            inputs=self._inputs,
            lever_counts=NOMINAL.rest_counts,
            rest_counts=NOMINAL.rest_counts,
            card_counts=self._calibration.card_counts,
            calibrated_rest_counts=self._calibration.rest_counts,
        )
