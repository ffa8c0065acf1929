"""Painting flat pieces over one another, and recording what each pixel shows."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Self

import cv2
import numpy as np

from vision.pictures import Image, Quad, sampling_of

Bounds = tuple[int, int, int, int]
"""Left, top, right and bottom."""


class PixelClass(IntEnum):
    GROUND = 0
    CARD = 1
    SLIDING_CARD = 2
    OCCLUDER = 3


class Canvas:
    def __init__(self, image: Image, classes: Image) -> None:
        self.image, self.classes = image, classes

    def copy(self) -> Self:
        return type(self)(self.image.copy(), self.classes.copy())

    def classes_in(self, quad: Quad, size: tuple[int, int]) -> Image:
        nearest, edge = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
        return cv2.warpPerspective(self.classes, sampling_of(quad, size), size, None, nearest, edge)

    def hidden_share(self, quad: Quad) -> float:
        return float((self.classes_in(quad, (8, 8)) == PixelClass.OCCLUDER).mean())

    def bounds(self, points: Image, margin_px: float) -> Bounds | None:
        size = self.image.shape[1::-1]
        left, top = np.clip(points.min(axis=0) - margin_px, 0, size).astype(int).tolist()
        right, bottom = np.clip(points.max(axis=0) + margin_px + 1, 0, size).astype(int).tolist()
        return (left, top, right, bottom) if right - left > 1 and bottom - top > 1 else None

    def fill(self, points: Image, colour: Sequence[float], classes: PixelClass) -> None:
        corners = np.rint(points * 16).astype(np.int32)
        cv2.fillConvexPoly(self.image, corners, colour, cv2.LINE_AA, 4)
        cv2.fillConvexPoly(self.classes, corners, [int(classes)], cv2.LINE_8, 4)

    def darken(self, points: Image, depth: float, blur_px: float) -> None:
        if bounds := self.bounds(points, 2 * blur_px + 1):
            left, top, right, bottom = bounds
            light = np.full((bottom - top, right - left), 255, np.uint8)
            hull = cv2.convexHull(np.rint((points - (left, top)) * 16).astype(np.int32))
            cv2.fillConvexPoly(light, hull, [255 * (1 - depth)], cv2.LINE_AA, 4)
            dim(self.image[top:bottom, left:right], cv2.blur(light, (1 + 2 * round(blur_px),) * 2))

    def paste(
        self, texture: Image, quad: Image, classes: PixelClass, smear_px: Image | None = None
    ) -> None:
        """Lays a premultiplied BGRA texture on the quad."""
        bounds = self.bounds(quad, 2 if smear_px is None else 2 + np.abs(smear_px).max())
        if bounds is None:
            return
        left, top, right, bottom = bounds
        while len(texture) > 1.7 * np.hypot(*(quad[3] - quad[0])) > 16:
            texture = cv2.resize(texture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        warp = sampling_of((quad - (left, top)).astype(np.float32), texture.shape[1::-1])
        layer = cv2.warpPerspective(texture, warp, (right - left, bottom - top))
        self.blend(layer, bounds, classes, smear_px)

    def blend(
        self, layer: Image, bounds: Bounds, classes: PixelClass, smear_px: Image | None
    ) -> None:
        left, top, right, bottom = bounds
        if smear_px is not None:
            across, down = (1 + 2 * np.rint(np.abs(smear_px) / 2)).astype(int).tolist()
            layer = cv2.blur(layer, (across, down)) if across * down > 1 else layer
        alpha, region = cv2.extractChannel(layer, 3), self.image[top:bottom, left:right]
        dim(region, cv2.bitwise_not(alpha))
        cv2.add(region, cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR), region)
        self.classes[top:bottom, left:right][alpha > 127] = classes


def dim(image: Image, light: Image) -> None:
    """Multiplies in place by a light of one channel, in which 255 changes nothing."""
    cv2.multiply(image, cv2.cvtColor(light, cv2.COLOR_GRAY2BGR), image, 1 / 255)
