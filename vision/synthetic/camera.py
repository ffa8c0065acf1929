"""The simulated camera: a pinhole projection, and a cheap sensor behind it."""

import math
from functools import cache
from typing import Any

import cv2
import numpy as np

from vision.pictures import Image
from vision.synthetic.canvas import dim
from vision.synthetic.rng import Rng
from vision.synthetic.stage import CARD_LENGTH_MM, CARD_WIDTH_MM, Optics, Stage

_MID_GREY = 108
_GAINS = (0.6, 2.6)
_ADAPTS_IN_S = 0.35
_HUNT_S, _BETWEEN_HUNTS_S = 0.5, 4.0
_SPARE_NOISE = 4099


def rotation(degrees: float) -> Image:
    """The matrix of a rotation about the z axis."""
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


@cache
def _grain(count: int) -> Image:
    """Normal deviates in sixteenths, about 128."""
    deviates = Rng(0).standard_normal(count + _SPARE_NOISE, np.float32)
    return np.asarray(np.clip(128.5 + 16 * deviates, 0, 255), np.uint8)


class Sensor:
    """Adds automatic exposure, a focus that hunts, mains flicker and noise."""

    def __init__(self, seed: int) -> None:
        self._rng = Rng(seed)
        self._gain: float | None = None
        self._time_s = self._rng.uniform(0, 1)
        self._hunted_s = -_BETWEEN_HUNTS_S

    def expose(self, light: Image, stage: Stage, period_s: float, *, moving: bool) -> Image:
        optics, lighting = stage.optics, stage.lighting
        self._time_s += period_s
        gain = optics.exposure * (self._meter(light, period_s) if optics.automatic else 0.92)
        if moving and self._time_s - self._hunted_s > _BETWEEN_HUNTS_S:
            self._hunted_s = self._time_s + self._rng.uniform(0, 1)
        hunt = min(1.0, max(0.0, (self._time_s - self._hunted_s) / _HUNT_S))
        card_px = optics.card_share * min(optics.size_px) * CARD_WIDTH_MM / CARD_LENGTH_MM
        blur_px = card_px * (optics.defocus + optics.hunting * math.sin(math.pi * hunt) ** 2)
        picture = cv2.GaussianBlur(light, (0, 0), blur_px) if blur_px > 0.4 else light
        if lighting.flicker:
            rows_s = self._time_s + np.linspace(0, optics.readout_s, len(light))
            wave = np.sin(2 * np.pi * lighting.flicker_hz * rows_s)
            bands = (255 * (1 - lighting.flicker * (1 + wave))).astype(np.uint8)
            picture = picture.copy()
            dim(picture, np.repeat(bands[:, None], light.shape[1], axis=1))
        levels = np.outer(np.linspace(0, gain, 256), lighting.colour) / 255
        tones = np.clip(255 * levels**optics.gamma, 0, 255).astype(np.uint8)
        picture = cv2.LUT(picture, tones[None])
        start = int(self._rng.integers(_SPARE_NOISE))
        grain = _grain(picture.size)[start : start + picture.size].reshape(picture.shape)
        return cv2.addWeighted(picture, 1, grain, optics.noise / 16, -8 * optics.noise)

    def _meter(self, light: Image, period_s: float) -> float:
        """Brings the mean to mid-grey, but gives way when much of the picture would burn out."""
        sample = light[::16, ::16]
        wanted = min(_MID_GREY / (sample.mean() + 1), 290 / (np.percentile(sample, 97) + 1))
        wanted = float(np.clip(wanted, *_GAINS))
        gain = wanted if self._gain is None else self._gain
        self._gain = gain + (wanted - gain) * min(1.0, period_s / _ADAPTS_IN_S)
        return self._gain
