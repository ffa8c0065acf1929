"""What lies over a straightened face: fingers, a box's lips, and the edge of the picture.

Each function returns the new picture and a mask that is True where the face is covered.
"""

import cv2
import numpy as np

from vision.pictures import Image
from vision.synthetic.rng import Rng

_HAND_PX = (80, 112)
"""A hand is shaded at this size and scaled up, which is quicker and softens its outline."""


def with_hand(face: Image, rng: Rng, least: float, most: float) -> tuple[Image, Image]:
    """One to four fingers with their shadow, over a share of the face from `least` to `most`."""
    fingers = _fingers(rng, (least + most) / 2)
    while not least <= np.count_nonzero(fingers[..., 0]) / fingers[..., 0].size <= most:
        fingers = _fingers(rng, rng.uniform(least, most))
    outline, relief, nails = cv2.split(fingers.astype(np.float32) / 255)
    relief = cv2.GaussianBlur(relief, (0, 0), rng.uniform(0.8, 2))
    light = rng.normal(0, 6, 2)
    down, across = np.gradient(relief)
    shade = 1 - rng.uniform(0.1, 0.6) * (1 - relief) + 0.25 * (across * light[0] + down * light[1])
    shade *= cv2.resize(rng.normal(1, 0.1, (5, 4)), _HAND_PX, interpolation=cv2.INTER_CUBIC)
    skin = np.array(skin_colour(rng))
    nail = skin * rng.uniform(0, 0.3) if rng.chance(0.8) else np.array(rng.colour()) - skin
    hand = np.clip(shade[..., None] * (skin + nails[..., None] * nail), 0, 255).astype(np.uint8)

    size = (face.shape[1], face.shape[0])
    offset = np.array([[1, 0, light[0]], [0, 1, light[1]]])
    shadow = cv2.warpAffine(outline, offset, _HAND_PX, borderMode=cv2.BORDER_REPLICATE)
    shadow = cv2.GaussianBlur(shadow, (0, 0), rng.uniform(0.5, 5)) * rng.uniform(0.1, 0.85)
    opacity = cv2.resize(outline, size)
    lit = cv2.cvtColor(cv2.resize(1 - shadow, size), cv2.COLOR_GRAY2BGR)
    face = cv2.multiply(face, lit, dtype=cv2.CV_8U)
    return cv2.blendLinear(cv2.resize(hand, size), face, opacity, 1 - opacity), opacity > 0.5


def skin_colour(rng: Rng) -> list[float]:
    """From very dark to as pale as the paper, and now and then a glove."""
    if rng.chance(0.08):
        return rng.colour() if rng.chance(0.7) else [rng.uniform(200, 250)] * 3
    pallor = rng.uniform(0.3, 0.88)
    return list(rng.uniform(45, 255) * np.array([pallor, pallor + rng.uniform(0.02, 0.2), 1]))


def _fingers(rng: Rng, share: float) -> Image:
    """Three planes: the hand's outline, its height above the card, and its nails."""
    planes = np.zeros((*_HAND_PX[::-1], 3), np.uint8)
    size = np.array(_HAND_PX)
    outward = rng.pick([rng.uniform(-1, 1, 2), rng.pick([-1, 1]) * rng.uniform(0.6, 1, 2)])
    edge = size / 2 * (1 + outward / np.abs(outward).max())
    heading = np.arctan2(*(size / 2 - edge)[::-1]) + rng.normal(0, 0.5)
    along = np.array([np.cos(heading), np.sin(heading)])
    sideways = along[::-1] * (1, -1)
    count = 4 if share > 0.5 else int(rng.integers(1, 5))
    width_px = size[0] * rng.uniform(0.2, 0.36)
    reach_px = min(130, share * size.prod() / (count * width_px) * rng.uniform(0.7, 1.6))

    def stroke(start: Image, end: Image, thickness_px: float) -> None:
        ends = np.rint([start, end]).astype(int).tolist()
        for part, height in ((1, 40), (0.8, 160), (0.5, 255)):
            cv2.line(planes, ends[0], ends[1], (255, height, 0), round(thickness_px * part))

    for place in rng.permutation(count) - (count - 1) / 2:
        root = edge + sideways * place * width_px * rng.uniform(0.8, 1.15)
        knuckle = root + along * (reach_px * rng.uniform(0.7, 1.2) - width_px * 1.5)
        pointing = along + sideways * (rng.normal(0, 0.2) + 0.08 * place)
        tip = knuckle + pointing * width_px
        stroke(root - along * 90, knuckle, width_px * 1.1)
        stroke(knuckle, tip, width_px)
        if rng.chance(0.6):
            nail_px = round(width_px * 0.27)
            cv2.circle(planes, np.rint(tip).astype(int).tolist(), nail_px, (255, 255, 255), -1)
    if count > 1 and rng.chance(0.6):
        back = edge + along * (reach_px - width_px * (count / 2 + rng.uniform(1.5, 3)))
        stroke(back - along * 90, back, width_px * count)
    return planes


def with_lips(face: Image, rng: Rng) -> tuple[Image, Image]:
    """Strips of metal, wood or plastic along some edges, each with a glint and a shadow."""
    face, covered = face.copy(), np.zeros(face.shape[:2], bool)
    brass, steel = np.array([0.42, 0.8, 1]), np.ones(3)
    metal = rng.pick([brass, steel, steel]) * rng.uniform(110, 290)
    colour = metal if rng.chance(0.7) else np.array(rng.colour())
    depth_px, shadow = face.shape[1] * rng.uniform(0.015, 0.085), rng.uniform(0.35, 1)
    for side in range(4):
        if rng.chance(0.3):
            continue
        edge, depth = np.rot90(face, side), max(1, round(depth_px * rng.uniform(0.6, 1.25)))
        length = edge.shape[1]
        shaded = edge[depth : depth + int(rng.integers(1, 9))]
        shaded[:] = shaded * (shadow if rng.chance(0.5) else 1)
        start, end = rng.uniform(0.7, 1.2, 2)
        sheen = np.linspace(start, end, length) * rng.normal(1, 0.15, (depth, 1))
        edge[:depth] = np.clip(sheen[..., None] * colour, 0, 255)
        np.rot90(covered, side)[:depth] = True
    return face, covered


def shade_edge(picture: Image, side: int, depth_px: int, light: float) -> None:
    shaded = np.rot90(picture, side)[:depth_px]
    shaded[:] = shaded * light


def with_corner_cut(face: Image, rng: Rng) -> tuple[Image, Image]:
    """A corner lies outside the picture, and straightening has filled it flat or with streaks."""
    flips = (slice(None, None, rng.pick([1, -1])), slice(None, None, rng.pick([1, -1])))
    face = face[flips]
    rows, columns = np.indices(face.shape[:2], np.float32)
    across = rng.uniform(0.12, 1.1)
    down = rng.uniform(0.1, min(1.1, 0.45 / across))
    normal = np.array([1 / (across * face.shape[1]), 1 / (down * face.shape[0])], np.float32)
    beyond = np.maximum(0, 1 - columns * normal[0] - rows * normal[1]) / (normal @ normal)
    x, y = columns + beyond * normal[0], rows + beyond * normal[1]
    cut = cv2.remap(face, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    if rng.chance(0.4):
        cut[beyond > 0] = rng.pick([[0.0] * 3, rng.colour()])
    return np.ascontiguousarray(cut[flips]), beyond[flips] > 0
