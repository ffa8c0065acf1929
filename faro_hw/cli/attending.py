"""The main thread's work while a table runs: show it, supervise it, and stop when told to."""

import logging
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from rich.live import Live

from faro_hw.cli.printing import EventPrinter
from faro_hw.cli.terminal import live_view
from faro_hw.mqtt.topics import topic
from faro_hw.service.app import Devices, Service, ServiceFailed
from faro_hw.service.settings import Settings
from faro_hw.service.supervisor import Watchdog

_ROUND_S = 0.1


class Attendant:
    def __init__(self, *, as_json: bool = False) -> None:
        self.interrupted = threading.Event()
        self._as_json = as_json
        self._watchdog = Watchdog()
        self._printer = EventPrinter(as_json=as_json)
        self.on_event = self._printer.add
        for interruption in (signal.SIGINT, signal.SIGTERM):
            signal.signal(interruption, lambda *_: self.interrupted.set())

    def run_table(
        self,
        settings: Settings,
        devices: Devices,
        is_done: Callable[[], bool] = lambda: False,
        *,
        paced: bool = True,
        wait_for_devices: bool = False,
    ) -> None:
        """Until it is done, a video ends or a signal comes."""
        with Service(
            settings, devices, self.on_event, paced=paced, wait_for_devices=wait_for_devices
        ) as service:
            print(addresses(service), file=sys.stderr)
            self._watchdog.ready()
            self.attend(service, lambda: service.finished or is_done())
            self._watchdog.stopping()
        self._printer.catch_up(self.interrupted)

    def attend(self, service: Service, is_done: Callable[[], bool]) -> None:
        with ExitStack() as showing:
            if sys.stdout.isatty() and not self._as_json:
                showing.enter_context(_live(service))
            while not (self.interrupted.is_set() or is_done()):
                # Not a wait on the event, whose lock a signal's handler could find taken.
                time.sleep(_ROUND_S)
                _tend(service)
                self._watchdog.feed(service.table.worked_at_s)
            self._printer.catch_up(self.interrupted)


def _tend(service: Service) -> None:
    try:
        service.supervise()
    except ServiceFailed as failure:
        sys.exit(f"faro-hw: {failure} The log is whole: start the table again to carry on.")


def addresses(service: Service) -> str:
    return (
        f"Display  {service.web_url}/\n"
        f"Console  {service.web_url}/console\n"
        f"MQTT     {service.broker_url}, topics {topic(service.table.name, 'event')} and beside it"
    )


class _AboveTheView(logging.Handler):
    """Live swaps sys.stderr for its own, which a StreamHandler made earlier would not notice."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)


@contextmanager
def _live(service: Service) -> Iterator[None]:
    root = logging.getLogger()
    handlers, root.handlers = root.handlers, [_AboveTheView()]
    try:
        with Live(get_renderable=lambda: live_view(service), redirect_stderr=sys.stderr.isatty()):
            yield
    finally:
        root.handlers = handlers
