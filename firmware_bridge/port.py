"""The box on its serial port: one thread that reads, answers, and reconnects for ever."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import serial

from firmware_bridge.errors import BoxError
from firmware_bridge.finding import PORT_ERRORS, connect, read_waiting
from firmware_bridge.link import Link, News, Presence
from firmware_bridge.messages import Calibrate, Heartbeat, Report
from firmware_bridge.settings import BoxSettings

log = logging.getLogger(__name__)

_RETRY_S = 0.25
# A USB serial chip can hang with its port still open, and opening it afresh may clear that.
_REOPEN_AFTER_S = 5.0


class BoxPort:
    """The callbacks run on the port's thread, and must not block.

    `last_logged` is the boot and number of the last report in the log. `on_bytes` is given all
    that is read, with its time; a `Link` that is fed the same gives the same reports.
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
            raise BoxError("No port is set for the box. Name one, or give it as auto.")
        self._port = settings.port
        self._on_report = on_report
        self._on_presence = on_presence
        self._on_bytes = on_bytes
        self._link = Link(last_logged, settings.silence_s)
        self._link_lock = threading.Lock()
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self.wait_for_devices = False
        """Whether a box that is missing at the start is reported lost, and waited for."""

    @property
    def alive(self) -> bool:
        """Whether the thread runs. It does so while the box is unplugged too."""
        return self._thread is not None and self._thread.is_alive()

    @property
    def heartbeat(self) -> Heartbeat | None:
        """The box's live readings, or None while it is lost."""
        return self._link.heartbeat

    @property
    def damaged_frames(self) -> int:
        return self._link.damaged_frames

    def start(self) -> None:
        """Wait until the box speaks, or raise BoxError."""
        try:
            connection = connect(self._port, self._stopping)
        except BoxError:
            if not self.wait_for_devices:
                raise
            connection = None
            self._on_presence(False)
        self._thread = threading.Thread(
            target=self._run, args=[connection], name="box", daemon=True
        )
        self._thread.start()

    def acknowledge(self, boot: int, number: int) -> None:
        """Let the box forget this report and all before it. Never waits for the port."""
        with self._link_lock:
            self._link.acknowledge(boot, number)

    def calibrate(self, calibration: Calibrate) -> None:
        """`heartbeat` shows when the box has stored it."""
        with self._link_lock:
            self._link.calibrate(calibration)

    def stop(self) -> None:
        self._stopping.set()
        if self._thread is not None:
            self._thread.join()

    def _run(self, connection: tuple[serial.Serial, bytes] | None) -> None:
        while connection := connection or self._reconnect():
            (line, heard), connection = connection, None
            try:
                self._converse(line, heard)
            finally:
                with suppress(*PORT_ERRORS):
                    line.close()
            if self._stopping.is_set():
                return
            with self._link_lock:
                news = self._link.disconnect()
            self._tell(news)

    def _converse(self, line: serial.Serial, data: bytes) -> None:
        """Returns when the port fails, stays silent, or is to stop."""
        answering_s = time.monotonic()
        while (now_s := time.monotonic()) - answering_s < _REOPEN_AFTER_S or data:
            self._take(data, now_s)
            if self.heartbeat is not None:
                answering_s = now_s
            # Read first, so that an acknowledgement given just before `stop` still goes out.
            stopping = self._stopping.is_set()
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

    def _take(self, data: bytes, now_s: float) -> None:
        if data and self._on_bytes is not None:
            self._on_bytes(data, now_s)
        with self._link_lock:
            news = self._link.receive(data, now_s)
        if Presence.FOUND in news and self.heartbeat and not self.heartbeat.card_counts:
            log.warning(
                "The box is not calibrated, so it cannot tell two cards from one. "
                "Run: faro-hw box calibrate"
            )
        self._tell(news)

    def _tell(self, news: News) -> None:
        for item in news:
            if isinstance(item, Presence):
                self._on_presence(item.value)
            else:
                self._on_report(item)

    def _reconnect(self) -> tuple[serial.Serial, bytes] | None:
        last_failure = ""
        while not self._stopping.wait(_RETRY_S):
            try:
                return connect(self._port, self._stopping)
            except BoxError as error:
                if str(error) != last_failure and not self._stopping.is_set():
                    log.warning("%s", error)
                last_failure = str(error)
        return None
