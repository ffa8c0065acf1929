"""Mirroring and turning a picture, as the settings ask."""

import cv2

from vision.pictures import Image
from vision.settings import CameraSettings

_CLOCKWISE = {
    90: cv2.ROTATE_90_CLOCKWISE,
    180: cv2.ROTATE_180,
    270: cv2.ROTATE_90_COUNTERCLOCKWISE,
}


def orient(image: Image, settings: CameraSettings) -> Image:
    return _turned(cv2.flip(image, 1) if settings.mirror else image, settings.rotate)


def undo_orient(image: Image, settings: CameraSettings) -> Image:
    image = _turned(image, -settings.rotate % 360)
    return cv2.flip(image, 1) if settings.mirror else image


def _turned(image: Image, degrees: int) -> Image:
    return cv2.rotate(image, _CLOCKWISE[degrees]) if degrees else image
