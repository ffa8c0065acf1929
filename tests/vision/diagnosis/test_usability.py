from itertools import chain

import cv2
import pytest

from tests.vision.tracking.rig import BARE, Table, loaded_table
from vision.recognition.network.reader import BuiltinReader
from vision.synthetic.stage import Stage

pytestmark = pytest.mark.slow

PACK = ["7S", "4H", "KS", "9C", "JD"]
MAST = Stage()


def test_a_mirror_makes_the_camera_unusable():
    table = Table(BuiltinReader(), PACK, MAST, loaded=False)
    moves = [move for _ in PACK[1:] for move in (table.rest(0.8), table.scene.pull())]
    table.play(cv2.flip(one, 1) for one in chain(table.scene.load(PACK), *moves))
    [cause] = table.causes
    assert "camera.mirror" in cause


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
def test_lasting_blindness_is_reported_and_so_is_its_end(reader, spoil, words):
    table = loaded_table(reader)
    table.play(map(spoil, table.rest(1)), table.rest(2))
    assert table.causes == []
    table.play(map(spoil, table.rest(2)))
    assert words in table.causes[0]
    assert (table.play(table.rest(2)), table.causes) == (["5H returned", "5H unmoved"], [None])


def test_dealing_that_the_camera_cannot_find_is_reported(reader):
    table = Table(reader, stage=BARE, loaded=False, fps=5)
    table.play(
        picture for _ in range(60) for picture in chain(table.scene.cover(1), table.rest(0.2))
    )
    assert "No pack or box is found" in table.causes[0]


def test_an_odd_good_frame_does_not_hide_blindness(reader):
    table = loaded_table(reader)
    table.play(one // 30 if at % 20 else one for at, one in enumerate(table.rest(3)))
    assert "dark" in table.causes[0]


def test_something_left_on_the_pack_is_reported(reader):
    table = Table(reader, fps=5)
    table.play(table.scene.cover(110))
    assert "lying over the pack" in table.causes[0]
