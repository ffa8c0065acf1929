"""The newest value under each key, sent to browsers as server-sent events.

Nothing is queued. A client is sent whatever differs from what it last got, so one that reads
slowly skips values, and one that never reads holds a single message and delays nobody.

Each message is a JSON object: first every key, then the keys that changed, with null for a key
that is gone. An empty object is the heartbeat. static/common/stream.js is the other end.
"""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from functools import cached_property

from starlette.responses import Response, StreamingResponse

HEARTBEAT_S = 1.5


class _Value:
    def __init__(self, given: object) -> None:
        self._given = given

    @cached_property
    def text(self) -> str:
        value = self._given() if callable(self._given) else self._given
        return json.dumps(value, separators=(",", ":"))


class Fanout:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._values: Mapping[str, _Value] = {}
        """Replaced, never changed, so that a client reads keys that were published together."""
        self._clients: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}

    def publish(self, values: Mapping[str, object]) -> None:
        """Change some keys together, from any thread, without blocking. None removes a key.

        A value is encoded when a client first wants it, so it must not change afterwards. A
        function stands for what it returns, and is not called before then either.
        """
        with self._lock:
            kept = {key: old for key, old in self._values.items() if key not in values}
            self._values = kept | {key: _Value(v) for key, v in values.items() if v is not None}
            # One call for each loop, since every call writes to the loop's wake-up socket.
            for loop in set(self._clients.values()):
                with suppress(RuntimeError):  # The server has stopped, and its loop is closed.
                    loop.call_soon_threadsafe(self._wake_clients, loop)

    def response(
        self, allowed: Callable[[], bool], wanted: Callable[[str], bool] = lambda key: True
    ) -> Response:
        """A stream of the `wanted` keys, which ends as soon as it is no longer `allowed`."""
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        messages = self._messages(wanted, allowed)
        return StreamingResponse(messages, headers=headers, media_type="text/event-stream")

    def _wake_clients(self, loop: asyncio.AbstractEventLoop) -> None:
        with self._lock:
            clients = [woken for woken, its_loop in self._clients.items() if its_loop is loop]
        for woken in clients:
            woken.set()

    async def _messages(
        self, wanted: Callable[[str], bool], allowed: Callable[[], bool]
    ) -> AsyncIterator[str]:
        woken = asyncio.Event()
        with self._lock:
            self._clients[woken] = asyncio.get_running_loop()
        try:
            sent: Mapping[str, str] = {}
            while allowed():
                woken.clear()
                newest = {key: value.text for key, value in self._values.items() if wanted(key)}
                yield _difference(sent, newest)
                sent = newest
                with suppress(TimeoutError):
                    async with asyncio.timeout(HEARTBEAT_S):
                        await woken.wait()
        finally:
            with self._lock:
                del self._clients[woken]


def _difference(sent: Mapping[str, str], newest: Mapping[str, str]) -> str:
    values = dict.fromkeys(sent, "null") | dict(newest)
    changed = (f"{json.dumps(key)}:{text}" for key, text in values.items() if sent.get(key) != text)
    return "data: {" + ",".join(changed) + "}\n\n"
