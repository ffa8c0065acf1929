"""Clean, labelled faces: drawn in a given style, partly or wholly from borrowed artwork.

Some courts get figures that no maker prints, so that the network does not lean on the few it sees.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
from PIL import ImageDraw

from faro_common.cards import COURT_RANKS, RANKS, SUITS
from vision.pictures import Image
from vision.recognition.network.views import NO_SIGN, SIGNS, UNKNOWN_SIGN
from vision.synthetic.packs.courts import draw_bust, make_double_ended
from vision.synthetic.packs.pack import Borrowed, draw_card, letter_index
from vision.synthetic.packs.style import Style
from vision.synthetic.rng import Rng
from vision.training.artwork import IGNORED, Artwork
from vision.training.reader.unknown_signs import unknown_index

NO_CARD = len(RANKS)

# Courts are drawn more often: their letters are many, and little else tells their rank.
_RANK_POOL = (*RANKS, *COURT_RANKS, *COURT_RANKS, "A")
_MISPRINT_POOL = (*SIGNS, *"JQKDBE", "Kn", "Kn")
_UNKNOWN_SHARE = 0.15
_FIGURE_PX = _WIDTH, _HEIGHT = (120, 200)

Oval = tuple[float, float, float, float]
"""Its middle and its two radii, as fractions of the figure."""


@dataclass(frozen=True)
class Example:
    picture: Image
    signs: tuple[int, int] = (NO_SIGN, NO_SIGN)
    """What the upper and the lower index say, as places in SIGNS."""
    rank: int = NO_CARD
    """What the pips or the figure say, as a place in RANKS."""
    suit: int = IGNORED
    card: str | None = None
    """The right reading, if there is one."""
    sign_box: tuple[float, float, float, float] = (0.03, 0.04, 0.15, 0.15)
    """Left, top, right and bottom of the upper index's sign, as fractions of the clean face."""


def drawn_face(
    style: Style, artwork: Artwork, typefaces: Sequence[Path], rng: Rng, misprinted: float
) -> Example:
    """`misprinted` is the chance that the indices' sign is drawn apart from the pips."""
    rank, suit = rng.pick(_RANK_POOL), rng.pick(SUITS)
    text = rng.pick(_MISPRINT_POOL) if rng.chance(misprinted) else style.sign_of(rank)
    if rng.chance(_UNKNOWN_SHARE):
        sign, index = UNKNOWN_SIGN, unknown_index(style, typefaces, rng)
    else:
        capitals = len(text) > 1 and rng.chance(0.12)
        sign, index = SIGNS.index(text), letter_index(text.upper() if capitals else text, style)
    borrowed = replace(_borrowed_for(rank + suit, style, artwork, rng), index=index)
    picture = draw_card(rank + suit, style, borrowed)
    if rng.chance(0.3 if rank == "A" else 0.06):
        _add_makers_mark(picture, rng)
    left, top = style.index_x - style.index_width / 2, style.index_top
    box = (left, top, left + style.index_width * max(1, index.width), top + style.index_height)
    card = rank + suit if sign == SIGNS.index(style.sign_of(rank)) else None
    return Example(picture, (sign, sign), RANKS.index(rank), SUITS.index(suit), card, box)


def _borrowed_for(card: str, style: Style, artwork: Artwork, rng: Rng) -> Borrowed:
    pips = rng.pick(artwork.pips) if artwork.pips and style.seed % 3 == 0 else {}
    if card not in artwork.panels:
        return Borrowed(pips)
    if card[0] != "A" and rng.chance(0.1):
        return Borrowed(pips, _faceless_figure(style, artwork, rng), rng.chance(0.8))
    if card[0] != "A" and rng.chance(0.45 if style.continental else 0.12):
        return Borrowed(pips, _headed_figure(card, style, artwork, rng), rng.chance(0.9))
    if rng.chance(0.25 if card[0] == "A" else 0.7 if style.continental else 0.8):
        return Borrowed(pips, borrowed_panel(card, artwork, rng))
    return Borrowed(pips)


def borrowed_face(artwork: Artwork, rng: Rng) -> Example:
    face = rng.pick(artwork.faces)
    rank, suit = face.card[0], face.card[1]
    sign = SIGNS.index(Style(letters=face.letters).sign_of(rank))
    return Example(face.picture, (sign, sign), RANKS.index(rank), SUITS.index(suit), face.card)


def borrowed_panel(card: str, artwork: Artwork, rng: Rng) -> PIL.Image.Image:
    """Bent and recoloured, so that a few packs stand for many."""
    panel = rng.pick(artwork.panels[card])
    height, width = panel.shape[:2]
    bend = rng.normal(0, width * 0.018, (5, 4, 2)).astype(np.float32)
    grid = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    grid += cv2.resize(bend, (width, height), interpolation=cv2.INTER_CUBIC)
    panel = cv2.remap(
        panel, grid[..., 0], grid[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    # Red pips must stay red. Black ones stay black under any exchange of channels.
    red, others = (2, [1, 0]) if card[1] in "HD" or rng.chance(0.5) else (0, [1, 2])
    panel = panel[:, :, [red, *(others[::-1] if rng.chance(0.3) else others)]]
    return PIL.Image.fromarray(np.ascontiguousarray(panel[:, :: rng.pick([1, 1, -1])]))


def scribble(picture: Image, place: list[int], size: float, ink: list[float], rng: Rng) -> None:
    words = "".join(rng.pick("ABCDEHJKQ aeinorst 2345789") for _ in range(rng.integers(4, 13)))
    cv2.putText(picture, words, place, cv2.FONT_HERSHEY_SIMPLEX, size, ink, 1, cv2.LINE_AA)


def _add_makers_mark(picture: Image, rng: Rng) -> None:
    height, width = picture.shape[:2]
    place = [int(width * rng.uniform(0.25, 0.42)), int(height * rng.uniform(0.1, 0.92))]
    scribble(picture, place, rng.uniform(0.25, 0.5), rng.colour(), rng)


def _faceless_figure(style: Style, artwork: Artwork, rng: Rng) -> PIL.Image.Image:
    """It teaches that an unknown pattern is a court, of unknown rank."""
    figure = PIL.Image.new("RGB", _FIGURE_PX, style.paper)
    trunk = (0.5, 0.5, rng.uniform(0.3, 0.55), rng.uniform(0.25, 0.38))
    head = (0.5, 0.17, rng.uniform(0.12, 0.22), 0.14)
    for oval in (trunk, head, *_folds(0.25, rng)):
        _patch(figure, oval, style, artwork, rng)
    return make_double_ended(figure)


def _headed_figure(card: str, style: Style, artwork: Artwork, rng: Rng) -> PIL.Image.Image:
    """It teaches that the head tells the rank, whatever the robe. Heads are small in Paris."""
    figure = PIL.Image.new("RGB", _FIGURE_PX, style.paper)
    bust = draw_bust(card, replace(style, seed=int(rng.integers(2**62)), continental=True))
    neck = rng.uniform(0.17, 0.28)
    size = (round(neck * _HEIGHT * rng.uniform(1.05, 1.35)), round(neck * _HEIGHT * 1.15))
    bust = bust.reduce(3).rotate(rng.uniform(-12, 12), fillcolor=style.paper).resize(size)
    if rng.chance(0.5):
        bust = bust.transpose(PIL.Image.Transpose.FLIP_LEFT_RIGHT)
    place = (round((_WIDTH - size[0]) / 2 + rng.normal(0, 3)), int(rng.integers(-4, 3)))
    figure.paste(bust, place)
    trunk = (0.5, 0.5, rng.uniform(0.33, 0.52), 0.5 - neck)
    for oval in (trunk, *_folds(neck + 0.14, rng)):
        _patch(figure, oval, style, artwork, rng)
    return make_double_ended(figure)


def _folds(highest: float, rng: Rng) -> list[Oval]:
    folds = rng.uniform((0.25, highest, 0.05, 0.03), (0.75, 0.55, 0.25, 0.14), (5, 4))
    return [(x, y, across, down) for x, y, across, down in folds.tolist()]


def _patch(figure: PIL.Image.Image, oval: Oval, style: Style, artwork: Artwork, rng: Rng) -> None:
    x, y, across, down = oval
    box = (np.array([x - across, y - down, x + across, y + down]) * np.tile(_FIGURE_PX, 2)).tolist()
    if rng.chance(0.35):
        colour = tuple(rng.integers(20, rng.pick([130, 256, 256]), 3).tolist())
        ImageDraw.Draw(figure).ellipse(box, colour, style.black)
        return
    art = rng.pick(artwork.panels[rng.pick(COURT_RANKS) + rng.pick(SUITS)])
    robe = art[len(art) // 4 : -len(art) // 4, :, rng.permutation(3)]
    mask = PIL.Image.new("L", _FIGURE_PX)
    ImageDraw.Draw(mask).ellipse(box, 255)
    figure.paste(PIL.Image.fromarray(cv2.resize(robe, _FIGURE_PX)), mask=mask)
