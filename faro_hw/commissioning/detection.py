"""What is plugged in, found without opening any of it."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from faro_common.errors import InputError
from firmware_bridge.discovery import candidates
from firmware_bridge.settings import AUTO

_ROOT = Path("/")
_LISTING_S = 20
_RIBBON_CAMERA = re.compile(r"^\d+ : (\S+) \[", re.MULTILINE)


@dataclass(frozen=True)
class DetectedDevice:
    remark: str
    setting: str | None = None
    value: object = None


def detect_devices() -> list[DetectedDevice]:
    return [_camera(), _box(), _lamps()]


def settings_for(found: list[DetectedDevice]) -> dict[str, object]:
    return {each.setting: each.value for each in found if each.setting}


def _camera() -> DetectedDevice:
    # Names under by-id survive a reboot, and leave out the Pi's codecs, which are /dev/video* too.
    on_usb = sorted((_ROOT / "dev/v4l/by-id").glob("*-video-index0"))
    sources = [*_ribbon_camera(), *(f"/{path.relative_to(_ROOT)}" for path in on_usb)]
    if not sources:
        return DetectedDevice("Camera: none found. Set source under [camera] when there is one.")
    others = f" Also found: {', '.join(sources[1:])}." if sources[1:] else ""
    return DetectedDevice(f"Camera: {sources[0]}.{others}", "camera.source", sources[0])


def _ribbon_camera() -> list[str]:
    command = ["rpicam-hello", "--list-cameras"]
    try:
        listing = subprocess.run(command, capture_output=True, text=True, timeout=_LISTING_S)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return ["rpicam"] if _RIBBON_CAMERA.search(listing.stdout + listing.stderr) else []


def _box() -> DetectedDevice:
    try:
        ports = candidates(AUTO)
    except InputError:
        return DetectedDevice("Box: none found. Set port under [box] when there is one.")
    return DetectedDevice(f"Box: what may be its Nano is on {', '.join(ports)}.", "box.port", AUTO)


def _lamps() -> DetectedDevice:
    model = _ROOT / "proc/device-tree/model"
    if not (model.is_file() and model.read_bytes().startswith(b"Raspberry Pi")):
        return DetectedDevice("Case keep: left off, since this is not a Raspberry Pi.")
    if not (_ROOT / "dev/spidev0.0").exists():
        return DetectedDevice(
            "Case keep: left off, since SPI is off. See [case_keep] once it is wired."
        )
    return DetectedDevice(
        "Case keep: SPI is on, so the lamps are too. Set buttons = true once they are wired.",
        "case_keep.lamps",
        True,
    )
