"""Where one pack is: a smoothed position, always open to better evidence."""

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

    def move_towards(self, quad: Quad, share: float) -> None:
        """The same end of the card stays first."""
        own_way = self.quad[0] + self.quad[1] - self.quad[2] - self.quad[3]
        if np.dot(own_way, quad[0] + quad[1] - quad[2] - quad[3]) < 0:
            quad = quad[[2, 3, 0, 1]]
        self.quad = (self.quad + share * (quad - self.quad)).astype(np.float32)


def distance_between(quad: Quad, other: Quad) -> float:
    """How far the furthest corner has moved, in widths of the window."""
    return float(np.abs(quad - other).max() / side_lengths(quad)[0])
