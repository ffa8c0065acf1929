"""That `faro-hw bench` measures the right things. How long they take is not tested."""

import json

import cv2
import pytest
from PIL import Image

from faro_hw.bench.delays import time_delays
from faro_hw.bench.harness import DrawnDeal
from faro_hw.bench.report import lines
from tests.cli.in_process import call_main
from vision.synthetic.packs.pack import draw_card


@pytest.mark.slow
def test_each_picture_gets_its_verdict_and_the_failures_a_sheet(drawn, tmp_path):
    for name, shows in {"AS": "AS", "2S": "KH", "3S": "back", "none": "back"}.items():
        cv2.imwrite(str(tmp_path / f"{name}.png"), draw_card(shows))
    sheet = tmp_path / "sheet.png"
    flags = ["--deck", drawn.deck, "--sheet", sheet, "--disk", tmp_path, "--rounds", 1, "--json"]
    figures = json.loads(call_main("bench", tmp_path, "--video", drawn.first, *flags).stdout)

    assert next(lines(figures)).startswith("1 right, 1 refused, 1 wrong.")
    failures = figures["accuracy"]["failures"]
    assert [(failure["card"], failure["read"]) for failure in failures] == [
        ("2S", "KH"),
        ("3S", None),
    ]
    with Image.open(sheet) as picture:
        assert picture.width == 2 * 240
    assert (figures["stages"]["frames"], figures["stages"]["cards"]) == (100, 5)


@pytest.mark.slow
def test_each_cards_delays_run_from_its_own_frames(drawn, tmp_path):
    # No card can be read as early as the frame in which its pull begins, however busy the machine.
    pulled_from = [30, 40, 55, 70, 85]
    delays = time_delays(DrawnDeal(drawn.first, drawn.deck, pulled_from), tmp_path, 1)
    assert delays.cards == 4
    assert 0 < delays.settled_to_subscriber.median_ms < delays.clear_to_subscriber.median_ms
    assert delays.clear_to_lamps.median_ms > 0
