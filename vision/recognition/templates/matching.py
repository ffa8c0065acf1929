"""Aligning one face with another, and finding where they differ.

A score for the whole face cannot tell a five from a four. So faces are compared a pip's width at a
time, and the worst place counts.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.pictures import INVERSE_MAP, Image
from vision.recognition.templates.ink import Ink

Warp = NDArray[Any]
"""A homography from an enrolled face to a seen one, each running from -1 to 1 both ways."""

_EDGE_PX = 4
_PATCH = (11, 11)
_PIP = _FLOW_PATCH = (21, 21)
_MAX_FLOW_PX = 1.5
_MAX_GAIN = 2.0
_FLOOR = 0.15


@cache
def to_unit(shape: tuple[int, ...]) -> Warp:
    height, width = shape[:2]
    return np.array([[2 / width, 0, 1 / width - 1], [0, 2 / height, 1 / height - 1], [0, 0, 1]])


@cache
def from_unit(shape: tuple[int, ...]) -> Warp:
    return np.linalg.inv(to_unit(shape))


def band_pass(dark: Image, fine_px: float, broad_px: int) -> Image:
    """Keeps the shapes of pips and letters, and drops both grain and shading."""
    side = 2 * round(2 * fine_px) + 1
    return cv2.GaussianBlur(dark, (side, side), fine_px) - cv2.blur(dark, (broad_px, broad_px))


class PyramidLevel:
    """A face at one scale, to which another can be aligned by the Lucas-Kanade method."""

    def __init__(self, marks: Image, seen: Image) -> None:
        self.marks, self.seen = marks * seen, seen

    @cached_property
    def gradients(self) -> tuple[Image, Image]:
        across = cv2.Sobel(self.marks, cv2.CV_32F, 1, 0, ksize=1, scale=0.5)
        return across, cv2.Sobel(self.marks, cv2.CV_32F, 0, 1, ksize=1, scale=0.5)

    @cached_property
    def _solver(self) -> Image:
        height, width = self.marks.shape
        x, y = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))
        dx, dy = self.gradients[0] * width / 2, self.gradients[1] * height / 2
        out = -(dx * x + dy * y)
        terms = np.array([dx * x, dx * y, dx, dy * x, dy * y, dy, out * x, out * y]).reshape(8, -1)
        normal = terms @ terms.T
        # One pip cannot fix eight numbers. Damping leaves alone those that the print does not fix.
        damping = (0.004 * np.trace(normal) / 8 + 1e-6) * np.eye(8)
        return np.linalg.solve(normal + damping, terms).astype(np.float32)

    def mapping(self, other: "PyramidLevel", warp: Warp) -> Warp:
        """From the other's pixels to this one's."""
        matrix: Warp = from_unit(self.marks.shape) @ warp @ to_unit(other.marks.shape)
        return matrix

    def resample(self, other: "PyramidLevel", warp: Warp, *planes: Image) -> list[Image]:
        """Planes of this level's size, in the other's pixels."""
        matrix, size = self.mapping(other, warp), other.marks.shape[::-1]
        return [cv2.warpPerspective(plane, matrix, size, flags=INVERSE_MAP) for plane in planes]

    def warped_to(self, other: "PyramidLevel", warp: Warp) -> tuple[Image, Image]:
        """This level in the other's pixels, and the mask of where both show."""
        marks, seen = self.resample(other, warp, self.marks, self.seen)
        return marks * other.seen, seen * other.seen

    def aligned_to(self, other: "PyramidLevel", warp: Warp, rounds: int) -> Warp:
        for _ in range(rounds):
            marks, seen = self.warped_to(other, warp)
            theirs = (other.marks * seen).ravel()
            mine = marks.ravel()
            gain = np.sqrt((theirs @ theirs) / (mine @ mine + 1e-9))
            step = other._solver @ (mine * gain - theirs)
            warp = warp @ (np.eye(3) - 1.3 * np.append(step, 0).reshape(3, 3))
            if np.abs(step).max() < 0.006:
                break
        return warp


class Template:
    """A face made ready for comparing. `hidden` marks what is to be left out."""

    def __init__(self, ink: Ink, hidden: Image | None = None) -> None:
        seen = np.zeros_like(ink.dark)
        seen[_EDGE_PX:-_EDGE_PX, _EDGE_PX:-_EDGE_PX] = 1
        if hidden is not None:
            seen[hidden > 0] = 0
        self.ink, self.is_whole = ink, hidden is None
        self.fine = PyramidLevel(band_pass(ink.dark, 0.8, 5), seen)
        half = (seen.shape[1] // 2, seen.shape[0] // 2)
        self.dark = cv2.resize(ink.dark * seen, half)
        half_seen = cv2.resize(seen, half)
        self.coarse = PyramidLevel(band_pass(self.dark, 1.2, 13), half_seen)
        self.medium = PyramidLevel(band_pass(cv2.resize(ink.dark, half), 0.7, 5), half_seen)

    def blurred(self, sigma_px: float) -> "Template":
        dark = cv2.GaussianBlur(self.ink.dark, (0, 0), sigma_px)
        return Template(Ink(dark, self.ink.red), None if self.is_whole else 1 - self.fine.seen)

    @cached_property
    def redness(self) -> float:
        """The share of the ink that is red."""
        weights = (np.maximum(self.fine.marks, 0) * self.ink.dark).ravel()
        return float(weights @ self.ink.red.ravel() / (weights @ self.ink.dark.ravel() + 1e-9))

    @cached_property
    def flow_solver(self) -> tuple[Image, Image, Image]:
        """The inverse of the local normal equations for a small shift."""
        dx, dy = self.fine.gradients
        xx, xy, yy = (cv2.blur(product, _FLOW_PATCH) for product in (dx * dx, dx * dy, dy * dy))
        damping = 0.1 * float((xx + yy).mean()) + 1e-9
        xx, yy = xx + damping, yy + damping
        determinant = xx * yy - xy * xy
        return yy / determinant, -xy / determinant, xx / determinant

    @cached_property
    def grid(self) -> Image:
        height, width = self.ink.dark.shape
        return np.mgrid[:height, :width].astype(np.float32)


@dataclass(frozen=True, eq=False)
class Match:
    warp: Warp
    residual: Image
    """Over the enrolled face: 0 where the two agree, and about 1 where they have nothing alike."""
    worst: float
    overall: float
    noise: float
    """The part of `overall` that is spread evenly, as a sensor's noise is over bare paper."""
    shown: float
    """The share of the enrolled face that was there to compare."""


def compare(seen: Template, enrolled: Template, warp: Warp) -> Match:
    warp = seen.coarse.aligned_to(enrolled.coarse, warp, 4)
    warp = seen.medium.aligned_to(enrolled.medium, warp, 6)
    mine, shown = seen.fine.warped_to(enrolled.fine, warp)
    theirs = enrolled.fine.marks * shown
    mine *= np.sqrt((np.vdot(theirs, theirs) + 1e-9) / (np.vdot(mine, mine) + 1e-9))
    mine = _flow_corrected(mine, theirs, enrolled)

    my_power, their_power, shared = (
        cv2.blur(product, _PATCH, borderType=cv2.BORDER_CONSTANT)
        for product in (mine * mine, theirs * theirs, mine * theirs)
    )
    # Glare and shadow change the contrast from place to place, but only so far.
    gain = np.sqrt(np.clip((their_power + 1e-9) / (my_power + 1e-9), _MAX_GAIN**-2, _MAX_GAIN**2))
    power = my_power * gain + their_power / gain
    apart, total = power - 2 * shared, float(power.sum()) + 1e-9
    residual = apart / (power + _FLOOR * float(their_power.max()) + 1e-9)
    usual = np.sort(apart[8:-8:4, 8:-8:4], axis=None)
    noise = float(usual[len(usual) // 2] * shown.sum()) / total
    overall = float(apart.sum()) / total
    return Match(warp, residual, float(residual.max()), overall, noise, float(shown.mean()))


def same_colour(seen: Template, enrolled: Template, match: Match) -> bool:
    """Tells a heart from a spade upside down, pip by pip, since two cards may share the window.

    A grey picture has only the shapes to go by.
    """
    if seen.ink.is_grey or enrolled.ink.is_grey:
        return True
    mine = (seen.ink.dark, seen.ink.red, seen.fine.seen)
    dark, red, shown = seen.fine.resample(enrolled.fine, match.warp, *mine)
    weights = np.maximum(enrolled.fine.marks, 0) * enrolled.ink.dark * shown
    planes = (dark, red, enrolled.ink.dark, enrolled.ink.red)
    dark, red, their_dark, their_red = (cv2.blur(plane * weights, _PIP) for plane in planes)
    pips = their_dark > 0.5 * their_dark.max()
    shares = (red[pips] / (dark[pips] + 1e-9), their_red[pips] / their_dark[pips])
    less, more = np.minimum(*shares), np.maximum(*shares)
    return bool(((more < 0.3) | (less > 0.15 * np.minimum(more, 0.7))).all())


def confidence_of(residual: float) -> float:
    return 1 - max(0.0, residual) / 2


def same_face(face: Image, other: Image) -> bool:
    """Whether two pictures of a window show one face, lying the same way up."""
    match = compare(Template(Ink.of(face)), Template(Ink.of(other)), np.eye(3))
    return match.worst < 0.25 and match.shown > 0.6


def _flow_corrected(mine: Image, theirs: Image, enrolled: Template) -> Image:
    """Takes out the pixel or so by which a lens or a bowed card moves each pip."""
    error = theirs - mine
    x, y = (cv2.blur(gradient * error, _FLOW_PATCH) for gradient in enrolled.fine.gradients)
    xx, xy, yy = enrolled.flow_solver
    rows, columns = enrolled.grid
    across = np.clip(xx * x + xy * y, -_MAX_FLOW_PX, _MAX_FLOW_PX)
    down = np.clip(xy * x + yy * y, -_MAX_FLOW_PX, _MAX_FLOW_PX)
    return cv2.remap(mine, columns + across, rows + down, cv2.INTER_LINEAR)
