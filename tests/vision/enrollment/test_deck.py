import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from faro_common.errors import InputError
from vision.enrollment.deck import Deck
from vision.errors import VisionError
from vision.pictures import to_jpeg
from vision.recognition.reader import EnrolledReader

VERSION_1 = Path(__file__).with_name("data") / "version-1.deck"
"""Never write this file again: every later release must open it as it is."""


def altered(members=None, **fields):
    content = io.BytesIO()
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(content, "w", 8) as new:
        files = {name: old.read(name) for name in old.namelist()}
        files["deck.json"] = json.dumps(json.loads(files["deck.json"]) | fields)
        for name, data in (files | (members or {})).items():
            if data is not None:
                new.writestr(name, data)
    return content.getvalue()


def test_a_deck_of_version_1_opens_and_reads(faces):
    deck = Deck.load(VERSION_1)
    assert deck.cards == ("AS", "5H", "KD", "TC")
    reader = EnrolledReader(deck)
    assert [reader.read(faces[card]).card for card in (*deck.cards, "4H")] == [*deck.cards, None]


def test_a_saved_deck_loads_with_the_same_bytes(faces, tmp_path):
    deck = Deck.of({card: faces[card] for card in ("QH", "2S")})
    deck.save(tmp_path / "new" / "my.deck")
    assert Deck.load(tmp_path / "new" / "my.deck").to_bytes() == deck.to_bytes()
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["my.deck"]


def test_unknown_fields_and_members_are_ignored():
    assert Deck.from_bytes(altered({"notes.txt": "x"}, maker="x")) == Deck.load(VERSION_1)


@pytest.mark.parametrize(
    ("members", "fields", "cause"),
    [
        ({}, {"version": 2}, "format 2.*Upgrade"),
        ({}, {"version": "1"}, "unknown version"),
        ({}, {"view": "edge"}, "unknown version or view"),
        ({}, {"format": "other"}, "something else"),
        ({}, {"cards": []}, "does not list cards"),
        ({}, {"cards": ["../AS"]}, "does not list cards"),
        ({"deck.json": None}, {}, "no deck.json"),
        ({"deck.json": "{"}, {}, "damaged"),
        ({"5H.jpg": None}, {}, "no 5H.jpg"),
        ({"5H.jpg": "text"}, {}, "cannot be decoded"),
        ({"5H.jpg": bytes(2**21)}, {}, "5H.jpg is over 1 MB"),
        ({"5H.jpg": to_jpeg(np.zeros((2000, 20, 3), np.uint8), 50)}, {}, "pixels a side"),
    ],
    ids=range(12),
)
def test_a_faulty_deck_is_refused_with_its_cause(members, fields, cause):
    with pytest.raises(VisionError, match=cause):
        Deck.from_bytes(altered(members, **fields))


def test_a_damaged_byte_is_refused_or_changes_nothing():
    good, refused = VERSION_1.read_bytes(), 0
    for place in [*range(0, len(good), 97), *range(len(good) - 300, len(good))]:
        damaged = good[:place] + bytes([good[place] ^ 0x5D]) + good[place + 1 :]
        try:
            assert Deck.from_bytes(damaged).to_bytes() == good
        except VisionError:
            refused += 1
    assert refused > 100


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "film.deck").open("wb") as file:
        file.truncate(2**33)
    with pytest.raises(VisionError, match="over 32 MB"):
        Deck.load(tmp_path / "film.deck")


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"my\.deck: cannot be written"):
        Deck.load(VERSION_1).save(tmp_path / "file" / "my.deck")
