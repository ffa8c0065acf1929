"""The shipped model, on drawn packs whose styles it has not met and on real photographs."""

import csv
from dataclasses import replace

import cv2
import numpy as np
import pytest

from faro_common.cards import PACK
from tests.vision.filming import pack_in
from vision.capture.picture_files import load_picture
from vision.errors import VisionError
from vision.recognition.network.reader import SHIPPED_MODEL, BuiltinReader
from vision.recognition.stills import read_picture
from vision.synthetic.augmentation import HARSH, degrade, with_finger
from vision.synthetic.occluders import with_corner_cut, with_hand, with_lips
from vision.synthetic.packs.pack import Borrowed, draw_card, letter_index
from vision.synthetic.packs.style import (
    DANISH,
    DEFAULT,
    DUTCH,
    FRENCH,
    GERMAN,
    RUSSIAN,
    SWEDISH,
    Style,
)
from vision.synthetic.rng import Rng

PLAIN = replace(DEFAULT, size_px=(200, 280))
JUMBO = replace(
    PLAIN,
    index_x=0.13,
    index_width=0.16,
    index_height=0.17,
    index_pip_height=0.11,
    pip_height=0.12,
    pip_spread=(0.15, 0.23),
    panel=(0.27, 0.3),
)
CONTINENTAL = replace(PLAIN, corners=4, continental=True, index_height=0.085)
LETTERS = {
    "French": FRENCH,
    "German": GERMAN,
    "Dutch": DUTCH,
    "Swedish": SWEDISH,
    "Danish": DANISH,
    "Russian": RUSSIAN,
}
UNKNOWN = "Kx Ko Qu Da Ac Re Jo As KK C F L M N P U W X Z"
SKIN = (110, 140, 200)


@pytest.fixture(scope="module")
def reader():
    return BuiltinReader()


@pytest.fixture(scope="module")
def pack():
    return pack_in(PLAIN)


def read_all(reader, faces):
    """The cards that were refused. None may be misread."""
    answers = [(card, reader.read(face).card) for card, face in faces]
    assert [(card, read) for card, read in answers if read not in (card, None)] == []
    return [card for card, read in answers if read is None]


def named(reader, pictures):
    return [card for picture in pictures if (card := reader.read(picture).card)]


def covered(face, rows, columns):
    face = face.copy()
    face[rows, columns] = SKIN
    return face


def test_the_model_is_small():
    assert SHIPPED_MODEL.stat().st_size < 1_800_000


@pytest.mark.parametrize(
    "style",
    [PLAIN, JUMBO, *(replace(CONTINENTAL, letters=letters) for letters in LETTERS.values())],
    ids=["standard", "jumbo", *LETTERS],
)
def test_every_card_of_an_ordinary_pack_is_read(reader, style):
    assert read_all(reader, pack_in(style).items()) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda face: face[::-1, ::-1],
        lambda face: cv2.resize(face, (70, 98), interpolation=cv2.INTER_AREA),
        lambda face: cv2.resize(face, (900, 1260)),
        lambda face: (face * (0.45, 0.3, 0.2)).astype(np.uint8),
        lambda face: face[12:-12, 12:-12],
    ],
    ids=["upside down", "small", "large", "dim and blue", "under a lip"],
)
def test_how_a_card_is_shown_does_not_matter(reader, pack, change):
    assert read_all(reader, ((card, change(face)) for card, face in pack.items())) == []


@pytest.mark.parametrize(
    ("rows", "columns", "most_refused"),
    [
        (slice(0, 80), slice(0, 40), 6),
        (slice(115, 165), slice(78, 122), 13),
        (slice(0, 280), slice(0, 24), 13),
    ],
    ids=["an index", "the middle pip", "half of an index"],
)
def test_a_covered_part_causes_no_misreading(reader, pack, rows, columns, most_refused):
    faces = ((card, covered(face, rows, columns)) for card, face in pack.items())
    assert len(read_all(reader, faces)) <= most_refused


def test_bad_pictures_of_many_packs_are_mostly_read_and_never_misread(reader):
    rng = np.random.default_rng(0)
    faces = [
        (card, degrade(draw_card(card, Style.random(seed)), rng, HARSH))
        for seed, card in enumerate(PACK * 3)
    ]
    assert len(read_all(reader, faces)) < 0.15 * len(faces)


def test_a_card_whose_indices_contradict_its_pips_is_refused(reader):
    misprints = [("3S", "9"), ("TD", "4"), ("KH", "2"), ("6C", "Q")]
    faces = [
        draw_card(card, PLAIN, Borrowed(index=letter_index(rank, PLAIN)))
        for card, rank in misprints
    ]
    assert named(reader, faces) == []


@pytest.mark.parametrize("text", UNKNOWN.split())
def test_an_unknown_index_is_refused_whatever_it_resembles(reader, text):
    index = Borrowed(index=letter_index(text, PLAIN))
    assert named(reader, (draw_card(card, PLAIN, index) for card in ("AS", "JH", "QC", "KD"))) == []


def test_courts_that_are_numbered_as_in_finland_are_refused(reader):
    pack = pack_in(replace(PLAIN, letters=("1", "11", "12", "13")))
    assert read_all(reader, pack.items()) == [card for card in PACK if card[0] in "JQK"]


@pytest.mark.parametrize("style", [PLAIN, CONTINENTAL], ids=["two indices", "four indices"])
def test_a_mirrored_card_is_refused_unless_its_sign_is_symmetric(reader, style):
    mirrored = (draw_card(card, style)[:, ::-1] for card in PACK if card[0] not in "A8Q")
    assert named(reader, mirrored) == []


@pytest.mark.parametrize(
    ("cover", "most_refused"),
    [
        (lambda face, rng: with_hand(face, rng, 0.05, 0.2), 8),
        (lambda face, rng: with_hand(face, rng, 0.2, 0.4), 26),
        (with_corner_cut, 8),
        (with_lips, 8),
    ],
    ids=["fingers", "a hand", "the picture's edge", "lips"],
)
def test_a_partly_covered_card_is_mostly_read_and_never_misread(reader, pack, cover, most_refused):
    rng = Rng(0)
    faces = [(card, cover(face, rng)[0]) for card, face in [*pack.items()] * 2]
    assert len(read_all(reader, faces)) <= most_refused


def test_a_pack_without_indices_is_refused(reader):
    assert named(reader, pack_in(replace(PLAIN, corners=0)).values()) == []


@pytest.mark.parametrize("kind", ["joker", "back"])
def test_jokers_and_backs_are_refused(reader, kind):
    assert named(reader, (draw_card(kind, Style.random(seed)) for seed in range(40))) == []


@pytest.mark.parametrize("shift", [50, 100, 150])
def test_a_card_on_its_way_out_is_refused(reader, pack, shift):
    faces = list(pack.values())
    slid = (np.hstack([faces[n - 17][:, :shift], f[:, :-shift]]) for n, f in enumerate(faces))
    assert named(reader, slid) == []


def test_palms_smears_and_nothing_are_refused(reader, pack):
    rng = np.random.default_rng(0)
    palms = [with_finger(face, rng, 1.3, 1.1) for face in pack.values()]
    smears = [cv2.blur(face, (41, 1)) for face in pack.values()]
    blanks = [np.full((280, 200, 3), level, np.uint8) for level in (0, 128, 255)]
    noise = rng.integers(256, size=(280, 200, 3), dtype=np.uint8)
    assert named(reader, [*palms, *smears, *blanks, noise, noise[:1, :1]]) == []


@pytest.mark.parametrize("content", [None, b"", SHIPPED_MODEL.read_bytes()[:5000]], ids=range(3))
def test_a_missing_or_damaged_model_is_explained(tmp_path, content):
    model = tmp_path / "model.onnx"
    if content is not None:
        model.write_bytes(content)
    with pytest.raises(VisionError, match=r"model\.onnx is missing or damaged"):
        BuiltinReader(model)


@pytest.mark.parametrize(
    ("folder", "least_right"),
    [("deck-small", 50), ("deck-french-grey", 47), ("deck-kn", 48), ("backs", 0)],
)
def test_photographs_of_packs_that_were_not_trained_on(reader, samples, folder, least_right):
    folder = samples / "cards" / folder
    rows = list(csv.DictReader((folder / "labels.csv").read_text().splitlines()))
    read = [(r["card"], read_picture(reader, load_picture(folder / r["file"])).card) for r in rows]
    assert [(truth, card) for truth, card in read if card not in (truth, None)] == []
    assert sum(truth == card for truth, card in read) >= least_right
