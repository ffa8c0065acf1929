"""Index lettering as masks: from a font file, or in the even strokes that card makers use."""

import random
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vision.synthetic.packs.pips import Point, curve

Strokes = list[list[Point]]

_HEIGHT_PX = 96
STROKED_LETTERS = "ABCDEFHJKLMNOPQRSTUVWXYZДcnosuvxz"


def _bowl(top: float, bottom: float, round_: float, inset: float = 0.0) -> list[Point]:
    """A closed loop across the letter, clockwise from its left side. Its ends are `round_` deep."""
    left, right, deep = inset, 1 - inset, min(round_, (bottom - top) / 2)
    over, under = top - deep / 3, bottom + deep / 3
    return [
        *curve((left, top + deep), (left, over), (right, over), (right, top + deep)),
        *curve((right, bottom - deep), (right, under), (left, under), (left, bottom - deep)),
        (left, top + deep),
    ]


def _figure(sign: str, rng: random.Random, round_: float, serif: float) -> Strokes:
    waist = rng.uniform(0.36, 0.46)
    cap, belly = _bowl(0, 0.5, round_)[:14], _bowl(waist, 1, round_)
    tick = serif * 0.55
    six = [belly, [(0, 0.75), *cap[: rng.randint(10, 14)]]]
    if rng.random() < 0.3:
        six = [belly, curve((0, 0.72), (0, 0.35), (0.2, 0.05), (0.75, 0))]
    flat_three = [[(0.03, tick), (0.03, 0), (0.95, 0), (0.4, waist), *belly[6:28]]]
    round_three = [[*_bowl(0, waist, round_, 0.05)[:22], (0.4, waist), *belly[6:28]]]
    spine = curve(cap[-1], (1, 0.55), (0, rng.uniform(0.55, 0.9)), (0, 1))
    seven = curve((1, 0), (0.7, 0.3), (0.42, 0.6), (rng.uniform(0.25, 0.45), 1))
    flagged_one: Strokes = [
        [(0.15, 0.18), (0.55, 0), (0.55, 1)],
        [(0.55 - serif, 1), (0.55 + serif, 1)],
    ]
    figures: dict[str, Strokes] = {
        "0": [_bowl(0, 1, round_)],
        "1": flagged_one,
        "2": [[*cap, *spine, (1, 1), (1, 1 - tick)]],
        "3": flat_three if rng.random() < 0.65 else round_three,
        "4": [
            [(0.75, 1), (0.75, 0), (0, 0.7), (1.05, 0.7)],
            [(0.75 - serif, 1), (0.75 + serif, 1)],
        ],
        "5": [[(0.92, 0), (0.08, 0), (0.04, waist + 0.1), *belly[2:28]]],
        "6": six,
        "7": [[(0, tick), (0, 0), *seven]],
        "8": [_bowl(0, waist + 0.04, round_, 0.06), _bowl(waist + 0.04, 1, round_)],
        "9": [[(1 - x, 1 - y) for x, y in stroke] for stroke in six],
    }
    return figures[sign]


def _letter(sign: str, rng: random.Random, round_: float, serif: float) -> Strokes:
    def feet(*ends: Point) -> Strokes:
        return [[(x - serif, y), (x + serif, y)] for x, y in ends]

    def lobe(top: float, bottom: float, reach: float = 1.0) -> list[Point]:
        bulge = reach + 0.18
        return [
            (-serif, top),
            *curve((0.4, top), (bulge, top), (bulge, bottom), (0.4, bottom)),
            (0, bottom),
        ]

    def arm(y: float, inward: int) -> list[Point]:
        return [(-serif, y), (0.95, y), (0.95, y + inward * tick)]

    tick = serif * 0.7
    post: list[Point] = [(0, 0), (0, 1)]
    tail = rng.choice(
        [
            [(0.5, 0.72), (1.1, 1.08)],
            curve((-0.15, 0.72), (0.7, 0.5), (0.6, 1.15), (1.2, 1.0)),
            curve((0.45, 0.8), (0.6, 1.1), (0.8, 1.15), (1.1, 1.1)),
        ]
    )
    roofs: Strokes = [[(0.5, 0)], [(0.3, 0.5), (0.32, 0), (0.9, 0)]]
    hook = _bowl(0.4, 1, round_)[14:28]
    letters: dict[str, Strokes] = {
        "A": [[(0, 1), (0.5, 0), (1, 1)], [(0.17, 0.7), (0.83, 0.7)], *feet((0, 1), (1, 1))],
        "B": [post, lobe(0, 0.47, 0.9), lobe(0.47, 1), *feet((0, 1))],
        "D": [post, lobe(0, 1), *feet((0, 1))],
        "H": [post, [(1, 0), (1, 1)], [(0, 0.5), (1, 0.5)], *feet(*post, (1, 0), (1, 1))],
        "J": [[(1, 0), *hook, (0, 0.7)], *feet((1, 0))],
        "K": [post, [(0.95, 0), (0, 0.62)], [(0.35, 0.4), (1, 1)], *feet(*post, (0.95, 0), (1, 1))],
        "Q": [_bowl(0, 1, round_), tail],
        "R": [post, lobe(0, 0.52, 0.9), [(0.45, 0.52), (1, 1)], *feet((0, 1), (1, 1))],
        "V": [[(0, 0), (0.5, 1), (1, 0)], *feet((0, 0), (1, 0))],
        "E": [post, arm(0, 1), arm(1, -1), [(0, 0.48), (0.7, 0.48)]],
        "T": [[(0, tick), (0, 0), (1, 0), (1, tick)], [(0.5, 0), (0.5, 1)], *feet((0.5, 1))],
        "Д": [
            [
                (0.1, 0.85),
                *rng.choice(roofs),
                (0.9, 0.85),
            ],
            [(-0.1, 1.05), (-0.1, 0.85), (1.1, 0.85), (1.1, 1.05)],
        ],
        "C": [
            curve((1, 0.2), (0.8, -0.1), (0, -0.15), (0, 0.5)),
            curve((0, 0.5), (0, 1.15), (0.8, 1.1), (1, 0.8)),
        ],
        "F": [post, arm(0, 1), [(0, 0.48), (0.7, 0.48)], *feet((0, 1))],
        "L": [post, arm(1, -1), *feet((0, 0))],
        "M": [[(0, 1), (0, 0), (0.6, 0.8), (1.2, 0), (1.2, 1)], *feet((0, 1), (1.2, 1))],
        "N": [[(0, 1), (0, 0), (1, 1), (1, 0)], *feet((0, 1), (1, 0))],
        "O": [_bowl(0, 1, round_)],
        "P": [post, lobe(0, 0.55), *feet((0, 1))],
        "S": [
            curve((1, 0.2), (0.6, -0.2), (-0.6, 0.15), (0.5, 0.5)),
            curve((0.5, 0.5), (1.6, 0.85), (0.4, 1.2), (0, 0.8)),
        ],
        "U": [[(1, 0), *hook, (0, 0)], *feet((0, 0), (1, 0))],
        "W": [[(0, 0), (0.3, 1), (0.65, 0.1), (1, 1), (1.3, 0)], *feet((0, 0), (1.3, 0))],
        "X": [[(0, 0), (1, 1)], [(1, 0), (0, 1)], *feet(*post, (1, 0), (1, 1))],
        "Y": [[(0, 0), (0.5, 0.55), (1, 0)], [(0.5, 0.55), (0.5, 1)], *feet((0.5, 1))],
        "Z": [[(0, tick), (0, 0), (1, 0), (0, 1), (1, 1), (1, 1 - tick)]],
        "n": [post, [(0, 1), *_bowl(0, 1, round_)[:14], (1, 1)], *feet((0, 1), (1, 1))],
    }
    if sign.islower():
        shape = letters.get(sign) or letters[sign.upper()]
        return [[(x * 0.75, 0.36 + y * 0.64) for x, y in stroke] for stroke in shape]
    return letters[sign]


@lru_cache(maxsize=32)
def stroked(text: str, seed: int, weight: float) -> Image.Image:
    """A rank in even strokes. `weight` runs from 0 (light) to 1 (heavy)."""
    rng = random.Random(seed)
    round_, serif = rng.uniform(0.17, 0.34), rng.choice([0, 0.18, 0.22, 0.28])
    strokes: Strokes = []
    for place, sign in enumerate(text[-1] if text == "10" else text):
        shape = (_figure if sign.isdigit() else _letter)(sign, rng, round_, serif)
        strokes += [[(x + place * (1.4 + serif), y) for x, y in stroke] for stroke in shape]
    if text == "10":
        flag = [(-0.2, 0.12)] if rng.random() < 0.3 else []
        strokes = [[*flag, (0, 0), (0, 1)], [(0.48 + x * 0.75, y) for x, y in strokes[0]]]
    mask = Image.new("L", (_HEIGHT_PX * (len(text) + 1), _HEIGHT_PX * 2))
    pen = ImageDraw.Draw(mask)
    for stroke in strokes:
        path = [(40 + x * _HEIGHT_PX * 0.54, 30 + y * _HEIGHT_PX) for x, y in stroke]
        pen.line(path, 255, round(_HEIGHT_PX * (0.08 + 0.11 * weight)), joint="curve")
    return mask.crop(mask.getbbox())


def with_heavy_uprights(mask: Image.Image, share: float) -> Image.Image:
    """Upright strokes gain that share of the height. A narrow letter is cut so, not squeezed."""
    gain_px = round(share * mask.height)
    padded = np.pad(np.asarray(mask), ((0, 0), (gain_px, 0)))
    return Image.fromarray(cv2.dilate(padded, np.ones((1, gain_px + 1), np.uint8), anchor=(0, 0)))


@cache
def _font(typeface: Path | None) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    if typeface is None:
        return ImageFont.load_default(_HEIGHT_PX)
    return ImageFont.truetype(typeface, _HEIGHT_PX)


def has_glyphs(text: str, typeface: Path | None) -> bool:
    return typeface is not None and all(_has_glyph(sign, typeface) for sign in text)


@cache
def _has_glyph(sign: str, typeface: Path) -> bool:
    # A font draws the same placeholder for every character that it lacks.
    drawn, lacking = (typeset(text, typeface) for text in (sign, "\U0010fffd"))
    return drawn.getbbox() is not None and drawn != lacking


@lru_cache(maxsize=32)
def typeset(text: str, typeface: Path | None, weight: float = 0.0) -> Image.Image:
    """Text in a font file, or in Pillow's own font."""
    font = _font(typeface)
    mask = Image.new("L", (_HEIGHT_PX * (len(text) + 1), _HEIGHT_PX * 2))
    ImageDraw.Draw(mask).text((24, 16), text, 255, font, stroke_width=round(3.4 * weight**2))
    return mask.crop(mask.getbbox())
