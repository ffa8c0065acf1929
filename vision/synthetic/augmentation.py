"""What a room and a cheap camera do to the picture of a face, for training and for benchmarks."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.pictures import Image, from_jpeg, to_jpeg
from vision.synthetic.canvas import dim

_FIELD = np.stack(np.meshgrid(np.linspace(0, 1, 20), np.linspace(0, 1.4, 28))).astype(np.float32)


@dataclass(frozen=True)
class Conditions:
    """The worst of each fault. A picture gets a random share. Lengths are in face widths."""

    dimmest: float
    """The least exposure, where 1 leaves the picture as bright as it came."""
    cast: float
    """The fraction that one colour channel may lose."""
    shadow: float
    """The fraction of the light that a shadow takes. Half of the pictures have one."""
    glare: float
    """How near to white a reflection brings its middle. Three pictures in ten have one."""
    blur: float
    """The standard deviation of the defocus."""
    smear: float
    """The length of the motion blur. One picture in five has it."""
    noise: float
    """The sensor's standard deviation, in grey levels."""
    jpeg_quality: int
    finger_chance: float
    finger_reach: float
    """How far in from the edge a fingertip may lie."""


ORDINARY = Conditions(
    dimmest=0.55,
    cast=0.2,
    shadow=0.3,
    glare=0.3,
    blur=0.006,
    smear=0.015,
    noise=4,
    jpeg_quality=60,
    finger_chance=0.1,
    finger_reach=0.15,
)
HARSH = Conditions(
    dimmest=0.3,
    cast=0.6,
    shadow=0.65,
    glare=0.8,
    blur=0.012,
    smear=0.04,
    noise=10,
    jpeg_quality=25,
    finger_chance=0.3,
    finger_reach=0.65,
)


def degrade(face: Image, rng: np.random.Generator, conditions: Conditions = ORDINARY) -> Image:
    """A worse BGR picture of the same size. The face stays where it is."""
    width = face.shape[1]
    if rng.random() < conditions.finger_chance:
        face = with_finger(face, rng, rng.uniform(0, conditions.finger_reach))
    face = _lit(face, rng, conditions)
    face = cv2.GaussianBlur(face, (0, 0), max(0.1, rng.uniform(0, conditions.blur) * width))
    if rng.random() < 0.2:
        length_px = 1 + 2 * round(rng.uniform(0, conditions.smear) * width / 2)
        face = cv2.blur(face, (length_px, 1) if rng.random() < 0.7 else (1, length_px))
    # Uniform bytes are far cheaper than normal deviates, and JPEG leaves little to tell them apart.
    grain = np.frombuffer(rng.bytes(face.size), np.uint8).reshape(face.shape)
    gain = rng.uniform(0, conditions.noise) / (256 / 12**0.5)
    face = cv2.addWeighted(face, 1, grain, gain, -127.5 * gain)
    return from_jpeg(to_jpeg(face, int(rng.integers(conditions.jpeg_quality, 96))))


def with_finger(
    face: Image, rng: np.random.Generator, reach: float, thickness: float = 0.22
) -> Image:
    """A finger comes in over any edge, and covers `reach` face widths of the way to the middle."""
    height, width = face.shape[:2]
    middle = np.array([width, height]) / 2
    outward = rng.uniform(-1, 1, 2)
    edge = middle + middle * outward / np.abs(outward).max()
    inward = (middle - edge) / np.linalg.norm(middle - edge)
    thickness_px = thickness * width * rng.uniform(0.8, 1.25)
    tip = edge + inward * (reach * width - thickness_px / 2)
    knuckle = tip - (inward + rng.uniform(-0.4, 0.4, 2)) * 2 * width
    skin = rng.uniform(90, 240) * np.array([rng.uniform(0.45, 0.75), rng.uniform(0.68, 0.82), 1])
    face = face.copy()
    for share, shade in ((1.0, rng.uniform(0.65, 1)), (0.85, 0.93), (0.6, 1.0)):
        ends = np.rint([tip, knuckle]).astype(int).tolist()
        cv2.line(
            face, ends[0], ends[1], (skin * shade).tolist(), max(1, round(thickness_px * share))
        )
    return face


def _lit(face: Image, rng: np.random.Generator, conditions: Conditions) -> Image:
    size = (face.shape[1], face.shape[0])
    x, y = _FIELD[0] - rng.uniform(0, 1), _FIELD[1] - rng.uniform(0, 1.4)
    turn = rng.uniform(0, 2 * np.pi)
    depth = rng.uniform(0, conditions.shadow) * (rng.random() < 0.5)
    shade = np.clip(0.5 + (x * np.cos(turn) + y * np.sin(turn)) / rng.uniform(0.05, 1), 0, 1)
    colour = 1 - rng.uniform(0, conditions.cast) * rng.permutation([0, rng.random(), 1])
    light = (1 - depth * shade)[..., None] * colour * rng.uniform(conditions.dimmest, 1.1)
    face = cv2.multiply(face, cv2.resize((light * 200).astype(np.uint8), size), scale=1 / 200)
    if rng.random() < 0.3:
        x, y = _FIELD[0] - rng.uniform(0, 1), _FIELD[1] - rng.uniform(0, 1.4)
        spot = np.exp(-((x / rng.uniform(0.1, 0.5)) ** 2) - (y / rng.uniform(0.1, 0.5)) ** 2)
        kept = 255 * (1 - rng.uniform(0, conditions.glare) * spot)
        face = cv2.bitwise_not(face)
        dim(face, cv2.resize(kept.astype(np.uint8), size))
        return cv2.bitwise_not(face)
    return face
