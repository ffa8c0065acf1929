"""Courts of patterns that no maker prints, so that the network does not lean on the few it sees."""

from dataclasses import replace

import cv2
import numpy as np
from PIL import Image, ImageDraw

from faro_common.cards import COURT_RANKS, SUITS
from vision.synthetic.packs.courts import draw_bust
from vision.synthetic.packs.style import Style
from vision.synthetic.rng import Rng
from vision.training.artwork import Artwork

_FIGURE_PX = _WIDTH, _HEIGHT = (120, 200)

Oval = tuple[float, float, float, float]
"""Its middle and its two radii, as fractions of the figure."""


def faceless_figure(style: Style, artwork: Artwork, rng: Rng) -> Image.Image:
    """It teaches that an unknown pattern is a court, of unknown rank."""
    figure = Image.new("RGB", _FIGURE_PX, style.paper)
    trunk = (0.5, 0.5, rng.uniform(0.3, 0.55), rng.uniform(0.25, 0.38))
    head = (0.5, 0.17, rng.uniform(0.12, 0.22), 0.14)
    for oval in (trunk, head, *_folds(0.25, rng)):
        _patch(figure, oval, style, artwork, rng)
    return _double_ended(figure)


def headed_figure(card: str, style: Style, artwork: Artwork, rng: Rng) -> Image.Image:
    """It teaches that the head tells the rank, whatever the robe. Heads are small in Paris."""
    figure = Image.new("RGB", _FIGURE_PX, style.paper)
    bust = draw_bust(card, replace(style, seed=int(rng.integers(2**62)), continental=True))
    neck = rng.uniform(0.17, 0.28)
    size = (round(neck * _HEIGHT * rng.uniform(1.05, 1.35)), round(neck * _HEIGHT * 1.15))
    bust = bust.reduce(3).rotate(rng.uniform(-12, 12), fillcolor=style.paper).resize(size)
    if rng.chance(0.5):
        bust = bust.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    place = (round((_WIDTH - size[0]) / 2 + rng.normal(0, 3)), int(rng.integers(-4, 3)))
    figure.paste(bust, place)
    trunk = (0.5, 0.5, rng.uniform(0.33, 0.52), 0.5 - neck)
    for oval in (trunk, *_folds(neck + 0.14, rng)):
        _patch(figure, oval, style, artwork, rng)
    return _double_ended(figure)


def _folds(highest: float, rng: Rng) -> list[Oval]:
    folds = rng.uniform((0.25, highest, 0.05, 0.03), (0.75, 0.55, 0.25, 0.14), (5, 4))
    return [(x, y, across, down) for x, y, across, down in folds.tolist()]


def _patch(figure: Image.Image, oval: Oval, style: Style, artwork: Artwork, rng: Rng) -> None:
    x, y, across, down = oval
    box = (np.array([x - across, y - down, x + across, y + down]) * np.tile(_FIGURE_PX, 2)).tolist()
    if rng.chance(0.35):
        colour = tuple(rng.integers(20, rng.pick([130, 256, 256]), 3).tolist())
        ImageDraw.Draw(figure).ellipse(box, colour, style.black)
        return
    art = rng.pick(artwork.panels[rng.pick(COURT_RANKS) + rng.pick(SUITS)])
    robe = art[len(art) // 4 : -len(art) // 4, :, rng.permutation(3)]
    mask = Image.new("L", _FIGURE_PX)
    ImageDraw.Draw(mask).ellipse(box, 255)
    figure.paste(Image.fromarray(cv2.resize(robe, _FIGURE_PX)), mask=mask)


def _double_ended(figure: Image.Image) -> Image.Image:
    figure.paste(figure.crop((0, 0, _WIDTH, _HEIGHT // 2)).rotate(180), (0, _HEIGHT // 2))
    return figure
