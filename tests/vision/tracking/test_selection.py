from dataclasses import replace
from itertools import chain

import cv2
import numpy as np
import pytest

from tests.vision.filming import SMALL, scene_of, seeds, slow, staged
from tests.vision.tracking.rig import BARE, PACK, WIDE, Table, loaded_table
from vision.errors import VisionError
from vision.pictures import scaled
from vision.synthetic.scene import DealerStyle

pytestmark = pytest.mark.slow

EITHER = pytest.mark.parametrize("stage", [WIDE, BARE], ids=["box", "bare"])


def faces(shown):
    return [one for one in shown if not one.startswith("empty")]


@EITHER
def test_a_pack_that_is_carried_in_has_a_certain_soda(reader, stage):
    table = Table(reader, stage=stage, loaded=False)
    shown = table.play(table.rest(1), table.scene.carry_in(PACK, 25), table.rest(1))
    assert faces(shown)[0] == "5H loaded"
    assert table.pull() == ["4H pulled"]


@pytest.mark.parametrize("stage", [slow(WIDE, id="box"), pytest.param(BARE, id="bare")])
def test_piles_are_never_taken_for_the_next_pack(reader, stage):
    table = loaded_table(reader, stage)
    for _ in PACK:
        table.pull()
    assert faces(table.play(table.rest(6), table.scene.gather(), table.rest(1))) == []
    assert table.play(table.scene.load(PACK[::-1]), table.rest(0.6))[-1] == "AD loaded"
    assert table.pull() == ["9C pulled"]


@EITHER
@pytest.mark.parametrize("knock", [(4, -3, 0), (14, 10, 3), (60, 25, 8), (130, 0, 0)])
def test_the_pack_is_followed_when_the_camera_is_knocked(reader, stage, knock):
    table = loaded_table(reader, stage, pulls=1)
    shown = table.play(table.scene.nudge(*knock), table.rest(1))
    assert {one.split()[0] for one in shown} <= {"4H"}
    assert table.pull() == ["KS pulled"]
    assert table.aim_error() < 0.05


@EITHER
def test_a_pack_that_is_already_there_is_found(reader, stage):
    table = Table(reader, stage=stage, loaded=False)
    list(table.scene.load(PACK))
    assert table.play(table.rest(1)) == ["5H found"]


@EITHER
def test_a_deal_that_is_joined_late_has_no_soda_and_is_followed_among_its_piles(reader, stage):
    table = Table(reader, stage=stage, loaded=False)
    scene = table.scene
    list(chain(scene.load(PACK), scene.pull(), table.rest(), scene.pull(), table.rest(1)))
    shown = table.play(table.rest(1)) + table.pull() + table.pull()
    assert shown[-3:] == ["KS gap", "9C pulled", "AD pulled"]


def dark(pictures):
    return (picture // 30 for picture in pictures)


def torn(pictures):
    return (np.vstack([one[:150], np.full_like(one[150:], 128)]) for one in pictures)


@EITHER
@pytest.mark.parametrize(
    "spoil", [dark, torn, lambda pictures: ()], ids=["dark", "torn", "missing"]
)
def test_a_face_that_came_while_the_camera_was_blind_is_no_certain_soda(reader, stage, spoil):
    table = Table(reader, stage=replace(stage, piles=()), loaded=False)
    table.play(table.rest(1))
    unseen = list(chain(table.scene.load(PACK), table.rest(), table.scene.pull(), table.rest(1)))
    shown = list(spoil(unseen))
    table.play(shown)
    table.miss(unseen[len(shown) :])
    assert faces(table.play(table.rest(1))) == ["4H gap"]


def test_a_pull_under_a_palm_is_distinguished_from_a_cut_by_the_pile(reader):
    table = loaded_table(reader, WIDE)
    table.play(table.rest(1), list(table.scene.cover(30))[:20])
    list(chain(table.scene.pull(), table.rest(1)))
    shown = table.play(list(table.scene.cover(30))[10:], table.rest(1))
    assert shown == ["4H covered", "4H doubted"]


def test_a_hidden_first_pull_is_doubted_when_its_card_lands_later(reader):
    table = loaded_table(reader, WIDE)
    table.play(table.rest(1), list(table.scene.cover(30))[:20])
    unseen = list(chain(table.scene.pull(), table.rest(1)))
    no_pile_yet = [np.hstack([one[:, :270], unseen[0][:, 270:]]) for one in table.rest(0.5)]
    assert table.play(no_pile_yet)[-1] == "4H covered"
    assert table.play(table.rest(0.5)) + table.pull() == ["4H doubted", "KS pulled"]


@pytest.mark.parametrize(
    "stage",
    [WIDE, BARE, staged(WIDE, centre=(0.77, 0.5))],
    ids=["box", "bare pack", "a pile half out of the picture"],
)
@pytest.mark.parametrize("wait_s", [0, slow(0.2), slow(3)])
def test_a_deal_that_is_joined_at_any_moment_has_a_doubtful_soda(reader, stage, wait_s):
    table = Table(reader, stage=stage, loaded=False)
    scene = table.scene
    list(chain(scene.load(PACK), scene.pull(), table.rest(1)))
    shown = table.play(table.rest(0.2 + wait_s)) + table.pull()
    assert shown[-1] == "KS pulled"
    assert {"4H doubted", "4H gap"} & set(shown)


def test_a_camera_that_sees_only_a_pile_says_so(reader):
    cards = [rank + "S" for rank in "23456789TJQK"]
    stage = replace(staged(BARE, centre=(-0.08, 0.5)), piles=((130, 0),))
    table = Table(reader, cards, stage)
    table.play(*(chain(table.scene.pull(), table.rest(0.8)) for _ in cards[1:]))
    assert "Only a pile" in table.causes[0]


def test_given_corners_are_a_starting_point(reader):
    corners = (scene_of(PACK).window_corners + np.array([7, -5])).tolist()
    table = Table(reader, corners=corners)
    assert table.aim_error() < 0.04
    table.play(table.scene.nudge(40, 10), table.rest(1))
    assert table.pull() == ["4H pulled"]
    assert table.aim_error() < 0.04


def test_given_corners_that_no_longer_fit_give_way_to_the_box(reader):
    corners = (scene_of(PACK, WIDE).window_corners + np.array([300, 20])).tolist()
    table = Table(reader, stage=WIDE, corners=corners)
    assert table.pull() == ["4H pulled"]


def test_crossed_corners_are_refused(reader):
    with pytest.raises(VisionError, match="in order"):
        loaded_table(reader).pipeline.set_corners(((0, 0), (100, 100), (100, 0), (0, 100)))


def test_a_bare_table_has_no_pack(reader):
    table = Table(reader, stage=BARE, loaded=False)
    assert (table.play(table.rest(2)), table.pipeline.corners) == ([], None)


def test_a_camera_that_comes_back_at_another_size_is_followed(reader):
    table = loaded_table(reader, SMALL)
    larger = (
        cv2.resize(one, (640, 480))
        for one in chain(table.rest(1), table.scene.pull(), table.rest())
    )
    assert table.play(larger)[-1] == "4H pulled"


@EITHER
@pytest.mark.parametrize("knock", [(35, 0, 0), (0, 60, 0)])
def test_cards_dealt_while_a_knocked_pack_is_sought_are_not_lost(reader, stage, knock):
    table = loaded_table(reader, stage, pulls=1)
    scene = table.scene
    shown = table.play(
        scene.nudge(*knock), scene.pull(4), table.rest(0.22), scene.pull(4), table.rest(1.5)
    )
    assert shown[-1] in ("9C gap", "9C interrupted") or shown[-2:] == ["KS pulled", "9C pulled"]


def dealt_in_the_dark(reader):
    table = Table(reader, stage=replace(BARE, piles=()), loaded=False)
    scene = table.scene
    table.play(
        table.rest(1), dark(chain(scene.load(PACK), table.rest(), scene.pull(), table.rest(1)))
    )
    return table


@pytest.mark.parametrize("still", [False, True], ids=["trembling", "still"])
def test_blindness_is_remembered_while_a_hand_hides_the_pack(reader, still):
    table = dealt_in_the_dark(reader)
    palm = list(table.scene.cover(34))[2:]
    noise = np.random.default_rng(0).integers(0, 3, (60, *palm[0].shape), np.uint8)
    held = [cv2.add(palm[0], each) for each in noise] if still else []
    assert faces(table.play(held, palm, table.rest(1)))[0] == "4H gap"


def test_blindness_is_remembered_through_a_blurred_face_and_a_cut(reader):
    table = dealt_in_the_dark(reader)
    palm = list(table.scene.cover(21))
    blurred = (cv2.GaussianBlur(one, (0, 0), 2.5) for one in chain(table.rest(1.2), palm[:8]))
    assert faces(table.play(blurred, palm[8:], table.rest(1)))[-1] == "4H gap"


def test_blindness_casts_no_doubt_on_a_place_that_has_since_been_seen_bare(reader):
    table = Table(reader, stage=replace(BARE, piles=()), loaded=False)
    table.play(table.rest(1), dark(table.rest(1)), table.rest(3))
    assert faces(table.play(table.scene.load(PACK, 45), table.rest(1))) == ["5H loaded"]


@pytest.mark.parametrize("share", [0.15, slow(0.2), 0.3, slow(0.4), 0.6])
def test_a_bare_packs_top_card_does_not_take_the_region_with_it(reader, share):
    table = loaded_table(reader, BARE, pulls=1, dealer=DealerStyle(touch_mm=(-10, 36)))
    errors = []
    for picture in table.scene.pull(8, pause=(share, 25)):
        table.play([picture])
        errors.append(table.aim_error())
    assert max(errors) < 0.08


def test_a_bare_pack_is_followed_from_under_a_resting_finger(reader):
    table = loaded_table(reader, BARE, pulls=1, dealer=DealerStyle(waiting_mm=5))
    table.play(table.scene.nudge(-18, 8), table.rest(0.6))
    assert table.aim_error() < 0.08
    assert table.pull() == ["KS pulled"]


def test_a_hidden_bare_pack_is_not_found_again_in_a_pile_with_a_similar_card(reader):
    table = Table(reader, ["9D", "3S", "3C", "KS"], replace(BARE, piles=((110, 0),)))
    assert table.pull() + table.pull() == ["3S pulled", "3C pulled"]
    outline = cv2.convexHull(scaled(table.scene.window_corners, 1.5).astype(np.int32))
    cloth = (cv2.fillConvexPoly(one.copy(), outline, BARE.table) for one in table.rest(0.7))
    assert "3S" not in " ".join(table.play(cloth, table.rest(1)))
    assert table.pull() == ["KS pulled"]


@pytest.mark.parametrize("seed", seeds(8))
def test_clutter_is_neither_taken_for_the_pack_nor_casts_doubt_on_its_soda(reader, seed):
    table = Table(reader, stage=replace(BARE, clutter=25), seed=seed, loaded=False)
    shown = table.play(table.rest(1), table.scene.carry_in(PACK, 25), table.rest(1))
    shown = faces(shown + table.pull())
    assert (shown[0], shown[-1]) == ("5H loaded", "4H pulled")
    assert {one.split()[1] for one in shown}.isdisjoint({"gap", "interrupted"})


def test_a_mat_that_looks_like_a_box_gives_way_to_the_pack_on_it(reader):
    def on_a_mat(pictures):
        for picture in pictures:
            framed = cv2.copyMakeBorder(
                picture[:, 60:330], 40, 40, 120, 120, cv2.BORDER_CONSTANT, value=(30, 36, 30)
            )
            yield cv2.resize(framed, None, fx=1.2, fy=1.2)

    table = Table(reader, stage=replace(BARE, piles=()), loaded=False)
    assert table.play(on_a_mat(table.rest(1))) == ["empty found"]
    assert table.play(on_a_mat(chain(table.scene.load(PACK), table.rest(1)))) == ["5H loaded"]
    assert table.play(on_a_mat(chain(table.scene.pull(), table.rest()))) == ["4H pulled"]
