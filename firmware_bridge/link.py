"""The Pi's end of the protocol, with no I/O and no clock.

- Reports come out once each, in order, starting after the last one logged.
- Lost reports are marked by a `booted` or an `overflow` report in their place.
- The box is told to forget only what the caller has acknowledged.
- The link is up only once the box's whole backlog has been delivered.
"""

from enum import Enum

from firmware_bridge.framing import FrameParser
from firmware_bridge.messages import (
    CAPACITY,
    Acknowledge,
    Calibrate,
    Heartbeat,
    KeptReport,
    Report,
    decode,
    encode,
)


class LinkStatus(Enum):
    UP = True
    DOWN = False


LinkEvents = list[Report | LinkStatus]


class BoxLink:
    def __init__(self, last_logged: tuple[int, int] | None, silence_s: float) -> None:
        self.heartbeat: Heartbeat | None = None
        """The newest, while the box is answering."""
        self._silence_s = silence_s
        self._parser = FrameParser()
        self._delivered = last_logged
        self._early: dict[int, Report] = {}
        """Reports that came out of order, until the damaged one before them is sent again."""
        self._logged = last_logged
        self._calibration: Calibrate | None = None
        self._present = False
        self._received_s = 0.0
        self._to_send: dict[type, Acknowledge | Calibrate] = {}

    @property
    def damaged_frames(self) -> int:
        return self._parser.damaged

    def receive(self, data: bytes, now_s: float) -> LinkEvents:
        """Take bytes from the box. Call it with none as well, so that silence is noticed."""
        events: LinkEvents = []
        for message in map(decode, self._parser.feed(data)):
            if isinstance(message, Heartbeat | KeptReport):
                self._received_s = now_s
                events += self._handle(message, now_s)
        if now_s - self._received_s > self._silence_s:
            events += self.disconnect()
        return events

    def disconnect(self) -> LinkEvents:
        was_present, self._present, self.heartbeat = self._present, False, None
        return [LinkStatus.DOWN] if was_present else []

    def acknowledge(self, boot: int, number: int) -> None:
        """This report, and every one before it, is durably logged."""
        self._logged = (boot, number)
        self._to_send[Acknowledge] = Acknowledge(boot, number)

    def calibrate(self, calibration: Calibrate) -> None:
        """It is sent after each heartbeat until one shows that the box has it."""
        self._calibration = calibration

    def bytes_to_send(self) -> bytes:
        messages, self._to_send = self._to_send, {}
        return b"".join(map(encode, messages.values()))

    def _handle(self, message: Heartbeat | KeptReport, now_s: float) -> LinkEvents:
        boot = message.boot
        if self._logged and self._logged[0] == boot and self._logged[1] >= message.oldest:
            self.acknowledge(*self._logged)

        events: LinkEvents = []
        # With nothing logged, reports that the box has already dropped are not missing.
        delivered_boot, number = self._delivered or (boot, message.oldest - 1)
        if delivered_boot != boot:
            number, self._early = 0, {}
        if message.oldest > number + 1:
            # Another program acknowledged these, or the log was put back from a backup.
            number, self._early = message.oldest - 1, {}
            events.append(Report(boot, number, "overflow", None, None, now_s))

        if isinstance(message, Heartbeat):
            events += self._handle_heartbeat(message, caught_up=message.upcoming == number + 1)
        elif number < message.number <= number + CAPACITY:
            self._early[message.number] = message.arrived_at(now_s)
            while number + 1 in self._early:
                number += 1
                events.append(self._early.pop(number))
        self._delivered = (boot, number)
        return events

    def _handle_heartbeat(self, heartbeat: Heartbeat, caught_up: bool) -> LinkEvents:
        self.heartbeat = heartbeat
        if self._calibration == heartbeat.calibration:
            self._calibration = None
        if self._calibration:
            self._to_send[Calibrate] = self._calibration
        if self._present or not caught_up:
            return []
        self._present = True
        return [LinkStatus.UP]
