from decimal import Decimal

import pytest

from faro_hw.game.book.granting import MAX_OPEN_BETS, MAX_PLAYERS, grant
from faro_hw.game.book.payouts import payouts
from faro_hw.game.book.requests import (
    Buy,
    CashOut,
    Copper,
    Join,
    Leave,
    Move,
    Place,
    Refused,
    TakeBack,
)
from faro_hw.game.book.settling import settle
from faro_hw.game.book.state import Book, carry_over
from faro_hw.game.rules import HouseRules
from faro_hw.game.settings import load_preset
from tests.game.book.rig import BookedTable
from tests.support import FOSTER


def test_a_table_that_ignores_the_book_logs_nothing():
    assert settle(Book(), FOSTER, HouseRules(), "complete") == ()


def test_a_turn_says_what_to_take_and_pay_player_by_player():
    table = BookedTable()
    table.ask(Join("Bo"))
    table.ask(Buy("bo", Decimal(20)))
    table.bet("7")
    table.bet("K", "2.50")
    table.bet("7", "5", copper=True, player="Bo")
    table.bet("3", "1")
    table.deal("7 K")
    sheet = payouts(table.book)
    (turn,) = sheet["turns"]
    assert [(p["player"], p["take"], p["pay"], p["net"]) for p in turn["players"]] == [
        ("Ann", "10.00", "2.50", "-7.50"),
        ("Bo", "0.00", "5.00", "5.00"),
    ]
    assert (turn["turn"], turn["bank"], str(table.book.bank)) == (1, "2.50", "2.50")
    assert [bet["on"] for bet in sheet["open_bets"]] == ["3"]
    table.deal("3 3")
    assert (table.balance(), table.balance("Bo")) == ("92.00", "25.00")


@pytest.mark.parametrize(
    ("request_", "why"),
    [
        (Place("Ann", "2", Decimal("100.50")), "over the table limit of 100.00"),
        (Place("Ann", "2", Decimal("99.50")), "has 90.00 in checks"),
        (Place("Ann", "7", Decimal(1)), "dead ranks"),
        (Place("Ann", "2", Decimal("0.75")), "cannot be made up from checks"),
        (Place("Ann", "2", Decimal("0.005")), "whole cents"),
        (Place("Ann", "2", Decimal(-1)), "whole cents"),
        (Place("Ann", "odd", Decimal(1)), "does not offer"),
        (Place("Ann", "call 2 3 4", Decimal(1)), "after turn 24"),
        (Place("Ann", "14", Decimal(1)), "not a rank"),
        (Place("Cy", "2", Decimal(1)), "Nobody called 'Cy'"),
        (Move(1, "7"), "dead ranks"),
        (Move(1, "9"), "already lies"),
        (TakeBack(8), "no bet 8"),
        (Join(" ANN "), "already at the table"),
        (Join(""), "1 to 40"),
        (Join("x" * 41), "1 to 40"),
        (Join("a\x1b[2J"), "printable"),
        (Join("\u200d"), "printable"),
        (Join("Bo\u202ennA"), "printable"),
        (CashOut("Ann", Decimal(91)), "has 90.00"),
    ],
)
def test_a_refusal_says_why(request_, why):
    table = BookedTable("7 7 2 7 7")
    table.bet("9")
    with pytest.raises(Refused, match=why):
        table.ask(request_)


@pytest.mark.parametrize(
    "typed", ["NaN", "sNaN", "Infinity", "1e999", "1e999999999", "1e-999", "-5", "-0", "1000000.01"]
)
def test_an_invalid_amount_is_refused(typed):
    table, amount = BookedTable(), Decimal(typed)
    for request in (Buy("Ann", amount), CashOut("Ann", amount), Place("Ann", "2", amount)):
        with pytest.raises(Refused, match="whole cents"):
            grant(table.book, request, table.cards, table.rules, betting_open=True)


@pytest.mark.parametrize(
    "request_", [Place("Ann", "2", Decimal(1)), Move(1, "2"), Copper(1), TakeBack(1), Leave("Ann")]
)
def test_nothing_on_the_layout_is_touched_while_betting_is_closed(request_):
    table = BookedTable()
    table.bet("9")
    with pytest.raises(Refused, match="betting is closed"):
        grant(table.book, request_, table.cards, table.rules, betting_open=False)


def test_no_bet_is_taken_after_the_last_turn():
    with pytest.raises(Refused, match="last turn is over"):
        BookedTable(FOSTER[:51]).bet("8")


def test_the_case_limit_is_the_table_limit_or_half_of_it():
    BookedTable("7 7 7").bet("7", "100")
    table = BookedTable("7 7 7 8 8 8 8", load_preset("frontier"))
    for on in ("7", "7 8"):
        with pytest.raises(Refused, match=r"case limit of 50\.00"):
            table.bet(on, "50.50")
    bet = table.bet("6 7", "50.50")
    with pytest.raises(Refused, match="case limit"):
        table.ask(Move(bet, "7"))
    table.ask(Buy("Ann", Decimal(1)))
    table.bet("7", "50")


def test_a_bet_is_settled_as_it_was_last_left():
    table = BookedTable()
    moved, coppered, taken = table.bet("2"), table.bet("3", "5"), table.bet("4", "1")
    table.deal("9 T")
    table.ask(Move(moved, "4"))
    table.ask(Copper(coppered))
    table.ask(TakeBack(taken))
    table.deal("3 4")
    assert table.balance() == "115.00"
    with pytest.raises(Refused, match="no longer open"):
        table.ask(TakeBack(moved))


def test_leaving_takes_bets_back_and_cashes_out():
    table = BookedTable()
    table.bet("2")
    assert table.ask(Leave("Ann"))[1].amount == 100
    assert (table.book.open_bets, table.book.cash) == ((), 0)
    assert carry_over(table.book).players == ()


@pytest.mark.parametrize("outcome", ["short", "abandoned", "void"])
def test_an_early_end_returns_open_stakes_and_leaves_paid_turns(outcome):
    table = BookedTable()
    table.bet("K")
    table.bet("2")
    table.deal("7 K 2")
    table.end(outcome)
    assert table.balance() == "110.00"
    assert payouts(table.book)["turns"][0]["suspect"] == (outcome == "short")


def test_bets_for_the_coming_deal_survive_carrying_over_and_a_cut():
    table = BookedTable()
    table.bet("K")
    table.deal("7 K")
    table.end("abandoned")
    table.new_deal("5")
    assert table.bet("9") == 2
    assert carry_over(carry_over(table.book)) == carry_over(table.book)
    table.cards = ["4"]
    table.bet("5")
    table.new_deal("3")
    table.deal("2 9")
    assert table.balance() == "110.00"
    assert [bet.on for bet in table.book.open_bets] == ["5"]


def test_the_book_has_limits():
    table = BookedTable()
    table.ask(Buy("Ann", Decimal(1)))
    for number in range(MAX_PLAYERS - 1):
        table.ask(Join(f"Player {number}"))
    for _ in range(MAX_OPEN_BETS):
        table.bet("2", "0.50")
    with pytest.raises(Refused, match="table is full"):
        table.ask(Join("Late"))
    with pytest.raises(Refused, match="book is full"):
        table.bet("2", "0.50")
