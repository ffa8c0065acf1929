"""Follows one table, or every table on a broker."""

import logging
from collections.abc import Callable, Sequence

from paho.mqtt.client import MQTTMessage

from faro_hw.mqtt.connection import Connection, ConnectOptions
from faro_hw.mqtt.reconnecting import ReconnectingClient
from faro_hw.mqtt.settings import MqttSettings
from faro_hw.mqtt.topics import Leaf, TableName, parse_topic, topic

LARGEST_PAYLOAD_BYTES = 256 * 1024
# Shorter than the publisher's, so that a subscriber is usually back before the backlog comes.
_LONGEST_RETRY_S = 0.5

log = logging.getLogger(__name__)


class Subscriber(ReconnectingClient):
    """Both callbacks run on the subscriber's thread, and may raise without harm to it.

    `on_connection` is called on each change, with True before that connection's first message.
    """

    def __init__(
        self,
        settings: MqttSettings,
        url: str,
        table: str | None,
        on_message: Callable[[TableName, Leaf, bytes], None],
        on_connection: Callable[[bool], None],
        only: Sequence[Leaf] = (),
    ) -> None:
        self._filters = [topic(table, leaf) for leaf in only] or [topic(table)]
        self._on_message = on_message
        options = ConnectOptions(settings, url)
        super().__init__("subscriber", options, on_connection, longest_retry_s=_LONGEST_RETRY_S)

    def _serve(self, connection: Connection) -> None:
        connection.subscribe(*self._filters)
        self._confirm_connected()
        while not self.stopping.is_set():
            for message in connection.receive():
                self._dispatch(message)
        connection.disconnect()

    def _dispatch(self, message: MQTTMessage) -> None:
        parsed = parse_topic(message.topic)
        if parsed is None:
            return
        if len(message.payload) > LARGEST_PAYLOAD_BYTES:
            log.warning(
                "A message on %s is ignored: it has %d bytes, and a table sends at most %d.",
                message.topic,
                len(message.payload),
                LARGEST_PAYLOAD_BYTES,
            )
            return
        try:
            self._on_message(*parsed, bytes(message.payload))
        except Exception:
            log.exception("A message on %s could not be handled.", message.topic)
