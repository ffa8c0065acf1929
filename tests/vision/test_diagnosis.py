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


def test_a_mirror_makes_the_camera_unusable():
    table = Table(BuiltinReader(), PACK, MAST, loaded=False)
    moves = [move for _ in PACK[1:] for move in (table.rest(0.8), table.scene.pull())]
    table.play(cv2.flip(one, 1) for one in chain(table.scene.load(PACK), *moves))
    [cause] = table.causes
    assert "camera.mirror" in cause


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


def test_too_few_pictures_make_the_camera_unusable_until_more_come():
    table = Table(BuiltinReader(), PACK, MAST)
    causes = []
    for _ in range(8):
        table.miss(table.rest(0.3))
        table.play(table.scene.rest(1))
        causes += table.causes
    assert ["pictures a second" in cause for cause in causes] == [True]
    table.play(table.rest(1))
    assert table.causes == [None]


def test_a_joker_is_no_fault_of_the_camera():
    table = Table(BuiltinReader(), ["7S", "joker"], MAST)
    assert (table.pull(), table.causes) == (["unknown pulled"], [])


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda picture: picture // 30, "dark"),
        (lambda picture: cv2.GaussianBlur(picture, (0, 0), 12), "focus"),
    ],
)
def test_lasting_blindness_is_told_and_so_is_its_end(reader, spoil, words):
    table = Table(reader)
    table.play(map(spoil, table.rest(1)), table.rest(2))
    assert table.causes == []
    table.play(map(spoil, table.rest(2)))
    assert words in table.causes[0]
    assert (table.play(table.rest(2)), table.causes) == (["5H returned", "5H unmoved"], [None])


def test_dealing_that_the_camera_cannot_find_is_told(reader):
    table = Table(reader, stage=BARE, loaded=False, fps=5)
    table.play(
        picture for _ in range(60) for picture in chain(table.scene.cover(1), table.rest(0.2))
    )
    assert "No pack or box is found" in table.causes[0]


def test_an_odd_good_frame_does_not_hide_blindness(reader):
    table = Table(reader)
    table.play(one // 30 if at % 20 else one for at, one in enumerate(table.rest(3)))
    assert "dark" in table.causes[0]


def test_something_left_on_the_pack_is_told(reader):
    table = Table(reader, fps=5)
    table.play(table.scene.cover(110))
    assert "lying over the pack" in table.causes[0]
