"""What every live source of pictures has in common, and network streams."""

import os
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import urlsplit

import cv2

from vision.errors import CameraLost, VisionError
from vision.pictures import Image
from vision.settings import CameraControls, CameraSettings

_STREAM_SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "tcp", "udp")
_CONNECT_MS = 8000
_LOG_LEVEL_SILENT = 0


class Feed(Protocol):
    name: str
    remedy: str

    def read(self) -> Image:
        """Waits for the next picture. Raises CameraLost when there will be none."""

    def interrupt(self) -> None:
        """From another thread: makes a waiting `read` return, where that can be done."""

    def release(self) -> None: ...


@dataclass(frozen=True)
class ExposureRange:
    """What metering may choose from."""

    shortest_us: int
    longest_us: int
    gains: list[CameraControls]
    """From low to high. Empty if the gain cannot be set, or the settings fix it."""


class CaptureFeed:
    def __init__(self, capture: cv2.VideoCapture, name: str, remedy: str) -> None:
        if not capture.isOpened():
            raise VisionError(f"{name} cannot be opened. {remedy}")
        self._capture = capture
        self.name = name
        self.remedy = remedy

    def read(self) -> Image:
        found, image = self._capture.read()
        if not found:
            raise CameraLost(f"{self.name} stopped giving pictures. {self.remedy}")
        return image

    def interrupt(self) -> None:
        """OpenCV's read cannot be interrupted. It times out by itself."""

    def release(self) -> None:
        self._capture.release()


def open_stream(url: str, settings: CameraSettings) -> Feed:
    silence_opencv()
    name = f"The stream {without_secrets(url)}"
    scheme, _, rest = url.partition("://")
    if scheme.lower() not in _STREAM_SCHEMES:
        raise VisionError(f"{name} is of an unknown kind. Use {', '.join(_STREAM_SCHEMES)}.")
    limits = [
        *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, _CONNECT_MS),
        *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, round(settings.stall_s * 1000) + 1000),
    ]
    capture = cv2.VideoCapture(f"{scheme.lower()}://{rest}", cv2.CAP_FFMPEG, limits)
    return CaptureFeed(capture, name, "Check its address, its password and the network.")


def without_secrets(url: str) -> str:
    """Scheme, host and port only: cameras take passwords in the path and the query too."""
    scheme, _, rest = url.partition("://")
    try:
        address = urlsplit("//" + rest.rpartition("@")[2])
        host, port = address.hostname or "", address.port
    except ValueError:
        host, port = "", None
    # After an @ in the query comes the rest of a password, not a host.
    if "?" in rest.rpartition("@")[0] or not host:
        return f"{scheme}://…"
    return f"{scheme}://{host}" + (f":{port}" if port else "")


def silence_opencv() -> None:
    """OpenCV's warnings hide our own message, and they quote URLs with their passwords."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    # OpenCV 4.12 has this function at its top level.
    getattr(cv2.utils, "logging", cv2).setLogLevel(_LOG_LEVEL_SILENT)
