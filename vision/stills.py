"""Finding and reading the card in a single picture."""

import cv2
import numpy as np

from vision.outlines import Outline, find_outlines
from vision.pictures import (
    EVIDENCE_SHAPE,
    Image,
    area_of,
    elongation,
    face_in_evidence,
    portrait,
    quarter_turned,
    straighten,
)
from vision.recognition.reader import EnrolledReader, Reader
from vision.sightings import Reading

_LEAST_SIDE_PX = 16
_MOST_FACES = 4
_LEAST_LIKENESS = 0.12
_CROPPED = (0.9,) * 4
"""The support of the picture's own edges, for a picture that is cropped to the card."""

_PROBE_SIZE, _PROBE_MARGIN = (50, 70), 4
_DEPTH = np.minimum.outer(
    *(np.minimum(np.arange(n), np.arange(n)[::-1]) - _PROBE_MARGIN for n in (78, 58))
)
_OUTSIDE, _BORDER, _INSIDE = _DEPTH < -1, (_DEPTH >= 1) & (_DEPTH <= 2), _DEPTH >= 3


def read_picture(reader: Reader, image: Image) -> Reading:
    """Reads a card on a table, a box's window, a cropped card, or the view that was enrolled."""
    if isinstance(reader, EnrolledReader) and reader.deck.view == "corner":
        return reader.read(image)
    readings = [reader.read(face) for face in find_faces(image)]
    named = [reading for reading in readings if reading.card]
    if len({reading.card for reading in named}) > 1:
        return Reading(None, 0.0)
    return max(named or readings, key=lambda read: read.confidence, default=Reading(None, 0.0))


def find_faces(image: Image) -> list[Image]:
    """What may be a card's face, straightened, the likeliest first."""
    return [face for _, face in faces_with_shares(image)]


def faces_with_shares(image: Image) -> list[tuple[float, Image]]:
    """The same, each after the share of the picture that it takes up."""
    if image.shape == EVIDENCE_SHAPE:
        return [(1.0, face_in_evidence(image))]
    height, width = image.shape[:2]
    if min(height, width) < _LEAST_SIDE_PX:
        return []
    scored = _scored_outlines(image)
    least = max(_LEAST_LIKENESS, 0.4 * scored[0][0])
    quads = []
    for rank, (likeness, outline) in enumerate(scored):
        part_of_a_card = any(
            better.holds(outline) and outline.area < 0.75 * better.area
            for _, better in scored[:rank]
            if better.support != _CROPPED or outline.mean_support < 0.9
        )
        if likeness >= least and not part_of_a_card:
            quads.append(outline.quad)
            # Seen from low down, a card's long sides can look the shorter.
            if elongation(outline.quad) < 1.2:
                quads.append(quarter_turned(outline.quad))
    return [(area_of(q) / (height * width), straighten(image, q)) for q in quads[:_MOST_FACES]]


def shows_whole_card(image: Image) -> bool:
    return image.shape == EVIDENCE_SHAPE or any(
        likeness > (0.3 if outline.support == _CROPPED else 0.55)
        for likeness, outline in _scored_outlines(image)
    )


def _scored_outlines(image: Image) -> list[tuple[float, Outline]]:
    height, width = image.shape[:2]
    whole = portrait(np.array([[0, 0], [width, 0], [width, height], [0, height]]) - 0.5)
    outlines = [*find_outlines(image), Outline(whole, _CROPPED)]
    scored = [(_card_likeness(image, outline), outline) for outline in outlines]
    return sorted(scored, key=lambda pair: -pair[0])


def _card_likeness(image: Image, outline: Outline) -> float:
    """From 0 to 1: a card has clear edges, a border of its own paper, and print on it."""
    probe = straighten(image, outline.quad, _PROBE_SIZE, (_PROBE_MARGIN,) * 2, oversample=2)
    inside = probe[_INSIDE].astype(np.float32)
    brightest = inside[np.argsort(inside.sum(axis=1))[-len(inside) // 5 :]]
    paper = np.maximum(np.median(brightest, axis=0), 8)
    shade = probe / paper
    light, tint = shade.mean(axis=2), np.ptp(shade, axis=2)
    is_paper = (light > 0.68) & (light < 1.25) & (tint < 0.16)

    bordered = float(is_paper[_BORDER].mean())
    outside = np.median(shade[_OUTSIDE], axis=0)
    cropped = outline.support == _CROPPED
    stands_out = 0.75 if cropped else float(np.clip(np.abs(outside - 1).max() / 0.12, 0.1, 1))
    if outside.min() > 1.15:
        stands_out *= 0.5
    darkest = shade.min(axis=2).astype(np.float32)
    marks = cv2.morphologyEx(darkest, cv2.MORPH_BLACKHAT, np.ones((15, 15), np.uint8))
    printed = float(np.clip((marks[_INSIDE] > 0.22).mean() / 0.012, 0.3, 1))
    shape = float(np.exp(-((np.log(elongation(outline.quad) / 1.43) / 0.5) ** 2)))
    size = min(1.0, outline.area / (0.1 * image.shape[0] * image.shape[1])) ** 0.25
    return float(outline.mean_support**2 * bordered**2 * stands_out * printed * shape * size)
