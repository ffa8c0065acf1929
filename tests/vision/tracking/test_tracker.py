from dataclasses import replace
from itertools import chain

import cv2
import numpy as np
import pytest

from tests.vision.filming import SMALL, seeds, slow, staged
from tests.vision.tracking.rig import BARE, PACK, WIDE, Table, loaded_table
from vision.locating.inspector import Inspector
from vision.pictures import face_in_evidence
from vision.sightings import MotionStarted
from vision.synthetic.scene import DealerStyle
from vision.synthetic.stage import BoxShape, HandShape, Lighting

SKIN = (105, 140, 195)
WOOD = BoxShape(SKIN, SKIN, "wood", 30, 2, 5, 5, 5, fittings=False)
SILVER = replace(WOOD, colour=(225, 228, 232), floor=(205, 208, 212), finish="metal")
PULLED = ["4H pulled", "KS pulled", "9C pulled", "AD pulled", "empty pulled"]


@pytest.fixture
def table(reader):
    return loaded_table(reader)


def ends_in_a_gap(shown, card):
    return shown[-1] in (f"{card} gap", f"{card} interrupted")


def test_the_empty_box_shows_and_then_the_loaded_pack(table):
    assert table.opening == ["empty found", "5H loaded"]


def test_a_card_at_rest_is_reported_once(table):
    table.play(table.rest(2))
    assert table.events == []


def test_a_pull_is_announced_and_settles_within_three_frames(table):
    clear_from = table.frame + 6
    assert table.pull(6) == ["4H pulled"]
    assert isinstance(table.events[0], MotionStarted)
    assert clear_from - 1 <= table.sightings[0].frame <= clear_from + 3


def test_the_evidence_is_small_and_reads_the_same(table, reader):
    table.pull()
    [sighting] = table.sightings
    again = reader.read(face_in_evidence(sighting.picture))
    assert (again.card, again.confidence) == (sighting.card, sighting.confidence)
    assert len(sighting.picture) <= 20_000


@pytest.mark.parametrize(
    ("stage", "others"),
    [
        pytest.param(BARE, {}, id="no box"),
        slow(replace(WIDE, box=SILVER), {"dealer": DealerStyle(creep_mm=1.5)}, id="creeping"),
        slow(
            replace(WIDE, box=WOOD, table=SKIN, table_finish="wood", hands=HandShape(SKIN)),
            {},
            id="box, table and hand of one colour",
        ),
        slow(staged(roll_degrees=217, tilt_degrees=45), {"fps": 15}, id="askew"),
        slow(staged(stretch=1.33, automatic=True), {"fps": 60}, id="stretched"),
        slow(staged(size_px=(720, 1280), noise=6, exposure=0.4), {"fps": 10}, id="dim"),
        slow(replace(SMALL, lighting=Lighting(flicker=0.1, shadow=0.55)), {}, id="bands"),
        slow(replace(WIDE, piles=((92, 0), (-100, 0))), {}, id="carried across the box"),
        slow(SMALL, {"dealer": DealerStyle(waiting_mm=5)}, id="a finger waits on the card"),
    ],
)
def test_any_table_gives_the_pack_in_order(reader, stage, others):
    table = Table(reader, stage=stage, **others)
    assert table.opening[-1] == "5H loaded"
    shown = [one for _ in PACK for one in table.pull(max(3, round(table.scene.fps / 5)))]
    assert [one for one in shown if one.split()[1] not in ("pushed_back", "unmoved")] == PULLED
    assert table.aim_error() < 0.06


def test_a_slow_pull_shows_no_new_card_until_the_card_is_out(table):
    assert table.pull(60) in (["4H pulled"], ["5H pushed_back", "4H pulled"])


@pytest.mark.parametrize("stage", [SMALL, BARE], ids=["box", "bare"])
@pytest.mark.parametrize("share", [slow(0.25), 0.5, 0.75])
def test_a_card_that_stops_part_way_is_no_unknown_face(reader, stage, share):
    shown = loaded_table(reader, stage).pull(8, pause=(share, 30))
    assert shown in (["4H pulled"], ["5H pushed_back", "4H pulled"])


@pytest.mark.parametrize("reach", [0.33, 0.5, 0.7])
def test_a_card_pushed_out_and_back_is_the_same_card(table, reach):
    assert table.play(table.scene.push_back(14, reach), table.rest()) == ["5H pushed_back"]


@pytest.mark.parametrize("stage", [SMALL, BARE], ids=["box", "bare"])
@pytest.mark.parametrize("card", ["5H", slow("AD"), "KS", slow("TC")])
def test_the_same_card_twice_running_is_two_cards(reader, stage, card):
    assert Table(reader, [card, card], stage).pull() == [f"{card} pulled"]


@pytest.mark.parametrize("seed", seeds(4))
def test_cards_that_look_alike_are_each_counted(reader, seed):
    cards = ["3S", "3C", "3D", "3H", "QD", "KS"]
    table = Table(reader, cards, seed=seed, fps=10)
    shown = [one.split()[0] for _ in cards[1:] for one in table.pull(1)]
    assert shown == cards[1:]


def test_a_palm_is_a_blind_period_and_never_an_unknown_face(table):
    assert table.play(table.scene.cover(45), table.rest()) == ["5H returned"]


def test_another_face_after_a_palm_is_not_taken_for_one_pull(table):
    assert table.play(table.scene.load(PACK[2:], 30), table.rest()) == ["KS covered"]


def test_a_finger_on_the_middle_pip_does_not_make_a_five_a_four(table):
    assert set(table.play(table.scene.finger(40), table.rest())) <= {"5H unmoved"}
    assert table.pull() == ["4H pulled"]


def test_a_finger_that_rests_and_then_pulls_hides_no_card(table):
    assert table.play(table.scene.finger(20), table.scene.pull(), table.rest()) == ["4H pulled"]


def test_a_change_of_light_is_not_reported(table):
    assert table.play(table.scene.relight((90, 115, 150)), table.rest()) == []
    assert table.pull() == ["4H pulled"]


@pytest.mark.parametrize("unknown", ["joker", "blank"])
def test_an_unknown_face_is_reported_once_it_has_lain_clear(reader, unknown):
    table = Table(reader, ["5H", unknown, "KS"])
    assert table.play(table.scene.pull(), table.rest(0.1)) == []
    assert table.play(table.rest(2.5)) == ["unknown pulled"]
    assert table.pull() == ["KS pulled"]


def test_an_unknown_face_under_a_finger_is_reported_when_it_leaves(reader):
    table = Table(reader, ["5H", "joker", "KS"], dealer=DealerStyle(waiting_mm=5))
    assert table.pull() + table.pull() == ["unknown pulled", "KS pulled"]


def test_lifting_the_pack_out_shows_the_empty_box(table):
    assert table.play(table.scene.lift_out(30), table.rest()) == ["empty covered"]


@pytest.mark.parametrize("fault", ["missing", "frozen", "repeated"])
def test_a_pull_behind_bad_frames_is_a_gap(table, fault):
    last = next(table.scene.rest(1))
    table.play([last])
    unseen = list(chain(table.scene.pull(), table.rest(0.6)))
    if fault == "missing":
        table.miss(unseen)
    else:
        table.play([last] * len(unseen), frozen=fault == "frozen")
    assert table.play(table.rest()) == ["4H gap"]


@pytest.mark.parametrize("start", range(0, 30, 3))
def test_a_blind_period_exactly_as_long_as_the_setting_is_no_gap(table, start):
    table.play(table.scene.rest(start))
    table.miss(table.scene.pull(5), table.scene.rest(6))
    assert table.play(table.rest()) == ["4H changed"]


def test_a_few_dropped_frames_are_no_blind_period(table):
    table.miss(table.rest(0.2))
    assert table.pull()[-1] == "4H pulled"


def grainy(pictures, level=45):
    rng = np.random.default_rng(0)
    for picture in pictures:
        yield (picture + rng.normal(0, level, picture.shape)).clip(0, 255).astype(np.uint8)


def under_an_arm(pictures):
    return (cv2.line(one.copy(), (150, 0), (150, 240), SKIN, 60) for one in pictures)


def blurred(pictures):
    return (cv2.GaussianBlur(picture, (0, 0), 6) for picture in pictures)


@pytest.mark.parametrize("spoil", [grainy, under_an_arm, blurred])
def test_a_card_that_is_poorly_seen_is_not_passed_over_unreported(table, spoil):
    scene = table.scene
    shown = table.play(spoil(chain(scene.pull(), table.rest(0.17), scene.pull())), table.rest())
    faces = [one.split()[0] for one in shown]
    assert ends_in_a_gap(shown, "KS") or "KS covered" in shown or faces[0] in ("4H", "unknown")


def test_a_card_that_a_slow_camera_shows_once_is_counted(reader):
    table = Table(reader, fps=10)
    scene = table.scene
    shown = table.play(scene.pull(2), scene.rest(1), scene.pull(2), table.rest())
    assert shown == ["4H pulled", "KS pulled"]


@pytest.mark.parametrize(("frozen_from", "resumed_at"), [(0, 2), (2, 2), (2, 5)])
def test_a_freeze_that_begins_or_ends_in_a_pull_is_a_gap(table, frozen_from, resumed_at):
    pictures = [*table.rest(0.3), *table.scene.pull(5), *table.rest(0.5), *table.scene.pull(5)]
    start, end = 9 + frozen_from, len(pictures) - 5 + resumed_at
    pictures[start:end] = [pictures[start - 1]] * (end - start)
    assert ends_in_a_gap(table.play(pictures, table.rest()), "KS")


def test_a_fast_dealers_whole_card_within_the_blind_setting_is_a_gap(table):
    pictures = [*table.scene.pull(4), *table.scene.rest(6), *table.scene.pull(4)]
    table.play(pictures[:2])
    table.miss(pictures[2:12])
    assert ends_in_a_gap(table.play(pictures[12:], table.rest()), "KS")


def test_a_still_scene_with_no_noise_is_no_freeze(reader):
    table = Table(reader, stage=staged(noise=0))
    for card in PACK[1:]:
        assert table.play(table.rest(1.5), table.scene.pull(), table.rest())[-1] == f"{card} pulled"


def test_a_card_bleached_by_glare_is_not_the_empty_box(table):
    window = table.scene.window_corners.astype(np.int32)
    bleached = [
        cv2.fillConvexPoly(cv2.convertScaleAbs(picture, alpha=2), window, (255, 255, 255))
        for picture in table.rest(0.6)
    ]
    table.play(bleached, table.rest())
    assert [sighting.card for sighting in table.sightings] == ["5H"]


def test_a_change_of_reader_has_the_face_read_again(reader, table):
    table.pipeline.reader = reader
    assert table.play(table.rest()) == ["5H unmoved"]


@pytest.mark.parametrize("resumed_at", [-9, -4, 3], ids=["at rest", "in a pull", "after a pull"])
def test_a_freeze_is_a_gap_though_compression_keeps_changing_its_pixels(reader, resumed_at):
    table = Table(reader, ["9C", "4H", "KS"])
    pictures = [*table.rest(0.3), *table.scene.pull(), *table.rest(0.6), *table.scene.pull(6)]
    end, rng = len(pictures) + resumed_at, np.random.default_rng(0)
    pictures += table.rest(0.6)
    ripples = rng.random((end - 9, *pictures[0].shape)) < 0.02
    pictures[9:end] = [cv2.add(pictures[8], ripple.astype(np.uint8)) for ripple in ripples]
    assert ends_in_a_gap(table.play(pictures)[:1], "4H" if resumed_at < -6 else "KS")


def test_one_long_freeze_does_not_excuse_the_next(table):
    table.play([next(table.scene.rest(1))] * 90, table.rest())
    pictures = [*table.rest(0.3), *table.scene.pull(5), *table.rest(0.5), *table.scene.pull(5)]
    pictures[9:-4] = [pictures[8]] * (len(pictures) - 13)
    assert ends_in_a_gap(table.play(pictures, table.rest()), "KS")


def test_similar_cards_that_each_show_in_one_frame_are_both_counted(reader):
    table, shown = Table(reader, ["9D", "3S", "3C"], fps=5), []
    for _ in range(2):
        list(chain(table.scene.pull(), table.scene.rest(3)))
        shown += table.play(table.scene.rest(1))
    shown += table.play(table.rest(1))
    assert [one.split()[0] for one in shown] == ["3S", "3C"]


@pytest.mark.parametrize("seed", seeds(3))
def test_a_black_glove_over_a_black_box_is_not_the_empty_box(reader, seed):
    black = (14, 14, 14)
    stage = replace(
        staged(WIDE, exposure=0.5),
        box=replace(WOOD, colour=black, floor=black, finish="plain"),
        hands=HandShape(black, relief=0),
        table=(150, 160, 150),
    )
    table = Table(reader, stage=stage, seed=seed)
    table.pull()
    assert table.play(table.scene.cover(45), table.rest()) == ["4H returned"]
    table.play(table.scene.lift_out(30), table.rest(1))
    assert [sighting.shows for sighting in table.sightings] == ["empty"]


@pytest.mark.parametrize("stage", [WIDE, BARE], ids=["box", "bare"])
@pytest.mark.parametrize("fps", [15, slow(20), slow(30)])
@pytest.mark.slow
def test_a_card_carried_back_across_is_neither_counted_nor_hides_a_duplicate(reader, stage, fps):
    cards = ["5H", "KS", "9C", "9C", "AD", "4H"]
    table = Table(reader, cards, replace(stage, piles=((-100, 0),)), fps=fps)
    shown = [one for _ in cards[1:] for one in table.pull(round(fps / 4))]
    moves = [one for one in shown if one.split()[1] not in ("pushed_back", "unmoved")]
    assert moves == [f"{card} pulled" for card in cards[1:]]


def test_a_finger_on_a_read_card_costs_few_inspections(table, monkeypatch):
    inspect, inspections = Inspector.inspect, []
    monkeypatch.setattr(Inspector, "inspect", lambda *args: inspections.append(1) or inspect(*args))
    table.pull()
    inspections.clear()
    table.play(*(table.scene.finger(1, (0.45 + 0.03 * (at % 4), 0.92)) for at in range(40)))
    assert 0 < len(inspections) < 8
