"""A pinhole camera."""

import math
from typing import Any

import cv2
import numpy as np

from vision.pictures import Image
from vision.synthetic.stage import CARD_LENGTH_MM, Optics


def rotation(degrees: float) -> Image:
    """About the z axis."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def rectangle(left: float, top: float, right: float, bottom: float, z: float) -> Image:
    return np.array([[left, top, z], [right, top, z], [right, bottom, z], [left, bottom, z]])


class Projection:
    """Aimed at the point `height_mm` above the origin."""

    def __init__(self, optics: Optics, height_mm: float) -> None:
        width, height = self.size = optics.size_px
        bearing = math.radians(optics.bearing_degrees)
        axis = np.array([-math.sin(bearing), math.cos(bearing), 0])
        lean = cv2.Rodrigues(axis * math.radians(optics.tilt_degrees))[0]
        self.eye = lean @ (0, 0, optics.distance_mm) + (0, 0, height_mm)
        turn = np.diag([1, 1, -1]) @ rotation(optics.roll_degrees) @ lean.T
        self.px_per_mm = optics.card_share * min(width, height) / CARD_LENGTH_MM
        self._focal_px = focal = self.px_per_mm * optics.distance_mm
        x, y = optics.centre[0] * width, optics.centre[1] * height
        lens = np.array([[focal * optics.stretch, 0, x], [0, focal, y], [0, 0, 1]])
        self._matrix = lens @ np.column_stack([turn, -turn @ self.eye])

    def __call__(self, points: Any) -> Image:
        return self.with_scales(points)[0]

    def with_scales(self, points: Any) -> tuple[Image, Image]:
        """The points in the picture, and the pixels to a millimetre at each."""
        seen = np.asarray(points) @ self._matrix[:, :3].T + self._matrix[:, 3]
        depth = np.maximum(seen[..., 2:], 40)
        return (seen[..., :2] / depth).astype(np.float32), self._focal_px / depth[..., 0]
