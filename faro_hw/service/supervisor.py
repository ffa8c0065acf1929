"""Keeping a part going: one whose thread has died is built anew, and the deal goes on."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, Protocol, Self, TypeVar

from faro_common.errors import InputError

RETRY_S = 2.0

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
        """Whether the part has just been built anew. Nothing that it raises gets out."""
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
