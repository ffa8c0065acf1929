"""Watching and calibrating the box with no table running. Nothing is logged."""

import queue
import time
from collections.abc import Callable, Sequence
from statistics import median
from typing import Self

from faro_common.errors import InputError
from firmware_bridge.messages import Calibrate, Heartbeat, Report
from firmware_bridge.port import BoxPort
from firmware_bridge.settings import BoxSettings

PULLS = 10

_MIN_CARD_COUNTS = 15
_MAX_SPREAD = 0.2
# With no field the Hall sensor gives half its supply, and it is linear to 0.2 V from each rail.
_NO_FIELD_COUNTS = 512
_LINEAR_SWING_COUNTS = 470
# The field grows faster as the magnet comes nearer, so two cards give more than twice one.
_TWO_CARDS = 2.3
_WAIT_S = 0.1
_ANSWER_S = 10.0


class Session:
    """Reports are acknowledged as they are taken, so trial pulls never reach the table's log.

    The table learns of the gap in the numbers, as an `overflow`.
    """

    def __init__(self, port: str) -> None:
        self._events: queue.SimpleQueue[Report | bool] = queue.SimpleQueue()
        self.port = BoxPort(BoxSettings(port=port), None, self._events.put, self._events.put)

    def __enter__(self) -> Self:
        self.port.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.port.stop()

    def next_event(self) -> Report | bool | None:
        """A report, the box's presence, or None after a tenth of a second without either."""
        try:
            event = self._events.get(timeout=_WAIT_S)
        except queue.Empty:
            return None
        if isinstance(event, Report):
            self.port.acknowledge(event.boot, event.number)
        return event

    def skip_backlog(self) -> None:
        self._wait_until(lambda event: event is True)

    def calibrate(self, on_pull: Callable[[int, int], None]) -> Calibrate:
        """Waits for the pulls. `on_pull` is given each one's number and ADC counts."""
        pull_counts: list[int] = []
        while len(pull_counts) < PULLS:
            event = self.next_event()
            if isinstance(event, Report) and event.counts is not None:
                pull_counts.append(event.counts)
                on_pull(len(pull_counts), event.counts)
        calibration = calibration_from(pull_counts, self._heartbeat().rest_counts)
        self.port.calibrate(calibration)
        self._wait_until(lambda _: self._heartbeat().calibration == calibration)
        return calibration

    def _heartbeat(self) -> Heartbeat:
        while (heartbeat := self.port.heartbeat) is None:
            self._wait_until(lambda event: event is True)
        return heartbeat

    def _wait_until(self, done: Callable[[Report | bool | None], bool]) -> None:
        deadline_s = time.monotonic() + _ANSWER_S
        while not done(self.next_event()):
            if time.monotonic() > deadline_s:
                raise InputError("The box stopped answering. Check its USB cable, and try again.")


def calibration_from(pull_counts: Sequence[int], rest_counts: int) -> Calibrate:
    """Refuses readings with which the box could take two cards for one."""
    card_counts = round(median(pull_counts))
    if card_counts < _MIN_CARD_COUNTS:
        raise InputError(
            f"A card moved the lever by {card_counts} counts, and at least {_MIN_CARD_COUNTS} "
            "are needed. Check that the lever swings freely, that its magnet is in, and that the "
            "Hall sensor is in its seat and wired to A0."
        )
    if any(abs(counts - card_counts) > _MAX_SPREAD * card_counts for counts in pull_counts):
        raise InputError(
            f"The pulls disagree: {', '.join(map(str, pull_counts))} counts. Two cards may have "
            "come out together, or the lever sticks. Try again, one card at a time."
        )
    if abs(rest_counts - _NO_FIELD_COUNTS) + _TWO_CARDS * card_counts > _LINEAR_SWING_COUNTS:
        raise InputError(
            f"The lever rests at {rest_counts} counts, so two cards would be past the end of the "
            "Hall sensor's range. Move the sensor about 0.5 mm further from the magnet."
        )
    return Calibrate(card_counts, rest_counts)
