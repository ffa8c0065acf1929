"""Restarting what has failed: a part whose thread has died, or through systemd the process."""

import logging
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, Protocol, Self, TypeVar

from faro_common.errors import InputError

RETRY_S = 2.0
_FEEDS_A_PERIOD = 4

_logger = logging.getLogger(__name__)


class Part(Protocol):
    @property
    def alive(self) -> bool: ...

    def start(self) -> None: ...

    def stop(self) -> None: ...


_Part = TypeVar("_Part", bound=Part, covariant=True)


class Supervised(Generic[_Part]):
    """With `wait_for_devices`, a part that cannot be started at first is retried too."""

    def __init__(
        self,
        name: str,
        build: Callable[[], _Part],
        on_death: Callable[[], object] = lambda: None,
        *,
        wait_for_devices: bool = False,
    ) -> None:
        self.name = name
        self._wait_for_devices = wait_for_devices
        self._build, self._on_death = build, on_death
        self._retry_at_s = 0.0
        self.failure: str | None = None
        """Why the part cannot be started, while that is so."""
        self.part = build()

    def __enter__(self) -> Self:
        try:
            self.part.start()
        except InputError as refusal:
            if not self._wait_for_devices:
                raise
            self._note_failure(refusal)
        return self

    def __exit__(self, *_: object) -> None:
        self.part.stop()

    def supervise(self) -> bool:
        """Whether the part has just been rebuilt. Nothing that it raises gets out."""
        if self.part.alive or time.monotonic() < self._retry_at_s:
            return False
        if self.failure is None:
            _logger.error("The %s has stopped working, and is being started again.", self.name)
            self._on_death()
        self._retry_at_s = time.monotonic() + RETRY_S
        try:
            # Whatever broke it may break its stopping too.
            with suppress(Exception):
                self.part.stop()
            self.part = self._build()
            self.part.start()
        except Exception as error:
            self._note_failure(error)
            return False
        self.failure = None
        return True

    def _note_failure(self, error: Exception) -> None:
        failure = f"The {self.name} cannot be started yet. {error}"
        if failure != self.failure:
            _logger.error("%s", failure)
        self.failure = failure


class Watchdog:
    """Notifies systemd, as sd_notify(3) describes, if the environment asks for that."""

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
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sock:
                sock.sendto(message.encode(errors="replace"), socket.MSG_DONTWAIT, self._address)
        except OSError as error:
            _logger.warning("systemd cannot be told how the table is: %s", error)
