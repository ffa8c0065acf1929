"""Plain advice on a camera's aim, focus, light and picture, each piece only when it applies."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.pictures import Image, Quad, side_lengths, straighten
from vision.recognition.reader import Reader
from vision.recognition.templates.ink import paper_colour

DARK = "The picture is dark. Add light, or lengthen the exposure."
NO_PACK = "No pack or box is found. Show all of it to the camera, or drag its corners."
MIRRORED = (
    "The picture is a mirror image. Turn mirroring off in the camera's own program, "
    "or change mirror under [camera] in the settings (camera.mirror = true)."
)
_SMALL = "The pack is too small in the picture. Move the camera closer, or set a larger size."
_BLURRED = "The picture is blurred, or out of focus. Turn the lens, or move the camera back."
_FLICKER = (
    "The light flickers, or rolls over the picture in bands. Use another lamp, "
    "or an exposure of 10 ms on 50 Hz mains and 8.33 ms on 60 Hz."
)

_LEAST_WIDTH_PX = 70
_DARK_PAPER = 60
_WHITE = 250
_MOST_EDGE_SPREAD = 0.034
"""How wide the edge of a pip may be, as a share of the window's width."""
_MOST_FLICKER = 0.012
"""The usual change in a row's level from frame to frame and back, as a share of that level."""


def advise(
    image: Image, thumbnails: Sequence[Image], window: Quad | None, reader: Reader, *, card: bool
) -> list[str]:
    """What to put right, the most important first. `card`: a face lies in the window."""
    flicker = [_FLICKER] if _flicker(thumbnails) > _MOST_FLICKER else []
    dark = [DARK] if np.percentile(image[::4, ::4], 99.5) < _DARK_PAPER / 2 else []
    if window is None:
        return [*dark, NO_PACK, *flicker]
    advice = [*_on_aim(image, window), *flicker]
    if not card:
        return [*dark, *advice, "No card shows. Put one in to check the picture."]
    face = straighten(image, window)
    mirrored = (
        [MIRRORED] if reader.read(face).card is None and _reads_mirrored(face, reader) else []
    )
    return [*mirrored, *advice, *_on_light(face), *_on_focus(face, window)]


def why_unreadable(face: Image, window: Quad, reader: Reader) -> str | None:
    """What is wrong with the camera, if that may be why this face was refused."""
    if _reads_mirrored(face, reader):
        return MIRRORED
    if _width_px(window) < _LEAST_WIDTH_PX:
        return _SMALL
    return DARK if DARK in _on_light(face) else next(iter(_on_focus(face, window)), None)


def _reads_mirrored(face: Image, reader: Reader) -> bool:
    return reader.read(cv2.flip(face, 1)).card is not None


def _width_px(window: Quad) -> float:
    top, right, bottom, left = side_lengths(window)
    return float(min(top + bottom, (left + right) / 1.2)) / 2


def _flicker(thumbnails: Sequence[Image]) -> float:
    """Medians leave out hands, and the second difference leaves out a drifting exposure."""
    if len(thumbnails) < 6:
        return 0.0
    levels = np.log(np.array(thumbnails, np.float32).sum(axis=3) + 30)
    swings = (
        np.median(levels[1:-1] - (levels[:-2] + levels[2:]) / 2, axis=axis) for axis in (1, 2)
    )
    smooth = (cv2.blur(swing, (3, 1)) for swing in swings)
    return max(float(np.median(np.abs(swing).mean(axis=1))) for swing in smooth)


def _on_aim(image: Image, window: Quad) -> list[str]:
    top, right, bottom, left = side_lengths(window)
    advice = []
    room = 0.05 * top
    if window.min() < room or (window > np.array(image.shape[1::-1]) - room).any():
        advice.append("The window reaches the picture's edge. Move the camera back, or aim it.")
    if _width_px(window) < _LEAST_WIDTH_PX:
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
    if paper > _DARK_PAPER and grey.max() > 1.3 * paper:
        return ["There is glare on the card. Move the lamp to one side, or diffuse it."]
    return []


def _on_focus(face: Image, window: Quad) -> list[str]:
    green = cv2.GaussianBlur(face[8:-8, 8:-8, 1].astype(np.float32), (3, 3), 0)
    slope = cv2.magnitude(*(cv2.Sobel(green, -1, x, 1 - x, scale=1 / 8) for x in (0, 1)))
    contrast = np.percentile(green, 90) - np.percentile(green, 0.3)
    spread = contrast / (np.percentile(slope, 99.7) + 1e-6) / face.shape[1]
    # In a small picture, the sharpest edge is still two or three pixels wide.
    return [_BLURRED] if spread > max(_MOST_EDGE_SPREAD, 4 / _width_px(window)) else []
