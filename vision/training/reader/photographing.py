"""From a clean face to what a finder would cut out of a camera's picture of it."""

import cv2
import numpy as np

from vision.recognition.network.views import FACE_PX, Picture
from vision.synthetic.augmentation import HARSH, ORDINARY, degrade
from vision.synthetic.rng import Rng

_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
_LUMA = np.array([0.11, 0.59, 0.3])


def framed(face: Picture, rng: Rng) -> Picture:
    """Either way up and a little askew, with some table round it or with a lip over its edge."""
    height, width = face.shape[:2]
    cut = rng.pick([rng.normal(0, 0.008), rng.uniform(-0.06, 0.05), rng.uniform(0.01, 0.085)])
    if rng.chance(0.15):
        cut = rng.uniform(rng.pick([-0.1, 0.07]), 0.135)
    ends = rng.uniform(-0.04, 0.06) if rng.chance(0.25) else cut * rng.uniform(0.5, 1)
    inset = (1 - 2 * _SQUARE) * np.array([cut, ends])
    slack = rng.pick([0.004, 0.008, 0.016])
    seen = _SQUARE + inset + rng.normal(0, slack, (4, 2)) + rng.normal(0, slack / 2, 2)
    seen = np.roll(seen * (width, height), rng.pick([0, 2]), axis=0).astype(np.float32)
    warp = cv2.getPerspectiveTransform(seen, (_SQUARE * FACE_PX).astype(np.float32))
    table, radius_px = rng.colour(), int(rng.integers(2, 6))
    face = face.copy()
    for x, y in _SQUARE * (width - 1, height - 1):
        cv2.circle(face, (int(x), int(y)), radius_px, table, cv2.FILLED)
    picture = cv2.warpPerspective(face, warp, FACE_PX, borderValue=table)
    if rng.chance(0.06):
        edge = np.rot90(picture, int(rng.integers(4)))
        edge[: int(rng.integers(4, 26))] = table
    if rng.chance(0.08):
        _cover_an_index(picture, rng)
    return picture


def _cover_an_index(picture: Picture, rng: Rng) -> None:
    """With a thumb, or with a corner of the box."""
    across, down = rng.integers((10, 20), (48, 85)).tolist()
    turned = picture[::-1, ::-1] if rng.chance(0.5) else picture
    skin = rng.uniform(90, 240) * rng.uniform((0.45, 0.68, 1), (0.75, 0.82, 1))
    rows, columns = np.ogrid[:down, :across]
    roundness = rng.pick([2, 3, 20])
    hidden = (rows / down) ** roundness + (columns / across) ** roundness < 1
    turned[:down, :across][hidden] = skin if rng.chance(0.7) else rng.colour()


def photographed(picture: Picture, rng: Rng) -> Picture:
    picture = _printed(picture, rng)
    grey = rng.chance(0.16)
    saturation = 0 if grey else rng.uniform(0.5, 1.2)
    picture = cv2.transform(picture, saturation * np.eye(3) + (1 - saturation) * _LUMA)
    shades = np.linspace(0, 1, 256) ** rng.uniform(0.6, 1.7)
    haze = rng.uniform(0, 0.6) ** 2
    picture = cv2.LUT(picture, (255 * (haze + (1 - haze) * shades)).astype(np.uint8))
    picture = degrade(picture, rng, HARSH if rng.chance(0.55) else ORDINARY)
    if rng.chance(0.15):
        picture = cv2.addWeighted(picture, 2, cv2.GaussianBlur(picture, (0, 0), 1.5), -1, 0)
    if grey:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return picture


def _printed(picture: Picture, rng: Rng) -> Picture:
    """Ink spreads or starves, and a few packs give their suits other colours."""
    if rng.chance(0.15):
        spread = (cv2.erode if rng.chance(0.5) else cv2.dilate)(picture, np.ones((2, 2), np.uint8))
        picture = cv2.addWeighted(picture, 0.4, spread, 0.6, 0)
    if rng.chance(0.03):
        picture = cv2.transform(picture, np.eye(3)[rng.permutation(3)])
    return picture
