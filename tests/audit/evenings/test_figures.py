"""Evenings whose figures were worked out on paper."""

import re
from decimal import Decimal

import pytest

from faro_common.errors import InputError
from faro_hw.audit.evenings.totals import evening_json, totals_json
from faro_hw.audit.reports.slip import slip_html
from faro_hw.game.book import requests as asks
from faro_hw.records.format import commands
from tests.audit.evenings.house import RELIEF, House, evenings_of
from tests.audit.tampering import verify_path
from tests.table.bench import SUPERVISOR


@pytest.fixture
def house(tmp_path):
    with House(tmp_path) as house:
        yield house
    assert verify_path(tmp_path).fault is None


def figures(house, *names):
    return [tuple(map(evening_json(each).get, names)) for each in evenings_of(house.data)]


def slip_words(house):
    page = slip_html(evenings_of(house.data)[-1]).partition("<body>")[2]
    return " ".join(re.sub("<[^>]*>", " ", page).split())


def test_each_evening_has_its_own_result_and_checks_carry_over(house):
    house.seat("Ada")
    house.play("Ada", 86, wins=True)
    house.next_evening()
    assert house.state.book.ledger == () and house.state.book.player("Ada").carried_over == 186
    house.play("Ada", 10, wins=False)
    house.set_mode("closed")
    assert figures(house, "date", "bank", "drop", "hold", "brought_forward", "carried_forward") == [
        ("2027-01-04", "-86.00", "100.00", "-86.0", "0.00", "186.00"),
        ("2027-01-05", "10.00", "0.00", None, "186.00", "176.00"),
    ]
    assert "Carried over from earlier evenings 186.00" in slip_words(house)


def test_a_table_with_no_book_has_its_result_from_the_counts(house):
    house.count("opening", Decimal(1000))
    house.key("A23")
    house.move("fill", 500)
    house.move("cash_out", 120)
    house.move("credit", 900)
    house.move("credit", 810, reverse=True)
    house.set_mode("closed")
    assert figures(house, "bank", "basis", "hold") == [("0.00", None, None)]
    assert "Win not known" in slip_words(house)
    house.count("closing", Decimal("1030.50"))
    house.move("cash_in", 700, after_count=False)
    with pytest.raises(InputError, match="before the closing count, or after"):
        house.move("fill", 300)
    for kind, amount in (("fill", 300), ("cash_out", 7), ("credit", 41)):
        house.move(kind, amount, after_count=True)
    assert figures(house, "bank", "basis", "drop", "hold", "difference") == [
        ("200.50", "count", "700.00", "28.6", None)
    ]
    assert "Drop 700.00 Win 200.50 Hold 28.6%" in slip_words(house)


def test_a_late_opening_count_is_of_the_bank_as_it_opened(house):
    house.seat("Ada")
    house.move("fill", 500)
    with pytest.raises(InputError, match="takes a supervisor"):
        house.count("opening")
    house.count("opening", Decimal(5000), SUPERVISOR)
    house.move("fill", 500, reverse=True)
    house.play("Ada", 10, wins=False)
    house.set_mode("closed")
    house.count("closing")
    assert figures(house, "counted", "difference") == [("10.00", "0.00")]


def test_a_book_that_lacks_some_players_gives_no_result_and_no_difference(house):
    house.count("opening", Decimal(1000))
    house.seat("Ada")
    house.play("Ada", 10, wins=False)
    house.move("cash_in", 100)
    house.move("cash_out", 160)
    house.set_mode("closed")
    assert figures(house, "bank", "basis", "book") == [("0.00", None, "10.00")]
    assert totals_json(evenings_of(house.data), "dealer")[0]["bank"] == "0.00"
    house.count("closing", Decimal(910))
    assert figures(house, "bank", "basis", "difference") == [("-50.00", "count", None)]


def test_a_bank_that_is_short_shows_the_difference_and_a_fingerprint_that_verifies(house):
    house.count("opening", Decimal(1000))
    house.seat("Ada")
    house.play("Ada", 10, wins=False)
    house.set_mode("closed")
    house.count("closing", Decimal(905))
    house.ask(asks.Leave("Ada"))
    assert figures(house, "bank", "counted", "difference") == [("10.00", "5.00", "-5.00")]
    slip = slip_words(house)
    assert "the bank is short −5.00" in slip and "Dealer (badge 1) 1 0 0 10.00" in slip
    house.time_zone = "Pacific/Auckland"
    house.restart()
    house.set_mode("setup")
    house.set_mode("closed")
    assert slip_words(house) == slip
    (fingerprint,) = re.findall(r"(?:\w{4}-){3}\w{4}", slip)
    assert verify_path(house.data, fingerprints=[fingerprint]).fault is None


def test_a_correction_belongs_to_its_evening_until_the_next_opens(house):
    correct = commands.Correct(change="replace", position=3, card="9", reason="miskeyed")
    house.seat("Ada")
    house.count("opening")
    house.play("Ada", 10, wins=True)
    house.set_mode("closed")
    house.count("closing")
    house.do(correct, SUPERVISOR)
    assert "Count the bank again" in slip_words(house) and figures(house, "difference") == [(None,)]
    house.set_mode("open")
    assert figures(house, "bank", "corrections") == [("0.00", 1), ("0.00", 0)]
    with pytest.raises(InputError, match="no deal to correct"):
        house.do(correct, SUPERVISOR)


def test_a_debt_is_no_difference(house):
    house.seat("Ada", 10)
    house.count("opening")
    house.play("Ada", 10, wins=True)
    house.ask(asks.CashOut("Ada"))
    house.do(commands.Correct(change="replace", position=2, card="3", reason="other"), SUPERVISOR)
    house.set_mode("closed")
    house.count("closing")
    house.set_mode("open")
    house.ask(asks.Buy("Ada", Decimal(30)))
    house.play("Ada", 1, wins=False)
    house.count("opening", Decimal(5000), SUPERVISOR)
    house.set_mode("closed")
    house.count("closing")
    assert figures(house, "bank", "counted", "difference") == [
        ("5.00", "-10.00", "0.00"),
        ("1.00", "16.00", "0.00"),
    ]


def test_a_hand_over_divides_the_book_and_a_count_cannot_be_divided(house):
    house.seat("Ada")
    house.key("A")
    house.ask(asks.Place("Ada", "2", Decimal(5)), asks.Place("Ada", "5", Decimal(20)))
    house.key("23")
    house.do(commands.TakeOver(), RELIEF)
    house.key("45", RELIEF)
    house.next_evening()
    house.count("opening", Decimal(100))
    house.key("A")
    house.do(commands.NewDeal(), RELIEF)
    house.set_mode("closed")
    house.count("closing", Decimal(107))
    totals = totals_json(evenings_of(house.data), "dealer")
    assert [(total["dealer"], total["deals"], total["bank"]) for total in totals] == [
        ("(several dealers)", 0, "7.00"),
        ("Dealer", 2, "5.00"),
        ("Relief", 1, "-20.00"),
    ]


@pytest.mark.parametrize("when", ["before any deal", "on a ready pack", "after New deal"])
def test_closing_returns_stakes_laid_before_the_soda(tmp_path, when):
    with House(tmp_path, parts=("camera",) * (when == "on a ready pack")) as house:
        house.seat("Ada")
        if when == "on a ready pack":
            house.load("AS")
        elif when == "after New deal":
            house.do(commands.NewDeal())
        house.ask(asks.Place("Ada", "3", Decimal(25)))
        house.set_mode("closed")
        assert (house.state.book.open_bets, house.state.book.player("Ada").balance) == ((), 100)
        house.set_mode("open")
        house.deal(["KS", "2S", "3S"]) if house.parts else house.key("K23")
        assert (house.state.deal.cards[2][0], house.state.book.bank) == ("3", 0)
    assert verify_path(tmp_path).fault is None


def test_cash_is_logged_though_a_card_was_dealt_meanwhile(house):
    cash = commands.MoveMoney(kind="cash_in", amount=20)
    seen = house.state.seq
    house.key("A")
    house.give(commands.Command(id="late", based_on=seen, operator=RELIEF, action=cash))
    assert figures(house, "drop") == [("20.00",)]


def test_what_would_spoil_the_figures_is_refused(house):
    house.seat("Ada")
    house.move("fill", 50)
    house.key("A")
    twice = commands.CountBank(kind="opening", checks=[{"value": 1, "number": 1}] * 2)
    for attempt, why in [
        (lambda: house.count("closing"), "Close the table"),
        (lambda: house.count("opening"), "takes a supervisor"),
        (lambda: house.do(twice, SUPERVISOR), "each value of check once"),
        (lambda: house.move("fill", 51, reverse=True), "Only 50.00"),
    ]:
        with pytest.raises(InputError, match=why):
            attempt()
    house.set_mode("closed")
    for request in (asks.Join("Bo"), asks.Buy("Ada", Decimal(5))):
        with pytest.raises(InputError, match="closed"):
            house.ask(request)
