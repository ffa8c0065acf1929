"""Enrolling a pack from a folder of pictures."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from vision.capture.picture_files import load_picture
from vision.enrollment.deck import Deck
from vision.enrollment.labels import read_labels
from vision.enrollment.pass_checks import can_be_trusted
from vision.errors import VisionError
from vision.pictures import Image, shrink
from vision.recognition.network.reader import BuiltinReader
from vision.recognition.reader import EnrolledReader
from vision.recognition.templates.indices import upright_turns
from vision.stills import faces_with_shares, shows_whole_card

_CORNER_SIDE_PX = 320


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
    found = {}
    for card, path in paths.items():
        found[card] = _possible_faces(path)
        progress(len(found), len(paths))
    # A panel in a court's picture can pass for a small card, but not beside the rest of the pack.
    least_share = np.median([faces[0][0] for faces in found.values()]) / 4
    return {
        card: next((face for share, face in faces if share >= least_share), faces[0][1])
        for card, faces in found.items()
    }


def _possible_faces(path: Path) -> list[tuple[float, Image]]:
    faces = faces_with_shares(load_picture(path))
    if not faces:
        raise VisionError(
            f"No card can be found in {path}. Photograph the whole card on a plain, darker "
            "ground, or crop the picture to the card."
        )
    return faces


def _mislabelled(deck: Deck, paths: dict[str, Path]) -> list[str]:
    """The label still stands, since a pack may have letters or pips of its own."""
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
