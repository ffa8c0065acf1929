"""Calling the turn: what may be called when three cards are left, and at what odds."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from faro_common.cards import Card, Rank, rank_of, suit_of
from faro_hw.game.bets import Bet
from faro_hw.game.deal import CARDS_BEFORE_LAST_TURN, unseen_ranks
from faro_hw.game.rules import HouseRules

CallKind = Literal["call", "cat_hop", "colour"]

_COLOUR_OF_SUIT = {"S": "black", "C": "black", "H": "red", "D": "red"}


@dataclass(frozen=True)
class Offer:
    kind: CallKind
    odds: Decimal


def colour_of(card: Card) -> str | None:
    return _COLOUR_OF_SUIT.get(suit_of(card) or "")


def last_turn_pending(cards: Sequence[Card]) -> bool:
    """Turn 24 is over, and the winner of turn 25 has not shown."""
    return len(cards) - CARDS_BEFORE_LAST_TURN in (0, 1)


def last_three(cards: Sequence[Card]) -> list[Rank]:
    return unseen_ranks(cards[:CARDS_BEFORE_LAST_TURN])


def offer(cards: Sequence[Card], rules: HouseRules) -> Offer | None:
    """None before turn 24 is over, and for three of a rank where colours are not called."""
    ranks = last_three(cards)
    if len(ranks) != 3:
        return None
    match len(set(ranks)):
        case 3:
            return Offer("call", rules.call_odds)
        case 2:
            return Offer("cat_hop", rules.cat_hop_odds)
        case _:
            return Offer("colour", rules.colour_call_odds) if rules.colour_call else None


def colour_already_out(cards: Sequence[Card]) -> str | None:
    """With three of a rank left, the colour of the fourth, if its suit is known."""
    rank = last_three(cards)[0]
    return next((colour_of(card) for card in cards if rank_of(card) == rank), None)


def why_call_refused(bet: Bet, cards: Sequence[Card], rules: HouseRules) -> str | None:
    """Why the last three cards cannot be called like this, given at least 49 cards."""
    ranks = last_three(cards)
    left = " ".join(ranks)
    offered = offer(cards, rules)
    if offered is None:
        return f"The cards left are {left}, and this house takes no call on them."
    if offered.kind != "colour":
        if sorted(bet.order) != sorted(ranks):
            return f"The cards left are {left}, so a call names those ranks in some order."
    elif bet.kind != "colour_call":
        return f"The cards left are {left}, so they are called by colour."
    elif len(set(bet.order)) == 1:
        return "Three cards of one rank cannot all be of one colour."
    elif (out := colour_already_out(cards)) and bet.order.count(out) != 1:
        return f"Only one of the three cards left is {out}."
    return None


def came_as_called(bet: Bet, cards: Sequence[Card]) -> bool | None:
    """For a valid call, once turn 25 is over. None if it depends on a suit that is not known."""
    last = cards[CARDS_BEFORE_LAST_TURN:]
    if bet.kind == "call":
        return tuple(map(rank_of, last[:2])) == bet.order[:2]
    colours = [colour_of(card) for card in last]
    if any(seen not in (None, called) for seen, called in zip(colours, bet.order, strict=False)):
        return False
    # Two cards give the third's colour if they match, or if the colour of the fourth is known.
    known = [colour for colour in colours if colour]
    if len(known) == 3 or (len(known) == 2 and (known[0] == known[1] or colour_already_out(cards))):
        return True
    return None
