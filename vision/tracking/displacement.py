"""A card lies away from its pack's place. Has the pack moved, or has the card slid off it?"""

import cv2
import numpy as np

from vision.locating.inspector import Inspection, window_in
from vision.pictures import Image, Quad, overlap, sampling_of
from vision.tracking.appearance import Appearance
from vision.tracking.thresholds import THRESHOLDS

_LEAST_CELLS = 6


def slide_to(quad: Quad, home: Quad) -> float:
    return 1 - min(overlap(home, quad), overlap(quad, home))


def is_vacated(found: Inspection, crop: Image, home: Quad, quad: Quad, moved: Image) -> bool:
    """Whether the table shows where a card has left its home. If more cards do, it alone moved."""
    size = found.cards.shape[::-1]
    in_cells = cv2.perspectiveTransform(quad[None], np.linalg.inv(sampling_of(home, size)))
    in_sight = (found.occluded < 0.25).astype(np.uint8)
    left = cv2.fillConvexPoly(in_sight, np.rint(in_cells).astype(np.int32), [0]) > 0
    if left.sum() < _LEAST_CELLS or found.cards[left].mean() > 0.5:
        return False
    # The network can overlook one white card under another, which colour tells from most tables.
    if not Appearance(moved, found.occluded).stands_out:
        return True
    before, after = (cv2.resize(window_in(one), size) for one in (crop, moved))
    ground, paper = (np.percentile(one, 75, axis=0) for one in (before[left], after.reshape(-1, 3)))
    return bool(np.abs(np.log((ground + 8) / (paper + 8))).max() > THRESHOLDS.other_colour)
