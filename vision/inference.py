"""Running a small network on one picture."""

from pathlib import Path

import cv2

from vision.errors import VisionError
from vision.pictures import Image


def load_model(model: Path) -> cv2.dnn.Net:
    # At these sizes more threads cost more than they gain, and reorder the sums.
    cv2.setNumThreads(1)
    try:
        return cv2.dnn.readNetFromONNX(str(model))
    except cv2.error as error:
        raise VisionError(
            f"The model {model} is missing or damaged. Install faro-hw again."
        ) from error


class Network:
    """One thread at a time may use it."""

    def __init__(self, model: Path) -> None:
        self._net = load_model(model)

    def run(self, image: Image, white: float) -> Image:
        """The network sees black as -1 and the level `white` as 1."""
        self._net.setInput(cv2.dnn.blobFromImage(image, 2 / white, mean=(white / 2,) * 3))
        return self._net.forward()
