"""The part of a seen face that a finger, a lip or a reflection hides, and so proves nothing."""

import cv2
import numpy as np

from vision.pictures import Image
from vision.recognition.templates.ink import Ink
from vision.recognition.templates.matching import Match, Template

_MAX_OCCLUDED = 0.45
_MISMATCH_RESIDUAL = 0.2
_NEAR_EDGE_PX = 6
_MIN_MARK_PX = 10
_MAX_TOUCH_PX, _WHOLE_WIDTH = 7, 0.9
_FINGER_DARK = 0.3
_SKIN_RED = 0.06
_LIP_REACH_PX, _LIP_DARK = 10, 0.1
_LONGER_THAN_A_PIP = np.ones((1, 41), np.uint8)


def _square(side: int) -> Image:
    return np.ones((side, side), np.uint8)


def lips_of(ink: Ink) -> Image:
    """Everything outside a long, straight mark near the edge: a box's lip, or the table."""
    lips = np.zeros(ink.dark.shape, np.uint8)
    for turns in range(4):
        rim = np.ascontiguousarray(np.rot90(ink.dark, turns)[:_LIP_REACH_PX])
        straight = cv2.morphologyEx(rim, cv2.MORPH_OPEN, _LONGER_THAN_A_PIP, borderValue=0)
        outside = np.logical_or.accumulate(straight[::-1] > _LIP_DARK)[::-1]
        np.rot90(lips, turns)[:_LIP_REACH_PX] |= outside
    return lips


def faint_occlusions(seen: Template, enrolled: Template, match: Match) -> Image:
    """Where the enrolled face is bare paper and the seen one is not, however faintly.

    A pale finger, or a pip that glare has nearly washed out, shows in no other way.
    """
    [dark] = seen.coarse.resample(enrolled.coarse, match.warp, seen.dark)
    raised = cv2.morphologyEx(dark, cv2.MORPH_TOPHAT, _square(15))
    excess = cv2.max(raised, dark - 0.14) - 3 * cv2.dilate(enrolled.dark, _square(3))
    found = cv2.morphologyEx((excess > 0.07).astype(np.uint8), cv2.MORPH_OPEN, _square(3))
    return cv2.resize(found * (enrolled.coarse.seen > 0.5), match.residual.shape[::-1])


def occlusion_mask(seen: Template, enrolled: Template, match: Match) -> Image | None:
    """What must be left out for the two to agree, or None if no finger could account for it."""
    faint = faint_occlusions(seen, enrolled, match)
    residual = (match.residual > _MISMATCH_RESIDUAL).astype(np.uint8)
    joined = cv2.morphologyEx(residual | faint, cv2.MORPH_CLOSE, _square(11))
    patches = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    hidden = np.zeros_like(joined)
    mapping = seen.fine.mapping(enrolled.fine, match.warp)
    shown = seen.fine.warped_to(enrolled.fine, match.warp)[1]
    rim = cv2.erode(shown, _square(2 * _NEAR_EDGE_PX + 1)) < 0.5
    # Another card differs in several places, or in the middle. A hand comes in over an edge.
    if fingers := [patch for patch in patches if _reaches(patch, rim)]:
        worst = max(fingers, key=lambda patch: _disagreement(patch, match))
        for finger in fingers:
            if finger is worst or _crosses_edge(finger, seen, mapping):
                cv2.fillConvexPoly(hidden, cv2.convexHull(finger), [1])
    hidden = cv2.max(cv2.dilate(hidden, _square(5)), cv2.dilate(faint, _square(9)))
    if not 0 < hidden.mean() <= _MAX_OCCLUDED:
        return None
    size = hidden.shape[::-1]
    hidden = cv2.warpPerspective(hidden, mapping, size, borderMode=cv2.BORDER_REPLICATE)
    return cv2.max(hidden, (seen.fine.seen == 0).astype(np.uint8))


def differs_in_print(seen: Template, enrolled: Template, match: Match) -> bool:
    """Whether print has come or gone in a way that no finger accounts for.

    A four that lies a third out of place is a two, but for what would be taken as hidden.
    """
    mine, theirs = (each.ink.dark / _ink_level(each) for each in (seen, enrolled))
    islands = (mine > 0.65) & _apart_from_the_edge(mine > 0.3, lips_of(seen.ink))
    bare = (cv2.dilate(mine, _square(5)) < 0.2) & (cv2.blur(seen.ink.red, (3, 3)) < _SKIN_RED)
    masks = seen.fine.resample(enrolled.fine, match.warp, *np.array([islands, bare], np.float32))
    on_islands, on_bare = (mask * enrolled.fine.seen for mask in masks)
    come = on_islands[cv2.dilate(theirs, _square(5)) < 0.3].sum()
    gone = on_bare[theirs > 0.6].sum()
    return bool(max(come, gone) > _MIN_MARK_PX)


def _apart_from_the_edge(dark: Image, lips: Image) -> Image:
    """A finger crosses the edge with its whole width. A pip may touch it, or be cut by it."""
    inside = (dark & (lips == 0)).astype(np.uint8)
    count, labels = cv2.connectedComponents(inside)
    marks = np.asarray(labels, np.intp)
    edge = cv2.dilate(lips, _square(3), borderValue=1) > 0
    widths_px = np.zeros(count, np.float32)
    depths_px = cv2.distanceTransform(np.pad(inside, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    np.maximum.at(widths_px, marks, 2 * depths_px)
    apart = np.bincount(marks[edge], minlength=count) < _WHOLE_WIDTH * widths_px
    return np.asarray(apart[marks])


def _ink_level(face: Template) -> float:
    """How dark the middle of a pip is."""
    dark = face.ink.dark[face.fine.marks > 0.3 * face.fine.marks.max()]
    return max(float(dark.mean()), 0.05) if dark.size else 1.0


def _reaches(patch: Image, mask: Image) -> bool:
    return bool(mask[patch[:, 0, 1], patch[:, 0, 0]].any())


def _disagreement(patch: Image, match: Match) -> float:
    """A shadow may be the larger patch, but it changes no shapes."""
    inside = cv2.fillPoly(np.zeros_like(match.residual), [patch], [1])
    return float(np.vdot(inside, match.residual**2))


def _crosses_edge(patch: Image, seen: Template, mapping: Image) -> bool:
    """Whether the seen face is dark right up to its edge there, as under a second fingertip."""
    dark = seen.ink.dark
    outline = cv2.perspectiveTransform(patch.astype(np.float32), mapping).astype(np.int32)
    near = cv2.dilate(cv2.fillPoly(np.zeros(dark.shape, np.uint8), [outline], [1]), _square(9))
    near[1:-1, 1:-1] = 0
    return int(np.count_nonzero(dark[near > 0] > _FINGER_DARK)) > _MAX_TOUCH_PX
