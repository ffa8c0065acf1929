"""Settling one bet over a deal, with no book and no limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from faro_common.cards import Card
from faro_hw.game import settling
from faro_hw.game.bets import Bet
from faro_hw.game.deal import Outcome
from faro_hw.game.rules import HouseRules
from faro_hw.game.settling import HOCK_TURN, Verdict


@dataclass(frozen=True)
class Wager:
    """It stands from `turn` until decided, or is taken back after the turn `until`."""

    player: str
    bet: Bet
    stake: Decimal
    turn: int
    until: int | None = None


@dataclass(frozen=True)
class Played:
    """`turn` is the one that decided the wager, if one did, and `net` the player's gain."""

    wager: Wager
    verdict: Verdict
    turn: int | None
    net: Decimal


def play_out(
    wager: Wager, cards: Sequence[Card], rules: HouseRules, outcome: Outcome | None = None
) -> Played:
    verdict, turn = _verdict_and_turn(wager, cards, rules)
    if outcome and verdict.result == "open":
        verdict = settling.ended_undecided(outcome)
    return Played(wager, verdict, turn, verdict.net(wager.stake, rules))


def _verdict_and_turn(
    wager: Wager, cards: Sequence[Card], rules: HouseRules
) -> tuple[Verdict, int | None]:
    bet = wager.bet
    if reason := settling.why_refused(bet, cards, wager.turn, rules):
        return Verdict("refused", reason), None
    last_turn = wager.turn if bet.is_call else wager.until or HOCK_TURN
    bet_by_turn = dict.fromkeys(range(wager.turn, last_turn + 1), bet)
    verdict, turn = settling.follow_bet(bet_by_turn, cards, rules)
    if verdict.result != "open":
        return verdict, None if turn == HOCK_TURN else turn
    if turn is not None and bet.is_call:
        return verdict, None
    if turn == last_turn:
        return Verdict("returned", f"Undecided after turn {turn}, and taken back."), None
    return settling.UNDECIDED, None
