"""The box on its serial port: one thread that reads, answers, and reconnects for ever."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import serial

from faro_common.errors import InputError
from faro_common.threads import Worker
from firmware_bridge.discovery import PORT_ERRORS, Connection, connect, read_waiting
from firmware_bridge.link import BoxLink, LinkEvents, LinkStatus
from firmware_bridge.messages import Calibrate, Heartbeat, Report
from firmware_bridge.settings import BoxSettings

log = logging.getLogger(__name__)

_RETRY_S = 0.25
# A USB serial chip can hang with its port still open, and opening it afresh may clear that.
_REOPEN_AFTER_S = 5.0


class BoxPort(Worker):
    """The callbacks run on the port's thread, and must not block.

    `last_logged` is the boot and number of the last report in the log. `on_bytes` is given all
    that is read, with its time; a `BoxLink` that is fed the same gives the same reports.
    """

    def __init__(
        self,
        settings: BoxSettings,
        last_logged: tuple[int, int] | None,
        on_report: Callable[[Report], None],
        on_presence: Callable[[bool], None],
        on_bytes: Callable[[bytes, float], None] | None = None,
    ) -> None:
        if settings.port is None:
            raise InputError("No port is set for the box. Name one, or give it as auto.")
        super().__init__("box")
        self._port = settings.port
        self._on_report = on_report
        self._on_presence = on_presence
        self._on_bytes = on_bytes
        self._link = BoxLink(last_logged, settings.silence_s)
        self._link_lock = threading.Lock()
        self._first_connection: Connection | None = None
        self.wait_for_devices = False
        """Whether a box that is missing at the start is reported lost, and waited for."""

    @property
    def heartbeat(self) -> Heartbeat | None:
        """The box's live readings, or None while it is lost."""
        return self._link.heartbeat

    @property
    def damaged_frames(self) -> int:
        return self._link.damaged_frames

    def start(self) -> None:
        """Wait for the box's first frame, or raise InputError."""
        try:
            self._first_connection = connect(self._port, self.stopping)
        except InputError:
            if not self.wait_for_devices:
                raise
            self._on_presence(False)
        super().start()

    def acknowledge(self, boot: int, number: int) -> None:
        """Let the box forget this report and all before it. Never waits for the port."""
        with self._link_lock:
            self._link.acknowledge(boot, number)

    def calibrate(self, calibration: Calibrate) -> None:
        """`heartbeat` shows when the box has stored it."""
        with self._link_lock:
            self._link.calibrate(calibration)

    def _run(self) -> None:
        connection = self._first_connection
        while connection := connection or self._reconnect():
            (line, received), connection = connection, None
            try:
                self._exchange(line, received)
            finally:
                with suppress(*PORT_ERRORS):
                    line.close()
            if self.stopping.is_set():
                return
            with self._link_lock:
                events = self._link.disconnect()
            self._dispatch(events)

    def _exchange(self, line: serial.Serial, data: bytes) -> None:
        """Returns when the port fails, stays silent, or is to stop."""
        last_heartbeat_s = time.monotonic()
        while (now_s := time.monotonic()) - last_heartbeat_s < _REOPEN_AFTER_S or data:
            self._receive(data, now_s)
            if self.heartbeat is not None:
                last_heartbeat_s = now_s
            # Read first, so that an acknowledgement given just before `stop` still goes out.
            stopping = self.stopping.is_set()
            with self._link_lock:
                answer = self._link.bytes_to_send()
            try:
                line.write(answer)
                if stopping:
                    return
                data = read_waiting(line)
            except PORT_ERRORS as error:
                log.warning("The box's port %s failed: %s", line.port, error)
                return

    def _receive(self, data: bytes, now_s: float) -> None:
        if data and self._on_bytes is not None:
            self._on_bytes(data, now_s)
        with self._link_lock:
            events = self._link.receive(data, now_s)
        if LinkStatus.UP in events and self.heartbeat and not self.heartbeat.card_counts:
            log.warning(
                "The box is not calibrated, so it cannot tell two cards from one. "
                "Run: faro-hw box calibrate"
            )
        self._dispatch(events)

    def _dispatch(self, events: LinkEvents) -> None:
        for item in events:
            if isinstance(item, LinkStatus):
                self._on_presence(item.value)
            else:
                self._on_report(item)

    def _reconnect(self) -> Connection | None:
        last_failure = ""
        while not self.stopping.wait(_RETRY_S):
            try:
                return connect(self._port, self.stopping)
            except InputError as error:
                if str(error) != last_failure and not self.stopping.is_set():
                    log.warning("%s", error)
                last_failure = str(error)
        return None
