"""A face as ink on paper, with the lighting divided out."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from vision.pictures import Image, shrink

INK_SIZE = (80, 112)
_PAPER_STEP_PX = 4
_MIN_CONTRAST = 20.0
"""In grey levels. On a black card with less, noise is not scaled up to look like print."""
# Wider than any pip, so that the paper around a pip closes over it. A shadow is wider still.
_WIDER_THAN_A_PIP = np.ones((9, 9), np.uint8)


@dataclass(frozen=True, eq=False)
class Ink:
    dark: Image
    """One number a pixel: 0 on paper, and towards 1 on red or black ink. Skin is in between."""
    red: Image
    """The part of `dark` that is red."""

    @classmethod
    def of(cls, face: Image) -> Self:
        small = shrink(face, INK_SIZE)
        blue, green, red = cv2.split(small.astype(np.float32) + 2)
        paper = paper_colour(small) + 2
        cool = cv2.addWeighted(blue, 0.4 / paper[0], green, 0.6 / paper[1], 0)
        warm = red / np.float32(paper[2])
        # Under blue light, red ink reflects more red than the paper seems to.
        light = _light_on(cv2.max(cool, np.minimum(warm, 0.9)))
        return cls(np.maximum(1 - cool / light, 0), (warm - cool) / light)

    @classmethod
    def on_dark_stock(cls, face: Image) -> Self:
        """Light print on a black card, as if it were dark print on a white one. Gold is red."""
        blue, green, red = cv2.split(shrink(face, INK_SIZE).astype(np.float32))
        # Red counts for most, so that red ink stands out from the stock as white ink does.
        brightness = 0.5 * red + 0.25 * (green + blue)
        stock = -_light_on(-brightness)
        raised = np.maximum(brightness - stock, 0)
        inner = raised[_PAPER_STEP_PX:-_PAPER_STEP_PX, _PAPER_STEP_PX:-_PAPER_STEP_PX]
        full = max(float(np.percentile(inner, 99.5)), _MIN_CONTRAST)
        dark = raised / (0.6 * full + 0.6 * raised)
        # Black stock does not show the light's colour. Squared, a cast does not look like gold.
        tint = np.maximum(red - blue, 0) / (red + 2)
        return cls(dark, 1.5 * dark * tint**2)

    @property
    def is_grey(self) -> bool:
        """The picture has no colour at all, as from a monochrome camera."""
        return bool(self.red.max() < 0.12 and np.median(np.abs(self.red[::4, ::4])) < 1e-5)


def is_dark_stock(faces: Iterable[Image]) -> bool:
    """Whether most of these faces have light print on a dark ground."""
    votes = []
    for face in faces:
        grey = cv2.cvtColor(shrink(face, INK_SIZE), cv2.COLOR_BGR2GRAY)[8:-8, 8:-8]
        darkest, ground, brightest = np.percentile(grey, (0.5, 50, 99.5))
        votes.append(brightest - ground > 2 * (ground - darkest))
    return 2 * sum(votes) > len(votes)


def paper_colour(face: Image) -> Image:
    """The colour of the brighter part of a face, leaving out the brightest: it may be glare."""
    step = max(1, face.shape[1] // 20)
    pixels = face[step:-step:step, step:-step:step].reshape(-1, 3)
    order = np.argsort(np.minimum(pixels[:, 0], pixels[:, 1]), kind="stable")
    bright = pixels[order[len(order) * 3 // 4 : len(order) * 19 // 20]]
    colour: Image = np.sort(bright, axis=0)[len(bright) // 2].astype(np.float32)
    return colour


def _light_on(brightness: Image) -> Image:
    step = _PAPER_STEP_PX
    peaks = cv2.dilate(cv2.blur(brightness, (2, 2)), np.ones((step, step), np.uint8))
    coarse = np.ascontiguousarray(peaks[step // 2 :: step, step // 2 :: step])
    closed = cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, _WIDER_THAN_A_PIP)
    return cv2.resize(cv2.blur(closed, (3, 3)), brightness.shape[::-1])
