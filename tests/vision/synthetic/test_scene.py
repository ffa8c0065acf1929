import re
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import cv2
import numpy as np
import pytest

from vision.errors import VisionError
from vision.synthetic.films import write_video
from vision.synthetic.scene import DealerStyle, Scene
from vision.synthetic.stage import BoxShape, Stage

COLOURS = {"blue": (255, 0, 0), "green": (0, 255, 0), "red": (0, 0, 255)}
FACES = {name: np.full((70, 50, 3), colour, np.uint8) for name, colour in COLOURS.items()}
SMALL = Stage().sized(240, 180)
OUT_OF_THE_WAY = DealerStyle(touch_mm=(0, 0), heading_degrees=-90, waiting_mm=120)


def loaded(stage=SMALL, seed=0):
    scene = Scene(FACES, stage, seed, OUT_OF_THE_WAY)
    list(scene.load(list(COLOURS)))
    return scene


def shown(scene, frame=None):
    """The colours just inside the window's four corners."""
    frame = list(scene.rest(20))[-1] if frame is None else frame
    corners = scene.window_corners
    inside = np.rint(corners + 0.12 * (corners.mean(axis=0) - corners)).astype(int)
    return {name_of(frame[y, x]) for x, y in inside}


def name_of(pixel):
    _, middle, strongest = np.sort(pixel).tolist()
    return list(COLOURS)[pixel.argmax()] if strongest > 90 and middle < 25 else "other"


def test_pulls_show_the_cards_in_order_and_then_the_empty_box():
    scene, seen = loaded(), []
    while scene.cards:
        seen.append(shown(scene))
        list(scene.pull())
    assert [*seen, shown(scene)] == [{"blue"}, {"green"}, {"red"}, {"other"}]


def test_a_sliding_card_shares_the_window_with_the_next():
    scene = loaded()
    assert any({"blue", "green"} <= shown(scene, frame) for frame in scene.pull(8))


def test_a_double_pull_never_shows_the_second_card():
    scene = loaded()
    assert not any("green" in shown(scene, frame) for frame in scene.pull(8, count=2))
    assert shown(scene) == {"red"}


@pytest.mark.parametrize("action", ["cover", "push_back"])
def test_a_palm_or_a_push_disturbs_the_window_but_not_the_pack(action):
    scene = loaded()
    assert any(shown(scene, frame) != {"blue"} for frame in getattr(scene, action)(10))
    assert (shown(scene), scene.cards) == ({"blue"}, list(COLOURS))


def test_lifting_the_pack_out_empties_the_box():
    scene = loaded()
    list(scene.lift_out())
    assert (shown(scene), scene.cards) == ({"other"}, [])


def test_a_nudge_moves_the_window_and_its_corners_together():
    scene = loaded()
    before = scene.window_corners
    list(scene.nudge(25, -12))
    assert np.allclose(scene.window_corners - before, (25, -12), atol=0.01)
    assert shown(scene) == {"blue"}


def test_the_light_fades_by_degrees():
    levels = [frame.mean() for frame in loaded().relight((100, 100, 100), frames=5)]
    assert levels == sorted(levels, reverse=True)
    assert levels[-1] < 0.6 * levels[0]


@pytest.mark.parametrize("seed", range(8))
def test_any_stage_keeps_the_window_in_the_picture(seed):
    scene = loaded(Stage.random(seed))
    assert ((scene.window_corners > 0) & (scene.window_corners < scene.stage.optics.size_px)).all()


def test_the_default_box_is_the_one_in_the_drawings():
    cad = Path(__file__).parents[3] / "hardware" / "cad"
    text = "".join((cad / f"{name}.scad").read_text() for name in ("dimensions", "printing"))
    mm = {name: float(value) for name, value in re.findall(r"^(\w+) = ([\d.]+);", text, re.M)}
    box, slide = BoxShape(), mm["slide"]
    assert (box.lip_mm, box.back_mm, box.end_mm, box.nose_mm) == pytest.approx(
        (mm["lip"] - slide, mm["back_wall"] + slide, mm["end_wall"] + slide, mm["nose"] + slide)
    )
    assert (box.height_mm, box.lid_mm) == (mm["depth"] + mm["base_thickness"], mm["lid_thickness"])


def test_an_automatic_camera_brightens_an_empty_black_box():
    scene = loaded(replace(SMALL, optics=replace(SMALL.optics, automatic=True, card_share=0.8)))
    full, *_, empty = chain(islice(scene.rest(40), 39, None), scene.lift_out(), scene.rest(40))
    assert empty[:20, :20].mean() > 1.2 * full[:20, :20].mean()


def test_a_seed_fixes_the_frames_and_no_two_in_a_row_are_alike():
    first, again = (list(loaded(seed=3).rest(2)) for _ in range(2))
    assert np.array_equal(first, again)
    assert not np.array_equal(*first)


def test_impossible_moves_are_refused():
    with pytest.raises(ValueError, match="the pack holds 0"):
        list(Scene(FACES, SMALL).pull())
    with pytest.raises(ValueError, match="no face named 'pink'"):
        list(Scene(FACES, SMALL).load(["pink"]))


@pytest.mark.parametrize("name", ["deal.avi", "deal.mp4"])
def test_a_video_plays_back_every_frame(tmp_path, name):
    scene = loaded()
    write_video(tmp_path / name, scene.rest(7))
    video = cv2.VideoCapture(str(tmp_path / name))
    assert [shown(scene, video.read()[1]) for _ in range(7)] == [{"blue"}] * 7
    assert not video.read()[0]


def test_a_video_in_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(VisionError, match="Cannot write the video"):
        write_video(tmp_path / "absent" / "deal.avi", loaded().rest(1))
