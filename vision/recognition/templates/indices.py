"""Finding the index, a rank above a suit, in a close view of a card's corner."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.pictures import Image, shrink
from vision.recognition.templates.ink import Ink

Box = tuple[int, int, int, int]
"""Left, top, width and height."""

_SIDE_PX = 224
_WIDER_THAN_A_SIGN = np.ones((41, 41), np.uint8)
_MIN_RANK_HEIGHT_PX = 24


def ink_in_view(view: Image, turns: int) -> Ink:
    scale = _SIDE_PX / max(view.shape[:2])
    size = (max(2, round(view.shape[1] * scale)), max(2, round(view.shape[0] * scale)))
    small = cv2.GaussianBlur(np.rot90(shrink(view, size), turns).copy(), (3, 3), 0)
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, _WIDER_THAN_A_SIGN)
    _, green, red = cv2.split(small.astype(np.float32) / (paper + np.float32(1)))
    return Ink(1 - green, red - green)


def find_index(ink: Ink) -> tuple[Box, Box] | None:
    """The boxes of the rank and of the suit."""
    _, _, stats, _ = cv2.connectedComponentsWithStats((ink.dark > 0.2).astype(np.uint8))
    marks = [
        (left, top, width, height, area)
        for left, top, width, height, area in stats[1:].tolist()
        if area >= 40 and top > 0 and left > 0 and left + width < ink.dark.shape[1]
    ]
    for left, top, width, height, area in sorted(marks, key=lambda mark: -mark[4]):
        if area < 0.42 * width * height or not 0.8 < height / width < 2.6:
            continue
        above = [
            mark
            for mark in marks
            if 0 <= top - mark[1] - mark[3] < 0.6 * height
            and abs(mark[0] + mark[2] / 2 - left - width / 2) < 0.6 * width
            and max(height, _MIN_RANK_HEIGHT_PX) < mark[3] < 3 * height
            and mark[2] < 2.2 * width
        ]
        if above:
            x, y = min(mark[0] for mark in above), min(mark[1] for mark in above)
            right = max(mark[0] + mark[2] for mark in above)
            bottom = max(mark[1] + mark[3] for mark in above)
            return (x, y, right - x, bottom - y), (left, top, width, height)
    return None


def upright_turns(views: Sequence[Image]) -> int | None:
    """The quarter turns that stand the index upright, or None if most views show none."""
    some = views[:: max(1, len(views) // 12)]
    found = [
        sum(find_index(ink_in_view(view, turns)) is not None for view in some) for turns in range(4)
    ]
    return int(np.argmax(found)) if max(found) > len(some) / 2 else None
