"""A USB camera: pictures through OpenCV, and controls through V4L2."""

import logging

import cv2

from vision.capture.feeds import CaptureFeed, ExposureRange, silence_opencv
from vision.capture.v4l2 import Control, DeviceControls
from vision.pictures import Image
from vision.settings import CameraControls, CameraSettings

_EXPOSURE_UNIT_US = 100
_AUTOMATIC, _MANUAL, _APERTURE_PRIORITY = 0, 1, 3
_POWER_LINE = {50: 1, 60: 2}
_GAIN_STEPS = 32
_REMEDY = (
    "Check that it is plugged in, that no other program has it, and that you are in the "
    "video group. For a Pi's ribbon camera, give rpicam as the source."
)

_logger = logging.getLogger(__name__)


class UsbFeed(CaptureFeed):
    def __init__(self, source: str, settings: CameraSettings) -> None:
        silence_opencv()
        if source.isdecimal() and int(source) < 1000:
            capture, path = cv2.VideoCapture(int(source)), f"/dev/video{int(source)}"
        else:
            capture, path = cv2.VideoCapture(source, cv2.CAP_V4L2), source
        # Uncompressed pictures larger than 640 by 480 do not fit through USB 2 at full rate.
        if settings.width * settings.height > 640 * 480:
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
        capture.set(cv2.CAP_PROP_FPS, settings.fps)
        super().__init__(capture, f"Camera {source}", _REMEDY)
        self._controls, self._settings = DeviceControls(path), settings
        self._streaming = False

    def read(self) -> Image:
        if not self._streaming:
            # Some cameras reset their controls as the stream starts, and many send a first
            # picture that is part grey.
            super().read()
            self._streaming = True
            self._set_controls()
        return super().read()

    def exposure_range(self) -> ExposureRange | None:
        times = self._controls.range_of(Control.EXPOSURE_TIME_ABSOLUTE)
        if not times:
            return None
        gains = self._controls.range_of(Control.GAIN)
        some = [gain for gain in gains[:: max(1, len(gains) // _GAIN_STEPS)] if gain >= 0]
        if self._settings.usb_gain is not None:
            some = []
        return ExposureRange(
            max(times[0], 1) * _EXPOSURE_UNIT_US,
            times[-1] * _EXPOSURE_UNIT_US,
            [CameraControls(usb_gain=gain) for gain in some],
        )

    def automatic_choices(self) -> CameraControls:
        return CameraControls(
            usb_focus=self._chosen(Control.FOCUS_AUTOMATIC_CONTINUOUS, Control.FOCUS_ABSOLUTE),
            usb_white_balance_k=self._chosen(
                Control.WHITE_BALANCE_AUTOMATIC, Control.WHITE_BALANCE_TEMPERATURE
            ),
        )

    def _chosen(self, automatic: Control, manual: Control) -> int | None:
        value = self._controls.get(manual) if self._controls.get(automatic) else None
        return value if value is not None and value >= 0 else None

    def _set_controls(self) -> None:
        """A camera keeps its controls while it has power, so what is not fixed is made automatic.

        A value is refused while its control is automatic, so each mode is set before its value.
        """
        settings, controls = self._settings, self._controls
        if settings.shutter_us is not None:
            controls.set(Control.AUTO_EXPOSURE, _MANUAL)
            units = max(1, round(settings.shutter_us / _EXPOSURE_UNIT_US))
            self._fix("shutter_us", Control.EXPOSURE_TIME_ABSOLUTE, units)
        elif not controls.set(Control.AUTO_EXPOSURE, _APERTURE_PRIORITY):
            controls.set(Control.AUTO_EXPOSURE, _AUTOMATIC)
        controls.set(Control.EXPOSURE_DYNAMIC_FRAMERATE, 0)
        self._fix("usb_gain", Control.GAIN, settings.usb_gain)
        controls.set(Control.FOCUS_AUTOMATIC_CONTINUOUS, settings.usb_focus is None)
        self._fix("usb_focus", Control.FOCUS_ABSOLUTE, settings.usb_focus)
        kelvin = settings.usb_white_balance_k
        controls.set(Control.WHITE_BALANCE_AUTOMATIC, kelvin is None)
        self._fix("usb_white_balance_k", Control.WHITE_BALANCE_TEMPERATURE, kelvin)
        power_line = settings.mains_hz and _POWER_LINE[settings.mains_hz]
        self._fix("mains_hz", Control.POWER_LINE_FREQUENCY, power_line)

    def _fix(self, setting: str, control: Control, value: int | None) -> None:
        if value is not None and not self._controls.set(control, value):
            _logger.warning(
                "%s does not take camera.%s, and goes on without it.", self.name, setting
            )
