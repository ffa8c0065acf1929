from decimal import Decimal

import pytest

from faro_hw.game.book.entries import DebtRecorded
from faro_hw.game.book.payouts import payouts
from faro_hw.game.book.requests import Buy, Copper, Leave, Move, Refused, TakeBack
from faro_hw.game.book.settling import settle
from faro_hw.game.rules import HouseRules
from tests.game.book.rig import BookedTable
from tests.support import FOSTER


def table_with_bet(on, then, **options):
    table = BookedTable(**options)
    table.bet(on)
    table.deal(then)
    return table


def test_a_corrected_card_settles_its_turn_again_with_a_visible_adjustment():
    table = table_with_bet("7", "2 7 3 4")
    table.replace(2, "7")
    assert table.balance() == "95.00"
    (share,) = payouts(table.book)["turns"][0]["players"]
    assert (share["pay"], share["net"]) == ("10.00", "-5.00")
    lines = [(line.get("was"), line["result"], line["net"]) for line in share["bets"]]
    assert lines == [(None, "won", "10.00"), ("won", "half", "-15.00")]


def test_a_correction_that_touches_no_bet_adjusts_nothing():
    table = table_with_bet("7", "2 7")
    assert [entry.kind for entry in table.replace(2, "3")] == ["deal_followed"]


def test_a_bet_lifted_in_error_goes_back_down_if_no_turn_has_begun():
    table = table_with_bet("7", "7 2")
    table.replace(2, "8")
    table.deal("3 7")
    assert table.balance() == "110.00"


def test_a_bet_lifted_in_error_is_not_settled_on_turns_that_it_missed():
    table = table_with_bet("7", "7 2 3 7")
    table.replace(2, "8")
    assert (table.balance(), table.book.open_bets) == ("100.00", ())
    table.replace(2, "7")
    assert table.balance() == "90.00"


@pytest.mark.parametrize("since", [Move(1, "9"), Copper(1), TakeBack(1)])
def test_a_corrected_turn_uses_the_position_that_the_bet_had_then(since):
    table = table_with_bet("7", "2 3")
    table.ask(since)
    table.deal("4 5")
    table.replace(3, "7")
    assert table.balance() == "110.00"


def test_a_bet_decided_earlier_than_was_thought_is_settled_once():
    table = table_with_bet("7", "2 3 4 7")
    table.replace(2, "7")
    assert table.balance() == "90.00"
    turns = payouts(table.book)["turns"]
    assert [(turn["turn"], turn["bank"]) for turn in turns] == [(1, "10.00"), (2, "0.00")]


def test_a_bet_is_not_settled_on_a_corrected_card_from_before_it():
    table = table_with_bet("7", "4 5", cards="Q 2 3")
    table.replace(3, "7")
    assert len(table.book.open_bets) == 1


def test_a_missed_loser_counts_for_the_bets_that_were_down():
    table = table_with_bet("7", "4", cards="Q 2 3")
    table.insert(4, "7")
    assert table.balance() == "90.00"


@pytest.mark.parametrize("position_given", [True, False])
def test_an_insertion_never_puts_a_bet_on_a_card_already_seen(position_given):
    table = table_with_bet("7", "4", cards="Q 2 7")
    assert (
        len(settle(table.book, list("Q9274"), table.rules, None, position_given * 2 or None)) == 1
    )
    table.insert(2, "9")
    table.deal("5 7")
    assert table.balance() == "110.00"


def test_removed_cards_take_their_bets_to_the_earlier_turn():
    table = table_with_bet("7", "4 7", cards="Q 2 3 5 6")
    table.remove(2)
    table.remove(2)
    assert (table.book.bets[0].settlement.turn, table.balance()) == (2, "110.00")


def test_cards_removed_and_put_back_are_still_from_before_the_bet():
    table = table_with_bet("7", "4 5", cards="Q 2 3")
    table.remove(2)
    table.remove(2)
    table.insert(2, "2")
    table.insert(3, "7")
    assert len(table.book.open_bets) == 1


def test_a_turn_undone_and_keyed_again_is_not_open_to_later_bets():
    table = BookedTable("Q 2 3")
    table.bet("7")
    table.undo()
    table.undo()
    with pytest.raises(Refused, match="turn 1 was undone"):
        table.bet("7")
    table.deal("2 7")
    assert table.balance() == "90.00"
    table.deal("4 7")
    assert table.balance() == "110.00"


def test_a_single_undone_loser_does_not_close_betting():
    table = table_with_bet("7", "2")
    table.undo()
    table.bet("7")
    table.deal("4 7")
    assert table.balance() == "120.00"


def test_a_player_who_left_with_wrong_winnings_owes_them():
    table = table_with_bet("7", "2 7")
    table.ask(Leave("Ann"))
    assert table.replace(3, "8")[-1] == DebtRecorded("Ann", Decimal(10))
    assert table.book.open_bets == ()
    table.end("abandoned")
    table.new_deal("Q")
    assert payouts(table.book)["players"][0]["owes"] == "10.00"
    table.ask(Buy("Ann", Decimal(10)))
    assert table.balance() == "0.00"


def test_keying_in_the_hock_completes_a_short_deal():
    table = table_with_bet("8", "5 5", cards=FOSTER[:49], rules=HouseRules(hock="bank"))
    table.end("short")
    assert table.balance() == "100.00"
    assert table.insert(52, "8")[-1].kind == "bet_adjusted"
    assert table.balance() == "90.00"


def test_a_call_is_returned_if_a_correction_changes_the_last_three():
    table = table_with_bet("call 5 5 8", "5 5", cards=FOSTER[:49])
    assert table.balance() == "120.00"
    table.replace(1, "8")
    assert table.balance() == "100.00"
