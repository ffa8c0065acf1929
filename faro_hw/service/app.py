"""The running table: the only place where the parts are joined."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

from faro_common.errors import CheckFailed, InputError
from faro_common.time_zones import machine_zone
from faro_hw.audit.log import folder
from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.log.recovery import recovery_advice
from faro_hw.audit.log.writer import Log
from faro_hw.casekeep.keep import CaseKeep
from faro_hw.casekeep.pins import PinFactory, production_pin_factory
from faro_hw.mqtt.broker import EmbeddedBroker, Owner
from faro_hw.mqtt.clash import ClashDetector
from faro_hw.mqtt.publisher import Publisher
from faro_hw.records.format.entries import Entry
from faro_hw.records.format.facts import BankCounted, ModeSet, MoneyMoved
from faro_hw.records.format.values import BoxReport, Setup
from faro_hw.records.public import event_of
from faro_hw.service.backups import Backups
from faro_hw.service.box_wear import BoxWear
from faro_hw.service.changes import Changes
from faro_hw.service.data_check import DataCheck
from faro_hw.service.settings import Settings, names_a_file
from faro_hw.service.software import code_sha256, models_sha256
from faro_hw.service.supervisor import Part, Supervised
from faro_hw.table import inputs
from faro_hw.table.camera.controls import SavedControls
from faro_hw.table.camera.feed import CameraFeed
from faro_hw.table.camera.packs import PackDamaged, Packs
from faro_hw.table.camera.setup import CameraSetup
from faro_hw.table.loop import Table
from faro_hw.web.auth.operators import Operators
from faro_hw.web.auth.sessions import Sessions
from faro_hw.web.console.routes import Console
from faro_hw.web.display.relay import Display
from faro_hw.web.server import WebServer
from firmware_bridge.port import BoxPort
from vision.capture.cameras import Camera, open_camera
from vision.pipeline import Pipeline
from vision.recognition.loading import table_reader_of
from vision.settings import CameraSettings

_DATA_CHECK_S = 2.0
_ENDS_EVENING = (ModeSet, BankCounted, MoneyMoved)
"""The closing count follows the closing, and the backup must have it too."""

_Part = TypeVar("_Part", bound=Part)

_logger = logging.getLogger(__name__)


class ServiceFailed(Exception):
    """A thread that cannot be replaced has failed. The log is whole, and a restart carries on."""


@dataclass(frozen=True)
class Devices:
    """How hardware is reached. A simulation enters here, with pixels and pins of its own."""

    open_camera: Callable[[str, CameraSettings], Camera] = open_camera
    pin_factory: Callable[[], PinFactory] = production_pin_factory
    open_box: Callable[..., BoxPort] = BoxPort


class Service:
    """Runs inside a `with`. `on_event` is called on the table's thread, so it must not block.

    With `wait_for_devices` it starts without missing devices, and uses each once it appears.
    """

    def __init__(
        self,
        settings: Settings,
        devices: Devices | None = None,
        on_event: Callable[[dict[str, Any]], None] = lambda event: None,
        *,
        paced: bool = True,
        wait_for_devices: bool = False,
        settings_file: Path | None = None,
    ) -> None:
        self.settings, self._settings_file = settings, settings_file
        self.feed: CameraFeed | None = None
        self.keep: Supervised[CaseKeep] | None = None
        self._devices = devices or Devices()
        self._on_event, self._paced, self._wait_for_devices = on_event, paced, wait_for_devices
        self._box_wear, self._data_check = BoxWear(), DataCheck(settings)
        self._check_data_at_s = 0.0
        self._controls = SavedControls(settings.data, settings.camera)
        self._clash = ClashDetector(lambda present: self.table.post(inputs.NameClash(present)))
        self._publisher_login = settings.mqtt
        self._box: Supervised[BoxPort] | None = None
        self._supervised: list[Supervised[Part]] = []
        self._running = ExitStack()

    def __enter__(self) -> Self:
        try:
            self._start()
        except BaseException:
            self._running.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    @property
    def finished(self) -> bool:
        """The camera is a video file, and all of it has been read."""
        return self.feed is not None and self.feed.ended

    def warning(self) -> str | None:
        """A problem that is not an alert, since it changes nothing about the deal."""
        warnings = [
            self._log.space_warning(),
            self._loss(),
            self._log.doubt,
            self._backups.warning,
            self._data_check.warning,
            self._box_wear.warning,
            self.feed.pace.warning if self.feed else None,
            *(supervised.failure for supervised in self._supervised),
            self.keep.part.problem if self.keep else None,
        ]
        return " ".join(filter(None, warnings)) or None

    def require_nothing_lost(self) -> None:
        """Call this once it has stopped."""
        if loss := self._loss():
            raise InputError(loss)
        if self.table.log_failed:
            raise InputError(
                f"{self.settings.data}: the log could not be written, so what happened after "
                f"card {len(self.table.state.deal.counted)} of deal {self.table.state.deal.number} "
                "is not in it. Free some space, or check the disk."
            )
        if self._backups.unfinished:
            raise CheckFailed(
                "The backup was not made. It is tried again when the table next starts, "
                "or make it now with `faro-hw audit backup`."
            )

    def supervise(self) -> None:
        """Call this a few times a second."""
        if time.monotonic() > self._check_data_at_s:
            self._check_data_at_s = time.monotonic() + _DATA_CHECK_S
            self._data_check.check()
            self._changes.check()
            with suppress(InputError):
                self._sessions.close_ended()
        if not self.table.alive:
            raise ServiceFailed("The table's thread has died.")
        if self.feed and not self.feed.alive:
            raise ServiceFailed("The camera's thread has died.")
        if self.feed and self.feed.stuck:
            raise ServiceFailed("The camera's thread is stuck, so no card is being read.")
        for supervised in self._supervised:
            if supervised.supervise():
                # The table may have moved on while the part was being built.
                self.table.show_again()

    def _loss(self) -> str | None:
        return self._log.loss and f"{self._log.loss} {recovery_advice(self.settings.data)}"

    def _start(self) -> None:
        settings, running = self.settings, self._running
        self._log = running.enter_context(closing(Log(settings.data, settings.table)))
        self._reader = running.enter_context(closing(LogReader(settings.data)))
        self.table = Table(settings.table, self._log, settings.timing, self._on_logged)
        self._data_check.start(self._settings_file)
        self._changes = Changes(settings, self.table, self._reader)
        self._backups = Backups(
            settings.data,
            settings.backup,
            self._log,
            self._reader.log_id,
            lambda: self.table.state.mode == "closed",
        )
        running.callback(self._backups.stop)
        # Before the console and the buttons exist, so that no command can come ahead of it.
        self.table.post(self._open_camera())
        self._start_broker()
        self._start_web()
        self._start_case_keep()
        # Parts stop in reverse: the inputs, then the table, and only then what shows it.
        self._start_publisher()
        self.table.start()
        running.callback(self.table.stop)
        self.table.submit(inputs.Tick())
        self._changes.start()
        running.callback(self._changes.check)
        self._backups.start()
        self._start_box()
        if self.feed:
            self.feed.start()
            running.callback(self.feed.stop)

    def _run(self, supervised: Supervised[_Part]) -> Supervised[_Part]:
        self._supervised.append(self._running.enter_context(supervised))
        return supervised

    def _open_camera(self) -> inputs.Started:
        settings, source = self.settings, self.settings.camera.source
        try:
            deck_name, deck = settings.pack_in_use()
        except PackDamaged:
            _logger.warning("The table starts with the built-in reader.")
            deck_name, deck = None, None
        if source:
            camera = settings.camera.model_copy(update={"corners": settings.corners_in_use()})
            self.feed = CameraFeed(
                lambda: self._devices.open_camera(source, self._controls.applied()),
                Pipeline(table_reader_of(deck), camera, self.table.state.deal.pile_tops),
                self.table.post,
                paced=self._paced,
                wait_for_devices=self._wait_for_devices and not names_a_file(source),
            )
            self._running.callback(self.feed.stop)
        wired = {"camera": source, "box": settings.box.port}
        setup = Setup(
            software=version("faro-hw"),
            rules=settings.rules.resolve(),
            deck_name=deck_name,
            time_zone=settings.time_zone or machine_zone(),
            code_sha256=code_sha256(),
            models_sha256=models_sha256(),
            parts=(*filter(wired.get, wired), *settings.case_keep.parts),
        )
        return inputs.Started(setup, deck.to_bytes() if deck else None)

    def _start_broker(self) -> None:
        self.broker_url = self.settings.mqtt.broker or ""
        if self.broker_url:
            return
        owner = Owner(self.settings.table, self._clash)
        self._publisher_login = owner.login

        def build() -> EmbeddedBroker:
            last_port = urlsplit(self.broker_url).port
            return EmbeddedBroker(last_port or self.settings.mqtt.embedded_port, owner)

        self.broker_url = self._run(Supervised("broker", build)).part.url

    def _start_web(self) -> None:
        settings, packs = self.settings, Packs(self.settings.data)
        setup = CameraSetup(self.table, self.feed, packs, self._controls) if self.feed else None
        operators = Operators(settings.data)
        self._sessions = Sessions(operators, self._report_attendance)
        console = Console(
            self.table,
            self._reader,
            operators,
            self._sessions,
            self._changes.made_by,
            self.warning,
            setup,
            self._backups.status,
        )
        self._running.callback(console.stop)
        display = Display(settings.mqtt, self.broker_url, settings.table, self._clash.run_id)
        self._run(Supervised("display's subscriber", lambda: display))
        web = settings.web

        def build() -> WebServer:
            return WebServer(web, [*display.routes, *console.routes])

        self.web_url = self._run(Supervised("web server", build)).part.url
        # A rebuilt server must have the port that open pages reconnect to.
        host = web.http.rpartition(":")[0]
        web = web.model_copy(update={"http": f"{host}:{urlsplit(self.web_url).port}"})

    def _report_attendance(self, given: inputs.Input) -> None:
        # So that the log has an operator before it has their sign-in.
        self._changes.check()
        self.table.post(given)

    def _start_case_keep(self) -> None:
        if not self.settings.case_keep.parts:
            return
        pins = self._running.enter_context(ExitStack())
        open_pins = cache(lambda: pins.enter_context(closing(self._devices.pin_factory())))

        def build() -> CaseKeep:
            part = CaseKeep(self.settings.case_keep, open_pins, self.table.submit)
            part.show(self.table.public)
            return part

        self.keep = keep = self._run(
            Supervised("case keep", build, wait_for_devices=self._wait_for_devices)
        )
        self.table.watch(lambda _, public: keep.part.show(public))

    def _start_publisher(self) -> None:
        settings = self.settings

        def build() -> Publisher:
            cursor_file = settings.data / folder.CURSOR_FILE
            part = Publisher(
                self._publisher_login,
                self.broker_url,
                settings.table,
                self._reader,
                cursor_file,
                lambda present: self.table.post(inputs.Presence("broker", present)),
                self._clash,
            )
            part.show(self.table.public)
            return part

        publisher = self._run(Supervised("publisher", build))
        self.table.watch(lambda _, public: publisher.part.show(public))

    def _start_box(self) -> None:
        if not self.settings.box.port:
            return

        def on_presence(present: bool) -> None:
            self.table.post(inputs.Presence("box", present))

        def build() -> BoxPort:
            last_logged = self.table.state.sensors.box_last
            port = self._devices.open_box(
                self.settings.box, last_logged, self.table.post, on_presence
            )
            port.wait_for_devices = self._wait_for_devices
            return port

        self._box = Supervised("box's port", build, lambda: on_presence(False))
        self._run(self._box)

    def _on_logged(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            if event := event_of(entry):
                self._on_event(event)
            elif self.table.state.mode == "closed" and isinstance(entry.record, _ENDS_EVENING):
                self._backups.ask()
            elif isinstance(entry.record, BoxReport) and self._box:
                self._box_wear.note(entry.record)
                self._box.part.acknowledge(entry.record.boot, entry.record.number)
