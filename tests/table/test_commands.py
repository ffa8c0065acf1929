"""Keeping cases by hand, corrections, and the bet book at the table."""

from decimal import Decimal

import pytest

from faro_common.errors import InputError
from faro_hw.game.book.requests import Buy, Join, Place
from faro_hw.game.rules import HouseRules
from faro_hw.records.format.commands import Command, Correct, EndDeal, Key, NewDeal, Undo, UseBook
from faro_hw.table.commands.refusals import Stale
from tests.support import FOSTER
from tests.table.bench import DEALER, EMPTY, SUPERVISOR, shuffled
from vision.sightings import Transition

PACK = shuffled()


def key(bench, cards):
    for card in cards:
        bench.do(Key(card=card))


def correct(bench, change, position, card=None):
    bench.do(Correct(change=change, position=position, card=card, reason="other"), SUPERVISOR)


def bet(bench, on, stake=10):
    if not bench.state.book.players:
        bench.do(UseBook(request=Join("Player")))
        bench.do(UseBook(request=Buy("Player", Decimal(100))))
    bench.do(UseBook(request=Place("Player", on, Decimal(stake))))


def balance(bench):
    return bench.state.book.players[0].balance


def test_fosters_deal_keyed_by_hand_gives_fosters_tab(by_hand):
    key(by_hand, FOSTER)
    assert " ".join(rank + marks for rank, marks in by_hand.public.tab.items()) == (
        "A0010 20111 30011 41000 500X 61111 70110 8110- 90101 T0000 J1110 Q.010 K1011"
    )
    assert by_hand.state.deal.outcome == "complete"


def test_a_fifth_of_a_rank_cannot_be_keyed(by_hand):
    key(by_hand, "7777")
    with pytest.raises(InputError, match="fifth seven"):
        key(by_hand, "7")
    assert len(by_hand.state.deal.cards) == 4


def test_an_undone_winner_is_published_again_as_revised(by_hand):
    key(by_hand, "A23")
    by_hand.do(Undo())
    assert (by_hand.events[-1]["after"], by_hand.public.last_turn) == (None, None)
    key(by_hand, "4")
    assert (by_hand.events[-1]["winner"], by_hand.events[-1]["revised"]) == ("4", True)


def test_undoing_the_hock_opens_the_deal_again_and_a_stray_key_does_not_start_one(by_hand):
    key(by_hand, FOSTER)
    with pytest.raises(InputError, match="New Deal"):
        key(by_hand, "7")
    by_hand.do(Undo())
    assert by_hand.public.phase == "dealing"
    key(by_hand, FOSTER[-1])
    by_hand.do(NewDeal())
    assert (by_hand.state.deal.number, by_hand.state.deal.cards) == (2, ())


def test_only_a_keyed_card_can_be_undone(table):
    table.deal(PACK[:3])
    with pytest.raises(InputError, match="not keyed"):
        table.do(Undo())
    correct(table, "replace", 3, PACK[9])
    with pytest.raises(InputError, match="not keyed"):
        table.do(Undo())


def test_keys_take_over_only_when_the_camera_is_lost(table):
    table.deal(PACK[:3])
    with pytest.raises(InputError, match="count twice"):
        key(table, [PACK[3]])
    table.presence("camera", False)
    key(table, PACK[3:5])
    table.presence("camera", True)
    table.show(PACK[4])
    table.pull(PACK[5])
    assert (table.alerts, list(table.state.deal.cards)) == ([], PACK[:6])


def test_a_hand_over_an_unused_box_does_not_hold_a_keyed_deal(table):
    table.show(EMPTY)
    key(table, "A2")
    table.see_motion()
    key(table, "3")
    table.cover(EMPTY)
    assert (table.alerts, table.public.phase) == ([], "dealing")


def test_a_double_touch_and_a_second_console_count_nothing_twice(by_hand):
    first = Command(id="a", based_on=0, operator=DEALER, action=Key(card="7"))
    by_hand.give(first)
    by_hand.restart()
    by_hand.give(first)
    with pytest.raises(Stale):
        by_hand.give(first.model_copy(update={"id": "b"}))
    assert by_hand.state.deal.cards == ("7",)


def test_an_insertion_renumbers_and_revises_every_later_turn_even_after_the_end(table):
    table.deal([*PACK[:44], *PACK[45:], EMPTY])
    before = len(table.events)
    correct(table, "insert", 45, PACK[44])
    correction, *turns, ended = table.events[before:]
    assert (correction["before"], correction["after"]) == (None, PACK[44])
    assert [(turn["turn"], turn["revised"]) for turn in turns] == [(n, True) for n in range(22, 26)]
    assert (ended["outcome"], list(table.state.deal.cards)) == ("complete", PACK)


def test_keying_a_lifted_hock_is_a_correction_that_completes_the_deal(table):
    table.deal([*PACK[:51], EMPTY])
    table.do(Key(card=PACK[51]), SUPERVISOR)
    correction, ended = table.events[-2:]
    assert (correction["position"], correction["reason"]) == (52, "hock_lifted")
    assert (ended["outcome"], ended["missing"]) == ("complete", [])


@pytest.mark.parametrize(
    ("change", "position", "card", "cause"),
    [
        ("replace", 2, PACK[0], "once too often"),
        ("replace", 2, PACK[1], "already"),
        ("replace", 2, None, "Name the card"),
        ("remove", 4, None, "no card 4"),
    ],
)
def test_an_impossible_correction_changes_nothing(table, change, position, card, cause):
    table.deal(PACK[:3])
    before = table.state
    with pytest.raises(InputError, match=cause):
        correct(table, change, position, card)
    assert table.state == before


def test_a_bet_is_paid_and_a_correction_settles_it_again(table):
    table.load("AS")
    bet(table, "7")
    table.pull_each(["2S", "7S"])
    assert balance(table) == 110
    correct(table, "replace", 2, "7H")
    table.restart()
    assert (balance(table), table.state.book.bank) == (95, 5)


@pytest.mark.parametrize("moment", ["moving", "pushed back", "loser shows", "held"])
def test_no_bet_is_taken_on_a_card_that_may_have_been_seen(table, moment):
    table.deal(["AS", "2S", "3S"])
    table.see_motion()
    if moment != "moving":
        face = {"pushed back": "3S", "loser shows": "4S", "held": "2S"}[moment]
        table.show(face, Transition.PUSHED_BACK if face == "3S" else Transition.PULLED)
    table.restart()
    with pytest.raises(InputError, match="Too late"):
        bet(table, "7")


def test_a_hand_over_the_winner_closes_betting_only_while_it_is_there(table):
    table.deal(["AS", "2S", "3S"])
    table.cover("3S")
    bet(table, "7")
    assert balance(table) == 90


def test_an_early_end_returns_stakes_and_the_next_pack_takes_bets(table):
    table.deal(["AS", "2S", "3S"])
    bet(table, "7")
    table.do(EndDeal())
    assert balance(table) == 100
    table.load("KH")
    bet(table, "7")
    table.pull_each(["7H", "8H"])
    assert (balance(table), table.state.deal.number) == (90, 2)


def test_a_deal_keeps_its_rules_through_a_restart_with_others(by_hand):
    key(by_hand, "A")
    by_hand.rules = HouseRules(name="other", odd_even=True)
    by_hand.restart()
    key(by_hand, "23")
    assert "odd" not in by_hand.events[-1]["bets"]
    by_hand.do(NewDeal())
    key(by_hand, "A23")
    assert "odd" in by_hand.events[-1]["bets"]


def test_a_retry_counts_once_however_many_commands_deals_and_restarts_came_between(by_hand):
    by_hand.do(UseBook(request=Join("Ann")))
    buy = UseBook(request=Buy("Ann", Decimal(50)))
    command = Command(id="buy", based_on=by_hand.state.seq, operator=DEALER, action=buy)
    by_hand.give(command)
    for _ in range(2):
        by_hand.do(NewDeal())
        key(by_hand, FOSTER)
        by_hand.restart()
        logged = len(by_hand.entries)
        by_hand.give(command)
        by_hand.give(command.model_copy(update={"based_on": None}))
        assert (by_hand.state.book.cash, len(by_hand.entries)) == (50, logged)
