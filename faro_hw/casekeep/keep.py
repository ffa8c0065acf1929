"""The electronic case keep. Nothing that happens to it can make the table wait."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack

from faro_hw.casekeep.lamps import Lights, Strip, lights_for
from faro_hw.casekeep.panel import Panel, Submit
from faro_hw.casekeep.pins import PinFactory
from faro_hw.casekeep.settings import CaseKeepSettings
from faro_hw.casekeep.worker import PeriodicWorker
from faro_hw.records.public import PublicState

BLINK_S = 0.5

log = logging.getLogger(__name__)


class CaseKeep:
    """`submit` may block. If it raises InputError, the buzzer says that the press was refused."""

    def __init__(
        self, settings: CaseKeepSettings, open_pins: Callable[[], PinFactory], submit: Submit
    ) -> None:
        self._settings = settings
        self._open_pins = open_pins
        self._submit = submit
        self._state: PublicState | None = None
        self._panel: Panel | None = None
        self._lamps: PeriodicWorker | None = None
        self._workers: list[PeriodicWorker] = []
        self._running = ExitStack()

    @property
    def alive(self) -> bool:
        return bool(self._workers) and all(worker.alive for worker in self._workers)

    @property
    def problem(self) -> str | None:
        """What is wrong now, in words for the dealer."""
        sources: list[PeriodicWorker | Panel | None] = [*self._workers, self._panel]
        return next((source.problem for source in sources if source and source.problem), None)

    def start(self) -> None:
        """Raises InputError, and leaves every pin free, if a configured part is unavailable."""
        with ExitStack() as running:
            pin_factory, workers = self._open_pins(), []
            if self._settings.lamps:
                strip = running.enter_context(Strip(self._settings, pin_factory))
                running.callback(strip.draw, {})
                self._lamps = PeriodicWorker("lamps", lambda: self._draw(strip))
                workers.append(self._lamps)
            if self._settings.buttons:
                self._panel = Panel(self._settings, pin_factory, self._submit)
                running.callback(self._panel.close)
                workers += self._panel.workers
            if self._state:
                self.show(self._state)
            for worker in workers:
                worker.start()
                running.callback(worker.stop)
            self._workers, self._running = workers, running.pop_all()

    def show(self, state: PublicState) -> None:
        self._state = state
        if self._lamps:
            self._lamps.wake()
        if self._panel:
            self._panel.show(state)

    def stop(self) -> None:
        """Turns every lamp off, so that a stopped table does not look like a live one."""
        try:
            self._running.close()
        except Exception as error:
            log.warning("The case keep could not be put out: %s", error)

    def _draw(self, strip: Strip) -> float:
        """Lamps cannot be read back, so each blink draws them all, whether or not any changed."""
        blinks, into_blink_s = divmod(time.monotonic(), BLINK_S)
        lights: Lights = lights_for(self._state, blink=blinks % 2 == 0) if self._state else {}
        strip.draw(lights)
        return BLINK_S - into_blink_s
