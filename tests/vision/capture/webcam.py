"""A USB camera over a card, in the place of OpenCV's capture and the kernel's ioctls.

Its numbers are from linux/videodev2.h. Like uvcvideo, it refuses a value while that control is
automatic, and moves a number into range.
"""

import errno
import fcntl
import os
import struct
import time

import cv2
import numpy as np

from vision.synthetic.packs.pack import draw_card

SOURCE = "/dev/v4l/by-id/simulated"
CARD = ((90.0, 36.0), (210.0, 36.0), (210.0, 204.0), (90.0, 204.0))
AUTO_WHITE, GAIN, POWER_LINE, KELVIN = 0x98090C, 0x980913, 0x980918, 0x98091A
AUTO_EXPOSURE, EXPOSURE, DYNAMIC_RATE = 0x9A0901, 0x9A0902, 0x9A0903
FOCUS, AUTO_FOCUS = 0x9A090A, 0x9A090C
IN_FOCUS, LAMP_KELVIN = 60, 3200
_RANGES = {
    AUTO_WHITE: (0, 1, 1),
    GAIN: (0, 255, 0),
    POWER_LINE: (0, 2, 2),
    KELVIN: (2000, 6500, 6000),
    AUTO_EXPOSURE: (0, 3, 3),
    EXPOSURE: (3, 2047, 250),
    DYNAMIC_RATE: (0, 1, 1),
    FOCUS: (0, 250, 0),
    AUTO_FOCUS: (0, 1, 1),
}


class Webcam:
    """`light` is the paper's brightness, of 1, at 10 ms and no gain."""

    def __init__(self, monkeypatch, light=1.0, lacks=(), reports_choices=True):
        self.light, self._reports_choices = light, reports_choices
        self.values = {c: default for c, (*_, default) in _RANGES.items() if c not in lacks}
        self.is_open = False
        self._scene = np.full((240, 320, 3), 0.03, np.float32)
        card = cv2.resize(draw_card("7S")[..., :3], (120, 168), interpolation=cv2.INTER_AREA)
        self._scene[36:204, 90:210] = (card / 255) ** 2.2
        self._noise = np.random.default_rng(0).integers(0, 3, (300, 320, 3), np.uint8)
        self._count, self._rendered = 0, (None, None)
        real_open = os.open
        monkeypatch.setattr(cv2, "VideoCapture", self._open)
        monkeypatch.setattr(fcntl, "ioctl", self._ioctl)
        monkeypatch.setattr(
            os, "open", lambda p, *a, **k: real_open(os.devnull if p == SOURCE else p, *a, **k)
        )

    def _open(self, source, backend):
        assert (source, self.is_open) == (SOURCE, False)
        self.is_open, self._streaming = True, False
        return self

    def isOpened(self):
        return True

    def set(self, name, value):
        return True

    def release(self):
        self.is_open = False

    def read(self):
        if not self._streaming and DYNAMIC_RATE in self.values:
            self.values[DYNAMIC_RATE] = 1
        self._streaming = True
        time.sleep(0.002)
        self._count += 1
        if self._rendered[0] != (key := (self.light, dict(self.values))):
            self._rendered = key, self._picture()
        return True, cv2.add(self._rendered[1], self._noise[self._count % 59 :][:240])

    def _is_automatic(self, control):
        if control == EXPOSURE:
            return self.values.get(AUTO_EXPOSURE) != 1
        return self.values.get({FOCUS: AUTO_FOCUS, KELVIN: AUTO_WHITE}.get(control), 0) == 1

    def _in_use(self, control, automatic):
        return automatic if self._is_automatic(control) else self.values.get(control, automatic)

    def _picture(self):
        if self._is_automatic(EXPOSURE):
            exposure = 1.3
        else:
            gain = 1 + self.values.get(GAIN, 0) / 32
            exposure = self.light * self.values[EXPOSURE] / 100 * gain
        warmth = self._in_use(KELVIN, LAMP_KELVIN) / LAMP_KELVIN
        linear = self._scene * exposure * np.array([1 / warmth, 1, warmth], np.float32)
        blur = 0.3 + abs(self._in_use(FOCUS, IN_FOCUS) - IN_FOCUS) / 20
        linear = cv2.GaussianBlur(linear, (0, 0), blur)
        return (255 * linear.clip(0, 1) ** (1 / 2.2)).astype(np.uint8)

    def _ioctl(self, descriptor, request, argument):
        control, value = struct.unpack_from("Ii", argument)
        if control not in self.values:
            raise OSError(errno.EINVAL, "no such control")
        least, most, default = _RANGES[control]
        if request == 0xC0445624:
            return struct.pack("II32siiiiI8x", control, 1, b"", least, most, 1, default, 0)
        if request == 0xC008561C:
            if self._is_automatic(control):
                raise OSError(errno.EACCES, "the control is inactive")
            self.values[control] = min(max(value, least), most)
        else:
            assert request == 0xC008561B
        value = self.values[control]
        if self._reports_choices and control in (FOCUS, KELVIN):
            value = self._in_use(control, IN_FOCUS if control == FOCUS else LAMP_KELVIN)
        return struct.pack("Ii", control, value)


def paper_level(image):
    return np.percentile(image[50:190, 100:200], 90)
