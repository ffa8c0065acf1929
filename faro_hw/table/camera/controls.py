"""The controls that metering found, kept in the data folder for the camera that was metered."""

from pathlib import Path
from typing import Literal

from faro_common.json_file import JsonFile
from faro_common.models import Frozen
from vision.settings import CameraControls, CameraSettings


class _Stored(Frozen):
    version: Literal[1] = 1
    source: str | None = None
    controls: CameraControls = CameraControls()


class SavedControls:
    def __init__(self, data: Path, settings: CameraSettings) -> None:
        self.settings = settings
        """As configured, without what metering found."""
        self._file = JsonFile(data / "camera.json", _Stored)

    def controls(self) -> CameraControls:
        stored = self._file.read()
        return stored.controls if stored.source == self.settings.source else CameraControls()

    def applied(self) -> CameraSettings:
        return self.settings.with_controls(self.controls())

    def save(self, controls: CameraControls) -> None:
        self._file.change(lambda _: _Stored(source=self.settings.source, controls=controls))

    def forget(self) -> None:
        self._file.change(lambda _: _Stored())
