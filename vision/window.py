"""Finding the box's window, and finding it again when the camera has been moved."""

import cv2
import numpy as np

from vision.outlines import Outline, find_outlines, find_outlines_in, snap
from vision.pictures import Image, Quad, elongation, side_lengths, straighten
from vision.recognition.templates.ink import paper_colour

_LEAST_SHARE_OF_PICTURE = 0.015
_ELONGATIONS = (1.12, 1.95)
_LEAST_SHARE_OF_BOX = 0.3
_PROBE = (120, 168)


def find_window(image: Image, *, in_a_box: bool = False) -> Quad | None:
    """The opening of the likeliest box, whether it is empty or shows a card."""
    clear = [outline for outline in find_outlines(image) if _is_clear(outline, image)]
    outlines = [each for each in clear if not any(_outdoes(other, each) for other in clear)]
    chains = [_innermost(image, outline, outlines) for outline in outlines]
    scored = [
        (_promise(image, window) * (3 if window is not box else 1), window.quad)
        for box, window in zip(outlines, chains, strict=True)
        if _ELONGATIONS[0] < elongation(window.quad) < _ELONGATIONS[1]
        and not (in_a_box and window is box)
    ]
    if not scored:
        return None
    window = max(scored, key=lambda pair: pair[0])[1]
    # A side whose first guess was out of reach of its edge may lie askew yet.
    fitted = borne_out(image, window)
    return window if fitted is None else fitted


def trued(image: Image, window: Quad) -> Quad | None:
    """The window fitted to its edges, or None if they are not where they were."""
    outline = snap(image, window)
    if min(outline.support) < 0.5 or not _same_size(outline.quad, window, 0.02):
        return None
    return outline.quad


def borne_out(image: Image, window: Quad) -> Quad | None:
    """As `trued` for a window of uncertain size, whose edges must show all the way round."""
    outline = snap(image, window)
    return outline.quad if min(outline.support) >= 0.9 else None


def moved_windows(image: Image, window: Quad, rim: Image) -> list[Quad]:
    """Outlines of the window's size in something of the rim's colour."""
    return _like(window, find_outlines_in(image, rim))


def windows_like(image: Image, window: Quad) -> list[Quad]:
    """Outlines of the window's size anywhere. This takes several frames' time."""
    return _like(window, find_outlines(image))


def surrounds(quad: Quad, window: Quad) -> bool:
    """Whether the quad lies round the window as its box would."""
    box, inner = Outline(quad, ()), Outline(window, ())
    nested = box.holds(inner) and inner.area > _LEAST_SHARE_OF_BOX * box.area
    return nested and _corners_shared(quad, window) == 0


def distance_between(quad: Quad, other: Quad) -> float:
    """How far the furthest corner has moved, in widths of the window."""
    return float(np.hypot(*(quad - other).T).max() / side_lengths(quad)[0])


def facing_as(quad: Quad, other: Quad) -> Quad:
    """The quad, with the same end first as the other."""
    return min((quad, quad[[2, 3, 0, 1]]), key=lambda turned: distance_between(turned, other))


def _like(window: Quad, outlines: list[Outline]) -> list[Quad]:
    quads = [facing_as(outline.quad, window) for outline in outlines if min(outline.support) > 0.4]
    # A knock moves every side. Where only one has moved, it is the edge of a sliding card.
    knocked = [quad for quad in quads if _corners_shared(quad, window) != 2]
    alike = [quad for quad in knocked if _same_size(quad, window, 0.07)]
    return sorted(alike, key=lambda quad: distance_between(quad, window))


def _same_size(quad: Quad, other: Quad, tolerance: float) -> bool:
    return bool(np.abs(side_lengths(quad) / side_lengths(other) - 1).max() < tolerance)


def _is_clear(outline: Outline, image: Image) -> bool:
    large = outline.area > _LEAST_SHARE_OF_PICTURE * image.shape[0] * image.shape[1]
    return large and min(outline.support) >= 0.5 and outline.mean_support >= 0.75


def _corners_shared(quad: Quad, other: Quad) -> int:
    apart = np.linalg.norm(quad[:, None] - other, axis=2).min(axis=1)
    return int(np.count_nonzero(apart < 0.025 * side_lengths(quad)[0]))


def _outdoes(outline: Outline, other: Outline) -> bool:
    """The other is this one with a side astray, on the box's outside or on a row of pips."""
    better = outline.mean_support > other.mean_support + 0.015
    return better and _corners_shared(outline.quad, other.quad) >= 2


def _promise(image: Image, window: Outline) -> float:
    """A camera is aimed at its box, so a large outline in the middle beats one at the side."""
    size = np.array(image.shape[1::-1])
    off_centre = float(np.hypot(*(window.quad.mean(axis=0) / size - 0.5)))
    return float(window.mean_support**2 * window.area**0.5 * np.exp(-4 * off_centre))


def _innermost(image: Image, box: Outline, outlines: list[Outline]) -> Outline:
    """Steps in from the box's outside to its window, but not on to a frame printed on the card."""
    for inner in outlines:
        # Half of a court card, cut off at its middle line, has three of the window's sides.
        least = 0.7 if _corners_shared(box.quad, inner.quad) >= 2 else _LEAST_SHARE_OF_BOX
        nested = box.holds(inner) and inner.area > least * box.area
        if nested and not _is_printed_on(image, box.quad, inner.quad):
            return _innermost(image, inner, outlines)
    return box


def _is_printed_on(image: Image, outer: Quad, inner: Quad) -> bool:
    """Round a printed frame lies paper: as bright as anything inside it, with an index on it."""
    flat = straighten(image, outer, _PROBE)
    corners = np.array([[0, 0], [_PROBE[0], 0], _PROBE, [0, _PROBE[1]]], np.float32) - 0.5
    within = cv2.perspectiveTransform(inner[None], cv2.getPerspectiveTransform(outer, corners))
    inside = np.zeros(flat.shape[:2], np.uint8)
    cv2.fillConvexPoly(inside, np.rint(within[0]).astype(np.int32), [1])
    between = cv2.dilate(inside, np.ones((3, 3), np.uint8))[2:-2, 2:-2] == 0
    if between.sum() < 20:
        return False
    ring = flat[2:-2, 2:-2][between].astype(np.float32)
    ground = np.median(ring, axis=0) + 1
    inked = float(((ring / ground).min(axis=1) < 0.6).mean())
    paper = paper_colour(straighten(image, inner, _PROBE)) + 1
    same_paper = bool(np.abs(paper / ground - 1).max() < 0.06)
    return same_paper or (inked > 0.02 and ground.sum() > 0.85 * paper.sum())
