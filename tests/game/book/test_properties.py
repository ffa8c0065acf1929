"""Seeded evenings of bets, corrections and restarts."""

import json
import random
from contextlib import suppress
from decimal import Decimal

import pytest

from faro_common.cards import PACK
from faro_hw.game.bets import parse_bet
from faro_hw.game.book.payouts import payouts
from faro_hw.game.book.requests import Buy, Refused
from faro_hw.settle.wagers import Wager, play_out
from tests.game.book.evenings import HOUSES, accounted_for, any_bet, any_request, paid_in
from tests.game.book.rig import BOOK, BookedTable


def any_correction(rng, table):
    position = rng.randint(1, len(table.cards))
    spare = [card for card in PACK if card not in table.cards]
    how = rng.choice(["replace", "insert", "remove", "undo"])
    if how in ("replace", "insert") and spare:
        getattr(table, how)(position, rng.choice(spare))
    elif len(table.cards) > 1:
        table.remove(position if how == "remove" else len(table.cards))


def check_the_money(table):
    book = table.book
    assert accounted_for(book) == book.cash
    nets = sum(bet.settlement.net for bet in book.bets if bet.settlement)
    assert book.bank == BOOK.validate_json(table.opening).bank - nets


@pytest.mark.parametrize("seed", range(40))
def test_money_is_conserved_through_bets_corrections_and_restarts(seed):
    rng = random.Random(seed)
    table = BookedTable("QS", HOUSES[seed % 2])
    cash, adjustments = Decimal(100), 0
    for _ in range(600):
        roll = rng.random()
        if roll < 0.6:
            with suppress(Refused):
                cash += paid_in(table.ask(any_request(rng, table.book, table.cards)))
        elif roll < 0.7:
            any_correction(rng, table)
        elif roll < 0.72:
            assert table.restart() == table.book == BOOK.validate_json(BOOK.dump_json(table.book))
        elif table.outcome and roll > 0.9:
            assert table.book.open_bets == ()
            check_the_sheet(table.book)
            table.new_deal([rng.choice(PACK)])
        elif not table.outcome and roll < 0.723:
            table.end(rng.choice(["short", "abandoned", "void"]))
        elif not table.outcome:
            table.deal([rng.choice([card for card in PACK if card not in table.cards])])
        check_the_money(table)
        assert table.book.cash == cash
        adjustments += any(entry.kind == "bet_adjusted" for entry in table.book.ledger)
    assert adjustments


def check_the_sheet(book):
    """With its adjustments, each turn comes to what its bets finally paid."""
    for turn in json.loads(json.dumps(payouts(book)))["turns"]:
        final = [b.settlement.net for b in book.bets if b.settlement.turn == turn["turn"]]
        assert Decimal(turn["bank"]) == -sum(final)


@pytest.mark.parametrize("seed", range(60))
def test_after_corrections_a_bet_counts_only_on_the_turns_when_it_was_on_the_layout(seed):
    """The table misses, invents and misreads cards; the test knows what really showed when."""
    rng = random.Random(seed)
    true = rng.sample(PACK, 52)
    table = BookedTable(true[:1], HOUSES[seed % 2])
    table.ask(Buy("Ann", Decimal(10_000)))
    missed, doubled, misread = (rng.randrange(low, low + 8) for low in (2, 12, 22))
    placed, lifted = {}, {}
    for seen in range(1, 41):
        if seen != missed:  # Nobody bets between a missed card and the next: the deal is held.
            with suppress(Refused):
                placed[table.bet(any_bet(rng, table.cards), "2", rng.random() < 0.3)] = seen
        if seen + 1 != missed:
            table.deal([true[-1] if seen + 1 == misread else true[seen]])
        if seen + 1 == doubled:
            table.deal([true[-2]])
        lifted = {bet.id: seen + 1 for bet in table.book.bets if bet.settlement} | lifted
    table.insert(missed, true[missed - 1])
    table.remove(doubled + 1)
    table.replace(misread, true[misread - 1])
    assert table.cards == true[:41]
    assert len(placed) > 10
    # A bet that only these corrections settled was on the layout for every turn so far.
    for bet in table.book.bets:
        first, last = placed[bet.id] // 2 + 1, lifted.get(bet.id, 41) // 2
        wager = Wager("Ann", parse_bet(bet.on, bet.copper), bet.stake, first)
        played = play_out(wager, true[: 2 * last + 1], table.rules)
        paid = (bet.settlement.turn, bet.settlement.net) if bet.settlement else (None, 0)
        assert paid == (played.turn, played.net)
