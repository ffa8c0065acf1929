"""Other people's cards that a shipped model may learn from. No other folder is opened."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from vision.enrollment.labels import read_labels
from vision.errors import VisionError
from vision.pictures import Image
from vision.synthetic.packs.style import ENGLISH, GERMAN

DRAWN_PX = (200, 280)
IGNORED = -100
"""The label that PyTorch's cross entropy leaves out."""

# Half the width and height of the picture inside a court's frame, as fractions of the card.
_PANELS = {"art-classic": (0.35, 0.395), "art-english": (0.335, 0.37), "art-jumbo": (0.22, 0.255)}
_PHOTOGRAPHED = "deck-four-index"
FOLDERS = (*_PANELS, _PHOTOGRAPHED)


@dataclass(frozen=True)
class LabelledFace:
    picture: Image
    card: str
    letters: str = ENGLISH


@dataclass
class Artwork:
    faces: list[LabelledFace] = field(default_factory=list)
    panels: dict[str, list[Image]] = field(default_factory=lambda: defaultdict(list))
    """The middles of courts and aces, without their indices, by card."""
    pips: list[dict[str, PIL.Image.Image]] = field(default_factory=list)
    others: list[Image] = field(default_factory=list)
    """Jokers and backs."""


def load_artwork(cards: Path) -> Artwork:
    artwork = Artwork()
    for folder, panel in _PANELS.items():
        pack = list(_labelled(cards / folder))
        artwork.others += [_shrunk(picture) for card, picture in pack if card == "none"]
        _add_pack(artwork, {card: face for card, face in pack if card != "none"}, panel, ENGLISH)
    pack_on_cloth = {card: _cut_out(photo) for card, photo in _labelled(cards / _PHOTOGRAPHED)}
    _add_pack(artwork, pack_on_cloth, (0.31, 0.45), GERMAN)
    return artwork


def _labelled(folder: Path) -> Iterator[tuple[str, Image]]:
    labels = folder / "labels.csv"
    if not labels.is_file():
        raise VisionError(
            f"{labels} does not exist. Give the folder that holds {', '.join(FOLDERS)}, "
            "or leave out --cards to train on drawn cards alone."
        )
    for each in read_labels(folder):
        picture = cv2.imread(str(each.path))
        if picture is None:
            raise VisionError(f"{labels} names {each.path.name}, which is no picture.")
        yield each.card or "none", picture


def _add_pack(
    artwork: Artwork, pack: dict[str, Image], panel: tuple[float, float], letters: str
) -> None:
    for card, face in pack.items():
        artwork.faces.append(LabelledFace(_shrunk(face), card, letters))
        if card[0] in "AJQK":
            artwork.panels[card].append(_middle(_shrunk(face), *panel))
    artwork.pips.append({suit: _centre_pip(pack["3" + suit]) for suit in "SHDC"})


def _shrunk(face: Image) -> Image:
    return cv2.resize(face, DRAWN_PX, interpolation=cv2.INTER_AREA)


def _middle(face: Image, across: float, down: float) -> Image:
    height, width = face.shape[:2]
    left, top = round((0.5 - across) * width), round((0.5 - down) * height)
    return face[top : height - top, left : width - left]


def _largest_outline(mask: Image) -> Image:
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    return max(outlines, key=cv2.contourArea)


def _centre_pip(three: Image) -> PIL.Image.Image:
    green = _middle(three, 0.2, 0.125)[:, :, 1]
    ink = cv2.threshold(green, 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    outline = _largest_outline(ink)
    mask = PIL.Image.fromarray(cv2.drawContours(np.zeros_like(ink), [outline], 0, 255, cv2.FILLED))
    return mask.crop(mask.getbbox())


def _cut_out(photo: Image) -> Image:
    """The upright card on a dark cloth, with its paper made white."""
    bright = cv2.threshold(photo[:, :, 2], 0, 255, cv2.THRESH_OTSU)[1]
    outline = _largest_outline(bright)
    box = cv2.boxPoints(cv2.minAreaRect(outline))
    top_left, top_right = box[box.sum(1).argmin()], box[(box[:, 0] - box[:, 1]).argmax()]
    found = np.array([top_left, top_right, box[box.sum(1).argmax()]], np.float32)
    upright = cv2.getAffineTransform(found, np.array([[0, 0], [250, 0], [250, 350]], np.float32))
    face = cv2.warpAffine(photo, upright, (250, 350))
    return np.asarray(np.clip(face * 250.0 / np.percentile(face, 80, (0, 1)), 0, 255), np.uint8)
