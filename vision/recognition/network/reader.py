"""The reader for ordinary packs, which needs no enrolling."""

from pathlib import Path

import cv2
import numpy as np

from vision.inference import load_model
from vision.pictures import Image
from vision.recognition.network.score_fusion import fuse_scores
from vision.recognition.network.views import INPUT_MEAN, INPUT_SCALE, views
from vision.sightings import Reading

SHIPPED_MODEL = Path(__file__).with_name("reader.onnx")
THRESHOLD = 0.95


class BuiltinReader:
    """One thread at a time may use a reader."""

    def __init__(self, model: Path = SHIPPED_MODEL) -> None:
        self._network = load_model(model)
        # OpenCV lays the network out on first use, which should not delay the first card.
        self.read(np.zeros((2, 2, 3), np.uint8))

    def read(self, face: Image) -> Reading:
        """`face` is a straightened BGR card or window, of any size, either way up."""
        card, confidence = fuse_scores(*self.scores(face))
        return Reading(card if confidence >= THRESHOLD else None, confidence)

    def scores(self, face: Image) -> tuple[Image, Image]:
        corners, body = views(face)
        for name, pictures in (("corners", list(corners)), ("body", [body])):
            blob = cv2.dnn.blobFromImages(pictures, INPUT_SCALE, mean=(INPUT_MEAN,) * 3)
            self._network.setInput(blob, name)
        corner_scores, body_scores = self._network.forward(["corner_scores", "body_scores"])
        return corner_scores, body_scores[0]
