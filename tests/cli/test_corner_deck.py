"""A deck of corners cannot follow a deal, so the commands that follow one refuse it."""

import numpy as np
import pytest

from tests.support import faro_hw
from tests.vision.filming import command, refusal_in
from vision.enrollment.deck import Deck
from vision.synthetic.films import write_video
from vision.synthetic.packs.pack import draw_card

REASON = "close views of the cards' corners"


@pytest.fixture
def arguments(tmp_path):
    corners = {card: draw_card(card)[:130, :90] for card in ("7H", "2S")}
    Deck.of(corners, "corner").save(tmp_path / "corners.deck")
    write_video(
        tmp_path / "film.avi", (np.full((240, 320, 3), at, np.uint8) for at in range(60, 90))
    )
    return [
        "--camera",
        tmp_path / "film.avi",
        "--deck",
        tmp_path / "corners.deck",
        "--data",
        tmp_path / "data",
    ]


def test_run_refuses_it(arguments):
    assert REASON in refusal_in(command("run", *arguments))


def test_doctor_fails_it(arguments):
    result = faro_hw("doctor", *arguments)
    assert result.returncode != 0
    assert REASON in " ".join(result.stdout.split())
