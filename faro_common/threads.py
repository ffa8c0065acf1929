"""The life cycle that every background thread shares."""

import threading
from abc import ABC, abstractmethod


class Worker(ABC):
    """Runs `_run` on a named daemon thread, until it returns or sees that `stopping` is set."""

    def __init__(self, name: str, stop_within_s: float | None = None) -> None:
        self.stopping = threading.Event()
        self._stop_within_s = stop_within_s
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Safe before a start, and more than once. Waits at most `stop_within_s`."""
        self.stopping.set()
        self._interrupt()
        if self._thread.is_alive():
            self._thread.join(self._stop_within_s)

    @abstractmethod
    def _run(self) -> None: ...

    def _interrupt(self) -> None:  # noqa: B027
        """End whatever `_run` is blocked on, if `stopping` alone does not."""
