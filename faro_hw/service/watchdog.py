"""Telling systemd that the table is ready and still working, as sd_notify(3) describes."""

import logging
import os
import socket
import time

_FEEDS_A_PERIOD = 4

_logger = logging.getLogger(__name__)


class Watchdog:
    """Does nothing unless systemd has asked for it, through the environment."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        is_for_us = os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
        self._period_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 if is_for_us else 0.0
        self._fed_at_s = float("-inf")

    def ready(self) -> None:
        self._send("READY=1\nSTATUS=The table is running.")

    def feed(self, worked_at_s: float) -> None:
        """Call this often. A table that has stopped working goes unfed, and is restarted."""
        now_s, step_s = time.monotonic(), self._period_s / _FEEDS_A_PERIOD
        if now_s - worked_at_s < step_s <= now_s - self._fed_at_s:
            self._fed_at_s = now_s
            self._send("WATCHDOG=1")

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def _send(self, message: str) -> None:
        if not self._address:
            return
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
                line.sendto(message.encode(errors="replace"), socket.MSG_DONTWAIT, self._address)
        except OSError as error:
            _logger.warning("systemd cannot be told how the table is: %s", error)
