"""From a clean face to what the locator would cut out of a camera's picture of it."""

from dataclasses import replace

import cv2
import numpy as np

from vision.pictures import UNIT_SQUARE, Image
from vision.recognition.network.views import FACE_PX, NO_SIGN
from vision.synthetic.augmentation import HARSH, ORDINARY, degrade
from vision.synthetic.canvas import dim
from vision.synthetic.occluders import (
    shade_edge,
    skin_colour,
    with_corner_cut,
    with_hand,
    with_lips,
)
from vision.synthetic.rng import Rng
from vision.training.artwork import IGNORED
from vision.training.reader.faces import Example

_LUMA = np.array([0.11, 0.59, 0.3])
_MAX_COVERED = 0.4
"""A sign with more of it covered is labelled as none, so that the network does not guess it."""
# Fingers are added before the labels are settled, and not again.
_CONDITIONS = (replace(ORDINARY, finger_chance=0.04), replace(HARSH, finger_chance=0.04))


def framed(example: Example, rng: Rng) -> Example:
    """Either way up and a little askew, with some table round it, and often partly covered."""
    face = example.picture
    height, width = face.shape[:2]
    cut = rng.pick([rng.normal(0, 0.008), rng.uniform(-0.06, 0.05), rng.uniform(0.01, 0.085)])
    if rng.chance(0.15):
        cut = rng.uniform(rng.pick([-0.1, 0.07]), 0.135)
    ends = rng.uniform(-0.04, 0.06) if rng.chance(0.25) else cut * rng.uniform(0.5, 1)
    left, top, right, bottom = example.sign_box
    if boxed := rng.chance(0.25):
        # A box's lips hide the card's border, and often part of both indices.
        cut = min(0.13, left + rng.uniform(-0.1, 0.6) * (right - left))
        ends = min(0.09, rng.uniform(0, top + 0.35 * (bottom - top)))
    inset = (1 - 2 * UNIT_SQUARE) * np.array([cut, ends])
    slack = rng.pick([0.004, 0.008, 0.014, 0.022])
    seen = UNIT_SQUARE + inset + rng.normal(0, slack, (4, 2)) + rng.normal(0, slack / 2, 2)
    turned = rng.chance(0.5)
    seen = np.roll(seen * (width, height), 2 * turned, axis=0).astype(np.float32)
    warp = cv2.getPerspectiveTransform(seen, (UNIT_SQUARE * FACE_PX).astype(np.float32))
    table, radius_px = rng.colour(), int(rng.integers(2, 6))
    face = face.copy()
    for x, y in UNIT_SQUARE * (width - 1, height - 1):
        cv2.circle(face, (int(x), int(y)), radius_px, table, cv2.FILLED)
    picture, covered = _occluded(cv2.warpPerspective(face, warp, FACE_PX, borderValue=table), rng)
    if boxed:
        # The lips on the lamp's side throw a shadow on the card.
        side, light = int(rng.integers(4)), rng.uniform(0.3, 1)
        for each in (side, side + 1):
            shade_edge(picture, each, int(rng.integers(rng.pick([5, 18]))), light)

    upper = np.dstack(np.meshgrid(np.linspace(left, right, 5), np.linspace(top, bottom, 5)))
    signs = []
    for sign, points in zip(example.signs, (upper, 1 - upper), strict=True):
        places = cv2.perspectiveTransform(points * (width, height), warp).astype(int)
        inside = np.clip(places, 0, np.array(FACE_PX) - 1)
        # A straight cut hides nothing that is left, so it counts for half.
        lost = np.maximum(covered[inside[..., 1], inside[..., 0]], (places != inside).any(-1) / 2)
        signs.append(NO_SIGN if sign != IGNORED and lost.mean() > _MAX_COVERED else sign)
    return replace(example, picture=picture, signs=(signs[turned], signs[not turned]))


def _occluded(picture: Image, rng: Rng) -> tuple[Image, Image]:
    covered = np.zeros(picture.shape[:2], bool)
    if rng.chance(0.17):
        picture, covered = with_lips(picture, rng)
    elif rng.chance(0.05):
        side, depth_px = int(rng.integers(4)), int(rng.integers(4, 26))
        np.rot90(picture, side)[:depth_px] = rng.colour()
        np.rot90(covered, side)[:depth_px] = True
    if rng.chance(0.03):
        covered |= _cover_an_index(picture, rng)
    if rng.chance(0.27):
        picture, hand = with_hand(picture, rng, 0.02, 0.47)
        covered |= hand
    if rng.chance(0.06):
        picture, cut = with_corner_cut(picture, rng)
        covered |= cut
    return picture, covered


def _cover_an_index(picture: Image, rng: Rng) -> Image:
    """Covers it with a thumb or with a corner of the box. Returns the mask."""
    across, down = rng.integers((10, 20), (48, 85)).tolist()
    rows, columns = np.ogrid[: picture.shape[0], : picture.shape[1]]
    roundness = rng.pick([2, 3, 20])
    covered: Image = (rows / down) ** roundness + (columns / across) ** roundness < 1
    if rng.chance(0.5):
        covered = covered[::-1, ::-1]
    picture[covered] = skin_colour(rng) if rng.chance(0.4) else rng.colour()
    return covered


def photographed(picture: Image, rng: Rng) -> Image:
    picture = _printed(picture, rng)
    grey = rng.chance(0.16)
    saturation = 0 if grey else rng.uniform(0.5, 1.2)
    picture = cv2.transform(picture, saturation * np.eye(3) + (1 - saturation) * _LUMA)
    shades = np.linspace(0, 1, 256) ** rng.uniform(0.6, 1.7)
    haze = rng.uniform(0, 0.6) ** 2
    picture = cv2.LUT(picture, (255 * (haze + (1 - haze) * shades)).astype(np.uint8))
    if rng.chance(0.15):
        dim(picture, _side_light(rng))
    if rng.chance(0.22):
        picture = _from_afar(picture, rng)
    else:
        picture = degrade(picture, rng, rng.pick(_CONDITIONS))
    if rng.chance(0.15):
        picture = cv2.addWeighted(picture, 2, cv2.GaussianBlur(picture, (0, 0), 1.5), -1, 0)
    if grey:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return picture


def _side_light(rng: Rng) -> Image:
    """So uneven that one corner may get a fifth of the light of another."""
    slope = rng.uniform(-0.8, 0.8, 2)
    light = np.exp(np.add.outer(slope[0] * np.linspace(0, 1, 8), slope[1] * np.linspace(0, 1, 6)))
    levels: Image = (light * 255 * rng.uniform(0.5, 1) / light.max()).astype(np.uint8)
    return cv2.resize(levels, FACE_PX)


def _from_afar(picture: Image, rng: Rng) -> Image:
    """The sensor's noise and the JPEG's blocks are at the small size, and are enlarged with it."""
    width = rng.uniform(60, 125)
    size = (round(width), round(width * rng.uniform(1.1, 1.6)))
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    return cv2.resize(degrade(small, rng, _CONDITIONS[rng.chance(0.15)]), FACE_PX)


def _printed(picture: Image, rng: Rng) -> Image:
    """Ink prints heavier or lighter, and a few packs give their suits other colours."""
    if rng.chance(0.15):
        spread = (cv2.erode if rng.chance(0.5) else cv2.dilate)(picture, np.ones((2, 2), np.uint8))
        picture = cv2.addWeighted(picture, 0.4, spread, 0.6, 0)
    if rng.chance(0.03):
        picture = cv2.transform(picture, np.eye(3)[rng.permutation(3)])
    return picture
