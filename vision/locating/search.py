"""Every card and box's window in a picture, each confirmed and fitted by the inspector."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from vision.locating.detector import Detection, Detector
from vision.locating.inspector import Inspection, Inspector, State
from vision.pictures import Image, Quad, area_of, contains, scaled, side_lengths

_CARD_OVER_FRAME = 1.25
_LID_OVER_WINDOW = 1.15
"""The least ratio of their areas."""
_NEAR_EDGE, _SURE_OF_A_FACE, _MOSTLY_CARD = 0.1, 0.6, 0.8
_SURE_OF_A_WINDOW = 0.45
"""Tiles and papers look much like an empty box."""
_FITTED = 0.06
"""In window widths. Corners that still move by more than this are on no card."""


class Locator:
    """One thread at a time may use it."""

    def __init__(self) -> None:
        self.detector, self.inspector = Detector(), Inspector()
        self._detected: tuple[Image, int, list[Detection]] | None = None

    def _detect(self, image: Image, zoom: int = 1) -> list[Detection]:
        """One frame may be searched for a pack, for better corners and for piles."""
        if self._detected is None or self._detected[0] is not image or self._detected[1] != zoom:
            self._detected = image, zoom, self.detector.detect(image, zoom)
        return self._detected[2]

    def card_around(self, image: Image, found: Inspection) -> Inspection | None:
        """A court's frame can look like the window of a white box that is the card's own border."""
        if not (found.boxed and found.state is State.SEATED):
            return None
        outer = self.inspector.refine(image, scaled(found.quad, _CARD_OVER_FRAME))
        larger = area_of(outer.quad) > 1.2 * area_of(found.quad)
        bare_card = outer.state is State.SEATED and outer.card_share > 0.9 and not outer.boxed
        return outer if larger and bare_card else None

    def window_in(self, image: Image, quad: Quad) -> Inspection | None:
        """A pale lid can look like the border of the card that shows through it."""
        inner = self.inspector.refine(image, scaled(quad, 1 / _CARD_OVER_FRAME))
        smaller = _LID_OVER_WINDOW * area_of(inner.quad) < area_of(quad)
        fitted = inner.state is State.SEATED and inner.error < _FITTED
        return inner if smaller and fitted and inner.boxed else None

    def cut_off_cards(self, image: Image) -> Iterator[Quad]:
        """Rough corners of the cards that run off the picture, and so cannot be fitted."""
        for found in self._detect(image):
            room = _NEAR_EDGE * side_lengths(found.quad)[0]
            inside = (found.quad > room) & (found.quad < np.array(image.shape[1::-1]) - room)
            if found.has_face and found.score > _SURE_OF_A_FACE and not inside.all():
                inspection = self.inspector.inspect(image, found.quad)
                if inspection.card_share > _MOSTLY_CARD:
                    yield found.quad

    def search(
        self, image: Image, known: Sequence[Quad] = (), zoom: int = 1
    ) -> Iterator[Inspection]:
        """The surest first, leaving out the places that are known."""
        known = list(known)
        for detection in self._detect(image, zoom):
            if any(_is_within(detection.quad, quad) for quad in known):
                continue
            if not detection.has_face and detection.score < _SURE_OF_A_WINDOW:
                continue
            found = self.inspector.refine(image, detection.quad)
            sure = detection.has_face and detection.score > _SURE_OF_A_FACE
            if sure and found.state is State.SLIDING and found.card_share > _MOSTLY_CARD:
                # From rough corners, the side of a thick pack looks like a card under the top one.
                found = self.inspector.refine(image, found.quad)
            fitted = found.has_corners and found.error < _FITTED and cv2.isContourConvex(found.quad)
            if fitted and not any(_is_within(found.quad, quad) for quad in known):
                known.append(found.quad)
                yield found


def _is_within(quad: Quad, other: Quad) -> bool:
    """Whether it is the same card as the other, or a part of it."""
    return contains(other, quad.mean(axis=0)) and area_of(quad) < 2 * area_of(other)
