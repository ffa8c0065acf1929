"""A deck of corners cannot follow a deal, and the commands that would need it to say so."""

import cv2
import numpy as np
import pytest

from tests.support import faro_hw
from vision.enrollment.deck import Deck
from vision.synthetic.packs.pack import draw_card

REASON = "close views of the cards' corners"


@pytest.fixture
def arguments(tmp_path):
    corners = {card: draw_card(card)[:130, :90] for card in ("7H", "2S")}
    Deck.of(corners, "corner").save(tmp_path / "corners.deck")
    film = cv2.VideoWriter(
        str(tmp_path / "film.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (320, 240)
    )
    for level in range(60, 90):
        film.write(np.full((240, 320, 3), level, np.uint8))
    film.release()
    return [
        "--camera",
        tmp_path / "film.avi",
        "--deck",
        tmp_path / "corners.deck",
        "--data",
        tmp_path / "data",
    ]


def test_run_refuses_it(arguments):
    result = faro_hw("run", *arguments)
    assert result.returncode == 2
    assert REASON in result.stderr


def test_doctor_fails_it(arguments):
    result = faro_hw("doctor", *arguments)
    assert result.returncode != 0
    assert REASON in " ".join(result.stdout.split())
