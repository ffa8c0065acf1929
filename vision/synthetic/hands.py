"""An articulated hand and its sleeve, as chains of capsules."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.pictures import Image
from vision.synthetic.camera import rotation
from vision.synthetic.stage import HandShape

# From the wrist, pointing along +x, for the index to the little finger and then the thumb.
_KNUCKLES = np.array([[88, -27, 0], [92, -7, 2], [87, 12, 1], [78, 30, -2], [22, -30, -8]], float)
_BONES_MM = np.array([[42, 25, 19], [46, 29, 20], [43, 27, 20], [34, 20, 17], [38, 30, 23]], float)
_SPLAY = np.array([-0.14, 0, 0.13, 0.3, -0.9])
_RADII_MM = np.array([[14, 10, 9, 8]] * 3 + [[13, 9, 8, 7], [17, 14, 11, 9.5]])
_ARM = np.array([[45, 0, 0], [-10, 0, 0], [-45, 0, 6], [-330, 0, 45]], float)
_ARM_RADII_MM = np.array([38, 29, 36])


@dataclass(frozen=True)
class HandPose:
    tip: tuple[float, float, float]
    """The tip of the index finger."""
    heading_degrees: float = -50.0
    """Where the fingers point. At -90 it is straight away from the dealer."""
    curl: float = 0.6
    """The bend of the other three fingers: 0 lays them beside the index, and 1 makes a fist."""
    spread: float = 0.6
    pitch: float = 0.2
    """The wrist's rise, in radians."""
    left: bool = True
    velocity: tuple[float, float] = (0.0, 0.0)
    """Millimetres a second."""


def joints(pose: HandPose, shape: HandShape) -> Image:
    """Five digits of five points from the wrist outwards, then four points along the arm."""
    curls = np.array([0.1, *[0.1 + pose.curl] * 3, 0.2 * pose.curl])
    bends = np.outer(curls, [0.75, 1.9, 2.6])
    splay = (_SPLAY * [*[pose.spread] * 4, 0.55 + 0.45 * pose.spread])[:, None]
    level = np.cos(bends)
    bones = np.stack([level * np.cos(splay), level * np.sin(splay), -np.sin(bends)], axis=2)
    reach = np.cumsum(bones * _BONES_MM[..., None], axis=1)
    knuckles = _KNUCKLES[:, None]
    digits = np.concatenate([knuckles * (0.1, 0.55, 0), knuckles, knuckles + reach], axis=1)
    points = np.vstack([digits.reshape(-1, 3), _ARM]) - digits[0, -1]
    points *= np.array([1, -1 if pose.left else 1, 1]) * shape.size
    points[:, 2] -= pose.pitch * points[:, 0]
    points = points @ rotation(pose.heading_degrees).T + pose.tip
    points[:, 2] = points[:, 2].clip(6, 150)
    return np.asarray(points)


def paint_hand(layer: Image, points: Image, scales: Image, shape: HandShape, shine: Image) -> None:
    """Paints BGRA. `shine` is the way, in the picture, to the side that the lamp lights."""
    scales = scales * shape.size
    digits, arm = points[:25].reshape(5, 5, 2), points[25:]
    radii = _RADII_MM * scales[:25].reshape(5, 5)[:, 1:] * shape.plumpness
    arm_radii = _ARM_RADII_MM * scales[25:28]
    skin = np.array(shape.skin)
    for width, shade in ((1, 1), (0.85, 0.62), (0.66, 0.28), (0.38, 0)):
        colour = (*(skin * (1 - shape.relief * shade)).tolist(), 255)
        for chain, chain_radii in (*zip(digits, radii, strict=True), (arm, arm_radii)):
            offset = shine * (1 - width) * 0.7 * chain_radii[-1]
            _stroke(layer, chain + offset, chain_radii * width, colour)
    nail = shape.nail or np.minimum(skin * 1.08 + 14, 255).tolist()
    crease = (*(skin * (1 - 0.6 * shape.relief)).tolist(), 255)
    for digit, radius in zip(digits, radii[:, -1], strict=True):
        bone = digit[4] - digit[3]
        _stroke(layer, np.array([digit[4] - 0.3 * bone, digit[4]]), [0.55 * radius], (*nail, 255))
        across = bone[::-1] * (1, -1) * 0.7 * radius / (np.hypot(*bone) + 1e-6)
        for joint in digit[2:4]:
            _stroke(layer, np.array([joint - across, joint + across]), [0.06 * radius], crease)
    if shape.sleeve:
        for width, shade in ((1.12, 0.75), (0.7, 1)):
            colour = (*(level * shade for level in shape.sleeve), 255)
            _stroke(layer, arm[2:], arm_radii[2:] * width, colour)


def paint_silhouette(mask: Image, points: Image, px_per_mm: float) -> None:
    for digit, radii in zip(points[:25].reshape(5, 5, 2), _RADII_MM, strict=True):
        _stroke(mask, digit, radii * px_per_mm, (255,))
    _stroke(mask, points[25:], _ARM_RADII_MM * px_per_mm, (255,))


def _stroke(
    picture: Image, chain: Image, radii: Image | list[float], colour: tuple[float, ...]
) -> None:
    ends = np.rint(chain * 4).astype(int).tolist()
    for start, end, radius in zip(ends, ends[1:], radii, strict=False):
        cv2.line(picture, start, end, colour, max(1, round(2 * radius)), cv2.LINE_8, 2)
