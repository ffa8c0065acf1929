"""Opening each kind of picture source, with an error that says what to check."""

import os
import subprocess
import threading
from collections import deque
from pathlib import Path
from typing import Protocol
from urllib.parse import urlsplit

import cv2
import numpy as np

from vision.errors import CameraLost, VisionError
from vision.pictures import Image
from vision.settings import CameraSettings

_STREAM_SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "tcp", "udp")
_CONNECT_MS = 8000
_LOG_LEVEL_SILENT = 0
# rpicam-vid pads each row of a YUV420 picture, by an amount that depends on the Pi.
_UNPADDED_WIDTH_PX = 128


class Feed(Protocol):
    name: str
    remedy: str

    def read(self) -> Image:
        """Waits for the next picture. Raises CameraLost when there will be none."""

    def interrupt(self) -> None:
        """From another thread: makes a waiting `read` return, where that can be done."""

    def release(self) -> None: ...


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


def open_usb(source: str, settings: CameraSettings) -> Feed:
    _silence_opencv()
    if source.isdecimal() and int(source) < 1000:
        capture = cv2.VideoCapture(int(source))
    else:
        capture = cv2.VideoCapture(source, cv2.CAP_V4L2)
    # Uncompressed pictures larger than 640 by 480 do not fit through USB 2 at full rate.
    if settings.width * settings.height > 640 * 480:
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
    capture.set(cv2.CAP_PROP_FPS, settings.fps)
    return CaptureFeed(
        capture,
        f"Camera {source}",
        "Check that it is plugged in, that no other program has it, and that you are in the "
        "video group. For a Pi's ribbon camera, give rpicam as the source.",
    )


def open_stream(url: str, settings: CameraSettings) -> Feed:
    _silence_opencv()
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


def open_file(path: Path) -> cv2.VideoCapture:
    _silence_opencv()
    if not path.is_file():
        raise VisionError(
            f"There is no camera or video file at {path}. Give a USB camera's number (0), "
            "/dev/video0, rpicam, a stream URL or a video file."
        )
    # More decoding threads cost a tenth more processor time, and gain almost none on the clock.
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    if not capture.isOpened():
        raise VisionError(
            f"{path} cannot be read as a video. It may be cut short, or another kind of file."
        )
    return capture


def _silence_opencv() -> None:
    """Its warnings bury our one message, and they quote URLs with their passwords."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    # OpenCV 4.12 has this function at its top level.
    getattr(cv2.utils, "logging", cv2).setLogLevel(_LOG_LEVEL_SILENT)


class RpicamFeed:
    name = "The Pi camera"
    remedy = "Check its ribbon, and that `rpicam-hello --list-cameras` shows it."

    def __init__(self, settings: CameraSettings) -> None:
        if settings.width % _UNPADDED_WIDTH_PX or settings.height % 2:
            raise VisionError(
                f"rpicam cannot give {settings.width} by {settings.height} pictures unpadded. Set "
                f"a width that is a multiple of {_UNPADDED_WIDTH_PX} and an even height, such as "
                "640 by 480 or 1280 by 720."
            )
        self._shape = (settings.height * 3 // 2, settings.width)
        try:
            self._process = subprocess.Popen(
                _rpicam_command(settings),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise VisionError(
                f"rpicam-vid cannot be run ({error.strerror}). "
                "Install it with `sudo apt install rpicam-apps-lite`."
            ) from None
        assert self._process.stdout and self._process.stderr
        self._pictures, self._messages = self._process.stdout, self._process.stderr
        self._last_words: deque[bytes] = deque(maxlen=1)
        self._listener = threading.Thread(
            target=self._last_words.extend, args=(self._messages,), daemon=True
        )
        self._listener.start()

    def read(self) -> Image:
        size = self._shape[0] * self._shape[1]
        planes = self._pictures.read(size)
        if len(planes) < size:
            self._listener.join(timeout=1.0)
            said = b"".join(self._last_words).decode(errors="replace").strip()
            reason = f" (rpicam-vid said: {said})" if said else ""
            raise CameraLost(f"{self.name} stopped giving pictures{reason}. {self.remedy}")
        yuv = np.frombuffer(planes, np.uint8).reshape(self._shape)
        return cv2.cvtColor(yuv, cv2.COLOR_YUV2BGR_I420)

    def interrupt(self) -> None:
        self._process.kill()

    def release(self) -> None:
        self._process.kill()
        self._process.wait()
        self._listener.join(timeout=1.0)
        self._pictures.close()
        self._messages.close()


def _rpicam_command(settings: CameraSettings) -> list[str]:
    options = {
        "--timeout": 0,
        "--codec": "yuv420",
        "--width": settings.width,
        "--height": settings.height,
        "--framerate": f"{settings.fps:g}",
        "--shutter": settings.shutter_us,
        "--gain": settings.gain,
        "--awbgains": settings.awb_gains and "{:g},{:g}".format(*settings.awb_gains),
        "--lens-position": settings.lens_position,
        "--output": "-",
    }
    given = [str(word) for pair in options.items() if pair[1] is not None for word in pair]
    return ["rpicam-vid", "--nopreview", "--flush", *given]
