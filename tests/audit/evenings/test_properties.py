"""Random evenings with corrections, restarts and players who stay."""

import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

import pytest

from faro_common.errors import InputError
from faro_hw.audit.backup.exporting import export_bundle
from faro_hw.audit.deals import deal_in
from faro_hw.audit.evenings.figures import figures_of
from faro_hw.audit.evenings.totals import totals_json
from faro_hw.audit.redaction import redacted
from faro_hw.audit.reports.text import bank_result
from faro_hw.game.book import requests as asks
from faro_hw.records.format import commands
from tests.audit.evenings.house import PLAYERS, House, evenings_of
from tests.audit.tampering import export, members_of, segment_of, verify_path
from tests.table.bench import SUPERVISOR

EVENINGS = 5


@pytest.fixture(scope="module", params=range(3))
def week(request, tmp_path_factory):
    """`house.results` has what the book's own total gained between each opening and the next."""
    rng, done = random.Random(request.param), Counter()
    with House(tmp_path_factory.mktemp("week")) as house:
        house.results = []
        for evening in range(EVENINGS):
            house.set_mode("open")
            before = house.state.book.bank
            house.seat(stayer := f"Stayer {evening}")
            house.count("opening")
            house.play(stayer, 5, wins=rng.random() < 0.5)
            done += house.deal_at_random(rng, 130)
            try:
                house.set_mode("closed")
            except InputError:
                house.do(commands.Void(reason="other"), SUPERVISOR)
                house.set_mode("closed")
            done += house.deal_at_random(rng, 20)
            house.count("closing")
            with suppress(InputError):
                house.ask(asks.CashOut(rng.choice(PLAYERS), Decimal(1)))
            house.results.append(house.state.book.bank - before)
            house.now += timedelta(days=1)
    assert all(done[name] for name in ("correction", "restart", "hand-over", "fill", "cash"))
    return house


def test_the_evenings_add_up_to_the_books_total(week):
    evenings = evenings_of(week.data)
    figures = [figures_of(evening.totals) for evening in evenings]
    assert [each.win for each in figures] == week.results
    assert sum(week.results) == week.state.book.bank and len(set(week.results)) > 2
    assert sum(each.drop - each.paid for each in figures) == week.state.book.cash
    for by in ("date", "dealer", "table"):
        totals = totals_json(evenings, by)
        assert sum(Decimal(total["bank"]) for total in totals) == week.state.book.bank
        assert sum(total["deals"] for total in totals) == week.state.deal.number
        assert sum(total["corrections"] for total in totals) == len(week.events_of("correction"))


def test_what_one_evening_leaves_outstanding_the_next_brings_forward(week):
    figures = [figures_of(evening.totals) for evening in evenings_of(week.data)]
    left = [each.carried_forward for each in figures]
    assert [each.brought_forward for each in figures] == [0, *left[:-1]]
    assert left[-1] == sum(player.balance for player in week.state.book.players) and all(left)


def test_a_true_count_agrees_with_the_book(week):
    differences = [figures_of(evening.totals).difference for evening in evenings_of(week.data)]
    assert differences == [0] * EVENINGS


def test_the_logged_totals_the_records_and_the_running_table_agree(week, tmp_path):
    assert verify_path(week.data).fault is None
    evenings = evenings_of(week.data)
    assert evenings == evenings_of(export(week.data, tmp_path / "all.zip"))
    assert evenings[-1].totals == week.state.evening


def test_the_deals_results_add_up_too(week):
    results = []
    for number in range(1, week.state.deal.number + 1):
        with segment_of(week.data, (number, number)) as segment:
            results.append(bank_result(deal_in(segment, number)))
    assert sum(results) == week.state.book.bank


@pytest.mark.parametrize("player", [None, *PLAYERS[:2]])
def test_a_redacted_bundle_verifies_and_names_nobody_else(week, tmp_path, player):
    last = week.state.deal.number
    for deals in (None, (2, last), (last // 2, last)):
        with segment_of(week.data, deals) as segment:
            verdict = export_bundle(redacted(segment, player), out := tmp_path / f"{deals}.zip")
        assert verdict.fault is None and verdict.withheld
        records = members_of(out)["records.jsonl"].decode()
        names = (*PLAYERS, "Dealer", "Relief", "Supervisor")
        assert [name for name in (*names, "Stayer") if f'"{name}' in records] == [player] * bool(
            player
        )
