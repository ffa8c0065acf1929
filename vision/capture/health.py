"""Whether a picture is new, whole and light enough to use."""

from collections import deque
from dataclasses import dataclass, replace
from enum import Enum, auto

import cv2
import numpy as np

from vision.capture.cameras import Frame
from vision.pictures import Image
from vision.thresholds import THRESHOLDS

_THUMBNAIL_PX, _SAMPLE_PX = (40, 30), (160, 120)
_KEPT_THUMBNAILS = 24
_DARK_LEVEL = 24
_MOVED_LEVELS = 25
_MARGIN_S = 0.01
_MIN_STILL_S = round(THRESHOLDS.briefest_face_s + _MARGIN_S, 3)
_SHORTER_THAN_A_PULL_S = round(THRESHOLDS.quickest_pull_s - _MARGIN_S, 3)
_LONGEST_COUNTED = 8
"""The most repeats in a row that count, so that one long freeze does not excuse the next."""
_TORN_ROWS = 4
"""A decoder paints the rows that it did not receive mid-grey."""
_TORN_LEVELS = (124, 132)


class FrameFault(Enum):
    DARK = auto()
    TORN = auto()


@dataclass(frozen=True)
class Health:
    fault: FrameFault | None = None
    frozen_s: float = 0.0
    """How long one picture was repeated before this one, which clearly differs from it."""
    still_s: float = 0.0
    """How long nothing moved before this picture. Compression can make a freeze look like that."""
    moved_share: float = 0.0
    """The share of the picture that changed, after such a stillness."""

    @property
    def follows_a_pause(self) -> bool:
        return max(self.frozen_s, self.still_s) > _SHORTER_THAN_A_PULL_S


class HealthMonitor:
    def __init__(self) -> None:
        self.thumbnails: deque[Image] = deque(maxlen=_KEPT_THUMBNAILS)
        self._fresh: Frame | None = None
        self._noisy_count = self._repeat_count = self._run = 0
        self._time_s = self._moved_s = 0.0

    def check(self, frame: Frame) -> Health:
        thumbnail = cv2.resize(frame.image, _THUMBNAIL_PX)
        last = self.thumbnails[-1] if self.thumbnails else None
        self.thumbnails.append(thumbnail)
        if last is None:
            self._fresh, self._time_s, self._moved_s = frame, frame.time_s, frame.time_s
            return Health(_fault_in(thumbnail))
        moved = has_moved(thumbnail, last)
        health = Health(_fault_in(thumbnail), self._frozen_s(frame, last, moved=moved))
        if moved:
            still_s, step_s = frame.time_s - self._moved_s, frame.time_s - self._time_s
            if still_s > _MIN_STILL_S and step_s < _SHORTER_THAN_A_PULL_S:
                share = (cv2.absdiff(thumbnail, last).max(axis=2) > _MOVED_LEVELS).mean()
                health = replace(health, still_s=still_s, moved_share=float(share))
            self._moved_s = frame.time_s
        self._time_s = frame.time_s
        return health

    def _frozen_s(self, frame: Frame, last: Image, *, moved: bool) -> float:
        """An exact repeat means a freeze only from a source that usually has noise."""
        fresh = self._fresh
        assert fresh is not None
        alike = self.thumbnails[-1].tobytes() == last.tobytes()
        if alike and not _sampled_change(frame.image, fresh.image).any():
            self._run += 1
            return 0.0
        frozen = self._run and self._repeat_count <= self._noisy_count
        unfroze = frozen and _sampled_change(frame.image, fresh.image).max() > _MOVED_LEVELS
        self._fresh, self._noisy_count = frame, self._noisy_count + (not moved)
        self._repeat_count, self._run = self._repeat_count + min(self._run, _LONGEST_COUNTED), 0
        return frame.time_s - fresh.time_s if unfroze else 0.0


def has_moved(thumbnail: Image, earlier: Image) -> bool:
    return cv2.norm(thumbnail, earlier, cv2.NORM_INF) > _MOVED_LEVELS


def _fault_in(thumbnail: Image) -> FrameFault | None:
    if cv2.norm(thumbnail, cv2.NORM_INF) < _DARK_LEVEL:
        return FrameFault.DARK
    least, most = _TORN_LEVELS
    if least <= thumbnail[-1, 0, 0] <= most:
        foot = thumbnail[-_TORN_ROWS:]
        if foot.min() >= least and foot.max() <= most and np.ptp(foot[..., 1]) <= 2:
            return FrameFault.TORN
    return None


def _sampled_change(image: Image, other: Image) -> Image:
    return cv2.absdiff(cv2.resize(image, _SAMPLE_PX), cv2.resize(other, _SAMPLE_PX))
