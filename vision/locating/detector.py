"""Finding every card and every box's window in a picture, roughly, with a small network.

The network knows cards of 17 to 60 pixels, so it is shown the picture at three sizes side by side.
"""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from vision.inference import Network
from vision.pictures import UNIT_SQUARE, Image, Quad, contains, peak_level, shrink

SHIPPED_MODEL = Path(__file__).with_name("detector.onnx")
STRIDE_PX = 8
CELL_MIDDLE = 0.5 - 0.5 / STRIDE_PX
UNIT_PX = 12.0
"""A half-side of this length has a logarithm of 0."""
SQUARE = 2 * UNIT_SQUARE - 1

_AREA_PX = 224 * 168
_STEPS = (1.0, 0.42, 0.19)
_GUTTER_PX = 8
_MIN_SCORE = 0.2
_MAX_FOUND = 12


@dataclass(frozen=True, eq=False)
class Detection:
    quad: Quad
    score: float
    has_face: bool


def encode_shape(quad: Quad) -> list[float]:
    """Seven numbers that do not change when a card is given a half turn.

    The quad is a square, turned and then stretched. Three numbers are the stretch's logarithm, two
    are the turn up to a quarter, and two tell the long sides from the short ones.
    """
    axes = (SQUARE.T @ quad / 4).T / UNIT_PX
    left, lengths, right = np.linalg.svd(axes)
    stretch, turn = left * np.log(lengths) @ left.T, left @ right
    angle = math.atan2(turn[1, 0], turn[0, 0])
    waves = [wave(times * angle) for times in (4, 2) for wave in (math.cos, math.sin)]
    return [stretch[0, 0], stretch[0, 1], stretch[1, 1], *waves]


def decode_shape(code: Image) -> Quad:
    """The quad about the origin."""
    xx, xy, yy, cos4, sin4, cos2, sin2 = code.tolist()
    logs, directions = np.linalg.eigh([[xx, xy], [xy, yy]])
    angle = math.atan2(sin4, cos4) / 4
    if cos2 * math.cos(2 * angle) + sin2 * math.sin(2 * angle) < 0:
        angle += math.pi / 2
    turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    axes = UNIT_PX * directions * np.exp(logs.clip(-2, 2)) @ directions.T @ turn
    return np.asarray(SQUARE @ axes.T)


class Detector:
    def __init__(self) -> None:
        self._network = Network(SHIPPED_MODEL)

    def detect(self, image: Image, zoom: int = 1) -> list[Detection]:
        """The surest first. A `zoom` of 2 finds cards half as large, in four times as long."""
        mosaic, levels = _mosaic(image, zoom)
        [maps] = self._network.run(mosaic, peak_level(mosaic))
        logits = maps[:2].max(axis=0)
        peaks = logits >= cv2.dilate(logits, np.ones((3, 3), np.uint8))
        found = []
        for row, column in np.argwhere(peaks & (logits > math.log(_MIN_SCORE / 0.8))):
            cell = maps[:, row, column]
            centre = (np.array([column, row]) + CELL_MIDDLE + cell[2:4]) * STRIDE_PX
            for origin, size in levels:
                if (centre >= origin).all() and (centre < origin + size).all():
                    quad = decode_shape(cell[4:]) + centre - origin
                    quad = (quad + 0.5) * np.array(image.shape[1::-1]) / size - 0.5
                    score = 1 / (1 + math.exp(-logits[row, column]))
                    found.append(Detection(quad.astype(np.float32), score, bool(cell[0] > cell[1])))
        kept: list[Detection] = []
        for one in sorted(found, key=lambda one: -one.score):
            if not any(same_place(one.quad, other.quad) for other in kept):
                kept.append(one)
        return kept[:_MAX_FOUND]


def same_place(quad: Quad, other: Quad) -> bool:
    """Whether each contains the other's middle, and they are of a similar size."""
    ratio = cv2.contourArea(quad) / (cv2.contourArea(other) + 1)
    overlap = contains(quad, other.mean(axis=0)) and contains(other, quad.mean(axis=0))
    return overlap and 0.5 < ratio < 2


def _mosaic(image: Image, zoom: int) -> tuple[Image, list[tuple[Image, Image]]]:
    """The largest size on the left and the others down its right, with where each lies."""
    height, width = image.shape[:2]
    scale = zoom * math.sqrt(_AREA_PX / (width * height))
    sizes = [np.maximum(np.rint(np.array([width, height]) * scale * by), 2) for by in _STEPS]
    large, middle, small = (size.astype(int) for size in sizes)
    beside, split = large[0] + 2 * _GUTTER_PX, middle[1] + _GUTTER_PX
    origins = np.array([[0, 0], [beside, 0], [beside, split + _GUTTER_PX]])
    extent = np.maximum(np.maximum(large, origins[1] + middle), origins[2] + small)
    right, bottom = (-(-extent // 16) * 16).tolist()
    seam = beside - _GUTTER_PX
    panes = [(0, 0, seam, bottom), (seam, 0, right, split), (seam, split, right, bottom)]
    mosaic = np.empty((bottom, right, 3), np.uint8)
    levels = list(zip(origins, (large, middle, small), strict=True))
    for ((x, y), (across, down)), (left, top, right, bottom) in zip(levels, panes, strict=True):
        image = shrink(image, (int(across), int(down)))
        # A frame of any plain colour would make the whole picture look like a card.
        borders = (y - top, bottom - y - down, x - left, right - x - across)
        mosaic[top:bottom, left:right] = cv2.copyMakeBorder(image, *borders, cv2.BORDER_REPLICATE)
    return mosaic, levels
