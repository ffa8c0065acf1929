from itertools import islice

import cv2
import numpy as np
import pytest

from faro_common.cards import PACK
from vision.errors import VisionError
from vision.recognition.network.reader import THRESHOLD, BuiltinReader
from vision.recognition.network.views import FACE_PX, NO_SIGN, SIGNS, UNKNOWN_SIGN
from vision.synthetic.packs.pack import draw_card
from vision.synthetic.packs.style import Style
from vision.synthetic.rng import Rng
from vision.training.artwork import FOLDERS, Artwork, load_artwork
from vision.training.reader.faces import NO_CARD, Example
from vision.training.reader.photographing import framed
from vision.training.reader.recipe import Tally, check, examples
from vision.training.reader.typefaces import HELD_OUT, TRAINED_ON, find_typefaces


def first(count, seed=0, artwork=None, misprinted=0.0):
    return list(islice(examples(seed, artwork or Artwork(), (), misprinted), count))


def pictures(stream):
    return np.array([example.picture for example in stream])


def test_a_seed_fixes_the_stream():
    assert np.array_equal(pictures(first(42)), pictures(first(42)))
    assert not np.array_equal(pictures(first(5)), pictures(first(5, seed=1)))


def test_the_labels_of_a_card_agree_and_a_non_card_has_no_reading():
    stream = first(105)
    cards = [example for example in stream if example.card]
    assert 0.5 < len(cards) / len(stream) < 0.9
    for example in cards:
        assert example.card == "A23456789TJQK"[example.rank] + "SHDC"[example.suit]
        assert example.card[0] in "ATJQK" or set(example.signs) <= {
            SIGNS.index(example.card[0]),
            NO_SIGN,
        }
    assert any(example.rank == NO_CARD for example in stream)
    assert {example.picture.shape for example in stream} == {(*FACE_PX[::-1], 3)}


def test_a_misprinted_card_has_no_right_reading():
    faces = [e for e in first(63, misprinted=1) if 1 <= e.rank <= 8]
    misprints = [e for e in faces if not set(e.signs) <= {SIGNS.index(str(e.rank + 1)), NO_SIGN}]
    assert misprints
    assert {example.card for example in misprints} == {None}


def test_a_card_with_an_unknown_index_has_no_right_reading():
    assert {example.card for example in first(105) if UNKNOWN_SIGN in example.signs} == {None}


def test_an_index_is_labelled_as_none_at_the_end_that_is_covered():
    face = np.full((280, 200, 3), 255, np.uint8)
    face[11:42, 6:30] = face[-42:-11, -30:-6] = (255, 0, 255)
    rng, shown = Rng(0), {0: [], NO_SIGN: []}
    for _ in range(300):
        example = framed(Example(face, (0, 0)), rng)
        blue, green, red = np.moveaxis(example.picture.astype(int), -1, 0)
        ink = np.minimum(blue, red) - green > 60
        if len(set(example.signs)) == 2:
            for sign, half in zip(example.signs, np.vsplit(ink, 2), strict=True):
                shown[sign].append(half.sum())
    assert len(shown[0]) > 20
    assert np.mean(shown[NO_SIGN]) < 0.5 * np.mean(shown[0])


def test_only_freely_licensed_folders_are_learnt_from(samples, tmp_path):
    assert set(FOLDERS) == {"art-classic", "art-english", "art-jumbo", "deck-four-index"}
    for folder in FOLDERS:
        (tmp_path / folder).symlink_to(samples / "cards" / folder)
    artwork = load_artwork(tmp_path)
    assert sorted(face.card for face in artwork.faces) == sorted(PACK * len(FOLDERS))
    assert not np.array_equal(pictures(first(46, artwork=artwork)), pictures(first(46)))


def test_a_missing_picture_is_named(tmp_path):
    folder = tmp_path / FOLDERS[0]
    folder.mkdir()
    cv2.imwrite(str(folder / "ace.png"), draw_card("AS"))
    (folder / "labels.csv").write_text("file,card\nace.png,AS\ngone.png,2S\n")
    with pytest.raises(VisionError, match=r"there is no picture 'gone\.png'"):
        load_artwork(tmp_path)


def test_only_the_packages_that_lack_a_typeface_are_asked_for(tmp_path):
    (tmp_path / "a.ttf").touch()
    (tmp_path / "b.otf").touch()
    assert find_typefaces({"one": "b.otf a.ttf"}, tmp_path) == {
        "one": [tmp_path / "b.otf", tmp_path / "a.ttf"]
    }
    with pytest.raises(VisionError, match="apt install two`"):
        find_typefaces({"one": "a.ttf", "two": "b.otf c.ttf"}, tmp_path)


def test_no_held_out_typeface_is_trained_on():
    assert not set(" ".join(TRAINED_ON.values()).split()) & set(" ".join(HELD_OUT.values()).split())


def test_a_check_counts_each_kind_of_answer():
    seven, back = draw_card("7H", Style()), draw_card("back")
    labelled = [(seven, "7H"), (back, "7H"), (seven, "8H"), (back, None), (seven, None)]
    stream = [
        Example(picture, card=card)
        for times, (picture, card) in enumerate(labelled, 1)
        for _ in range(times)
    ]
    assert check(BuiltinReader(), stream, [THRESHOLD]) == [Tally(THRESHOLD, 1, 2, 3, 4, 5)]
