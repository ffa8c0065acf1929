"""Cheap tests, on a tiny sample of one place, that avoid running the inspector."""

from functools import cached_property

import cv2
import numpy as np

from vision.pictures import INVERSE_MAP, Image, Quad, sampling_of
from vision.thresholds import THRESHOLDS

_SAMPLE_PX = (40, 56)
_MIN_MOTION_LEVELS = 7
_MAX_GAIN = 1.3
_PIP_PX = (5, 5)
_INSIDE = (slice(2, -2),) * 2
"""The window's own edges never move, so they are no evidence."""


class MotionDetector:
    """Compares a place with how it looked when this was made."""

    def __init__(self, image: Image, quad: Quad, occluded: Image) -> None:
        """`occluded` is the inspector's mask of this picture."""
        self._sampling, self._occluded = sampling_of(quad, _SAMPLE_PX), occluded
        self._first = self._latest = self._sample(image)
        self._level = cv2.norm(self._first, cv2.NORM_L1) + 1
        white = cv2.norm(self._first, cv2.NORM_INF)
        self._least = max(THRESHOLDS.motion * white, _MIN_MOTION_LEVELS)

    def has_changed(self, image: Image, tolerance: float) -> bool:
        """Whether the place has changed by more than a change of exposure explains."""
        sample = self._sample(image)
        gain = self._level / (cv2.norm(sample, cv2.NORM_L1) + 1)
        self._latest = cv2.convertScaleAbs(sample, alpha=min(_MAX_GAIN, max(1 / _MAX_GAIN, gain)))
        return cv2.norm(self._latest, self._first, cv2.NORM_INF) > tolerance * self._least

    def ink_is_in_place(self) -> bool:
        """Whether the ink in the last picture compared is unmoved, as under a finger or shadow."""
        first, shown, power = self._first_ink
        if power < _MIN_MOTION_LEVELS**2 * first.size / 4:
            return False
        difference = cv2.norm(_ink_of(self._latest), first, cv2.NORM_L2SQR, shown)
        return difference < THRESHOLDS.ink_moved * power

    @cached_property
    def _first_ink(self) -> tuple[Image, Image, float]:
        """The first sample's ink, a mask of what is clear of fingers, and the ink's power there."""
        near_a_finger = cv2.dilate(self._occluded, np.ones((3, 3), np.uint8))
        shown = (cv2.resize(near_a_finger, self._first.shape[1::-1]) < 0.25).astype(np.uint8)
        first = _ink_of(self._first)
        return first, shown[_INSIDE], cv2.norm(first, cv2.NORM_L2SQR, shown[_INSIDE])

    def _sample(self, image: Image) -> Image:
        fine = cv2.warpPerspective(image, self._sampling, _SAMPLE_PX, flags=INVERSE_MAP)
        return cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _ink_of(sample: Image) -> Image:
    """Dark marks that are no wider than a pip."""
    green = np.ascontiguousarray(sample[..., 1])
    return cv2.morphologyEx(green, cv2.MORPH_BLACKHAT, np.ones(_PIP_PX, np.uint8))[_INSIDE]
