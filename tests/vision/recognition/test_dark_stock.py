"""Packs with light print on black cards."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from faro_common.cards import PACK
from tests.vision.filming import pack_in
from vision.enrollment.deck import Deck
from vision.enrollment.folders import enroll_folder
from vision.enrollment.pass_checks import EnrolledFace, first_misplaced, repeat_of
from vision.pictures import FACE_SIZE, evidence_of, portrait
from vision.recognition.reader import EnrolledReader
from vision.synthetic.augmentation import HARSH, ORDINARY, degrade
from vision.synthetic.packs.pack import draw_card
from vision.synthetic.packs.style import DEFAULT

WHITE = replace(DEFAULT, size_px=FACE_SIZE)
GOLD = (235, 170, 60)
BLACK = replace(WHITE, paper=(38, 34, 36), black=(235, 230, 225), red=GOLD)
SOME = ("3S", "4H", "5D", "9C", "KS")


@pytest.fixture(scope="module")
def pack():
    return pack_in(BLACK)


@pytest.fixture(scope="module")
def reader(pack):
    return EnrolledReader(Deck.from_bytes(Deck.of(pack).to_bytes()))


def on_table(face, level):
    return cv2.copyMakeBorder(face, 70, 90, 200, 180, cv2.BORDER_CONSTANT, value=[level] * 3)


def passed(face):
    corners = portrait(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * FACE_SIZE)
    return EnrolledFace(evidence_of(face, corners), None)


@pytest.mark.parametrize(("conditions", "least_right"), [(ORDINARY, 51), (HARSH, 42)])
def test_a_degraded_black_card_is_read_or_refused(reader, pack, conditions, least_right):
    rng = np.random.default_rng(0)
    read = {c: reader.read(degrade(f[7:-7, 7:-7], rng, conditions)).card for c, f in pack.items()}
    assert {card: name for card, name in read.items() if name not in (card, None)} == {}
    assert sum(card == name for card, name in read.items()) >= least_right


def test_white_cards_and_an_empty_black_box_are_not_of_a_black_pack(reader):
    empty = np.random.default_rng(0).integers(20, 40, (280, 200, 3), np.uint8)
    assert {reader.read(face).card for face in (*pack_in(WHITE).values(), empty)} == {None}


def test_a_black_card_that_was_not_enrolled_is_not_taken_for_its_neighbour(pack):
    absent = PACK[::3]
    reader = EnrolledReader(Deck.of({c: face for c, face in pack.items() if c not in absent}))
    assert {reader.read(pack[card]).card for card in absent} == {None}


@pytest.mark.parametrize(
    ("style", "photograph"),
    [
        (BLACK, lambda face: face),
        (BLACK, np.rot90),
        (BLACK, lambda face: on_table(face, 200)),
        (WHITE, lambda face: on_table(face, 30)),
    ],
    ids=["cropped", "cropped and sideways", "on a light table", "white on a black table"],
)
def test_a_folder_is_enrolled_with_the_right_stock(tmp_path, style, photograph):
    for card in SOME:
        cv2.imwrite(str(tmp_path / f"{card}.png"), photograph(draw_card(card, style)))
    deck, warnings = enroll_folder(tmp_path)
    reader = EnrolledReader(deck)
    assert (reader.dark_stock, warnings) == (style is BLACK, [])
    assert tuple(reader.read(draw_card(card, style)).card for card in SOME) == SOME


def test_a_pass_of_an_all_gold_pack_is_checked_by_its_pips():
    faces = [passed(face) for face in pack_in(replace(BLACK, black=GOLD)).values()]
    assert first_misplaced(faces, PACK) is None
    assert (repeat_of(faces[20], faces[:20]), repeat_of(faces[4], faces[:20])) == (None, 4)
    faces[3], faces[8] = faces[8], faces[3]
    assert first_misplaced(faces, PACK) == (3, "a card of another rank")


def test_the_photographed_black_pack_is_enrolled_and_read(samples):
    deck, warnings = enroll_folder(samples / "cards" / "deck-black")
    assert (deck.missing, warnings) == ((), [])
    reader, rng = EnrolledReader(deck), np.random.default_rng(0)
    read = [reader.read(degrade(deck.picture(card)[7:-7, 7:-7], rng)).card for card in PACK]
    assert all(name in (card, None) for card, name in zip(PACK, read, strict=True))
    assert read.count(None) <= 2
