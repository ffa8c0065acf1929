import json
from collections import Counter

import cv2
import numpy as np
import PIL.Image
import pytest

from tests.vision.filming import command, drawn_faces, refusal_in, scene_of
from vision.enrollment.deck import Deck
from vision.enrollment.labels import read_labels


@pytest.fixture
def deck(tmp_path):
    Deck.of({card: drawn_faces()[card] for card in ("7H", "8H", "QS")}).save(tmp_path / "my.deck")
    return tmp_path / "my.deck"


def lines_of(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_a_card_is_read_cropped_on_a_table_or_in_a_box(deck, tmp_path):
    faces, scene = drawn_faces(), scene_of(["QS"])
    list(scene.load(["QS"]))
    turn = cv2.getRotationMatrix2D((100, 140), 50, 0.8) + np.array([[0, 0, 130], [0, 0, 60]])
    pictures = {
        "cropped.png": np.rot90(faces["7H"]),
        "table.jpg": cv2.warpAffine(faces["8H"], turn, (480, 400), borderValue=(60, 90, 40)),
        "box.jpg": next(scene.rest(1)),
        "joker.png": faces["joker"],
        "speck.png": faces["7H"][:1, :1],
    }
    paths = [str(tmp_path / name) for name in pictures]
    for path, picture in zip(paths, pictures.values(), strict=True):
        cv2.imwrite(path, picture)
    result = command("read", "--deck", deck, "--json", *paths)
    assert result.status == 0
    assert [line["file"] for line in lines_of(result)] == paths
    assert [line["card"] for line in lines_of(result)] == ["7H", "8H", "QS", None, None]
    assert all(0 <= line["confidence"] <= 1 for line in lines_of(result))


@pytest.mark.parametrize(("mode", "name"), [("L", "a.jpg"), ("CMYK", "a.jpg"), ("P", "a.png")])
def test_any_kind_of_picture_file_is_read(deck, tmp_path, mode, name):
    PIL.Image.fromarray(drawn_faces()["7H"][..., ::-1]).convert(mode).save(tmp_path / name)
    assert command("read", "--deck", deck, tmp_path / name).out.startswith(f"{tmp_path / name}: 7H")


def test_an_unreadable_picture_gets_one_message_and_the_rest_are_read(deck, tmp_path):
    good, bad = tmp_path / "good.jpg", tmp_path / "bad.jpg"
    cv2.imwrite(str(good), drawn_faces()["7H"])
    bad.write_bytes(good.read_bytes()[:900])
    result = command("read", "--deck", deck, "--json", bad, good)
    assert "bad.jpg cannot be read" in refusal_in(result)
    assert [line["card"] for line in lines_of(result)] == [None, "7H"]


def test_an_absent_or_enormous_picture_gets_one_message(deck, tmp_path):
    assert "No such file" in refusal_in(command("read", "--deck", deck, tmp_path / "a.png"))
    PIL.Image.new("1", (9000, 8000)).save(tmp_path / "a.png")
    assert "64 megapixels" in refusal_in(command("read", "--deck", deck, tmp_path / "a.png"))


def test_a_damaged_deck_gets_one_message(deck):
    deck.write_bytes(deck.read_bytes()[:-40])
    assert "my.deck is damaged" in refusal_in(command("read", "--deck", deck, "any.jpg"))


@pytest.mark.parametrize(
    ("enrolled", "tested", "least_right"),
    [
        ("webcam-enroll", "webcam-test", 0.995),
        ("feeder-enroll", "feeder-test", 0.98),
        ("two-cameras-phone", "two-cameras-pi", 50 / 51),
    ],
)
def test_real_photographs_are_read_and_none_wrongly(
    samples, tmp_path, enrolled, tested, least_right
):
    cards, deck = samples / "cards", tmp_path / "my.deck"
    assert command("enroll", cards / enrolled, "--out", deck).status == 0
    known = Deck.load(deck).cards
    pictures = read_labels(cards / tested) + read_labels(cards / "backs")
    lines = lines_of(command("read", "--deck", deck, "--json", *(each.path for each in pictures)))
    read = [(each.card, line["card"]) for each, line in zip(pictures, lines, strict=True)]
    assert [(truth, card) for truth, card in read if card not in (truth, None)] == []
    right = Counter(truth == card for truth, card in read if truth in known)
    assert right[True] >= least_right * right.total()
