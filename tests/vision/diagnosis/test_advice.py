from dataclasses import replace
from itertools import chain

import cv2
import pytest

from tests.vision.filming import staged
from tests.vision.tracking.rig import BARE, Table
from vision.recognition.network.reader import BuiltinReader
from vision.synthetic.stage import Lighting, Stage

PACK = ["7S", "4H", "KS", "9C", "JD"]
MAST = Stage()


def advice_on(stage, spoil=lambda picture: picture):
    table = Table(BuiltinReader(), PACK, stage, loaded=False)
    table.play(map(spoil, chain(table.scene.load(PACK, 0), table.rest(1.2))))
    return table.pipeline.advice()


@pytest.mark.parametrize(
    "stage", [MAST, BARE, staged(MAST, automatic=True, noise=6), staged(MAST, tilt_degrees=45)]
)
def test_a_good_picture_gets_no_advice(stage):
    assert advice_on(stage) == []


@pytest.mark.parametrize(
    ("stage", "words"),
    [
        (staged(MAST, defocus=0.025), "blurred"),
        (staged(MAST, card_share=0.17), "too small"),
        (staged(MAST, exposure=0.2), "dark"),
        (staged(MAST, centre=(0.135, 0.5)), "picture's edge"),
        (replace(MAST, lighting=Lighting(flicker=0.035)), "flickers"),
        (replace(MAST, lighting=Lighting(flicker=0.035, flicker_hz=121)), "flickers"),
    ],
)
def test_one_fault_gets_one_piece_of_advice(stage, words):
    [advice] = advice_on(stage)
    assert words in advice


def test_a_mirror_is_named_with_its_setting():
    [advice] = advice_on(MAST, lambda picture: cv2.flip(picture, 1))
    assert "camera.mirror" in advice


@pytest.mark.parametrize("stage", [MAST, BARE])
def test_a_picture_too_blurred_for_the_pack_to_be_found_is_called_blurred(stage):
    advice = advice_on(stage, lambda picture: cv2.GaussianBlur(picture, (0, 0), 11))
    assert "blurred" in advice[0]


@pytest.mark.parametrize("seed", range(12))
def test_a_bare_table_is_not_called_blurred(seed):
    stage = replace(staged(Stage.random(seed), defocus=0, hunting=0), box=None)
    table = Table(BuiltinReader(), PACK, stage, loaded=False)
    table.play(table.rest(0.2))
    assert not any("blurred" in one for one in table.pipeline.advice())
