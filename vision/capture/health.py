"""Whether a picture is new, whole and light enough to use."""

from collections import deque
from dataclasses import dataclass
from enum import Enum, auto

import cv2
import numpy as np

from vision.capture.cameras import Frame
from vision.pictures import Image

_THUMBNAIL_PX, _SAMPLE_PX = (40, 30), (160, 120)
_KEPT_THUMBNAILS = 24
_DARK_LEVEL = 24
_MOVED_LEVELS = 25
_LONGEST_COUNTED = 8
"""Repeats in a row. One long freeze does not make a source one that repeats often."""
_TORN_ROWS = 4
"""A decoder paints the rows that it did not receive mid-grey."""
_TORN_LEVELS = (124, 132)


class Fault(Enum):
    DARK = auto()
    TORN = auto()


@dataclass(frozen=True)
class Health:
    fault: Fault | None = None
    frozen_s: float = 0.0
    """How long one picture was repeated before this one, which differs plainly from it."""
    repeats_often: bool = False
    """Compression leaves this source no noise, so a repeat may be only a still scene."""


class HealthMonitor:
    def __init__(self) -> None:
        self.thumbnails: deque[Image] = deque(maxlen=_KEPT_THUMBNAILS)
        self._fresh: Frame | None = None
        self._noisy_count = self._repeat_count = self._run = 0

    def check(self, frame: Frame) -> Health:
        thumbnail = cv2.resize(frame.image, _THUMBNAIL_PX)
        fresh, fault = self._fresh, _fault_in(thumbnail)
        repeated = fresh is not None and thumbnail.tobytes() == self.thumbnails[-1].tobytes()
        self.thumbnails.append(thumbnail)
        if fresh and repeated and not _sampled_change(frame.image, fresh.image).any():
            self._run += 1
            return Health(fault)
        frozen_s, often = 0.0, self._repeat_count > self._noisy_count
        if fresh and self._run and _sampled_change(frame.image, fresh.image).max() > _MOVED_LEVELS:
            frozen_s = frame.time_s - fresh.time_s
        self._fresh = frame
        self._noisy_count += fresh is not None and not has_moved(thumbnail, self.thumbnails[-2])
        self._repeat_count, self._run = self._repeat_count + min(self._run, _LONGEST_COUNTED), 0
        return Health(fault, frozen_s, often)


def has_moved(thumbnail: Image, earlier: Image) -> bool:
    return cv2.norm(thumbnail, earlier, cv2.NORM_INF) > _MOVED_LEVELS


def _fault_in(thumbnail: Image) -> Fault | None:
    if cv2.norm(thumbnail, cv2.NORM_INF) < _DARK_LEVEL:
        return Fault.DARK
    least, most = _TORN_LEVELS
    if least <= thumbnail[-1, 0, 0] <= most:
        foot = thumbnail[-_TORN_ROWS:]
        if foot.min() >= least and foot.max() <= most and np.ptp(foot[..., 1]) <= 2:
            return Fault.TORN
    return None


def _sampled_change(image: Image, other: Image) -> Image:
    return cv2.absdiff(cv2.resize(image, _SAMPLE_PX), cv2.resize(other, _SAMPLE_PX))
