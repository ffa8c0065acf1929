"""A whole table as release 352f8b8 stored it, with what that release printed about it.

Its 22 deals have every preset, calls, corrections and restarts. The last is held, with three cards
waiting. Never make the archive anew.
"""

import hashlib
import json
import re
import shutil
import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest

from faro_common.errors import InputError
from faro_hw.audit.backup.copying import backup
from faro_hw.audit.backup.pruning import prune
from faro_hw.audit.backup.restoring import restore
from faro_hw.audit.deals import load_deal
from faro_hw.audit.log.keys import read_public_key
from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.log.writer import Log
from faro_hw.audit.reports.text import text_lines
from faro_hw.audit.verify import replay
from faro_hw.game.book import granting
from faro_hw.game.book.requests import Buy
from faro_hw.records import fold
from faro_hw.records.format import commands
from faro_hw.records.public import public_state
from faro_hw.service.settings import load_settings
from faro_hw.table.camera.packs import Packs
from faro_hw.web.auth.operators import Operators
from tests.audit import second_verifier
from tests.audit.tampering import export, sql, verify_path
from tests.cli.in_process import call_main
from tests.released.unpacking import unpack_table
from tests.support import faro_hw
from tests.table.bench import DEALER, EMPTY, SUPERVISOR, TableHarness, shuffled

HELD_PACK = shuffled(99)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    return unpack_table(tmp_path_factory.mktemp("released"))


@pytest.fixture
def stored(unpacked, tmp_path):
    return shutil.copytree(unpacked, tmp_path / "stored")


@pytest.fixture(scope="module")
def expected(unpacked):
    return json.loads((unpacked / "expected.json").read_text("utf-8"))


def verified(stored, path, expected):
    return verify_path(
        stored / path,
        key=read_public_key(stored / "table.pub"),
        checkpoints=stored / "checkpoints.jsonl",
        fingerprints=re.findall(r"(?:\w{4}-){3}\w{4}", expected["verify"]),
    )


def facts_in(shown):
    """The words of `audit show`, without each turn's time, the time zone and the last table.

    That release listed a player who joined between two deals under the earlier one.
    """
    shown = re.sub(r"(?m)^.* (Ada joins|Ada buys 500|Dee joins|Dee buys).*", "", shown)
    shown = re.split("Checks in hand afterwards|Results of this deal", shown)[0]
    return re.sub(r"(?m) +\d\d:\d\d:\d\d$|^  Time zone .*", "", shown).split()


def test_the_log_verifies_and_reads_as_it_did(stored, expected, monkeypatch):
    monkeypatch.setattr("faro_common.time_zones.machine_zone", lambda: "UTC")
    data = stored / "data"
    kept = ("--key", stored / "table.pub", "--checkpoints", stored / "checkpoints.jsonl")
    assert faro_hw("audit", "verify", "--data", data, *kept).stdout == expected["verify"]
    assert faro_hw("audit", "list", "--data", data, "--json").stdout == expected["list"]
    with closing(LogReader(data)) as reader:
        for deal, shown in expected["show"].items():
            lines = "\n".join(text_lines(load_deal(reader, int(deal))))
            assert facts_in(lines) == facts_in(shown.replace("  Operator ", "  Dealer "))
        events = json.dumps(reader.events_after(0, 10_000), sort_keys=True)
    assert hashlib.sha256(events.encode()).hexdigest() == expected["events_sha256"]
    with closing(Log(data, "main")) as log:
        assert public_state(log.resume(), "main").model_dump(mode="json") == expected["state"]


def test_the_held_deal_carries_on_and_the_next_is_dealt_in_the_same_log(stored, expected):
    with TableHarness(stored / "data") as bench:
        buy = commands.UseBook(request=Buy("Dee", Decimal(50)))
        bench.give(commands.Command(id="sent twice", based_on=None, operator=DEALER, action=buy))
        bench.resolve("name_card", HELD_PACK[3])
        assert list(bench.state.deal.cards) == HELD_PACK[:7]
        assert bench.state.book.player("Dee").balance == 40  # The retry of her buy added nothing.
        bench.do(commands.EndDeal())
        bench.cover(EMPTY)
        bench.deal(shuffled(1)[:5])
        assert bench.state.deal.number == 23
    result = verified(stored, "data", expected)
    assert (result.fault, result.last_deal) == (None, 23)
    assert second_verifier.verify_database(stored / "data" / "log.sqlite3") in result.lines()[1]
    export(stored / "data", stored / "mixed.zip", (22, 23))
    assert verified(stored, "mixed.zip", expected).fault is None
    assert second_verifier.verify_bundle(stored / "mixed.zip") in result.lines()[1]
    backup(stored / "data", stored / "backup")
    assert sql(stored / "backup", "SELECT max(deal) FROM records") == [(23,)]
    sql(stored / "data", "PRAGMA user_version = 1")
    assert "format 2 cannot stand here" in str(verify_path(stored / "data").fault)


def test_upgrading_the_log_changes_no_record_and_no_head(stored):
    def content():
        with closing(sqlite3.connect(stored / "data" / "log.sqlite3")) as db:
            return [db.execute(f"SELECT * FROM {t}").fetchall() for t in ("records", "heads")]

    before = content()
    with pytest.raises(InputError, match="Name an earlier one"):
        prune(stored / "data", 999, stored / "pruned.zip")
    assert sql(stored / "data", "PRAGMA user_version") == [(1,)]
    with closing(Log(stored / "data", "main")) as log:
        log.resume()
    assert content() == before and sql(stored / "data", "PRAGMA user_version") == [(2,)]


def test_the_backup_verifies_and_a_table_runs_from_it(stored):
    with TableHarness(stored / "backup") as bench:
        bench.deal(shuffled(1)[:3])
    result = verify_path(stored / "backup", key=read_public_key(stored / "table.pub"))
    assert (result.fault, result.last_deal) == (None, 1001)


def test_the_backup_restores_into_an_empty_folder(stored):
    restore(stored / "backup", stored / "new")
    with TableHarness(stored / "new") as bench:
        assert bench.alerts == ["log_restored"]
    assert verify_path(stored / "new", key=read_public_key(stored / "table.pub")).fault is None
    assert Operators(stored / "new").add("Newcomer", "2468", ["dealer"]).badge == 101


def test_the_bundle_verifies_whatever_is_added_to_the_game_or_changed_in_the_reconciler(
    stored, monkeypatch
):
    def with_more(*arguments, outcomes=replay.turn_outcomes):
        found = outcomes(*arguments)
        return found | {"colour": {"plain": "won"}, "high": found["high"] | {"odds": "1"}}

    monkeypatch.setattr(replay, "turn_outcomes", with_more)
    monkeypatch.setattr(granting, "MAX_PLAYERS", 1)
    monkeypatch.setattr(fold, "_reconciled", lambda sensors, ids: sensors)
    monkeypatch.setattr(fold, "_box_interrupted", lambda sensors: sensors)
    result = verify_path(stored / "deals.zip", key=read_public_key(stored / "table.pub"))
    assert (result.fault, result.first_deal, result.last_deal) == (None, 2, 6)


def test_the_operators_sign_in_and_no_badge_is_given_twice(stored):
    operators = Operators(stored / "data")
    assert operators.check("Supervisor", "987654").roles == ("dealer", "supervisor")
    assert operators.add("Newcomer", "2468", ["dealer"]).badge == 4


def test_the_chosen_pack_and_its_deck_open(stored):
    packs = Packs(stored / "data")
    deck = packs.deck(name := packs.chosen())
    (file,) = (stored / "data/packs").glob("*.deck")
    assert (name, deck.cards, len(packs.corners())) == ("Zoë's pack", ("KS", "7H", "2D", "QC"), 4)
    assert deck.to_bytes() == file.read_bytes()


def test_the_settings_open_with_every_example_switched_on(stored):
    file = stored / "faro-hw.toml"
    file.write_text(re.sub(r"(?m)^#(?!password )(?=\w+ = )", "", file.read_text()))
    settings = load_settings(file)
    assert (settings.camera.shutter_us, settings.mqtt.user) == (4000, "main")
    assert settings.deck == stored / "house.deck" and settings.timing.pull_wait_s == 0.3


def test_the_recording_plays(stored):
    played = faro_hw("run", "--replay", stored / "night.faro", "--fast", "--json")
    events = [json.loads(line) for line in played.stdout.splitlines()]
    assert [event["card"] for event in events if "card" in event] == ["7H", "KS", "2D"]


def summary_of(*source):
    printed = call_main("audit", "summary", *source, "--json").stdout
    return [
        (e["deals"], e["bank"], bool(e["closed"])) for e in map(json.loads, printed.splitlines())
    ]


def test_its_evenings_add_up_and_the_open_one_carries_on(stored):
    closed = [(14, "24.25", True), (3, "0.00", True), (2, "0.00", True)]
    assert summary_of("--data", stored / "data") == [*closed, (3, "10.00", False)]
    assert summary_of(stored / "deals.zip") == [(5, "-42.50", False)]
    with TableHarness(stored / "data") as bench:
        assert (bench.state.evening.book, bench.state.book.bank) == (10, Decimal("34.25"))
        bench.resolve("name_card", HELD_PACK[3])
        bench.do(commands.EndDeal())
        bench.restart()
        bench.cover(EMPTY)
        bench.deal(shuffled(1)[:5])
        bench.do(commands.SetMode(mode="closed"))
        result = f"{bench.state.book.bank - Decimal('24.25')}"
    assert summary_of("--data", stored / "data") == [*closed, (4, result, True)]
    assert verify_path(stored / "data").fault is None


def test_its_names_cannot_be_left_out_and_those_of_later_deals_can(stored):
    def export_public(deals):
        flags = ("--public", "--deal", deals, "--out", stored / "public.zip")
        return call_main("audit", "export", "--data", stored / "data", *flags)

    with TableHarness(stored / "data") as bench:
        bench.do(commands.Void(reason="other"), SUPERVISOR)
        bench.cover(EMPTY)
        bench.deal(shuffled(1)[:5])
    refused = export_public("22-23")
    assert (refused.returncode, "an earlier release wrote it" in refused.stderr) == (2, True)
    assert not (stored / "public.zip").exists()
    assert export_public("23").returncode == 0
