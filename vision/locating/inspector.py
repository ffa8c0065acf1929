"""A network that classifies one place in the picture, and finds its exact corners."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import cv2
import numpy as np

from vision.inference import Network
from vision.locating.detector import SQUARE
from vision.pictures import Image, Quad, peak_level, quarter_turned, side_lengths, straighten

SHIPPED_MODEL = Path(__file__).with_name("inspector.onnx")
WINDOW_PX, MARGIN_PX = (48, 64), 16
WINDOW_IN_CROP = ((SQUARE + 1) / 2 * WINDOW_PX + MARGIN_PX - 0.5).astype(np.float32)
CELL_PX = 4
MASK_SHAPE = (3, WINDOW_PX[1] // CELL_PX, WINDOW_PX[0] // CELL_PX)
OFFSET_UNIT_PX = 4.0

STATE, SLIDE, BOXED, SIDEWAYS, OFFSETS, MASKS = slice(0, 5), 5, 6, 7, slice(8, 16), slice(16, None)
"""Indices into the network's output. The masks are of occluders, cards, and a sliding card."""

_ACROSS = np.linspace(-1, 1, MASK_SHAPE[2])
_MAX_REFINEMENTS = 4
_CONVERGED = 0.025


class State(Enum):
    EMPTY = 0
    SEATED = 1
    SLIDING = 2
    COVERED = 3
    UNSEEN = 4


@dataclass(frozen=True, eq=False)
class Inspection:
    crop: Image
    """The place and its margin, as the network saw them."""
    state: State
    certainty: float
    slide: float
    """The share of the window that a sliding card has left."""
    side: float
    """Where the middle of that card's visible part is, from -1 on the left to 1 on the right."""
    boxed: bool
    sideways: bool
    quad: Quad
    """Where the corners really are. It means something only if seated, or empty and boxed."""
    error: float
    """How far that is from where they were looked for, in widths of the window."""
    occluded: Image
    """For each cell of the window, the chance that something is in the way."""
    cards: Image
    """For each cell, the chance that a card shows."""

    @property
    def card_share(self) -> float:
        return float(self.cards.sum()) / self.cards.size

    @property
    def has_corners(self) -> bool:
        return self.state is State.SEATED or (self.state is State.EMPTY and self.boxed)


def crop_of(image: Image, quad: Quad) -> Image:
    oversample = 2 if side_lengths(quad)[0] > 1.5 * WINDOW_PX[0] else 1
    return straighten(image, quad, WINDOW_PX, (MARGIN_PX, MARGIN_PX), oversample=oversample)


def window_in(crop: Image) -> Image:
    return crop[MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX]


class Inspector:
    def __init__(self) -> None:
        self._network = Network(SHIPPED_MODEL)

    def inspect(self, image: Image, quad: Quad) -> Inspection:
        crop = crop_of(image, quad)
        [scores] = self._network.run(crop, peak_level(crop))
        odds = np.exp(scores[STATE] - scores[STATE].max())
        offsets = scores[OFFSETS].reshape(4, 2) * OFFSET_UNIT_PX
        to_image = cv2.getPerspectiveTransform(WINDOW_IN_CROP, quad)
        occluded, card, sliding = 0.5 + 0.5 * np.tanh(scores[MASKS].reshape(MASK_SHAPE) / 2)
        return Inspection(
            crop=crop,
            state=State(int(odds.argmax())),
            certainty=float(1 / odds.sum()),
            slide=float(scores[SLIDE]),
            side=float(sliding.sum(axis=0) @ _ACROSS / (sliding.sum() + 1)),
            boxed=bool(scores[BOXED] > 0),
            sideways=bool(scores[SIDEWAYS] > 0),
            quad=cv2.perspectiveTransform((WINDOW_IN_CROP + offsets)[None], to_image)[0],
            error=float(np.abs(offsets).max()) / WINDOW_PX[0],
            occluded=occluded,
            cards=card,
        )

    def refine(self, image: Image, quad: Quad) -> Inspection:
        """Inspects again at the corners that each inspection gives, until they converge."""
        turned = False
        for _ in range(_MAX_REFINEMENTS):
            found = self.inspect(image, quad)
            if found.has_corners and found.sideways and not turned:
                quad, turned = quarter_turned(found.quad), True
            elif found.error < _CONVERGED or not found.has_corners:
                break
            else:
                quad = found.quad
        return found
