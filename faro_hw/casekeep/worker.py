"""A thread that repeats one step, and retries when the step raises."""

import logging
import threading
from collections.abc import Callable

from faro_common.threads import Worker

_RETRY_S = 0.5

log = logging.getLogger(__name__)


class PeriodicWorker(Worker):
    """`step` returns the seconds until it is next due. `wake` brings that forward."""

    def __init__(self, part: str, step: Callable[[], float]) -> None:
        super().__init__(f"keep-{part}", stop_within_s=2.0)
        self.problem: str | None = None
        self._part = part
        self._step = step
        self._woken = threading.Event()

    def wake(self) -> None:
        self._woken.set()

    def _interrupt(self) -> None:
        self.wake()

    def _run(self) -> None:
        while not self.stopping.is_set():
            self._woken.wait(self._try_step())
            self._woken.clear()

    def _try_step(self) -> float:
        try:
            wait_s = self._step()
        except Exception as error:
            problem = f"The case keep's {self._part} failed: {error}"
            if problem != self.problem:
                log.warning("%s. The deal goes on.", problem)
            self.problem = problem
            return _RETRY_S
        self.problem = None
        return wait_s
