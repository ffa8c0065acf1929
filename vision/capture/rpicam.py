"""A Pi's ribbon camera, through a pipe from rpicam-vid."""

import re
import subprocess
import threading
from collections import deque
from pathlib import Path

import cv2
import numpy as np

from vision.capture.feeds import ExposureRange
from vision.errors import CameraLost, VisionError
from vision.pictures import Image
from vision.settings import CameraControls, CameraSettings

# rpicam-vid pads each row of a YUV420 picture, by an amount that depends on the Pi.
_UNPADDED_WIDTH_PX = 128
_SHUTTER_RANGE_US = (100, 200_000)
_GAINS = [round(1.2**step, 2) for step in range(14)]
"""Up to 10.7. Beyond that, noise hides the pips."""
_NUMBER = r"(\d+(?:\.\d+)?)"


class RpicamFeed:
    name = "The Pi camera"
    remedy = "Check its ribbon, and that `rpicam-hello --list-cameras` shows it."

    def __init__(self, settings: CameraSettings, metadata: Path | None = None) -> None:
        """`metadata` is a file for rpicam-vid to note each frame's controls in."""
        if settings.width % _UNPADDED_WIDTH_PX or settings.height % 2:
            raise VisionError(
                f"rpicam cannot give {settings.width} by {settings.height} pictures unpadded. Set "
                f"a width that is a multiple of {_UNPADDED_WIDTH_PX} and an even height, such as "
                "640 by 480 or 1280 by 720."
            )
        self._settings, self._metadata = settings, metadata
        try:
            self._process = subprocess.Popen(
                _command(settings, metadata),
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
        self._last_message: deque[bytes] = deque(maxlen=1)
        self._stderr_thread = threading.Thread(
            target=self._last_message.extend, args=(self._messages,), daemon=True
        )
        self._stderr_thread.start()

    def read(self) -> Image:
        width, height = self._settings.width, self._settings.height
        size = width * height * 3 // 2
        planes = self._pictures.read(size)
        if len(planes) < size:
            self._stderr_thread.join(timeout=1.0)
            said = b"".join(self._last_message).decode(errors="replace").strip()
            reason = f" (rpicam-vid said: {said})" if said else ""
            raise CameraLost(f"{self.name} stopped giving pictures{reason}. {self.remedy}")
        return _bgr_of(planes, width, height)

    def exposure_range(self) -> ExposureRange:
        gains = _GAINS if self._settings.gain is None else []
        return ExposureRange(*_SHUTTER_RANGE_US, [CameraControls(gain=gain) for gain in gains])

    def automatic_choices(self) -> CameraControls:
        file = self._metadata
        text = file.read_text(errors="replace") if file and file.exists() else ""
        # The last line may be only half written, so each pattern takes in its line's end.
        lens = re.findall(rf"^LensPosition={_NUMBER}\n", text, re.MULTILINE)
        gains = re.findall(rf"^ColourGains=\[ *{_NUMBER}, *{_NUMBER} *\]", text, re.MULTILINE)
        red, blue = (round(float(gain), 2) for gain in gains[-1]) if gains else (0.0, 0.0)
        return CameraControls(
            lens_position=round(float(lens[-1]), 2) if lens else None,
            awb_gains=(red, blue) if red and blue else None,
        )

    def interrupt(self) -> None:
        self._process.kill()

    def release(self) -> None:
        self._process.kill()
        self._process.wait()
        self._stderr_thread.join(timeout=1.0)
        self._pictures.close()
        self._messages.close()


def _bgr_of(planes: bytes, width: int, height: int) -> Image:
    """rpicam-vid's YUV420 is full range, as in JPEG. COLOR_YUV2BGR_I420 assumes 16 to 235."""
    levels = np.frombuffer(planes, np.uint8)
    luma = levels[: width * height].reshape(height, width)
    blue, red = (
        cv2.resize(plane, (width, height))
        for plane in levels[width * height :].reshape(2, height // 2, width // 2)
    )
    return cv2.cvtColor(cv2.merge([luma, red, blue]), cv2.COLOR_YCrCb2BGR)


def _command(settings: CameraSettings, metadata: Path | None) -> list[str]:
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
        "--flicker-period": settings.flicker_us and f"{settings.flicker_us}us",
        "--metadata": metadata,
        "--metadata-format": metadata and "txt",
        "--output": "-",
    }
    given = [str(word) for pair in options.items() if pair[1] is not None for word in pair]
    return ["rpicam-vid", "--nopreview", "--flush", *given]
