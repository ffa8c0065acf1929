from dataclasses import replace

import cv2
import numpy as np
import pytest

from faro_common.cards import PACK
from tests.vision.filming import pack_in
from vision.synthetic.packs.pack import Borrowed, draw_card, letter_index
from vision.synthetic.packs.style import (
    DEFAULT,
    DUTCH,
    ENGLISH,
    FRENCH,
    GERMAN,
    RUSSIAN,
    SWEDISH,
    Style,
)

BARE = replace(DEFAULT, corners=0)


def marks(face):
    return cv2.connectedComponents((face[:, :, 1] < 128).astype(np.uint8))[0] - 1


def inked_corners(face):
    corners = face[:90, :50], face[:90, -50:], face[-90:, -50:], face[-90:, :50]
    return [bool((corner[:, :, 1] < 128).any()) for corner in corners]


def test_a_pack_has_52_different_faces_of_the_size_asked():
    pack = pack_in(replace(DEFAULT, size_px=(100, 140)))
    assert tuple(pack) == PACK
    assert len({face.tobytes() for face in pack.values()}) == 52
    assert {face.shape for face in pack.values()} == {(140, 100, 3)}


@pytest.mark.parametrize("usual_layout", [True, False])
def test_a_spot_card_has_as_many_pips_as_its_rank(usual_layout):
    style = replace(BARE, usual_layout=usual_layout)
    assert [marks(draw_card(rank + "D", style)) for rank in "23456789T"] == list(range(2, 11))


def test_only_hearts_and_diamonds_are_red():
    middles = {suit: draw_card("3" + suit)[210, 150] for suit in "SHDC"}
    assert [suit for suit, (_, _, red) in middles.items() if red > 128] == ["H", "D"]


@pytest.mark.parametrize(
    ("corners", "inked"), [(0, [False] * 4), (2, [True, False, True, False]), (4, [True] * 4)]
)
def test_indices_stand_in_the_corners_that_the_style_gives(corners, inked):
    assert inked_corners(draw_card("2S", replace(DEFAULT, corners=corners))) == inked


def test_courts_are_lettered_in_the_styles_language():
    signs = [
        " ".join(Style(letters=letters).sign_of(rank) for rank in "A7TJQK")
        for letters in (ENGLISH, FRENCH, GERMAN, DUTCH, SWEDISH, RUSSIAN)
    ]
    assert signs == [
        "A 7 10 J Q K",
        "1 7 10 V D R",
        "A 7 10 B D K",
        "A 7 10 B V H",
        "E 7 10 Kn D K",
        "T 7 10 B Д K",
    ]


def test_a_misprint_has_one_ranks_indices_and_anothers_pips():
    misprint = draw_card("3H", borrowed=Borrowed(index=letter_index("9", DEFAULT)))
    assert np.array_equal(misprint[:, :55], draw_card("9H")[:, :55])
    assert np.array_equal(misprint[:, 60:-60], draw_card("3H")[:, 60:-60])


@pytest.mark.parametrize("card", ["AS", "QH", "TC", "joker", "back"])
def test_a_seed_fixes_the_style(card):
    first, again, other = (draw_card(card, Style.random(seed)) for seed in (5, 5, 6))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_an_unknown_card_is_named_in_the_error():
    with pytest.raises(ValueError, match="'1X' cannot be drawn"):
        draw_card("1X")
