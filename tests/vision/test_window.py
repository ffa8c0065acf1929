"""Each seed gives a box, a camera and a light in which an outline can mislead."""

from itertools import islice
from random import Random

import pytest

from benchmarks.pulls import Deal, deals_for, faces_of
from faro_hw.sim.scene import Look, Scene
from tests.vision.filming import scene_of
from vision.enrollment.deck import Deck
from vision.enrollment.folders import faces_in
from vision.enrollment.labels import read_labels
from vision.enrollment.passes import Enroller
from vision.names import SORTED_PACK
from vision.pictures import portrait
from vision.recognition.reader import EnrolledReader
from vision.settings import CameraSettings
from vision.sightings import Sighting
from vision.watcher import Watcher
from vision.window import distance_between, facing_as, find_window


def aim_error(found, scene):
    """In widths of the window."""
    true = portrait(scene.window_corners)
    return distance_between(facing_as(portrait(found), true), true)


@pytest.mark.parametrize("seed", [11, 29, 45, 92, 189, 271, 282])
def test_no_side_of_the_window_strays_to_the_box_or_the_print(seed):
    card = SORTED_PACK[seed % 52]
    scene = scene_of([card], Look.random(seed), seed)
    list(scene.load([card], 2))
    assert aim_error(find_window(next(scene.rest(1))), scene) < 0.015


@pytest.mark.parametrize(
    ("seed", "pack", "fps"),
    [
        pytest.param(343, "deck-antique", 25, id="half of a court is no window"),
        pytest.param(324, "webcam-enroll", 60, id="nor are the fingers that load the box"),
        pytest.param(4019, "deck-four-index", 60, id="a hand on a black box is no face"),
        pytest.param(945, "webcam-enroll", 30, id="a sliding card's edge is no knock"),
    ],
)
def test_the_first_cards_are_not_lost_to_a_false_window(samples, seed, pack, fps):
    cards = Random(seed).sample(SORTED_PACK, 3)
    labelled = read_labels(samples / "cards" / pack)
    faces = faces_in({each.card: each.path for each in labelled if each.card in cards})
    scene, enroller = Scene(faces, Look.random(seed), seed), Enroller(CameraSettings(), cards)
    for frame in Deal(scene, cards, fps, Random(seed)).frames():
        enroller.see(frame)
    assert enroller.done == 3
    assert aim_error(enroller.corners, scene) < 0.015


@pytest.mark.usefixtures("samples")
def test_a_window_that_followed_a_card_part_way_out_comes_back():
    pack, _, deal = deals_for(4010, rough=True)
    watcher = Watcher(EnrolledReader(Deck.of(faces_of(pack))), CameraSettings())
    events = [event for frame in islice(deal.frames(), 290) for event in watcher.see(frame)]
    assert [event.card for event in events if isinstance(event, Sighting)][-2:] == ["3D", "2H"]
    assert aim_error(watcher.corners, deal.scene) < 0.015
