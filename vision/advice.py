"""Plain advice on a camera's aim, focus, glare and exposure."""

import cv2
import numpy as np

from vision.pictures import Image, portrait, side_lengths, straighten
from vision.recognition.templates.ink import Ink, paper_colour
from vision.settings import Corners

_LEAST_WIDTH_PX = 110
_DARK_PAPER = 70
_WHITE = 250
_MOST_EDGE_SPREAD = 0.028
"""How wide the edge of a pip may be, as a share of the window's width."""


def advise(image: Image, corners: Corners | None) -> list[str]:
    """What to put right, the most important first. Nothing, if the picture is good."""
    if corners is None:
        dark = ["The picture is dark. Add light."] if np.percentile(image, 99) < _DARK_PAPER else []
        return [*dark, "No window is found. Show all of it to the camera, or drag its corners."]
    window = portrait(corners)
    advice = _on_aim(image, window)
    face = straighten(image, window)[8:-8, 8:-8]
    dark_ink = Ink.of(face, face.shape[1::-1]).dark
    if (dark_ink > 0.3).mean() < 0.004 and paper_colour(face).min() < _WHITE:
        return [
            *advice,
            "No card shows. Put one in, with enough light on it, to check the picture.",
        ]
    return advice + _on_light(face) + _on_focus(face)


def _on_aim(image: Image, window: Image) -> list[str]:
    top, right, bottom, left = side_lengths(window)
    advice = []
    room = 0.05 * top
    if window.min() < room or (window > np.array(image.shape[1::-1]) - room).any():
        advice.append("The window reaches the picture's edge. Move the camera back, or aim it.")
    if min(top, bottom) < _LEAST_WIDTH_PX:
        advice.append("The window is small in the picture. Move the camera closer.")
    if max(top / bottom, bottom / top, left / right, right / left) > 1.3:
        advice.append("The camera looks at the card from the side. Bring it more nearly overhead.")
    return advice


def _on_light(face: Image) -> list[str]:
    paper = paper_colour(face)
    if paper.max() < _DARK_PAPER:
        return ["The card is dark. Add light, or lengthen the exposure."]
    burnt = float((face.min(axis=2) >= _WHITE).mean())
    if burnt > 0.4:
        return ["The card is overexposed. Dim the light, or shorten the exposure."]
    grey = cv2.blur(cv2.cvtColor(face, cv2.COLOR_BGR2GRAY), (9, 9))
    if burnt > 0.01 or grey.max() > 1.3 * np.percentile(grey, 75):
        return ["There is glare on the card. Move the lamp to one side, or diffuse it."]
    return []


def _on_focus(face: Image) -> list[str]:
    green = cv2.GaussianBlur(face[..., 1].astype(np.float32), (3, 3), 0)
    slope = cv2.magnitude(*(cv2.Sobel(green, -1, x, 1 - x, scale=1 / 8) for x in (0, 1)))
    contrast = np.percentile(green, 90) - np.percentile(green, 0.3)
    spread_px = contrast / (np.percentile(slope, 99.7) + 1e-6)
    if spread_px > _MOST_EDGE_SPREAD * face.shape[1]:
        return ["The picture is out of focus. Turn the lens, or move the camera back."]
    return []
