import json
import random
import zipfile

import pytest

from faro_common.errors import InputError
from faro_hw.audit.log import bundle
from tests.audit.evening import SECOND
from tests.audit.tampering import entries_of, export, members_of, verify_path, zipped


@pytest.fixture(scope="module")
def honest(small_log, tmp_path_factory):
    return export(small_log, tmp_path_factory.mktemp("bundle") / "honest.zip")


def test_one_deal_comes_with_its_pictures_and_deck_and_no_others(evening, tmp_path):
    members = members_of(export(evening, tmp_path / "deal.zip", (2, 2)))
    pictures = {content[:2].decode() for name, content in members.items() if ".jpg" in name}
    assert set(SECOND[:5]) <= pictures and len(pictures) <= 7
    assert b"a deck file" in members.values()
    lines = [json.loads(line) for line in members["records.jsonl"].splitlines()]
    assert {line["entry"]["deal"] for line in lines} == {2}


@pytest.mark.parametrize("deals", [(4, 4), (3, 4), (0, 0), (10**30, 10**30)])
def test_a_deal_that_is_not_there_is_refused_and_nothing_is_written(evening, tmp_path, deals):
    with pytest.raises(InputError, match=r"there is no deal \d+. It holds deals 1 to 3"):
        export(evening, tmp_path / "deal.zip", deals)
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"records.jsonl": None}, "no records.jsonl"),
        ({"manifest.json": b"[]"}, "manifest.json cannot be read"),
        ({"manifest.json": b'{"format": 3}'}, "newer faro-hw"),
        ({"manifest.json": b" " * 10_001}, "over the limit"),
        ({"heads.jsonl": b"{}\n"}, "line 1 of heads.jsonl"),
        ({"records.jsonl": b" " * 9_000_000}, "a line over 4,000,000 bytes"),
    ],
)
def test_a_damaged_bundle_is_refused_with_the_cause(honest, tmp_path, change, message):
    members = {name: v for name, v in (members_of(honest) | change).items() if v is not None}
    with pytest.raises(InputError, match=message):
        verify_path(zipped(tmp_path / "damaged.zip", members, zipfile.ZIP_DEFLATED))


def test_an_oversized_picture_is_refused_unread(honest, tmp_path):
    members = members_of(honest)
    members[next(name for name in members if ".jpg" in name)] = bytes(1_000_001)
    with pytest.raises(InputError, match="over the limit of 1,000,000 bytes"):
        verify_path(zipped(tmp_path / "large.zip", members))


def test_a_bundle_that_would_unpack_to_too_much_is_refused_unread(honest, tmp_path):
    with zipfile.ZipFile(zipped(tmp_path / "bomb.zip", members_of(honest)), "a") as archive:
        archive.writestr("more", b"")
        archive.getinfo("more").file_size = bundle.MAX_BYTES
    with pytest.raises(InputError, match="over the limit for a bundle"):
        verify_path(tmp_path / "bomb.zip")


def test_a_huge_directory_is_refused_before_it_is_parsed(tmp_path):
    size = 50_000_000
    with (tmp_path / "many.zip").open("wb") as file:
        file.seek(size)
        file.write(b"PK\x05\x06" + bytes(8) + size.to_bytes(4, "little") + bytes(6))
    with pytest.raises(InputError, match="over the limit for a bundle"):
        verify_path(tmp_path / "many.zip")


def test_an_export_that_could_not_be_verified_is_not_made(evening, tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "MAX_FILES", 20)
    with pytest.raises(InputError, match="more than a bundle holds"):
        export(evening, tmp_path / "all.zip")
    assert not (tmp_path / "all.zip").exists()


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_bundle_with_two_files_of_one_name_is_refused(honest, tmp_path):
    with zipfile.ZipFile(zipped(tmp_path / "twice.zip", {"records.jsonl": b""}), "a") as archive:
        for name, content in members_of(honest).items():
            archive.writestr(name, content)
    with pytest.raises(InputError, match="two files of one name"):
        verify_path(tmp_path / "twice.zip")


def test_a_bundle_zipped_again_with_its_folders_still_verifies(honest, tmp_path):
    again = zipped(tmp_path / "again.zip", {"pictures/": b"", **members_of(honest)})
    assert verify_path(again) == verify_path(honest)


def test_a_cut_or_a_flipped_bit_never_crashes_and_never_passes_as_other_records(honest, tmp_path):
    rng, content, damaged = random.Random(1), honest.read_bytes(), tmp_path / "damaged.zip"
    refused = 0
    for trial in range(150):
        at = rng.randrange(len(content))
        flipped = bytes([content[at] ^ 1 << rng.randrange(8)]) + content[at + 1 :]
        damaged.write_bytes(content[:at] + (flipped if trial % 5 else b""))
        try:
            if verify_path(damaged).fault is None:
                assert entries_of(damaged) == entries_of(honest)
        except InputError:
            refused += 1
    assert refused > 75
