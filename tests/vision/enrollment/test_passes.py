from unittest.mock import patch

import pytest

from tests.vision.filming import dealing, scene_of, slow, timed
from vision.enrollment.passes import Enroller
from vision.errors import VisionError
from vision.recognition.network.reader import BuiltinReader
from vision.recognition.reader import EnrolledReader, NoReader
from vision.settings import CameraSettings
from vision.sightings import Reading

ORDER = ["3S", "4S", "5S", "6S", "7S"]


@pytest.fixture(scope="module")
def builtin():
    return BuiltinReader()


def enroll(pictures, order, checker):
    with patch("vision.enrollment.passes.BuiltinReader", return_value=checker):
        enroller = Enroller(CameraSettings(), order)
    for frame in timed(pictures):
        enroller.see(frame)
    return enroller


def test_a_sorted_pass_gives_a_deck_that_reads_its_cards(faces):
    enroller = enroll(dealing(ORDER), ORDER, NoReader())
    assert enroller.finished
    reader = EnrolledReader(enroller.deck())
    assert [reader.read(faces[card]).card for card in ORDER] == ORDER


def test_squaring_cutting_and_pushing_back_enroll_nothing():
    scene = scene_of([*ORDER, "KH"])

    def moves():
        yield from (scene.load(["KH"]), scene.load(ORDER[:3]), scene.pull())
        yield from (scene.push_back(), scene.cover(20), scene.finger(10), scene.pull())

    pictures = (picture for move in moves() for part in (scene.rest(7), move) for picture in part)
    enroller = enroll([*pictures, *scene.rest(7)], ORDER[:3], NoReader())
    assert enroller.deck().cards == tuple(ORDER[:3])


@pytest.mark.parametrize(
    ("dealt", "cause"),
    [
        ("3S 4S 6S 7S", "4 faces showed, not 5. A card was skipped"),
        slow("3S 4S 5S 4S 7S", "Face 4 is a repeat of face 2"),
        ("3S 4S 4S 6S 7S", "Face 3 is a repeat of face 2"),
        ("3S 4H 5S 6S 7S", "Face 2 should be the 4S, but it looks like a red card"),
        slow("3S 4S 5S 6S 7S 8S", "too many cards"),
    ],
)
def test_a_faulty_pass_is_refused_even_with_a_pack_that_the_builtin_reader_cannot_read(
    dealt, cause
):
    with pytest.raises(VisionError, match=cause):
        enroll(dealing(dealt.split()), ORDER, NoReader()).deck()


def test_two_cards_out_of_order_are_caught(builtin):
    with pytest.raises(VisionError, match="Face 2 should be the 4S, but it looks like the 5S"):
        enroll(dealing(["3S", "5S", "4S", "6S", "7S"]), ORDER, builtin).deck()


@pytest.mark.slow
def test_pips_alone_catch_a_rank_out_of_order():
    order = [rank + suit for suit in "HDS" for rank in "456"]
    with pytest.raises(VisionError, match=r"Face 8 should be the 5S.*another rank"):
        enroll(dealing([*order[:7], "6S", "5S"]), order, NoReader()).deck()


def test_a_shuffled_pass_doubts_only_what_was_not_read(builtin):
    enroller = enroll(dealing(["9C", "joker", "2H", "blank", "8D"]), None, builtin)
    assert [doubt.place for doubt in enroller.doubts] == [2, 4]
    enroller.name(2, "QS")
    with pytest.raises(VisionError, match="Another face"):
        enroller.name(4, "QS")
    enroller.name(4, None)
    assert (enroller.doubts, set(enroller.deck().cards)) == ([], {"9C", "QS", "2H", "8D"})


def test_two_faces_that_are_read_alike_are_both_doubted():
    class SeesOnlyTheAce:
        def read(self, face):
            return Reading("AS", 1.0)

    enroller = enroll(dealing(["AS", "2H"]), None, SeesOnlyTheAce())
    assert [(doubt.place, doubt.guess) for doubt in enroller.doubts] == [(1, "AS"), (2, "AS")]
