"""The bet book inside the real table, on a real log."""

import random
from collections import Counter
from contextlib import suppress
from decimal import Decimal

import pytest

from faro_common.cards import PACK
from faro_common.errors import InputError
from faro_hw.game.book.requests import Buy, Join, Place, Refused, TakeBack
from faro_hw.records.format import facts
from faro_hw.records.format.commands import Correct, EndDeal, Key, NewDeal, Undo, UseBook, Void
from tests.game.book.evenings import HOUSES, accounted_for, any_request, paid_in
from tests.table.bench import SUPERVISOR, TableHarness


def ask(table, *requests):
    for request in requests:
        table.do(UseBook(request=request))


def seat_ann(table):
    ask(table, Join("Ann"), Buy("Ann", Decimal(100)))


def booked(entries):
    return [entry.record.entry for entry in entries if isinstance(entry.record, facts.Booked)]


def play_a_card(rng, table, card):
    state = table.state
    if "camera" not in table.parts:
        table.do(Key(card=card) if state.deal.is_open else NewDeal())
    elif state.held:
        table.resolve("carry_on")
    elif state.deal.is_open or state.deal.ready:
        table.pull(card)
    else:
        table.cover("empty")
        table.load(rng.choice(PACK))


def take_a_step(rng, table):
    state, roll = table.state, rng.random()
    card = rng.choice([card for card in PACK if card not in state.cards_shown] or PACK)
    if roll < 0.5:
        ask(table, any_request(rng, state.book, state.cards_shown))
    elif roll < 0.56:
        change = rng.choice(["replace", "insert", "remove"])
        position = rng.randint(1, max(len(state.deal.cards), 1))
        table.do(Correct(change=change, position=position, card=card, reason="other"), SUPERVISOR)
    elif roll < 0.58:
        table.do(Undo())
    elif roll < 0.59:
        table.do(rng.choice([EndDeal(), Void(reason="misdeal")]), SUPERVISOR)
    elif roll < 0.61:
        table.rules = rng.choice(HOUSES)
        table.restart()
        assert table.state.book == state.book
        if "camera" in table.parts and state.sensors.face:
            table.show(state.sensors.face.card or state.sensors.face.shows)
    else:
        play_a_card(rng, table, card)


def check_no_bet_knew_its_cards(state, seen_by_bet):
    for bet in state.book.bets:
        seen = seen_by_bet.setdefault(bet.id, set(state.deal.cards))
        seen &= set(state.deal.cards)  # A card that a correction took out may yet be dealt.
        if turn := bet.settlement and bet.settlement.turn:
            assert not seen & set(state.deal.cards[2 * turn - 1 : 2 * turn + 1])


@pytest.mark.parametrize("parts", [(), ("camera",)], ids=["keyed", "camera"])
@pytest.mark.parametrize("seed", range(4))
def test_money_is_conserved_through_bets_corrections_and_restarts_from_the_log(
    tmp_path, seed, parts
):
    rng, cash, seen_by_bet = random.Random(seed), 0, {}
    with TableHarness(tmp_path, parts=parts) as table:
        for _ in range(600):
            logged = len(table.entries)
            with suppress(InputError):
                take_a_step(rng, table)
            cash += paid_in(booked(table.entries[logged:]))
            assert accounted_for(table.state.book) == table.state.book.cash == cash
            assert not (table.state.deal.outcome and table.state.book.open_bets)
            check_no_bet_knew_its_cards(table.state, seen_by_bet)
    kinds = Counter(entry.kind for entry in booked(table.entries))
    assert kinds["bet_settled"] and kinds["bet_adjusted"] and table.state.deal.number > 1


def test_a_card_that_moved_keeps_betting_closed_after_a_restart(tmp_path):
    with TableHarness(tmp_path) as table:
        seat_ann(table)
        table.deal(["QS", "2H", "3H"])
        ask(table, Place("Ann", "7", Decimal(10)))
        table.pull("3H")
        table.restart()
        table.show("3H")
        before = table.state
        for request in (Place("Ann", "9", Decimal(10)), TakeBack(1)):
            with pytest.raises(Refused, match="Too late"):
                ask(table, request)
        assert table.state == before


def test_a_bet_on_a_ready_pack_outlives_a_cut_and_a_restart(tmp_path):
    with TableHarness(tmp_path) as table:
        seat_ann(table)
        table.load("QS")
        ask(table, Place("Ann", "7", Decimal(10)))
        table.load("4D")
        table.restart()
        table.show("4D")
        table.pull_each(["2H", "7H"])
        assert table.state.book.player("Ann").balance == 110


def test_the_first_player_cannot_bet_on_a_deal_that_ended_before_they_came(tmp_path):
    with TableHarness(tmp_path) as table:
        table.deal(["QS", "2H", "3H"])
        table.do(EndDeal())
        seat_ann(table)
        with pytest.raises(Refused, match="deal has ended"):
            ask(table, Place("Ann", "7", Decimal(10)))
