"""Straightening a window, and the JPEG of it that is kept as evidence."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
"""Rows of BGR bytes, or of one number where a name says so."""
Quad = NDArray[Any]
"""Four (x, y) corners, clockwise on screen, beginning with a short side."""

UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
INVERSE_MAP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
FACE_SIZE = (200, 280)
_MARGIN_PX = 17
EVIDENCE_SHAPE = (FACE_SIZE[1] + 2 * _MARGIN_PX, FACE_SIZE[0] + 2 * _MARGIN_PX, 3)
_EVIDENCE_LIMIT_BYTES = 20_000


def side_lengths(quad: Quad) -> NDArray[Any]:
    lengths: NDArray[Any] = np.hypot(*(quarter_turned(quad) - quad).T)
    return lengths


def area_of(quad: Quad) -> float:
    return max(1e-6, cv2.contourArea(quad.astype(np.float32)))


def portrait(points: Any) -> Quad:
    """Four points that go round a shape, as a Quad that starts as near the top as it can."""
    quad = np.asarray(points, np.float32).reshape(4, 2)
    if cv2.contourArea(quad, oriented=True) < 0:
        quad = quad[::-1]
    top, right, bottom, left = side_lengths(quad)
    if top + bottom > left + right:
        quad = quarter_turned(quad)
    if quad[:2, 1].sum() > quad[2:, 1].sum():
        quad = quad[[2, 3, 0, 1]]
    return np.ascontiguousarray(quad)


def may_be_sideways(quad: Quad) -> bool:
    """Seen from low down, a card's long sides can look the shorter."""
    top, right, bottom, left = side_lengths(quad)
    return float((left + right) / (top + bottom)) < 1.25


def quarter_turned(quad: Quad) -> Quad:
    return quad[[1, 2, 3, 0]]


def straighten(
    image: Image,
    quad: Quad,
    size: tuple[int, int] = FACE_SIZE,
    margin: tuple[int, int] = (0, 0),
    *,
    oversample: int | None = None,
) -> Image:
    """The quad as an upright picture of `size`, with `margin` more pixels on every side."""
    if oversample is None:
        oversample = int(np.clip(round(float(side_lengths(quad)[0]) / size[0] + 0.15), 1, 4))
    (width, height), (left, top) = size, margin
    box = (UNIT_SQUARE * size + margin) * oversample - 0.5
    to_image = cv2.getPerspectiveTransform(box.astype(np.float32), np.asarray(quad, np.float32))
    whole = (width + 2 * left, height + 2 * top)
    flat = cv2.warpPerspective(
        image,
        to_image,
        (whole[0] * oversample, whole[1] * oversample),
        flags=INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return flat if oversample == 1 else cv2.resize(flat, whole, interpolation=cv2.INTER_AREA)


def shrink(image: Image, size: tuple[int, int]) -> Image:
    """Resizes without aliasing. Halving is several times faster than INTER_AREA at odd ratios."""
    while image.shape[1] >= 4 * size[0] and image.shape[0] >= 4 * size[1]:
        image = cv2.pyrDown(image)
    if image.shape[1] > 1.3 * size[0]:
        image = cv2.resize(image, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def to_jpeg(image: Image, quality: int) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def from_jpeg(jpeg: bytes) -> Image:
    """For a JPEG that this program made, and so is known to be whole."""
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))


def evidence_of(image: Image, quad: Quad) -> bytes:
    """The straightened window with a margin, as the best JPEG that fits the limit."""
    picture = straighten(image, quad, FACE_SIZE, (_MARGIN_PX, _MARGIN_PX))
    for quality in (80, 65, 45, 25, 10, 1):
        jpeg = to_jpeg(picture, quality)
        if len(jpeg) <= _EVIDENCE_LIMIT_BYTES:
            break
    return jpeg


def face_in_evidence(evidence: Image | bytes) -> Image:
    image = from_jpeg(evidence) if isinstance(evidence, bytes) else evidence
    return image[_MARGIN_PX:-_MARGIN_PX, _MARGIN_PX:-_MARGIN_PX]


def contains(quad: Quad, point: Any) -> bool:
    return cv2.pointPolygonTest(quad, (float(point[0]), float(point[1])), False) >= 0


def peak_level(image: Image) -> float:
    """The level of the brightest part, taken as no less than a dim picture's."""
    return max(40.0, float(cv2.blur(image[::2, ::2], (3, 3)).max()))


def sampling_of(quad: Quad, size: tuple[int, int]) -> Image:
    """The homography from a picture of `size` to the quad."""
    return cv2.getPerspectiveTransform((UNIT_SQUARE * size - 0.5).astype(np.float32), quad)


def overlap(quad: Quad, other: Quad) -> float:
    """The share of the quad that the other covers."""
    return float(cv2.intersectConvexConvex(quad, other)[0]) / area_of(quad)


def scaled(quad: Quad, by: float) -> Quad:
    """The quad, scaled about its middle."""
    middle = quad.mean(axis=0)
    return np.asarray((quad - middle) * by + middle)
