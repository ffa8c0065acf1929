"""Someone who holds the key can sign any log. Only what others kept can give them away."""

import json
import shutil
from contextlib import closing

import pytest

from faro_common.errors import InputError
from faro_hw.audit.log import keys
from faro_hw.audit.log.reader import LogReader
from tests.audit.tampering import export, verdict_on
from tests.table.bench import EMPTY, Bench, shuffled


def deal_watched(data, cards):
    """Returns each checkpoint that a subscriber would have been sent."""
    kept = []
    with Bench(data) as bench, closing(LogReader(data)) as reader:
        bench.load(cards[0])
        for face in [*cards[1:5], EMPTY]:
            bench.pull(face)
            kept.append(reader.checkpoint())
    return kept


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """`honest` has two deals. `cut` lacks the second, and `rewritten` has another in its place."""
    room = tmp_path_factory.mktemp("room")
    kept = deal_watched(room / "honest", shuffled(1))
    for copy in ("cut", "rewritten"):
        shutil.copytree(room / "honest", room / copy)
    kept += deal_watched(room / "honest", shuffled(2))
    for seed in (3, 4):
        deal_watched(room / "rewritten", shuffled(seed))
    deal_watched(room / "replaced", shuffled(1))
    (room / "kept").write_text("".join(json.dumps(payload) + "\n" for payload in kept))
    return room


def kept_in(room):
    return [json.loads(line) for line in (room / "kept").read_text().splitlines()]


@pytest.mark.parametrize(
    ("log", "why"),
    [("cut", "cut short"), ("rewritten", "rewritten"), ("replaced", "has been replaced")],
)
def test_a_well_signed_forgery_fails_against_checkpoints(room, tmp_path, log, why):
    for forged in (room / log, export(room / log, tmp_path / "bundle.zip")):
        assert verdict_on(forged).fault is None
        assert why in str(verdict_on(forged, checkpoints=room / "kept").fault)


@pytest.mark.parametrize("deals", [None, (1, 1), (2, 2)])
def test_the_honest_log_and_any_part_of_it_pass(room, tmp_path, deals):
    bundle = export(room / "honest", tmp_path / "bundle.zip", deals)
    verdict = verdict_on(bundle, checkpoints=room / "kept")
    matching = {c["record"] for c in kept_in(room) if not deals or c["deal"] == deals[0]}
    assert verdict.fault is None
    assert verdict.notes[0].startswith(f"{len(matching)} of the ")


@pytest.mark.parametrize(
    "saved",
    [
        lambda lines: "\ufeff" + "\r\n\r\n".join(lines),
        lambda lines: "\n".join(f"faro/v1/main/checkpoint {line}" for line in lines),
        lambda lines: "\n".join(lines[::-1] * 2),
    ],
    ids=["on Windows", "with topics", "repeated and out of order"],
)
def test_checkpoints_are_read_as_people_keep_them(room, tmp_path, saved):
    (tmp_path / "kept").write_bytes(saved((room / "kept").read_text().splitlines()).encode())
    clean = verdict_on(room / "honest", checkpoints=room / "kept")
    assert verdict_on(room / "honest", checkpoints=tmp_path / "kept") == clean


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n", "holds no checkpoint"),
        (b"\nonline\n", "line 2: not a checkpoint"),
        (b"{" * 100_000, "line 1: not a checkpoint"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
    ids=["empty", "another topic", "no end", "UTF-16"],
)
def test_a_file_of_something_else_is_refused(room, tmp_path, content, message):
    (tmp_path / "kept").write_bytes(content)
    with pytest.raises(InputError, match=message):
        verdict_on(room / "honest", checkpoints=tmp_path / "kept")


def test_a_made_up_checkpoint_is_told_from_a_rewritten_log(room, tmp_path):
    (tmp_path / "kept").write_text(json.dumps(kept_in(room)[0] | {"hash": "0" * 64}))
    fault = verdict_on(room / "honest", checkpoints=tmp_path / "kept").fault
    assert "not signed with this log's key" in str(fault)


def test_a_photographed_fingerprint_does_as_well(room):
    shown = kept_in(room)[-1]["fingerprint"]
    typed = shown.lower().replace("-", " ").replace("o", "0")
    assert shown in verdict_on(room / "honest", fingerprints=[typed]).notes[0]
    for log in ("cut", "rewritten"):
        assert "No signed record" in str(verdict_on(room / log, fingerprints=[typed]).fault)
    with pytest.raises(InputError, match="not a fingerprint"):
        verdict_on(room / "honest", fingerprints=[shown[:-1]])


def test_a_log_signed_with_another_key_fails_only_against_the_true_one(room):
    key = keys.load_key(room / "honest").public_key()
    assert "key that you gave" in verdict_on(room / "honest", key=key).lines()[-1]
    assert "trusted the key that came" in verdict_on(room / "replaced").lines()[-1]
    assert "not the one that you gave" in str(verdict_on(room / "replaced", key=key).fault)
