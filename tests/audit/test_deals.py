"""Reading deals back: as values, as a page and as a spreadsheet."""

import base64
import csv
import re
from contextlib import closing
from datetime import timedelta
from decimal import Decimal

import pytest

from faro_common.errors import InputError
from faro_hw.audit.deals import list_deals, load_deal
from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.reports.page import report_html
from faro_hw.audit.reports.spreadsheet import write_csv
from faro_hw.audit.reports.text import bank_result, results, text_lines, turn_time
from faro_hw.game.book.requests import Join, Leave
from faro_hw.game.rules import HouseRules
from faro_hw.records.format.commands import Correct, NewDeal, TakeOver
from tests.audit.evening import AWKWARD_NAME, FIRST, MISREAD_POSITION, SECOND, ask
from tests.audit.evenings.house import RELIEF, House
from tests.audit.tampering import segment_of, sql
from tests.table.bench import DEALER, EMPTY, SUPERVISOR, UNKNOWN, TableHarness


@pytest.fixture
def reader(evening):
    with closing(LogReader(evening)) as reader:
        yield reader


def rows_of(data, out):
    with segment_of(data) as segment:
        write_csv(segment, out)
    with out.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_loaded_deal_has_its_corrections_and_their_operators(reader):
    deal = load_deal(reader, 1)
    assert (list(deal.cards), deal.outcome) == (FIRST, "complete")
    (correction,) = deal.corrections
    assert (correction.change.position, correction.operator) == (MISREAD_POSITION, SUPERVISOR)
    assert reader.picture(correction.picture).startswith(correction.change.before.encode())
    answers = [(alert.raised.code, alert.answer.operator) for alert in deal.alerts]
    assert answers == [("duplicate_card", SUPERVISOR), ("unreadable_card", DEALER)]


def test_a_bet_laid_before_the_first_pull_belongs_to_the_deal_that_follows(reader):
    def bets(number):
        entries = (entry for _, entry in load_deal(reader, number).bookings)
        return [entry.bet for entry in entries if entry.kind == "bet_placed"]

    assert (bets(1), bets(2), bets(3)) == ([1, 2, 3], [4], [])


def test_a_deal_keeps_its_rules_and_a_correction_made_after_its_end(tmp_path):
    with TableHarness(tmp_path, rules=HouseRules(name="first")) as bench:
        bench.deal([*SECOND[:3], EMPTY])
        bench.rules = HouseRules(name="second")
        bench.restart()
        bench.do(
            Correct(change="replace", position=2, card=SECOND[9], reason="misread"), SUPERVISOR
        )
        bench.deal(FIRST[:3])
    with closing(LogReader(tmp_path)) as reader:
        first, second = load_deal(reader, 1), load_deal(reader, 2)
    assert (first.rules.name, first.outcome, first.cards[1]) == ("first", "short", SECOND[9])
    assert (second.rules.name, second.outcome) == ("second", None)


@pytest.mark.parametrize("number", [0, -1, 4, 10**30])
def test_there_is_no_such_deal(reader, number):
    with pytest.raises(InputError, match=f"no deal {number}. It holds deals 1 to 3"):
        load_deal(reader, number)


def test_deals_are_listed_newest_first_a_page_at_a_time(reader):
    def page(**paging):
        return [(deal.number, deal.outcome) for deal in list_deals(reader, **paging)]

    assert page(limit=2) == page(before=99, limit=2) == [(3, None), (2, "void")]
    assert page(before=2, limit=2) == [(1, "complete")]
    assert page(before=1) == []
    assert list_deals(reader)[-1].cards == load_deal(reader, 1).cards


def test_the_report_holds_each_picture_in_order_and_needs_nothing_else(reader):
    page = report_html(reader, 1)
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    pictures = [base64.b64decode(url.removeprefix("data:image/jpeg;base64,")) for url in sources]
    assert pictures[:52] == [reader.picture(c.picture) for c in load_deal(reader, 1).counted]
    assert len(pictures) == 52 + 2 + 1  # And two alerts and a correction.
    for words in ("Verified deal 1", "changed from 3C to 5S", "Corrected from won to returned"):
        assert words in page
    assert "=1+1 &lt;b&gt;Zoë" in page and AWKWARD_NAME not in page


def test_the_report_shows_a_restart_and_a_void(reader):
    page = report_html(reader, 2)
    assert "Restarts" in page and "Supervisor (badge 2) voided the deal (misdeal)" in page


def test_the_report_on_a_changed_deal_says_so_first(evening, reader):
    picture = load_deal(reader, 1).counted[5].picture
    sql(evening, "UPDATE files SET content = x'00' WHERE sha256 = ?", picture)
    page = report_html(reader, 1)
    assert page.index("FAILED") < page.index("Outcome") and "Verified" not in page


def test_the_spreadsheet_adds_up(evening, tmp_path):
    rows = rows_of(evening, tmp_path / "log.csv")
    ada = {row["type"]: row for row in rows if row["player"] == "Ada"}
    net = sum(Decimal(row["net"]) for row in rows if row["player"] == "Ada" and row["net"])
    assert Decimal(ada["checks_bought"]["amount"]) + net == Decimal(ada["cashed_out"]["amount"])
    assert net == -6
    assert [r["card"] for r in rows if (r["deal"], r["type"]) == ("2", "card")] == SECOND[:5]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "a;=1+1", 'a;"=1', "＝1"])
def test_a_name_is_never_a_formula_whichever_separator_is_expected(tmp_path, name):
    with TableHarness(tmp_path) as bench:
        ask(bench, Join(name))
    (row,) = (row for row in rows_of(tmp_path, tmp_path / "log.csv") if row["player"])
    assert row["player"].replace("'", "") == name
    cells = re.split('[,;]"*', (tmp_path / "log.csv").read_text(encoding="utf-8-sig"))
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@＝"))]


@pytest.mark.parametrize("card", ["NaN", ""])
def test_a_damaged_card_is_refused_by_its_record(evening, card):
    damage = "json_set(body, '$.record.card', ?) WHERE type = 'card' AND deal = 3"
    sql(evening, f"UPDATE records SET body = {damage}", card)
    with closing(LogReader(evening)) as reader, pytest.raises(InputError, match="not verify"):
        load_deal(reader, 3)


def test_a_report_has_its_own_players_and_results_and_not_the_next_evenings(tmp_path):
    with House(tmp_path) as house:
        house.seat("Ada")
        house.seat("Bo", 30)
        house.play("Ada", 20, wins=True)
        house.ask(Leave("Ada"))
        house.seat("Latecomer")
        house.next_evening()
        house.seat("Tomorrow")
        house.play("Tomorrow", 5, wins=False)
    with closing(LogReader(tmp_path)) as reader:
        first, second = load_deal(reader, 1), load_deal(reader, 2)
        page = report_html(reader, 1)
    assert (results(first), bank_result(first)) == ([("Ada", 20, 120), ("Bo", 0, 30)], -20)
    assert "Ada cashes out 120.00" in page and "Tomorrow" not in page and "Latecomer" not in page
    assert results(second) == [("Bo", 0, 30), ("Latecomer", 0, 100), ("Tomorrow", -5, 95)]


def test_each_turn_has_the_time_at_which_its_winner_showed_in_the_tables_zone(tmp_path):
    with House(tmp_path, parts=("camera",), time_zone="America/New_York") as house:
        house.load(FIRST[0])
        for face in (*FIRST[1:3], UNKNOWN, *FIRST[4:7]):
            house.now += timedelta(seconds=10)
            house.pull(face)
        house.now += timedelta(minutes=5)
        house.resolve("name_card", FIRST[3])
    with closing(LogReader(tmp_path)) as reader:
        shown = "\n".join(text_lines(load_deal(reader, 1)))
        page = report_html(reader, 1)
    times = ["14:00:10", "14:00:20", "14:00:40", "14:01:00"]
    assert re.findall(r"(?m)^  (?:soda|turn).* (\S+)$", shown) == times
    assert re.findall("<h3><time>(.*?)<", page) == times
    assert "2027-01-04 14:00:10 EST" in shown


def test_cards_that_were_missed_have_no_time_and_dealers_are_named_in_order(tmp_path):
    with House(tmp_path, parts=("camera",), time_zone="UTC") as house:
        house.do(TakeOver())
        house.deal(FIRST[:3])
        house.cover(FIRST[5])
        house.now += timedelta(minutes=12)
        house.do(TakeOver(), RELIEF)
        house.resolve("missed_cards", *FIRST[3:5])
        house.now += timedelta(minutes=1)
        house.do(TakeOver())
        house.pull(FIRST[6])
        house.do(NewDeal(), RELIEF)
    with closing(LogReader(tmp_path)) as reader:
        deal = load_deal(reader, 1)
    assert [turn_time(deal, turn) for turn in (1, 2, 3)] == ["19:00:00", "", "19:13:00"]
    assert deal.dealers == [DEALER, RELIEF, DEALER]
