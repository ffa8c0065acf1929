import shutil

import cv2
import numpy as np
import pytest

from tests.support import faro_hw
from tests.vision.filming import command, dealing, drawn_faces, refusal_in
from vision.capture.picture_files import load_picture
from vision.enrollment.deck import Deck
from vision.enrollment.labels import read_labels
from vision.recognition.templates.matching import same_face
from vision.synthetic.films import write_video


def test_a_video_is_enrolled_with_progress_and_a_warning_of_what_is_missing(tmp_path):
    write_video(tmp_path / "pass.mp4", dealing(["2S", "9H", "KD"]))
    result = command(
        "enroll", tmp_path / "pass.mp4", "--out", tmp_path / "d", "--order", "2s 9h kd"
    )
    assert (result.status, result.out) == (0, "")
    assert "1/3 2S\n2/3 9H\n3/3 KD\n" in result.err
    assert "missing and will be refused: AS 3S" in result.err
    assert Deck.load(tmp_path / "d").cards == ("2S", "9H", "KD")


def test_a_failed_pass_leaves_the_old_deck(tmp_path):
    write_video(tmp_path / "pass.mp4", dealing(["AS", "2S", "4S"]))
    (tmp_path / "d").write_text("old")
    result = command("enroll", tmp_path / "pass.mp4", "--out", tmp_path / "d")
    assert "Face 3 should be the 3S, but it looks like the 4S" in refusal_in(result)
    assert (tmp_path / "d").read_text() == "old"


@pytest.mark.parametrize(
    ("typed", "cards"),
    [("11x\nq♠\n", ("QS", "2H", "9C")), ("none\n", ("2H", "9C")), ("", ("2H", "9C"))],
)
def test_a_shuffled_pass_asks_only_about_the_doubtful_face(tmp_path, typed, cards):
    write_video(tmp_path / "pass.mp4", dealing(["9C", "joker", "2H"]))
    result = command(
        "enroll", tmp_path / "pass.mp4", "--out", tmp_path / "d", "--shuffled", typed=typed
    )
    questions = {line[:20] for line in result.err.splitlines() if line.startswith("Which")}
    assert questions == {"Which card is face 2"}
    assert Deck.load(tmp_path / "d").cards == cards


def test_a_folder_with_one_card_under_two_names_gets_a_warning(tmp_path):
    for name, card in (("2S", "2S"), ("3S", "2S"), ("ten_of_hearts", "TH")):
        cv2.imwrite(str(tmp_path / f"{name}.png"), drawn_faces()[card])
    result = command("enroll", tmp_path, "--out", tmp_path / "d")
    assert result.status == 0
    assert "3S may be refused" in result.err
    assert "TH may be refused" not in result.err


def test_a_panel_in_a_courts_picture_is_not_enrolled_as_the_card(samples, tmp_path):
    for each in read_labels(samples / "cards" / "art-english"):
        if each.card in ("JH", "QH", "KH"):
            shutil.copy(each.path, tmp_path / f"{each.card}{each.path.suffix}")
    assert command("enroll", tmp_path, "--out", tmp_path / "d").status == 0
    [queen] = tmp_path.glob("QH.*")
    assert same_face(Deck.load(tmp_path / "d").picture("QH"), load_picture(queen))


def test_a_missing_camera_gives_one_line_and_no_noise_from_opencv(tmp_path):
    result = faro_hw("enroll", "/dev/video987", "--out", tmp_path / "d")
    [message] = result.stderr.splitlines()
    assert result.returncode == 2
    assert "Camera /dev/video987 cannot be opened" in message


def test_bad_sources_each_get_one_message(tmp_path):
    def refusal(source, *flags):
        return refusal_in(command("enroll", source, "--out", tmp_path / "d", *flags))

    assert "names no picture" in refusal(tmp_path)
    (tmp_path / "AS.jpg").write_text("no picture")
    assert "AS.jpg cannot be read" in refusal(tmp_path)
    assert "no camera or video file" in refusal(tmp_path / "absent.mp4")
    write_video(tmp_path / "felt.mp4", [np.full((120, 160, 3), 70, np.uint8)] * 3)
    assert "No box's window" in refusal(tmp_path / "felt.mp4")
    assert "not both" in refusal(tmp_path / "felt.mp4", "--shuffled", "--order", "SHDC")
    assert "overwrite the source" in refusal(tmp_path / "d")
    assert not (tmp_path / "d").exists()


def test_swapped_labels_get_a_warning_that_names_each_file(tmp_path):
    for label, card in {"5H": "6H", "6H": "5H", "KS": "KS", "2C": "2C"}.items():
        cv2.imwrite(str(tmp_path / f"{label}.png"), drawn_faces()[card])
    result = command("enroll", tmp_path, "--out", tmp_path / "d")
    assert result.status == 0
    assert "5H.png is labelled 5H, but looks like the 6H" in result.err
    assert "6H.png is labelled 6H, but looks like the 5H" in result.err
    assert result.err.count("is labelled") == 2
