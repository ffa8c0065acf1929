"""The command and verify.html are held to the same bundles, honest and tampered with."""

import json
import random
import shutil
import zipfile
from dataclasses import replace

import pytest
from cryptography.exceptions import InvalidSignature

from faro_hw.audit.backup.copying import backup
from faro_hw.audit.backup.pruning import prune
from faro_hw.audit.backup.restoring import restore
from faro_hw.audit.log import keys
from faro_hw.audit.log.bundle import MAX_BYTES
from faro_hw.audit.log.chain import fingerprint
from faro_hw.records.format.commands import EndDeal
from tests.audit import second_verifier
from tests.audit.tampering import entries_of, export, flip_picture, members_of, verify_path, zipped
from tests.audit.verify.forging import (
    body_of,
    chained_anew,
    export_redacted,
    honest_members,
    key_of,
    lines_of,
    signed_anew,
    with_heads,
    with_manifest,
    withheld,
)
from tests.audit.verify.verifiers import assert_fails, assert_passes, by_command
from tests.released.unpacking import RELEASED, unpack_table
from tests.table.bench import EMPTY, TableHarness, shuffled

PUBLIC = {"player": None}


@pytest.fixture(scope="module")
def honest(small_log):
    return honest_members(small_log)


@pytest.fixture(params=[None, (1, 1), (2, 2)], ids=["whole", "first deal", "last deal"])
def members(request, small_log):
    return honest_members(small_log, request.param)


@pytest.fixture
def fails(verifier, tmp_path):
    def fails(members, why="", **evidence):
        assert_fails(verifier, zipped(tmp_path / "altered.zip", members), why, **evidence)

    return fails


@pytest.fixture
def fails_twice(fails, verifier, tmp_path):
    """With the command, the verifier that was written from the docs must also refuse it."""

    def fails_twice(members, why=""):
        fails(members, why)
        if verifier is by_command:
            with pytest.raises((AssertionError, InvalidSignature, LookupError, ValueError)):
                second_verifier.verify_bundle(tmp_path / "altered.zip")

    return fails_twice


def with_line(members, at, line):
    lines = lines_of(members)
    return members | {"records.jsonl": b"".join([*lines[:at], line, *lines[at + 1 :]])}


# Honest bundles


@pytest.mark.parametrize("deals", [None, (1, 1), (2, 2), (3, 3), (2, 3), (0, 1)])
def test_any_export_passes(verifier, dealt_evening, tmp_path, deals):
    bundle = export(dealt_evening, tmp_path / "bundle.zip", deals)
    said = assert_passes(verifier, bundle, key=key_of(dealt_evening))
    assert ("with deal 3 open" in said) == (deals is None or deals[1] == 3)


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_bundle_zipped_again_with_its_folders_passes(verifier, honest, tmp_path, compression):
    members = {"pictures/": b"", **dict(reversed(honest.items()))}
    said = assert_passes(verifier, zipped(tmp_path / "again.zip", members, compression))
    assert said == verifier(zipped(tmp_path / "honest.zip", honest))


def test_a_bundle_with_the_zip64_fields_of_a_huge_one_passes(
    verifier, honest, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 10)
        bundle = zipped(tmp_path / "zip64.zip", honest)
    assert b"PK\x06\x06" in bundle.read_bytes()
    assert_passes(verifier, bundle)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A table of format 1, with its own bundle, and `mixed.zip` from dealing on in format 2."""
    folder = unpack_table(tmp_path_factory.mktemp("released"))
    with TableHarness(folder / "data") as bench:
        bench.resolve("name_card", shuffled(99)[3])
        bench.do(EndDeal())
        bench.cover(EMPTY)
        bench.deal(shuffled(1)[:5])
    export(bench.data, folder / "mixed.zip")
    return folder


def test_released_and_mixed_bundles_pass(verifier, released, tmp_path):
    key = keys.read_public_key(released / "table.pub")
    assert_passes(verifier, RELEASED / "deals.zip")
    assert_passes(verifier, released / "deals.zip", key=key)
    assert "deals 1 to 23" in assert_passes(verifier, released / "mixed.zip", key=key)
    older = with_manifest(honest_members(released / "data", (22, 23)), format=1)
    assert_fails(verifier, zipped(tmp_path / "older.zip", older), "format 2 cannot stand here")


# Altered without the key


@pytest.mark.parametrize(
    "altered",
    [
        lambda lines, at: [*lines[:at], lines[at].replace(b"main", b"mein"), *lines[at + 1 :]],
        lambda lines, at: lines[:at] + lines[at + 1 :],
        lambda lines, at: lines[: at + 1] + lines[at:],
        lambda lines, at: [*lines[:at], *lines[at + 1 :], lines[at]] if lines[at + 1 :] else [],
    ],
    ids=["changed", "removed", "repeated", "moved"],
)
@pytest.mark.parametrize("name", ["records.jsonl", "heads.jsonl"])
def test_any_line_altered_fails(fails_twice, members, name, altered):
    lines = lines_of(members, name)
    for at in range(len(lines)):
        content = b"".join(altered(lines, at))
        if content == members[name]:  # A head does not name the table.
            content = content.replace(lines[at], lines[at].replace(b'"seq": ', b'"seq": 1'))
        fails_twice(members | {name: content})


def test_a_change_with_the_hashes_worked_out_anew_fails(fails_twice, small_log, honest):
    body = body_of(lines_of(honest)[4]).replace(b"main", b"mein")
    fails_twice(chained_anew(small_log, {5: body}), "not what was signed")


def test_a_bundle_cut_back_to_a_checkpoint_fails_though_all_else_fits(fails_twice, members):
    manifest, heads = json.loads(members["manifest.json"]), lines_of(members, "heads.jsonl")
    kept = next(at for at, head in enumerate(heads, start=1) if b"checkpoint" in head)
    manifest["last"] = json.loads(heads[kept - 1])["record"]
    lines = lines_of(members)[: manifest["last"] - manifest["first"] + 1]
    cut = {name: v for name, v in members.items() if name[-68:-4].encode() in b"".join(lines)}
    cut["manifest.json"], cut["heads.jsonl"] = json.dumps(manifest), b"".join(heads[:kept])
    cut["records.jsonl"] = b"".join(lines)
    fails_twice(cut, "cut short")


def test_any_picture_or_deck_altered_fails(fails_twice, members):
    names = [name for name in members if "/" in name]
    for name, other in zip(names, names[1:] + names[:1], strict=True):
        without = {kept: content for kept, content in members.items() if kept != name}
        fails_twice(without, "is missing")
        fails_twice(members | {name: members[other], other: members[name]}, "has been changed")
        fails_twice(members | {f"pictures/{'0' * 64}.jpg": members[name]}, "has been added")


def test_no_field_of_the_manifest_goes_unchecked(fails_twice, members):
    manifest = json.loads(members["manifest.json"])
    for change in (
        {"first": manifest["first"] + 1},
        {"last": manifest["last"] + 1},
        {"last": manifest["last"] - 1},
        {"previous_hash": "1" * 64},
        {"public_key": "1" * 64},
        {"tip": manifest["tip"] | {"pruned": 9}},
    ):
        fails_twice(with_manifest(members, **change))


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"tip": None}, "may be cut short"),
        ({"public_key": "key"}, "key that came with the log is damaged"),
        ({"first": "1"}, "manifest.json cannot be read"),
        ({"approved": True}, "manifest.json cannot be read"),
        ({"redaction": {"player": 1}}, "manifest.json cannot be read"),
        ({"format": 3}, "newer faro-hw"),
    ],
)
def test_a_malformed_manifest_fails(fails, honest, change, why):
    fails(with_manifest(honest, **change), why)


# Damaged zips


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"records.jsonl": None}, "no records.jsonl"),
        ({"manifest.json": b"[]"}, "manifest.json cannot be read"),
        ({"manifest.json": b'{"format": 3}'}, "newer faro-hw"),
        ({"manifest.json": b" " * 10_001}, "over the limit"),
        ({"heads.jsonl": b"{}\n"}, "line 1 of heads.jsonl"),
        ({"restores.jsonl": b"{}\n"}, "line 1 of restores.jsonl"),
        ({"records.jsonl": b" " * 9_000_000}, "a line over 4,000,000 bytes"),
        ({"records.jsonl": b"", "heads.jsonl": b""}, "cut short"),
        ({"notes.txt": b""}, "has been added"),
    ],
)
def test_a_damaged_bundle_is_refused_with_the_cause(verifier, honest, tmp_path, change, why):
    members = {name: v for name, v in (honest | change).items() if v is not None}
    assert_fails(verifier, zipped(tmp_path / "damaged.zip", members, zipfile.ZIP_DEFLATED), why)


def test_an_oversized_picture_is_refused_unread(verifier, honest, tmp_path):
    members = honest | {next(name for name in honest if ".jpg" in name): bytes(1_000_001)}
    bundle = zipped(tmp_path / "large.zip", members, zipfile.ZIP_DEFLATED)
    assert_fails(verifier, bundle, "over the limit of 1,000,000 bytes")


@pytest.mark.parametrize(
    ("field", "value", "why"),
    [
        ("file_size", MAX_BYTES, "over the limit for a bundle"),
        ("file_size", 10, "a damaged one"),
        ("CRC", 1, "a damaged one"),
        ("flag_bits", 1, "encrypted"),
        ("compress_type", zipfile.ZIP_BZIP2, "packed in another way"),
        ("filename", "records.jsonl", "two files of one name"),
    ],
)
def test_a_false_listing_is_refused(verifier, honest, tmp_path, field, value, why):
    with zipfile.ZipFile(tmp_path / "false.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in honest.items():
            archive.writestr(name, content)
        setattr(archive.getinfo("heads.jsonl"), field, value)
    assert_fails(verifier, tmp_path / "false.zip", why)


def test_a_huge_directory_is_refused_before_it_is_parsed(verifier, tmp_path):
    end = b"PK\x05\x06" + bytes(8) + (16_000_001).to_bytes(4, "little") + bytes(6)
    # The command reads as far as the directory's start, which must then be in the file.
    (tmp_path / "many.zip").write_bytes(bytes(16_000_001 * (verifier is by_command)) + end)
    assert_fails(verifier, tmp_path / "many.zip", "over the limit for a bundle")


@pytest.mark.parametrize("content", [b"", b"PK", b"<!doctype html>" * 100], ids=len)
def test_what_is_no_zip_is_refused(verifier, tmp_path, content):
    (tmp_path / "other.zip").write_bytes(content)
    assert_fails(verifier, tmp_path / "other.zip", "not a bundle")


def test_a_cut_or_a_flipped_bit_never_crashes_and_never_passes_as_other_records(
    verifier, honest, tmp_path
):
    whole = zipped(tmp_path / "honest.zip", honest, zipfile.ZIP_DEFLATED)
    rng, content, damaged = random.Random(1), whole.read_bytes(), tmp_path / "damaged.zip"
    passed, refused = verifier(whole), 0
    for trial in range(150):
        at = rng.randrange(len(content))
        flipped = bytes([content[at] ^ 1 << rng.randrange(8)]) + content[at + 1 :]
        damaged.write_bytes(content[:at] + (flipped if trial % 5 else b""))
        if (said := verifier(damaged)).startswith("FAILED"):
            refused += 1
        else:
            assert said == passed
            assert verifier is not by_command or entries_of(damaged) == entries_of(whole)
    assert refused > 75


# Keys and fingerprints


def test_another_tables_bundle_fails_only_against_the_true_key(
    verifier, honest, dealt_evening, tmp_path
):
    bundle = zipped(tmp_path / "other.zip", honest)
    assert "trusted the key that came" in assert_passes(verifier, bundle)
    assert_fails(verifier, bundle, "not the one that you gave", key=key_of(dealt_evening))


def test_a_log_rewritten_by_the_keys_holder_fails_only_against_a_later_fingerprint(
    verifier, small_log, honest, tmp_path
):
    lines = lines_of(honest)
    earlier, later = (fingerprint(json.loads(lines[at])["hash"]) for at in (18, -1))
    rewritten = signed_anew(small_log, {20: body_of(lines[19]).replace(b"main", b"mein")})
    forged = zipped(tmp_path / "forged.zip", rewritten)
    assert_passes(verifier, forged, key=key_of(small_log), fingerprints=[earlier])
    assert_fails(verifier, forged, f"has the fingerprint {later}.", fingerprints=[earlier, later])
    assert_passes(verifier, zipped(tmp_path / "true.zip", honest), fingerprints=[earlier, later])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"position":1', b'"position":"first"'),
        (b'"source":"camera"', b'"source":"oracle"'),
        (b'"type":"card"', b'"type":"joker"'),
        (b'"format":2', b'"format":3'),
        (b'"table":"main"', b'"table":"\xff"'),
    ],
)
def test_a_signed_record_that_is_malformed_fails(fails, small_log, honest, old, new):
    n, line = next(found for found in enumerate(lines_of(honest), 1) if b'"soda"' in found[1])
    forged = body_of(line).replace(old, new)
    fails(signed_anew(small_log, {n: forged}), f"Record {n}: ")


# Pruning and restores


def test_only_pruned_pictures_may_be_absent(verifier, fails, evening, tmp_path):
    prune(evening, 1, tmp_path / "first.zip")
    bundle = export(evening, tmp_path / "pruned.zip")
    assert "through deal 1 have been pruned" in assert_passes(verifier, bundle)
    members = members_of(bundle)
    for name in ([n for n in members if ".jpg" in n][-1], next(n for n in members if ".zip" in n)):
        fails({kept: content for kept, content in members.items() if kept != name}, "is missing")


@pytest.fixture(scope="module")
def restored(small_log, tmp_path_factory):
    """Each was restored under a new key and dealt again. `lossy` lost a picture of deal 1."""
    folder = tmp_path_factory.mktemp("restored")
    backup(shutil.copytree(small_log, folder / "data"), folder / "stick", with_key=False)
    for name in ("intact", "lossy"):
        if name == "lossy":
            flip_picture(folder / "stick")
        restore(folder / "stick", folder / name, yes=True)
        with TableHarness(folder / name) as bench:
            bench.resolve("carry_on")
            bench.deal([*shuffled(3)[:3], EMPTY])
    return folder


def test_an_old_key_vouches_only_for_the_deals_before_a_restore(
    verifier, restored, small_log, tmp_path
):
    data, old = restored / "intact", key_of(small_log)
    for deals, is_before in ((None, False), ((1, 1), True), ((1001, 1001), False)):
        bundle = export(data, tmp_path / f"{deals}.zip", deals)
        assert "a new one signs from" in assert_passes(verifier, bundle, key=key_of(data))
        if is_before:
            assert_passes(verifier, bundle, key=old)
        else:
            assert_fails(verifier, bundle, "under a new key", key=old)


def test_only_the_new_key_can_excuse_a_lost_picture(verifier, restored, small_log, tmp_path):
    bundle = export(restored / "lossy", tmp_path / "lossy.zip", (1, 1))
    assert "is lost from deal 1" in assert_passes(verifier, bundle)
    assert_fails(verifier, bundle, "cannot vouch", key=key_of(small_log))


def test_a_restore_cannot_be_hidden_or_altered(fails, restored):
    members = honest_members(restored / "intact")
    fails(members | {"restores.jsonl": b""}, "not good for the log's key")
    fails(members | {"restores.jsonl": members["restores.jsonl"].replace(b"null", b"0")}, "signed")


def test_a_restore_under_the_same_key_needs_its_proof(verifier, fails, small_log, tmp_path):
    backup(shutil.copytree(small_log, tmp_path / "data"), tmp_path / "stick")
    restore(tmp_path / "stick", tmp_path / "new")
    bundle = export(tmp_path / "new", tmp_path / "all.zip")
    assert "A restore was logged" in assert_passes(verifier, bundle, key=key_of(small_log))
    fails(members_of(bundle) | {"restores.jsonl": b""}, "proof is missing")


# Redaction


@pytest.mark.parametrize("deals", [None, (2, 2)])
@pytest.mark.parametrize("player", [None, "Ada"])
def test_a_redacted_bundle_passes_and_says_how_much_is_left_out(
    verifier, dealt_evening, tmp_path, player, deals
):
    bundle = export_redacted(dealt_evening, tmp_path / "redacted.zip", player, deals)
    hidden = [json.loads(line) for line in lines_of(members_of(bundle)) if b'"digest"' in line]
    said = assert_passes(verifier, bundle, fingerprints=[fingerprint(hidden[-1]["hash"])])
    assert f"{len(hidden)} records are left out" in said
    assert (
        verify_path(bundle).end == verify_path(export(dealt_evening, tmp_path / "all", deals)).end
    )


def test_no_public_record_and_no_first_record_can_be_withheld(fails, members):
    labelled = with_manifest(members, redaction=PUBLIC)
    for at, line in enumerate(lines_of(members)):
        if at == 0 or json.loads(line)["entry"]["seq"]:
            fails(with_line(labelled, at, withheld(line)))


def test_a_withheld_record_needs_a_label_and_its_true_digest(verifier, fails, honest, tmp_path):
    at, line = next(found for found in enumerate(lines_of(honest)) if b"motion_seen" in found[1])
    labelled = with_manifest(honest, redaction=PUBLIC)
    assert_passes(verifier, zipped(tmp_path / "good.zip", with_line(labelled, at, withheld(line))))
    fails(with_line(honest, at, withheld(line)), f"Record {at + 1}: ")
    fails(with_line(labelled, at, withheld(line.replace(b"main", b"mein"))), "match its hash")
    fails(with_line(labelled, at, withheld(line) * 2), "match its hash")
    fails(with_line(labelled, at, b""))


def test_the_sighting_of_a_counted_card_cannot_be_withheld(fails, honest):
    line = next(line for line in lines_of(honest) if b'"role":"winner"' in line)
    picture = json.loads(line)["entry"]["record"]["picture"].encode()
    at, line = next(found for found in enumerate(lines_of(honest)) if picture in found[1])
    labelled = with_manifest(honest, redaction=PUBLIC)
    fails(with_line(labelled, at, withheld(line)), "the camera did not read")


def test_not_even_the_keys_holder_can_withhold_the_last_cards(fails, honest, small_log):
    """The hashes, and so a fingerprint, stay as they were, and the heads give a lower `seq`."""
    lines = lines_of(honest)
    kept = max(at for at, line in enumerate(lines) if b'"role":"winner"' in line)
    seq = json.loads(lines[kept])["entry"]["seq"] - 1
    hidden = b"".join([*lines[:kept], *map(withheld, lines[kept:])])
    members = with_manifest(honest | {"records.jsonl": hidden}, redaction=PUBLIC)
    forged = with_heads(small_log, members, lambda head: replace(head, seq=min(head.seq, seq)))
    fails(forged, f"Record {kept + 1}: it does not match its hash")
