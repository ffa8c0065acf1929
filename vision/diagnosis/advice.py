"""Plain advice on a camera's aim, focus, light and picture, each piece only when it applies."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.locating.inspector import State
from vision.pictures import Image, Quad, shrink, side_lengths, straighten
from vision.recognition.reader import Reader
from vision.recognition.templates.ink import paper_colour
from vision.tracking.observer import Observation

DARK = "The picture is dark. Add light, or lengthen the exposure."
_NO_PACK = "No pack or box is found. Show all of it to the camera, or drag its corners."
MIRRORED = (
    "The picture is a mirror image. Turn mirroring off in the camera's own program, "
    "or set camera.mirror = true in the settings. If that is set already, remove it."
)
_SMALL = "The pack is too small in the picture. Move the camera closer, or set a larger size."
_BLURRED = "The picture is blurred, or out of focus. Turn the lens, or move the camera back."
_FLICKER = (
    "The light flickers, or rolls over the picture in bands. Use another lamp, "
    "or an exposure of 10 ms on 50 Hz mains and 8.33 ms on 60 Hz."
)

_MIN_WIDTH_PX = 70
_DARK_PAPER = 60
_WHITE = 250
_MAX_HIDDEN = 0.15
_MAX_EDGE_SPREAD = 0.034
"""How wide the edge of a pip may be, as a share of the window's width."""
_WHOLE_PX, _MIN_CONTRAST, _BLURRED_EDGE_PX = (320, 240), 80, (9, 25)
"""An edge wider than the upper limit is uneven light, not blur."""
_MAX_FLICKER = 0.008
"""The usual swing of a row's level, as a share of that level."""


def advise(
    image: Image,
    thumbnails: Sequence[Image],
    window: Quad | None,
    seen: Observation,
    reader: Reader,
) -> list[str]:
    """What to put right, the most important first."""
    flicker = [_FLICKER] if _flicker(thumbnails) > _MAX_FLICKER else []
    dark = [DARK] if np.percentile(image[::4, ::4], 99.5) < _DARK_PAPER / 2 else []
    if window is None:
        return [*dark, why_unfound(image), *flicker]
    advice = [*_on_aim(image, window), *flicker]
    if seen.state is State.EMPTY:
        return [*dark, *advice, "No card shows. Put one in to check the picture."]
    if seen.state is not State.UNSEEN and (seen.quad is None or seen.occlusion > _MAX_HIDDEN):
        return [*dark, *advice]
    face = straighten(image, window)
    mirrored = (
        [MIRRORED] if reader.read(face).card is None and _reads_mirrored(face, reader) else []
    )
    return [*mirrored, *advice, *_on_light(face), *_on_focus(face, window)]


def why_unfound(image: Image) -> str:
    """A picture that has light and dark things in it, and no edge to any of them, is blurred."""
    grey = cv2.cvtColor(shrink(image, _WHOLE_PX), cv2.COLOR_BGR2GRAY)
    contrast, spread_px = _contrast_and_edge_width(grey)
    least_px, most_px = _BLURRED_EDGE_PX
    return _BLURRED if contrast > _MIN_CONTRAST and least_px < spread_px < most_px else _NO_PACK


def reads_either_way_round(face: Image, reader: Reader) -> bool:
    return reader.read(face).card is not None and _reads_mirrored(face, reader)


def why_unreadable(face: Image, window: Quad, reader: Reader) -> str | None:
    """What is wrong with the camera, if that may be why this face was refused."""
    if _reads_mirrored(face, reader):
        return MIRRORED
    if _width_px(window) < _MIN_WIDTH_PX:
        return _SMALL
    return DARK if DARK in _on_light(face) else next(iter(_on_focus(face, window)), None)


def _reads_mirrored(face: Image, reader: Reader) -> bool:
    return reader.read(cv2.flip(face, 1)).card is not None


def _width_px(window: Quad) -> float:
    top, right, bottom, left = side_lengths(window)
    return float(min(top + bottom, (left + right) / 1.2)) / 2


def _flicker(thumbnails: Sequence[Image]) -> float:
    """The strength of quick swings in the whole picture, or of bands that roll across it.

    Medians leave out hands. A drifting exposure is neither quick nor banded.
    """
    if len(thumbnails) < 6:
        return 0.0
    levels = np.log(np.array(thumbnails, np.float32).sum(axis=3) + 30)
    changes = levels - np.median(levels, axis=0)
    whole = np.median(changes, axis=(1, 2))
    swings = [np.abs(whole[1:-1] - (whole[:-2] + whole[2:]) / 2)]
    for axis in (1, 2):
        # A band crosses the whole picture, so both halves show it. A shadow does not.
        one, other = (np.median(half, axis) - whole[:, None] for half in np.split(changes, 2, axis))
        swings.append(np.median(np.minimum(abs(one), abs(other)) * (one * other > 0), axis=1))
    return max(float(np.median(swing)) for swing in swings)


def _on_aim(image: Image, window: Quad) -> list[str]:
    top, right, bottom, left = side_lengths(window)
    advice = []
    room = 0.05 * top
    if window.min() < room or (window > np.array(image.shape[1::-1]) - room).any():
        advice.append("The window reaches the picture's edge. Move the camera back, or aim it.")
    if _width_px(window) < _MIN_WIDTH_PX:
        advice.append(_SMALL)
    if max(top / bottom, bottom / top, left / right, right / left) > 1.4:
        advice.append("The camera looks at the card from the side. Bring it more nearly overhead.")
    return advice


def _on_light(face: Image) -> list[str]:
    inside = face[8:-8, 8:-8]
    if paper_colour(inside).max() < _DARK_PAPER and inside.max() < 2 * _DARK_PAPER:
        return [DARK]
    if (inside.min(axis=2) >= _WHITE).mean() > 0.4 and np.percentile(inside[..., 1], 1) > 130:
        return ["The card is overexposed. Dim the light, or shorten the exposure."]
    grey = cv2.blur(cv2.cvtColor(inside, cv2.COLOR_BGR2GRAY), (9, 9))
    paper = np.percentile(grey, 75)
    if paper > _DARK_PAPER and grey.max() > max(1.3 * paper, _WHITE - 15):
        return ["There is glare on the card. Move the lamp to one side, or diffuse it."]
    return []


def _on_focus(face: Image, window: Quad) -> list[str]:
    spread = _contrast_and_edge_width(face[8:-8, 8:-8, 1], white=90)[1] / face.shape[1]
    # In a small picture, the sharpest edge is still two or three pixels wide.
    return [_BLURRED] if spread > max(_MAX_EDGE_SPREAD, 4 / _width_px(window)) else []


def _contrast_and_edge_width(grey: Image, white: float = 99.7) -> tuple[float, float]:
    """`white` is the percentile that is taken for the brightest."""
    grey = cv2.GaussianBlur(grey.astype(np.float32), (3, 3), 0)
    slope = cv2.magnitude(*(cv2.Sobel(grey, -1, x, 1 - x, scale=1 / 8) for x in (0, 1)))
    contrast = float(np.percentile(grey, white) - np.percentile(grey, 0.3))
    return contrast, contrast / float(np.percentile(slope, 99.7) + 1e-6)
