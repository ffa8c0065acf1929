"""Playing a recording to a table, as its camera and its box.

One thread plays every entry in its order, so frames and reports meet as they did, at any pace.
"""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from faro_common.errors import InputError
from faro_hw.audit.log.database import LOG_FILE
from faro_hw.commissioning.recording.file_format import (
    FRAME_HEAD,
    CutShort,
    Entry,
    Kind,
    read_entries,
)
from faro_hw.commissioning.recording.recorder import decides_events, decoded
from faro_hw.service.app import Devices
from faro_hw.service.settings import Settings, load_settings
from firmware_bridge.link import Link
from firmware_bridge.port import BoxPort
from firmware_bridge.settings import BoxSettings
from vision.capture.cameras import Frame
from vision.capture.orientation import orient, undo_orient
from vision.capture.timestamps import on_grid
from vision.errors import CameraLost, VisionError
from vision.pictures import Image
from vision.settings import CameraSettings

_PARTS = ("camera.source", "box.port")
_FREE_PORTS = {"mqtt.embedded_port": 0, "web.http": "127.0.0.1:0"}

_logger = logging.getLogger(__name__)


@contextmanager
def replay(
    path: Path, config: Path | None, flags: Mapping[str, object], *, paced: bool
) -> Iterator[tuple[Settings, "Player"]]:
    """The table's own log, broker, ports and pins are left alone, whatever its settings say."""
    if any(flags.get(name) is not None for name in _PARTS):
        raise InputError("A recording brings its own camera and box. Leave out --camera and --box.")
    entries = read_entries(path)
    first = list(islice(entries, 2))
    if [entry.kind for entry in first] != [Kind.SETTINGS, Kind.DECK]:
        raise InputError(f"{path}: the recording is empty. Make it again.")
    recorded = json.loads(first[0].payload)
    values = {name: recorded[name] for name in recorded if decides_events(name) or name in _PARTS}
    with TemporaryDirectory(prefix="faro-replay-") as scratch:
        values |= _FREE_PORTS | {"data": Path(scratch, "data")}
        if first[1].payload:
            values["deck"] = deck_file = Path(scratch, "recorded.deck")
            deck_file.write_bytes(first[1].payload)
        as_recorded = load_settings(None, values).camera
        changes = _deciding_values(config)
        if any(changes.get(name, was) != was for name, was in _orientation(as_recorded).items()):
            values.pop("camera.corners", None)
        values |= changes
        values |= {name: value for name, value in flags.items() if value is not None}
        settings = load_settings(None, values)
        if (settings.data / LOG_FILE).exists():
            raise InputError(
                f"{settings.data} holds a log, and a replay must not add deals to one. "
                "Give --data a new folder, or leave it out."
            )
        player = Player(entries, settings, as_recorded, paced=paced)
        yield settings, player
    if player.damage:
        raise player.damage


def _orientation(camera: CameraSettings) -> dict[str, object]:
    return {"camera.mirror": camera.mirror, "camera.rotate": camera.rotate}


def _deciding_values(config: Path | None) -> dict[str, object]:
    """What a settings file changes in a replay, so that a cure can be tried."""
    values: dict[str, object] = {}
    for name, value in load_settings(config).model_dump(exclude_unset=True).items():
        inner = value.items() if isinstance(value, dict) else ()
        values |= {name: value} | {f"{name}.{key}": each for key, each in inner}
    return {name: values[name] for name in values if decides_events(name) or name == "deck"}


class Player:
    """A Service that is given `devices` sees a live camera and a box."""

    def __init__(
        self,
        entries: Iterator[Entry],
        settings: Settings,
        as_recorded: CameraSettings,
        *,
        paced: bool,
    ) -> None:
        self.devices = Devices(open_camera=self._open_camera, open_box=self._open_box)
        self.finished = False
        self.damage: InputError | None = None
        self.closed = threading.Event()
        self.has_camera = settings.camera.source is not None
        self._entries, self._paced = entries, paced
        self._as_recorded, self._camera = as_recorded, settings.camera
        self._box: _PlayedBox | None = None
        self._zero_s: float | None = None

    def camera_entries(self, *, paced: bool) -> Iterator[Entry]:
        """With their times on this machine's clock. The box's entries are played in between."""
        try:
            for recorded in self._entries:
                if self._zero_s is None:
                    self._zero_s = on_grid(time.monotonic() - recorded.time_s)
                entry = replace(recorded, time_s=self._zero_s + on_grid(recorded.time_s))
                if self.closed.wait(entry.time_s - time.monotonic() if paced else 0):
                    return
                if entry.kind in (Kind.FRAME, Kind.CAMERA_LOST):
                    yield entry
                elif self._box:
                    self._box.play(entry)
        except CutShort as cut:
            _logger.warning("%s All before that was played.", cut)
        except InputError as damage:
            self.damage = damage
        self.finished = True

    def _open_camera(self, *_: object) -> "_PlayedCamera":
        entries = self.camera_entries(paced=self._paced)
        if self._zero_s is not None:
            self.closed.clear()
            # Without frames the table goes by the real clock, so an outage is never hurried.
            first = next(self.camera_entries(paced=True), None)
            if first is None:
                raise VisionError("The recording ends with the camera lost.")
            entries = chain([first], entries)
        return _PlayedCamera(entries, self.closed, self._picture)

    def _picture(self, jpeg: bytes) -> Image:
        """Pictures were saved already mirrored and turned, and a replay may try another way."""
        return orient(undo_orient(decoded(jpeg), self._as_recorded), self._camera)

    def _open_box(self, *arguments: Any) -> BoxPort:
        self._box = _PlayedBox(self, *arguments)
        return self._box


class _PlayedCamera:
    live = True

    def __init__(
        self, entries: Iterator[Entry], closed: threading.Event, picture: Callable[[bytes], Image]
    ) -> None:
        self.dropped = 0
        self._entries, self._closed, self._picture = entries, closed, picture

    def frames(self) -> Iterator[Frame]:
        for shown, entry in enumerate(self._entries):
            if entry.kind == Kind.CAMERA_LOST:
                raise CameraLost(entry.payload.decode(errors="replace"))
            index, frozen = FRAME_HEAD.unpack_from(entry.payload)
            self.dropped = index - shown
            yield Frame(
                self._picture(entry.payload[FRAME_HEAD.size :]), index, entry.time_s, frozen
            )
        # To return before the table stops would be taken for a lost camera.
        self._closed.wait()

    def close(self) -> None:
        self._closed.set()


class _PlayedBox(BoxPort):
    """It opens no port. The box's answers to acknowledgements are in the recording already."""

    def __init__(self, player: Player, settings: BoxSettings, *arguments: Any) -> None:
        super().__init__(settings, *arguments)
        self._player, self._silence_s = player, settings.silence_s

    @property
    def alive(self) -> bool:
        return True

    def start(self) -> None:
        if not self._player.has_camera:
            entries = self._player.camera_entries(paced=True)
            self._thread = threading.Thread(target=list, args=(entries,), name="box", daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._player.closed.set()
        super().stop()

    def play(self, entry: Entry) -> None:
        if entry.kind == Kind.BOX_OPENED:
            last_logged = json.loads(entry.payload)
            self._link = Link(last_logged and tuple(last_logged), self._silence_s)
        elif entry.kind == Kind.BOX_BYTES:
            self._tell(self._link.receive(entry.payload, entry.time_s))
        elif entry.kind == Kind.BOX_LOST:
            self._tell(self._link.disconnect())
