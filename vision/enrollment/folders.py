"""Enrolling a pack from a folder of pictures."""

from collections.abc import Callable, Mapping
from pathlib import Path

import cv2
import numpy as np

from vision.capture.picture_files import load_picture
from vision.enrollment.deck import Deck
from vision.enrollment.labels import read_labels
from vision.enrollment.pass_checks import can_be_trusted
from vision.errors import VisionError
from vision.pictures import FACE_SIZE, Image, shrink
from vision.recognition.network.reader import BuiltinReader
from vision.recognition.reader import EnrolledReader
from vision.recognition.stills import faces_with_shares, shows_whole_card
from vision.recognition.templates.corner_view import upright_turns
from vision.recognition.templates.ink import is_dark_stock

_CORNER_SIDE_PX = 320

Finder = Callable[[Image], list[tuple[float, Image]]]
"""Gives the share of the picture and the face of each card in it, the likeliest first."""


def enroll_folder(
    folder: Path, progress: Callable[[int, int], None] = lambda done, total: None
) -> tuple[Deck, list[str]]:
    """The deck, and warnings about it. Of several pictures of one card, the first is used."""
    paths: dict[str, Path] = {}
    for labelled in read_labels(folder):
        if labelled.card:
            paths.setdefault(labelled.card, labelled.path)
    if not paths:
        raise VisionError(f"No picture in {folder} is labelled as a card.")
    if _shows_corners([load_picture(path) for path in list(paths.values())[::4]]):
        views = {card: _small(load_picture(path)) for card, path in paths.items()}
        deck = Deck.of(views, "corner")
    else:
        deck = Deck.of(faces_in(paths, progress))
    return deck, [*_mislabelled(deck, paths), *_indistinct(deck, paths)]


def _shows_corners(pictures: list[Image]) -> bool:
    whole = np.mean([shows_whole_card(picture) for picture in pictures])
    return bool(whole < 0.5) and upright_turns(pictures) is not None


def _small(picture: Image) -> Image:
    height, width = picture.shape[:2]
    scale = min(1.0, _CORNER_SIDE_PX / max(height, width))
    return shrink(picture, (max(16, round(width * scale)), max(16, round(height * scale))))


def faces_in(
    paths: Mapping[str, Path], progress: Callable[[int, int], None] = lambda done, total: None
) -> dict[str, Image]:
    find = _finder_for([load_picture(path) for path in list(paths.values())[::5]])
    found = {}
    for card, path in paths.items():
        found[card] = find(load_picture(path))
        if not found[card]:
            raise VisionError(
                f"No card can be found in {path}. Photograph the whole card on a plain ground "
                "that it stands out from, or crop the picture to the card."
            )
        progress(len(found), len(paths))
    # Part of a face can look like a small card, but is smaller than the pack's other faces.
    least_share = np.median([faces[0][0] for faces in found.values()]) * 0.6
    return {
        card: next((face for share, face in faces if share >= least_share), faces[0][1])
        for card, faces in found.items()
    }


def _finder_for(pictures: list[Image]) -> Finder:
    """A black pack is known by its spot cards, since a court's bright panel looks like a card."""
    for find in (_as_cropped, faces_with_shares, _in_negative):
        black = [any(_is_black_spot_card(face) for _, face in find(p)[:1]) for p in pictures]
        if np.mean(black) >= 0.5:
            return find
    return faces_with_shares


def _as_cropped(picture: Image) -> list[tuple[float, Image]]:
    if picture.shape[1] > picture.shape[0]:
        picture = cv2.rotate(picture, cv2.ROTATE_90_CLOCKWISE)
    return [(1.0, shrink(picture, FACE_SIZE))]


def _in_negative(picture: Image) -> list[tuple[float, Image]]:
    return [(share, 255 - face) for share, face in faces_with_shares(255 - picture)]


def _is_black_spot_card(face: Image) -> bool:
    """Small, distinct, light marks from end to end, which a white card on a dark table is not."""
    grey = cv2.cvtColor(face, cv2.COLOR_BGR2GRAY)[6:-6, 6:-6]
    marks = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[1]
    areas = cv2.connectedComponentsWithStats(marks)[2][1:, cv2.CC_STAT_AREA]
    height = cv2.boundingRect(marks)[3]
    return bool(
        is_dark_stock([face])
        and len(areas) >= 2
        and areas.max() < 0.04 * grey.size
        and height > 0.6 * grey.shape[0]
        and np.corrcoef(grey.ravel(), marks.ravel())[0, 1] > 0.85
    )


def _mislabelled(deck: Deck, paths: dict[str, Path]) -> list[str]:
    """Only warnings: the label is kept, since a pack may have letters or pips of its own."""
    reader = BuiltinReader()
    guesses = {card: reader.read(deck.picture(card)).card for card in deck.cards}
    if not can_be_trusted(guesses.values()):
        return []
    return [
        f"{paths[card]} is labelled {card}, but looks like the {guess}. "
        f"Unless you correct the label and enroll again, the table will show it as {card}."
        for card, guess in guesses.items()
        if guess not in (card, None)
    ]


def _indistinct(deck: Deck, paths: dict[str, Path]) -> list[str]:
    reader = EnrolledReader(deck)
    return [
        f"{paths[card]} is not told from the other cards, so {card} may be refused. "
        "Check its label, and that it shows the whole card sharply."
        for card in deck.cards
        if reader.read(deck.picture(card)).card != card
    ]
