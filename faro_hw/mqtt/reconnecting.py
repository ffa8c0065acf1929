"""The thread of a publisher or subscriber, which reconnects with back-off until it is stopped."""

import logging
from abc import abstractmethod
from collections.abc import Callable
from contextlib import closing

from faro_common.threads import Worker
from faro_hw.mqtt.connection import Connection, ConnectionLost, ConnectOptions, WakeupSocket

_FIRST_RETRY_S = 0.25
_STOP_WITHIN_S = 2.0

log = logging.getLogger(__name__)


class ReconnectingClient(Worker):
    """`on_connection` is called on this thread, and only when the answer changes."""

    def __init__(
        self,
        role: str,
        options: ConnectOptions,
        on_connection: Callable[[bool], None],
        *,
        longest_retry_s: float,
        will: tuple[str, bytes] | None = None,
    ) -> None:
        super().__init__(f"mqtt-{role}", _STOP_WITHIN_S)
        self._role = role
        self._options = options
        self._on_connection = on_connection
        self._longest_retry_s = longest_retry_s
        self._will = will
        self._retry_s = _FIRST_RETRY_S
        self._connected: bool | None = None
        self._last_cause = ""
        self._wakeup = WakeupSocket()

    def stop(self) -> None:
        super().stop()
        if not self.alive:
            self._wakeup.close()

    @abstractmethod
    def _serve(self, connection: Connection) -> None:
        """Is given each open connection, and returns only once `stopping` is set."""

    def _confirm_connected(self) -> None:
        """For `_serve` to call once the connection has proved that it works."""
        if self._connected is False:
            log.info("The %s has reached the broker at %s.", self._role, self._options.url)
        self._retry_s, self._last_cause = _FIRST_RETRY_S, ""
        self._report(connected=True)

    def _interrupt(self) -> None:
        self._wakeup.wake()

    def _run(self) -> None:
        while True:
            # One attempt begins after the stop, so that a broker that is just back gets the rest.
            last_attempt = self.stopping.is_set()
            try:
                with closing(Connection(self._options, self._wakeup)) as connection:
                    connection.open(self._will)
                    return self._serve(connection)
            except ConnectionLost as lost:
                self._report_loss(str(lost))
            if last_attempt:
                return None
            self.stopping.wait(self._retry_s)
            self._retry_s = min(self._retry_s * 2, self._longest_retry_s)

    def _report_loss(self, cause: str) -> None:
        if cause != self._last_cause and not self.stopping.is_set():
            log.warning(
                "The %s cannot use the broker at %s: %s.", self._role, self._options.url, cause
            )
        self._last_cause = cause
        self._report(connected=False)

    def _report(self, *, connected: bool) -> None:
        if connected == self._connected or self.stopping.is_set():
            return
        self._connected = connected
        try:
            self._on_connection(connected)
        except Exception:
            log.exception("The %s could not report on its connection.", self._role)
