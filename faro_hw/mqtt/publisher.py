"""Publishes the log's events, and the newest state, without ever making the table wait.

- Events go in order and at least once. The log is the only queue.
- A state follows the events that led to it, and `online` follows the fresh state.
- MQTT 3.1.1 acknowledges even what an ACL throws away, so acknowledgements count only once the
  table has received its own `online` back.
"""

import json
import logging
import os
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, Protocol

from paho.mqtt.client import MQTTMessage, MQTTMessageInfo
from pydantic import BaseModel, NonNegativeInt, ValidationError

from faro_hw.mqtt.connection import ANSWER_WITHIN_S, Connection, ConnectionLost, ConnectOptions
from faro_hw.mqtt.reconnecting import ReconnectingClient
from faro_hw.mqtt.settings import MqttSettings
from faro_hw.mqtt.topics import OFFLINE, ONLINE, Leaf, TableName, topic
from faro_hw.records.public import PublicState

MAX_IN_FLIGHT = 64
FLUSH_S = 5.0
_LONGEST_RETRY_S = 2.0
_CURSOR_BYTES = 256

log = logging.getLogger(__name__)


class Outbox(Protocol):
    """Read only on the publisher's thread."""

    @property
    def log_id(self) -> str: ...

    def events_after(self, seq: int, limit: int, /) -> list[dict[str, Any]]: ...

    def checkpoint(self) -> dict[str, Any] | None: ...


class _Stored(BaseModel):
    format: Literal[1] = 1
    log_id: str
    seq: NonNegativeInt


class Cursor:
    """The seq of the last event that the broker has acknowledged.

    It is never synced. Whatever happens to the file, the worst outcome is that events are repeated.
    """

    def __init__(self, path: Path, outbox: Outbox) -> None:
        self._path = path
        self._log_id = outbox.log_id
        self._unwritable = False
        self.seq = self._stored_seq()
        if self.seq and not outbox.events_after(self.seq - 1, 1):
            log.warning("The log ends before event %d, so it is published anew.", self.seq)
            self.advance(0)

    def advance(self, seq: int) -> None:
        self.seq = seq
        text = _Stored(log_id=self._log_id, seq=seq).model_dump_json().ljust(_CURSOR_BYTES)
        try:
            # Written in place: ext4 takes a truncation or a rename as a reason to flush.
            with os.fdopen(os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o644), "wb") as file:
                file.write(text.encode())
        except OSError as error:
            if not self._unwritable:
                log.warning(
                    "%s cannot be written (%s), so events will be repeated after a restart.",
                    self._path,
                    error.strerror,
                )
            self._unwritable = True

    def _stored_seq(self) -> int:
        try:
            with self._path.open("rb") as file:
                stored = _Stored.model_validate_json(file.read(_CURSOR_BYTES))
        except FileNotFoundError:
            return 0
        except (OSError, ValidationError):
            log.warning("%s cannot be read, so the log is published anew.", self._path)
            return 0
        return stored.seq if stored.log_id == self._log_id else 0


class Publisher(ReconnectingClient):
    def __init__(
        self,
        settings: MqttSettings,
        url: str,
        table: str,
        outbox: Outbox,
        cursor_file: Path,
        on_presence: Callable[[bool], None],
    ) -> None:
        self._table = TableName(table)
        self._outbox = outbox
        self._cursor = Cursor(cursor_file, outbox)
        self._state: PublicState | None = None
        self._changed = True
        self._flush_until_s = 0.0
        super().__init__(
            "publisher",
            ConnectOptions(settings, url),
            on_presence,
            longest_retry_s=_LONGEST_RETRY_S,
            will=(topic(table, "status"), OFFLINE),
        )

    def show(self, state: PublicState) -> None:
        """There may be new events in the log, and this is the newest state."""
        self._state = state
        self._changed = True
        self._wakeup.wake()

    def stop(self) -> None:
        """Deliver what is pending, then `offline`. What does not fit in the time stays logged."""
        self._flush_until_s = time.monotonic() + FLUSH_S
        self._stop_within_s = FLUSH_S
        super().stop()
        if self._state and self._cursor.seq < self._state.seq:
            log.warning(
                "The broker has not had the events after %d. The next run sends them.",
                self._cursor.seq,
            )

    def _serve(self, connection: Connection) -> None:
        connection.subscribe(topic(self._table, "status"))
        delivery = _Delivery(connection, self._table, self._outbox, self._cursor)
        self._changed = True
        while delivery.echoed != OFFLINE:
            stopping = self.stopping.is_set()
            if stopping and time.monotonic() > self._flush_until_s:
                return  # With no DISCONNECT, so the broker sends the last will.
            if self._changed or delivery.behind or delivery.log_fault:
                self._changed = False
                delivery.catch_up(self._state)
            if not delivery.behind:
                delivery.send_status(OFFLINE if stopping and delivery.echoed else ONLINE)
            delivery.receive()
            if delivery.echoed:
                self._confirm_connected()
        connection.disconnect()


class _Delivery:
    """What has been sent and acknowledged on one connection."""

    def __init__(self, connection: Connection, table: str, outbox: Outbox, cursor: Cursor) -> None:
        self.behind = False
        self.log_fault = ""
        self.echoed: bytes | None = None
        """The last status sent on this connection that the broker has sent back."""
        self._connection = connection
        self._table = table
        self._outbox = outbox
        self._cursor = cursor
        self._sent_seq = self._acknowledged_seq = cursor.seq
        self._in_flight: deque[tuple[MQTTMessageInfo, int]] = deque()
        self._retained: dict[Leaf, bytes] = {}
        self._status_sent_at_s = 0.0

    def catch_up(self, state: PublicState | None) -> None:
        events, checkpoint = self._read_log(max(0, MAX_IN_FLIGHT - len(self._in_flight)))
        for event in events:
            self._sent_seq = event["seq"]
            self._send("event", _compact(event))
        self.behind = len(self._in_flight) >= MAX_IN_FLIGHT
        if self.behind:
            return
        # Even when the log cannot be read, since the state is what says that it has failed.
        if state:
            self._retain("state", state.model_dump_json().encode())
        if checkpoint:
            self._retain("checkpoint", _compact(checkpoint))

    def send_status(self, status: bytes) -> None:
        if self._retain("status", status):
            self._status_sent_at_s = time.monotonic()

    def receive(self) -> None:
        for message in self._connection.receive():
            self._on_status(message)
        while self._in_flight and self._in_flight[0][0].is_published():
            _, self._acknowledged_seq = self._in_flight.popleft()
        if self.echoed and self._acknowledged_seq != self._cursor.seq:
            self._cursor.advance(self._acknowledged_seq)
        awaits_echo = "status" in self._retained and not self.echoed
        if awaits_echo and time.monotonic() > self._status_sent_at_s + ANSWER_WITHIN_S:
            raise ConnectionLost(
                f"it does not pass on {topic(self._table, 'status')}. Check that its ACL lets "
                "this user write and read the table's topics"
            )

    def _on_status(self, message: MQTTMessage) -> None:
        if message.retain:
            return
        if message.payload == self._retained.get("status"):
            self.echoed = bytes(message.payload)
        elif message.payload == OFFLINE:
            # The will of an earlier connection, which the broker has only now given up on.
            self._retained.pop("status", None)

    def _retain(self, leaf: Leaf, payload: bytes) -> bool:
        changed = payload != self._retained.get(leaf)
        if changed:
            self._retained[leaf] = payload
            self._send(leaf, payload)
        return changed

    def _send(self, leaf: Leaf, payload: bytes) -> None:
        receipt = self._connection.publish(
            topic(self._table, leaf), payload, retain=leaf != "event"
        )
        self._in_flight.append((receipt, self._sent_seq))

    def _read_log(self, most: int) -> tuple[list[dict[str, Any]], dict[str, Any] | None]:
        try:
            # In this order, so that a checkpoint never covers an event that is still to be sent.
            checkpoint = self._outbox.checkpoint()
            events = self._outbox.events_after(self._sent_seq, most)
        except Exception as error:
            if repr(error) != self.log_fault:
                log.warning("The publisher cannot read the log: %s", error)
            self.log_fault = repr(error)
            return [], None
        self.log_fault = ""
        return events, checkpoint


def _compact(payload: dict[str, Any]) -> bytes:
    return json.dumps(payload, separators=(",", ":")).encode()
