import pytest

from tests.vision.filming import drawn_faces
from vision.enrollment.deck import Deck
from vision.recognition.reader import EnrolledReader


@pytest.fixture(scope="session")
def faces():
    return drawn_faces()


@pytest.fixture(scope="session")
def reader(faces):
    return EnrolledReader(Deck.of({card: face for card, face in faces.items() if len(card) == 2}))
