"""Random play for the property tests of the bet book."""

from decimal import Decimal

from faro_hw.game.book.requests import Buy, CashOut, Copper, Join, Leave, Move, Place, TakeBack
from faro_hw.game.deal import unseen_ranks
from faro_hw.game.layout import PLACEMENTS
from faro_hw.game.settings import RulesSettings

HOUSES = [
    RulesSettings().resolve(),
    RulesSettings(preset="frontier", hock="bank", rounding_unit="smallest_check").resolve(),
]


def any_bet(rng, cards):
    if len(cards) == 49 and rng.random() < 0.5:
        return "call " + " ".join(rng.sample(unseen_ranks(cards), 3))
    return rng.choice([*(placement.on for placement in PLACEMENTS), "6 -8", "A -2 -3"])


def any_request(rng, book, cards):
    name, amount = rng.choice(["Ann", "Bo", "Zoë"]), Decimal(rng.randint(1, 60)) / 2
    bet = rng.choice([bet.id for bet in book.open_bets] or [1])
    on, copper = any_bet(rng, cards), rng.random() < 0.3
    requests = [Join(name), Buy(name, amount), CashOut(name), Leave(name), Move(bet, on)]
    requests += [Copper(bet, copper), TakeBack(bet), Place(name, on, amount, copper)]
    return rng.choices(requests, [3, 4, 1, 1, 2, 2, 1, 9])[0]


def paid_in(entries):
    """The money that crossed the table, by the entries alone."""
    signs = {"checks_bought": 1, "cashed_out": -1}
    return sum(signs[entry.kind] * entry.amount for entry in entries if entry.kind in signs)


def accounted_for(book):
    in_hand = sum(player.balance for player in book.players)
    return in_hand + sum(bet.stake for bet in book.open_bets) + book.bank
