"""Picking the few enrolled faces that are worth aligning a seen one with."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from vision.pictures import Image
from vision.recognition.templates.matching import Template, Warp, from_unit, to_unit

_THUMB = (20, 28)
_HALF_TURN = np.diag([-1.0, -1.0, 1.0])


def _pose(lip: float = 0.0, x: float = 0.0, y: float = 0.0) -> Warp:
    """The seen face has lost `lip` of its width on every side, and has moved by x and y."""
    return np.array([[1 / (1 - 2 * lip), 0, x], [0, 1 / (1 - 1.43 * lip), y], [0, 0, 1]])


# A pack that was enrolled from photographs is seen under a box's lips, and the other way round.
_POSES = [
    *(_pose(lip) for lip in (0, 0.035, 0.07, -0.04, -0.085)),
    *(_pose(0, x, y) for x, y in ((0.07, 0), (-0.07, 0), (0, 0.05), (0, -0.05))),
]


@dataclass(frozen=True, eq=False)
class Candidate:
    card: str
    warp: Warp
    similarity: float


class Gallery:
    def __init__(self, templates: Mapping[str, Template]) -> None:
        self._cards = list(templates)
        self._thumbs = np.array(
            [_thumb(face, pose) for face in templates.values() for pose in _POSES], np.float32
        )
        self._powers = self._thumbs**2
        self._whole_norms: Image | None = None

    def candidates(self, seen: Template) -> Iterator[Candidate]:
        """Every card, each way up, the most alike first."""
        thumb = _thumb(seen, _POSES[0])
        products = np.array([self._thumbs @ thumb[::way].copy() for way in (1, -1)])
        scores = (products / self._norms(seen)).reshape(-1, len(_POSES))
        best = scores.max(axis=1)
        for row in np.argsort(-best):
            turned, index = divmod(int(row), len(self._cards))
            pose = _POSES[int(scores[row].argmax())]
            yield Candidate(self._cards[index], _HALF_TURN @ pose if turned else pose, best[row])

    def _norms(self, seen: Template) -> Image:
        """How much print each thumbnail has, each way up, in the part of the face that shows."""
        if seen.is_whole and self._whole_norms is not None:
            return self._whole_norms
        shown = cv2.resize(seen.coarse.seen, _THUMB).ravel()
        norms: Image = np.sqrt([self._powers @ shown[::way].copy() + 1e-9 for way in (1, -1)])
        if seen.is_whole:
            self._whole_norms = norms
        return norms


def _thumb(face: Template, pose: Warp) -> Image:
    marks = face.coarse.marks
    matrix = from_unit(_THUMB[::-1]) @ pose @ to_unit(marks.shape)
    return unit_vector(cv2.warpAffine(marks, matrix[:2], _THUMB).ravel())


def unit_vector(vector: Image) -> Image:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-9))
