"""Where one pack is: a smoothed position, and a running vote on whether it is in a box."""

import numpy as np

from vision.pictures import Quad, side_lengths

_SURE_VOTES = 4


class Region:
    def __init__(self, quad: Quad, *, boxed: bool) -> None:
        self.quad = np.ascontiguousarray(quad, np.float32)
        self._box_votes = 1 if boxed else -1

    @property
    def boxed(self) -> bool:
        return self._box_votes > 0

    def vote(self, *, boxed: bool) -> None:
        self._box_votes = max(-_SURE_VOTES, min(_SURE_VOTES, self._box_votes + 2 * boxed - 1))

    def move_to(self, quad: Quad) -> None:
        self.quad = np.ascontiguousarray(facing_as(quad, self.quad), np.float32)


def facing_as(quad: Quad, other: Quad) -> Quad:
    """The quad, with the same end first as the other."""
    ways = [one[0] + one[1] - one[2] - one[3] for one in (quad, other)]
    return quad if np.dot(*ways) >= 0 else quad[[2, 3, 0, 1]]


def distance_between(quad: Quad, other: Quad) -> float:
    """How far the furthest corner has moved, in widths of the window."""
    return float(np.abs(quad - other).max() / side_lengths(quad)[0])
