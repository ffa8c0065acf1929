"""Finding and reading the card in a single picture."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from vision.locating.detector import same_place
from vision.locating.edges import fit_to_edges
from vision.locating.inspector import Inspection, State
from vision.locating.search import Locator
from vision.pictures import (
    EVIDENCE_SHAPE,
    UNIT_SQUARE,
    Image,
    Quad,
    area_of,
    contains,
    face_in_evidence,
    may_be_sideways,
    portrait,
    quarter_turned,
    straighten,
)
from vision.recognition.reader import EnrolledReader, Reader
from vision.sightings import UNREAD, Reading

_MIN_SIDE_PX = 16
_MAX_FACES = 4
_CROPPED_ERROR = 0.06


@cache
def _locator() -> Locator:
    return Locator()


def read_picture(reader: Reader, image: Image) -> Reading:
    """Reads a card on a table, a box's window, a cropped card, or the view that was enrolled."""
    if isinstance(reader, EnrolledReader) and reader.deck.view == "corner":
        return reader.read(image)
    if image.shape == EVIDENCE_SHAPE:
        return reader.read(face_in_evidence(image))
    if isinstance(reader, EnrolledReader) and reader.dark_stock:
        # A cropped picture of a black card has no edge for the detector to find.
        cropped = reader.read(straighten(image, _whole(image)))
        if cropped.card:
            return cropped
    readings, read_at = [], list[Quad]()
    for quad in _cards_in(image):
        if not any(contains(card, quad.mean(axis=0)) for card in read_at):
            readings.append(_read_card(reader, image, quad))
            read_at += [quad] if readings[-1].card else []
        if read_at and _is_whole(image, read_at[0]):
            break
    named = [reading for reading in readings if reading.card]
    if len({reading.card for reading in named}) > 1:
        return UNREAD
    return max(named or readings, key=lambda read: read.confidence, default=UNREAD)


def faces_with_shares(image: Image) -> list[tuple[float, Image]]:
    """The share of the picture and the straightened face of each card, the likeliest first."""
    if image.shape == EVIDENCE_SHAPE:
        return [(1.0, face_in_evidence(image))]
    quads = (_fitted(image, quad) for quad in _cards_in(image))
    return [(area_of(quad) / image[..., 0].size, straighten(image, quad)) for quad in quads]


def shows_whole_card(image: Image) -> bool:
    return image.shape == EVIDENCE_SHAPE or any(_is_card(found) for found in _inspections(image))


def _read_card(reader: Reader, image: Image, quad: Quad) -> Reading:
    fitted = _fitted(image, quad)
    tries = [quad] if fitted is quad else [fitted, quad]
    if may_be_sideways(quad):
        tries.append(quarter_turned(tries[0]))
    best = UNREAD
    for each in tries:
        reading = reader.read(straighten(image, each))
        if reading.card:
            return reading
        best = max(best, reading, key=lambda read: read.confidence)
    return best


def _whole(image: Image) -> Quad:
    return portrait(UNIT_SQUARE * image.shape[1::-1] - 0.5)


def _is_whole(image: Image, quad: Quad) -> bool:
    return np.array_equal(quad, _whole(image))


def _fitted(image: Image, quad: Quad) -> Quad:
    return quad if _is_whole(image, quad) else fit_to_edges(image, quad)


def _is_card(found: Inspection) -> bool:
    return found.state is State.SEATED and found.certainty > 0.5 and found.card_share > 0.6


def _is_sure(found: Inspection) -> bool:
    return _is_card(found) and found.certainty > 0.9 and found.card_share > 0.85


def _is_part_of(inner: Quad, outer: Inspection) -> bool:
    """A panel in a court's picture, or one pip, can look like a small card."""
    smaller = area_of(inner) < 0.7 * area_of(outer.quad)
    return _is_sure(outer) and smaller and contains(outer.quad, inner.mean(axis=0))


def _inspections(image: Image) -> list[Inspection]:
    """The surest cards first."""
    locator = _locator()
    for zoom in (1, 2):
        found = [one for one in locator.detector.detect(image, zoom) if one.has_face]
        # Parts of a large card can outscore the whole of it.
        largest = sorted(found[_MAX_FACES:], key=lambda one: area_of(one.quad))[-1:]
        inspections = list[Inspection]()
        for each in (*found[:_MAX_FACES], *largest):
            if not any(_is_part_of(each.quad, other) for other in inspections):
                one = locator.inspector.refine(image, each.quad)
                inspections.append(locator.card_around(image, one) or one)
        if any(map(_is_card, inspections)):
            break
    return sorted(inspections, key=lambda one: not _is_card(one))


def _cards_in(image: Image) -> Iterator[Quad]:
    if min(image.shape[:2]) < _MIN_SIDE_PX:
        return
    whole, quads = _whole(image), list[Quad]()
    cropped = _locator().inspector.inspect(image, whole)
    fills_it = _is_card(cropped) and cropped.error < _CROPPED_ERROR
    if fills_it:
        yield whole
    inspections = _inspections(image)
    if _is_card(cropped) and not fills_it:
        # A card that nearly fills the picture is too large for the detector.
        large = _locator().inspector.refine(image, cropped.quad)
        inspections = [large, *inspections] if _is_sure(large) else inspections
    for found in inspections:
        is_part = any(_is_part_of(found.quad, other) for other in inspections)
        if not (is_part or any(same_place(found.quad, quad) for quad in quads)):
            quads.append(found.quad)
            yield found.quad
    if not (fills_it or any(map(_is_card, inspections))):
        yield whole
