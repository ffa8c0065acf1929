"""The four suit signs, as masks. Each seed cuts them a little differently, as each maker does."""

import random
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

Point = tuple[float, float]

_SIDE_PX = 160


def curve(*points: Point) -> list[Point]:
    """Points along the cubic Bézier curve with these four control points."""
    t = np.linspace(0, 1, 14)[:, None]
    a, b, c, d = np.array(points)
    path = (1 - t) ** 3 * a + 3 * t * (1 - t) ** 2 * b + 3 * t**2 * (1 - t) * c + t**3 * d
    return [(x, y) for x, y in path.tolist()]


def _heart(rng: random.Random) -> list[Point]:
    notch, widest = rng.uniform(0.16, 0.3), rng.uniform(0.22, 0.32)
    waist = (rng.uniform(0.08, 0.24), rng.uniform(0.68, 0.78))
    return [
        *curve((0, notch), (0.04, -0.07), (0.5, -0.1), (0.5, widest)),
        *curve((0.5, widest), (0.5, widest + rng.uniform(0.15, 0.27)), waist, (0, 1)),
    ]


def _diamond(rng: random.Random) -> list[Point]:
    hollow = max(0.0, rng.uniform(-0.025, 0.08))
    side = curve(
        (0, 0), (0.167 - hollow, 0.167 + hollow), (0.333 - hollow, 0.333 + hollow), (0.5, 0.5)
    )
    return side + [(x, 1 - y) for x, y in reversed(side)]


def _stem(rng: random.Random) -> list[Point]:
    neck, foot = rng.uniform(0.015, 0.05), rng.uniform(0.09, 0.28)
    return [(0, 0.4), *curve((neck, 0.4), (neck, 0.8), (neck * 1.6, 0.92), (foot, 1)), (0, 1)]


def _disc(x: float, y: float, radius: float) -> list[Point]:
    turns = np.linspace(0, 2 * np.pi, 32)
    return list(zip(x + radius * np.cos(turns), y + radius * np.sin(turns), strict=True))


def _pointed_club(rng: random.Random) -> list[list[Point]]:
    """The continental cut, whose three leaves are each shaped much like a spade."""
    level, girth, stalk = rng.uniform(0.48, 0.56), rng.uniform(0.2, 0.36), rng.uniform(0.02, 0.05)
    base, shoulder = rng.uniform(0.08, 0.17), (rng.uniform(0.36, 0.52), rng.uniform(0.1, 0.2))
    leaf = [(0, 0), (0, stalk), *curve((base, stalk), (base, girth), shoulder, (0.5, 0))]
    sideways = [[(out, level + side * across) for out, across in leaf] for side in (1, -1)]
    return [[(across, level - out) for out, across in leaf], *sideways, _stem(rng)]


def _right_half(suit: str, rng: random.Random) -> list[list[Point]]:
    if suit == "H":
        return [_heart(rng)]
    if suit == "D":
        return [_diamond(rng)]
    if suit == "S":
        blade = rng.uniform(0.72, 0.9)
        return [[(x, (1 - y) * blade) for x, y in _heart(rng)], _stem(rng)]
    radius, level = rng.uniform(0.175, 0.26), rng.uniform(0.53, 0.62)
    web = rng.uniform(0.04, 0.11)
    arm = [(0, 0.3), (web, 0.3), (web, level - web), (0.3, level - web), (0.3, level + 0.04)]
    leaves = [_disc(0, radius, radius), _disc(0.5 - radius, level, radius)]
    return [*leaves, [*arm, (0, level + 0.02)], _stem(rng)]


@lru_cache(maxsize=16)
def pip_mask(suit: str, seed: int) -> Image.Image:
    """A square mask that the upright sign fills from edge to edge."""
    mask = Image.new("L", (_SIDE_PX, _SIDE_PX))
    pen = ImageDraw.Draw(mask)
    rng = random.Random(f"{suit}{seed}")
    for outline in _pointed_club(rng) if suit == "C" and seed % 4 == 0 else _right_half(suit, rng):
        for side in (1, -1):
            pen.polygon([((0.5 + side * x) * _SIDE_PX, y * _SIDE_PX) for x, y in outline], 255)
    return mask.crop(mask.getbbox()).resize(mask.size)


def pip_places(count: int, usual: bool = True) -> list[Point]:
    """Where the pips of a spot card lie, from -1 to 1 across and down.

    The `usual` seven and eight are a six with more between. A few makers set them otherwise.
    """

    def pairs(*rows: float) -> list[Point]:
        return [(x, y) for y in rows for x in (-1, 1)]

    six, eight = pairs(-1, 0, 1), pairs(-1, -1 / 3, 1 / 3, 1)
    layouts: dict[int, list[Point]] = {
        2: [(0, -1), (0, 1)],
        3: [(0, -1), (0, 0), (0, 1)],
        4: pairs(-1, 1),
        5: [*pairs(-1, 1), (0, 0)],
        6: six,
        7: [*six, (0, -0.5)] if usual else [*pairs(-0.5, 0.5), (0, -1), (0, 0), (0, 1)],
        8: [*six, (0, -0.5), (0, 0.5)] if usual else eight,
        9: [*eight, (0, 0)],
        10: [*eight, (0, -2 / 3), (0, 2 / 3)],
    }
    return layouts[count]
