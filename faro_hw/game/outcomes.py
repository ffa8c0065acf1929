"""What the `turn` and `last_turn` events say about bets, ready for JSON."""

from collections.abc import Sequence
from typing import Any

from faro_common.cards import Card, rank_of
from faro_hw.game.bets import parse_bet
from faro_hw.game.calls import colour_of, offer
from faro_hw.game.deal import CARDS_BEFORE_LAST_TURN, TURNS
from faro_hw.game.rules import HouseRules, odds_text
from faro_hw.game.settling import judge


def turn_outcomes(cards: Sequence[Card], turn: int, rules: HouseRules) -> dict[str, Any]:
    """The result of each kind of bet on a turn whose winner has shown.

    A rank that is not named stays. `both_covered` is for a split bet on both cards.
    """

    def outcomes(on: str) -> dict[str, str]:
        return {
            "plain": judge(parse_bet(on, False), cards, turn, rules).result,
            "coppered": judge(parse_bet(on, True), cards, turn, rules).result,
        }

    ranks = dict.fromkeys(map(rank_of, cards[2 * turn - 1 : 2 * turn + 1]))
    found: dict[str, Any] = {
        "ranks": {rank: outcomes(rank) for rank in ranks},
        "both_covered": outcomes(" ".join(ranks))["plain"],
        "high": outcomes("high"),
    }
    if rules.odd_even:
        found |= {"odd": outcomes("odd"), "even": outcomes("even")}
    if turn == TURNS and (call := call_offer(cards, rules)):
        found["call"] = call | _winning_call(cards, by_colour=call["kind"] == "colour")
    return found


def call_offer(cards: Sequence[Card], rules: HouseRules) -> dict[str, Any] | None:
    """`kind` is call, cat_hop or colour, and `odds` are "to 1". None if there is no call."""
    offered = offer(cards, rules)
    return {"kind": offered.kind, "odds": odds_text(offered.odds)} if offered else None


def _winning_call(cards: Sequence[Card], *, by_colour: bool) -> dict[str, str | None]:
    """How a winning call begins. The hock is not named, since it has not been seen."""
    loser, winner = cards[CARDS_BEFORE_LAST_TURN : CARDS_BEFORE_LAST_TURN + 2]
    told_by = colour_of if by_colour else rank_of
    return {"loser": told_by(loser), "winner": told_by(winner)}
