from dataclasses import replace
from itertools import chain

import cv2
import numpy as np
import pytest

from faro_hw.sim.scene import Look, Scene
from tests.vision.filming import SMALL, scene_of
from vision.capture.cameras import Frame
from vision.enrollment.deck import Deck
from vision.enrollment.folders import faces_in
from vision.enrollment.labels import read_labels
from vision.errors import VisionError
from vision.pictures import face_in_evidence, portrait
from vision.recognition.reader import EnrolledReader
from vision.settings import CameraSettings
from vision.sightings import MotionStarted, Sighting
from vision.watcher import Watcher

PACK = ["5H", "4H", "KS", "9C", "AD"]
THICK_WALLED = replace(SMALL, wall=0.3, scale=0.45, lip=0.05)
"""Its slit is too far from the window for a card to be seen sticking out."""


class Table:
    """A box under a watcher, with the first card settled."""

    def __init__(self, reader, cards=PACK, look=SMALL, fps=30, faces=None, **settings):
        self.scene = Scene(faces, look) if faces else scene_of(cards, look)
        self.watcher = Watcher(reader, CameraSettings(**settings))
        self.fps, self.frame, self.events = fps, 0, []
        self.opening = self.play(self.rest(0.4), self.scene.load(cards), self.rest(0.4))

    def rest(self, seconds=0.3):
        return self.scene.rest(round(seconds * self.fps))

    def play(self, *moves, frozen=False):
        """Returns the sightings that the moves gave."""
        self.events = []
        for picture in chain(*moves):
            self.events += self.watcher.see(
                Frame(picture, self.frame, self.frame / self.fps, frozen)
            )
            self.frame += 1
        return [event for event in self.events if isinstance(event, Sighting)]

    def miss(self, *moves):
        self.frame += sum(1 for _ in chain(*moves))

    def pull(self, frames=5, count=1):
        return self.play(self.scene.pull(frames, count), self.rest())

    def aim_error_px(self):
        found, true = np.array(self.watcher.corners), self.scene.window_corners
        return np.linalg.norm(found[:, None] - true, axis=2).min(axis=1).max()


@pytest.fixture
def table(reader):
    return Table(reader)


def shown(sightings):
    return [sighting.card or sighting.shows for sighting in sightings]


def test_the_empty_box_shows_and_then_the_loaded_pack(table):
    assert shown(table.opening) == ["empty", "5H"]
    assert not table.opening[1].slid


def test_a_card_at_rest_is_told_once(table):
    table.play(table.rest(2))
    assert table.events == []


def test_a_pull_stirs_and_settles_within_three_frames(table):
    clear_from = table.frame + 5
    [sighting] = table.pull(5)
    assert isinstance(table.events[0], MotionStarted)
    assert (sighting.card, sighting.slid, sighting.same_face) == ("4H", True, False)
    assert clear_from <= sighting.frame <= clear_from + 3
    assert sighting.blind_s < 0.4


def test_the_evidence_is_small_and_reads_the_same(table, reader):
    [sighting] = table.pull()
    again = reader.read(face_in_evidence(sighting.picture))
    assert (again.card, again.confidence) == (sighting.card, sighting.confidence)
    assert len(sighting.picture) <= 20_000


@pytest.mark.parametrize(
    ("changes", "fps"),
    [
        ({"angle_degrees": 90, "lip": 0.06, "box": (60, 150, 190)}, 30),
        ({"angle_degrees": 217, "perspective": 0.18, "scale": 0.55}, 15),
        ({"box": (28, 28, 28), "felt": (150, 170, 190), "light": (0.4, 0.5, 0.6)}, 60),
        ({"size_px": (720, 1280), "scale": 0.5, "noise": 5}, 10),
    ],
    ids=["brass", "askew", "dim", "tall"],
)
def test_any_box_and_camera_give_the_pack_in_order(reader, changes, fps):
    table = Table(reader, look=replace(SMALL, **changes), fps=fps)
    seen = [sighting for _ in PACK for sighting in table.pull(max(3, fps // 6))]
    assert shown([table.opening[-1], *seen]) == [*PACK, "empty"]
    assert table.aim_error_px() < 2.5


def test_a_slow_pull_gives_nothing_until_the_card_is_out(table):
    assert shown(table.pull(60)) == ["4H"]


def test_a_card_that_leaves_before_it_has_settled_is_still_seen(table):
    scene = table.scene
    assert shown(table.play(scene.pull(), scene.rest(1), scene.pull(), table.rest())) == PACK[1:3]


@pytest.mark.parametrize("reach", [0.15, 0.33, 0.6])
def test_a_card_pushed_out_and_back_is_the_same_card(table, reach):
    [sighting] = table.play(table.scene.push_back(14, reach), table.rest())
    assert (sighting.card, sighting.same_face, sighting.left) == ("5H", True, False)


@pytest.mark.parametrize("second", ["4H", "joker"])
def test_no_face_is_lost_when_dealt_cards_lie_against_the_box(reader, second):
    table = Table(reader, ["5H", second, "KS", "9C"], replace(SMALL, pile_gap=0.0))
    seen = [sighting.card for _ in range(3) for sighting in table.pull()]
    assert seen == ["4H" if second == "4H" else None, "KS", "9C"]


def test_a_knock_is_followed_in_a_box_as_pale_as_the_cards(reader):
    table = Table(reader, look=replace(SMALL, box=(238, 242, 244)))
    table.play(table.scene.nudge(9, 6), table.rest())
    assert shown(table.pull()) == ["4H"]
    assert table.aim_error_px() < 2


def test_the_same_card_twice_running_is_two_cards(reader):
    [sighting] = Table(reader, ["5H", "5H"]).pull()
    assert (sighting.card, sighting.left) == ("5H", True)


def test_a_palm_is_a_blind_spell_and_never_an_unknown_face(table):
    [sighting] = table.play(table.scene.cover(45), table.rest())
    assert (sighting.card, sighting.same_face, sighting.slid) == ("5H", True, False)
    assert 1.2 < sighting.blind_s < 1.7


def test_a_finger_on_the_middle_pip_does_not_make_a_five_a_four(table):
    assert set(shown(table.play(table.scene.finger(40), table.rest()))) <= {"5H"}


@pytest.mark.parametrize("knock", [(4, -3, 0), (25, 15, 6)])
def test_the_window_is_followed_when_the_camera_is_knocked(table, knock):
    assert set(shown(table.play(table.scene.nudge(*knock), table.rest()))) <= {"5H"}
    assert shown(table.pull()) == ["4H"]
    assert table.aim_error_px() < 2


def test_a_change_of_light_is_no_news(table):
    assert table.play(table.scene.relight((0.35, 0.45, 0.6)), table.rest()) == []
    assert shown(table.pull()) == ["4H"]


@pytest.mark.parametrize("stranger", ["joker", "blank"])
def test_an_unknown_face_is_told_once_it_has_lain_clear(reader, stranger):
    table = Table(reader, ["5H", stranger, "KS"])
    assert table.play(table.scene.pull(), table.rest(0.1)) == []
    assert shown(table.play(table.rest(1))) == ["unknown"]
    assert shown(table.pull()) == ["KS"]


def test_lifting_the_pack_out_shows_the_empty_box(table):
    [sighting] = table.play(table.scene.lift_out(), table.rest())
    assert (sighting.shows, sighting.slid) == ("empty", False)


@pytest.mark.parametrize("fault", ["missing", "frozen", "repeated"])
def test_a_pull_behind_bad_frames_comes_with_its_blind_spell(table, fault):
    last = next(table.scene.rest(1))
    table.play([last])
    unseen = list(chain(table.scene.pull(), table.rest(0.6)))
    if fault == "missing":
        table.miss(unseen)
    else:
        table.play([last] * len(unseen), frozen=fault == "frozen")
    [sighting] = table.play(table.rest())
    assert (sighting.card, sighting.slid) == ("4H", False)
    assert sighting.blind_s > 0.7


def test_a_few_dropped_frames_are_no_blind_spell(table):
    table.miss(table.rest(0.2))
    assert table.pull()[0].blind_s < 0.4


def test_the_last_of_a_card_is_no_face_to_a_fast_camera(samples):
    labelled = read_labels(samples / "cards" / "deck-small")
    faces = faces_in({each.card: each.path for each in labelled if each.card == "KC"})
    table = Table(EnrolledReader(Deck.of(faces)), ["KC"], Look.random(8014), 60, faces)
    for frames in range(13, 19):
        assert shown(table.pull(frames)) == ["empty"]
        table.play(table.scene.load(["KC"]), table.rest())


def test_given_corners_are_kept(reader):
    corners = (scene_of(PACK).window_corners + 1).tolist()
    table = Table(reader, corners=corners)
    assert shown(table.pull()) == ["4H"]
    assert np.allclose(table.watcher.corners, portrait(corners))


def test_crossed_corners_are_refused(table):
    with pytest.raises(VisionError, match="in order"):
        table.watcher.set_corners(((0, 0), (100, 100), (100, 0), (0, 100)))


def test_a_bare_table_has_no_window(reader):
    watcher, felt = Watcher(reader, CameraSettings()), np.full((240, 320, 3), 70, np.uint8)
    assert [watcher.see(Frame(felt, index, index / 3)) for index in range(3)] == [[]] * 3
    assert watcher.corners is None


def test_a_card_whose_pips_pass_for_the_last_ones_moved_is_not_lost(samples):
    labelled = read_labels(samples / "cards" / "deck-small")
    faces = faces_in({each.card: each.path for each in labelled})
    pack = ["6S", "7S", "7H", "6H", "KH"]
    table = Table(EnrolledReader(Deck.of(faces)), pack, THICK_WALLED, faces=faces)
    assert [card for _ in pack[1:] for card in shown(table.pull())] == pack[1:]


def test_a_card_held_part_way_out_of_a_thick_walled_box_is_no_news(reader):
    table = Table(reader, ["6C", "7C"], THICK_WALLED)
    pictures = list(table.scene.push_back(10, 0.45))
    held = [*pictures[:5], *[pictures[4]] * 10, *pictures[5:]]
    assert shown(table.play(held, table.rest())) == ["6C"]


def would_hold(sighting):
    return sighting.skipped or sighting.blind_s > 0.4


def grainy(pictures, level):
    rng = np.random.default_rng(0)
    for picture in pictures:
        yield (picture + rng.normal(0, level, picture.shape)).clip(0, 255).astype(np.uint8)


def under_a_finger(pictures, thickness_px):
    for picture in pictures:
        yield cv2.line(picture.copy(), (160, 0), (160, 240), (120, 150, 205), thickness_px)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda pictures: grainy(pictures, 25),
        lambda pictures: grainy(pictures, 45),
        lambda pictures: under_a_finger(pictures, 40),
    ],
    ids=["noise", "heavy noise", "finger"],
)
def test_a_card_that_never_settled_is_not_passed_over_in_silence(table, spoil):
    scene = table.scene
    spoiled = spoil(chain(scene.pull(), table.rest(0.17), scene.pull()))
    [sighting] = table.play(spoiled, table.rest())
    assert sighting.card == "KS"
    assert would_hold(sighting)


def test_a_card_that_a_slow_camera_showed_once_is_not_passed_over_in_silence(reader):
    table = Table(reader)
    for move in (table.scene.pull(), table.scene.pull()):
        table.miss(move)
        assert table.play(table.scene.rest(1)) == []
    [sighting] = table.play(table.rest())
    assert (sighting.card, sighting.skipped) == ("KS", True)


@pytest.mark.parametrize(("frozen_from", "thawed_at"), [(0, 2), (2, 2), (2, 5)])
def test_a_freeze_that_begins_or_ends_in_a_pull_is_a_blind_spell(table, frozen_from, thawed_at):
    pictures = [*table.rest(), *table.scene.pull(5), *table.rest(0.5), *table.scene.pull(5)]
    start, end = 9 + frozen_from, len(pictures) - 5 + thawed_at
    pictures[start:end] = [pictures[start - 1]] * (end - start)
    [sighting] = table.play(pictures, table.rest())
    assert sighting.card == "KS"
    assert would_hold(sighting)


def test_frames_that_go_missing_in_a_pull_are_a_blind_spell(table):
    pull = list(table.scene.pull(5))
    table.play(pull[:3])
    table.miss(pull[3:], table.rest(0.8), table.scene.pull())
    [sighting] = table.play(table.rest())
    assert sighting.card == "KS"
    assert sighting.blind_s > 0.9


def test_a_still_scene_with_no_noise_is_no_freeze(reader):
    table = Table(reader)
    for card in PACK[1:]:
        still = [next(table.scene.rest(1))] * 40
        [sighting] = table.play(still, table.scene.pull(4), table.scene.rest(4))
        assert (sighting.card, would_hold(sighting)) == (card, False)


def test_a_finger_that_rests_and_then_pulls_hides_no_card(table):
    [sighting] = table.play(table.scene.finger(20), table.scene.pull(), table.rest())
    assert (sighting.card, would_hold(sighting)) == ("4H", False)


def test_a_card_bleached_by_glare_is_not_the_empty_box(table):
    window = table.scene.window_corners.astype(np.int32)
    bleached = [
        cv2.fillConvexPoly(cv2.convertScaleAbs(picture, alpha=2), window, (255, 255, 255))
        for picture in table.rest(0.6)
    ]
    assert "empty" not in shown(table.play(bleached, table.rest()))
