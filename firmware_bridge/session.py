"""A connection to the box with no table running, for `faro-hw box`. Nothing is logged."""

import queue
import time
from collections.abc import Callable
from typing import Self

from firmware_bridge.calibration import PULLS, calibration_from
from firmware_bridge.errors import BoxError
from firmware_bridge.messages import Calibrate, Heartbeat, Report
from firmware_bridge.port import BoxPort
from firmware_bridge.settings import BoxSettings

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
                raise BoxError("The box stopped answering. Check its USB cable, and try again.")
