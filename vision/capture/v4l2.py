"""A V4L2 device's controls. OpenCV lacks some of them, and gives the range of none."""

import fcntl
import os
import struct
from enum import IntEnum

_QUERYCTRL, _G_CTRL, _S_CTRL = 0xC0445624, 0xC008561B, 0xC008561C
_QUERY = struct.Struct("II32siiiiI8x")
"""struct v4l2_queryctrl: id, type, name, minimum, maximum, step, default and flags."""
_VALUE = struct.Struct("Ii")
_FLAG_DISABLED = 1


class Control(IntEnum):
    """Named as `v4l2-ctl --list-ctrls` names them."""

    WHITE_BALANCE_AUTOMATIC = 0x0098090C
    GAIN = 0x00980913
    POWER_LINE_FREQUENCY = 0x00980918
    WHITE_BALANCE_TEMPERATURE = 0x0098091A
    AUTO_EXPOSURE = 0x009A0901
    EXPOSURE_TIME_ABSOLUTE = 0x009A0902
    EXPOSURE_DYNAMIC_FRAMERATE = 0x009A0903
    FOCUS_ABSOLUTE = 0x009A090A
    FOCUS_AUTOMATIC_CONTINUOUS = 0x009A090C


class DeviceControls:
    """Few cameras have every control, so one that is missing or refused is no error."""

    def __init__(self, path: str) -> None:
        self._path = path

    def range_of(self, control: Control) -> range:
        """Empty if the device lacks the control."""
        try:
            answer = self._ioctl(_QUERYCTRL, _QUERY.pack(control, 0, b"", 0, 0, 0, 0, 0))
        except OSError:
            return range(0)
        *_, least, most, step, _, flags = _QUERY.unpack(answer)
        return range(0) if flags & _FLAG_DISABLED else range(least, most + 1, max(step, 1))

    def get(self, control: Control) -> int | None:
        try:
            return int(_VALUE.unpack(self._ioctl(_G_CTRL, _VALUE.pack(control, 0)))[1])
        except OSError:
            return None

    def set(self, control: Control, value: int) -> bool:
        """Whether the device took it. The driver moves a number into the control's range."""
        try:
            self._ioctl(_S_CTRL, _VALUE.pack(control, value))
        except OSError:
            return False
        return True

    def _ioctl(self, request: int, argument: bytes) -> bytes:
        # Controls belong to the device, so they can be set while another descriptor streams.
        descriptor = os.open(self._path, os.O_RDWR | os.O_NONBLOCK)
        try:
            return fcntl.ioctl(descriptor, request, argument)
        finally:
            os.close(descriptor)
