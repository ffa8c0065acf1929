"""What the built-in reader's networks are shown of a face, the same in training and in use."""

import cv2
import numpy as np

from vision.pictures import Image

SIGNS = (*"A123456789", "10", *"JQKVDRBHETД", "Es", "Kn")
"""What an index may say. The Cyrillic Te, Ve and Ka have the shapes of T, B and K."""
NO_SIGN, UNKNOWN_SIGN = len(SIGNS), len(SIGNS) + 1
"""The corner network's other two classes: no index in sight, and an index that is none of these."""

FACE_PX = (160, 224)
CORNER_PX = (48, 96)
BODY_PX = (80, 112)

INPUT_MEAN, INPUT_SCALE = 160.0, 1 / 64

_PAPER_LEVEL, _INK_LEVEL = 208, 16
_LEVELS = np.arange(256, dtype=np.float32)[:, None]


def views(face: Image) -> tuple[Image, Image]:
    """The two index corners, each upright, and the whole face at half their resolution.

    The paper is brought to one grey and the darkest ink near to black, whatever the light.
    """
    while face.shape[1] >= 2 * FACE_PX[0]:
        face = cv2.pyrDown(face)
    face = cv2.resize(face, FACE_PX)
    body = cv2.resize(face, BODY_PX, interpolation=cv2.INTER_AREA)
    levels = np.sort(body[4:-4:2, 4:-4:2].reshape(-1, 3).T, kind="stable")
    paper = np.maximum(levels[:, levels.shape[1] * 9 // 10], 16).astype(np.float32)
    ink = min(0.6, float((levels[:, 4] / paper).min()))
    shades = (_LEVELS / paper - ink) / (1 - ink)
    greys = _INK_LEVEL + shades * (_PAPER_LEVEL - _INK_LEVEL)
    table = np.clip(greys, 0, 255).astype(np.uint8)[None]
    width, height = CORNER_PX
    corners = [face[:height, :width], cv2.flip(face[-height:, -width:], -1)]
    return np.stack([cv2.LUT(corner, table) for corner in corners]), cv2.LUT(body, table)
