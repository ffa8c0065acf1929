"""The surfaces of tables and boxes."""

import cv2
import numpy as np

from vision.pictures import Image
from vision.synthetic.rng import Rng
from vision.synthetic.stage import Bgr, Finish, any_colour


def smooth_noise(rng: Rng, cells: tuple[int, int], size: tuple[int, int]) -> Image:
    """Smooth noise about 0, with this many bumps across and down."""
    coarse = rng.standard_normal(cells[::-1], np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def surface(rng: Rng, colour: Bgr, finish: Finish, side_px: int) -> Image:
    size = (side_px, side_px)
    shade = 1 + rng.uniform(0, 0.04) * smooth_noise(rng, (9, 9), size)
    if finish == "felt":
        shade += rng.uniform(0, 0.04) * smooth_noise(rng, (side_px // 4,) * 2, size)
    elif finish == "metal":
        shade += rng.uniform(0, 0.16) * smooth_noise(rng, (3, 3), size)
        shade += rng.uniform(0, 0.06) * smooth_noise(rng, (14, 14), size)
    elif finish == "wood":
        grain = smooth_noise(rng, (5, side_px // rng.pick([2, 4, 8])), size)
        shade += rng.uniform(0.03, 0.16) * (grain if rng.chance(0.5) else grain.T)
    elif finish == "carpet":
        shade += rng.uniform(0.05, 0.3) * smooth_noise(
            rng, (side_px // rng.pick([1, 2, 6]),) * 2, size
        )
    elif finish == "tiles":
        stripes = (np.arange(side_px) % rng.integers(8, 70) < rng.integers(1, 8)).astype(np.float32)
        shade += rng.uniform(-0.3, 0.3) * (stripes + stripes[:, None] * rng.chance(0.7))
    shade = np.maximum(shade, 0)
    return cv2.merge([cv2.convertScaleAbs(shade, alpha=level) for level in colour])


def add_clutter(rng: Rng, table: Image, count: int, px_per_mm: float) -> None:
    """Draws checks, cables, books and written papers on the table."""
    for _ in range(count):
        x, y = rng.normal(len(table) / 2, len(table) / 5, 2).astype(int).tolist()
        colour, kind = any_colour(rng), rng.random()
        if kind < 0.4:
            radius = round(rng.uniform(12, 24) * px_per_mm)
            cv2.circle(table, (x, y), radius, colour, cv2.FILLED, cv2.LINE_AA)
            cv2.circle(table, (x, y), radius * 2 // 3, any_colour(rng), 1, cv2.LINE_AA)
        elif kind < 0.6:
            end = rng.integers(0, len(table), 2).tolist()
            cv2.line(table, (x, y), end, colour, int(rng.integers(1, 5)), cv2.LINE_AA)
        else:
            sides = (rng.uniform(20, 220, 2) * px_per_mm).tolist()
            corners = cv2.boxPoints(((x, y), sides, rng.uniform(0, 90))).astype(np.int32)
            cv2.fillConvexPoly(table, corners, colour, cv2.LINE_AA)
            for line in range(rng.pick([0, 1, 5])):
                words = "".join(rng.pick("abcdeghKQAS 2578") for _ in range(9))
                cv2.putText(table, words, (x - 20, y + 8 * line), 0, 0.3, any_colour(rng))
