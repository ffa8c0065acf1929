"""The result of one bet on a turn or over a deal, with the rule that gives it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from faro_common.cards import Card, Rank, rank_of, rank_value, spoken
from faro_common.errors import InputError
from faro_hw.game.bets import Bet, parse_bet
from faro_hw.game.calls import came_as_called, colour_of, offer, why_call_refused
from faro_hw.game.deal import CARDS_BEFORE_LAST_TURN, PACK_SIZE, TURNS, Outcome, unseen_ranks
from faro_hw.game.money import CENT, NOTHING, round_down
from faro_hw.game.rules import HalfOrPush, HouseRules, odds_text

Result = Literal["won", "lost", "half", "push", "returned", "open", "refused"]

HOCK_TURN = TURNS + 1
"""The hock shows where the loser of one more turn would."""

_HOUSE_RULE_TEXT: dict[HalfOrPush, str] = {
    "half": "by this house's rule the bank takes half",
    "push": "by this house's rule it is a push",
}


@dataclass(frozen=True)
class Verdict:
    """`reason` is a sentence that names the rule. `odds` is what a win pays, to 1."""

    result: Result
    reason: str
    odds: Decimal = Decimal(1)

    def net(self, stake: Decimal, rules: HouseRules) -> Decimal:
        """The player's gain on this stake."""
        match self.result:
            case "won":
                return round_down(stake * self.odds, CENT)
            case "lost":
                return NOTHING - stake
            case "half":
                return NOTHING - round_down(stake / 2, rules.rounding_unit)
            case _:
                return NOTHING


UNDECIDED = Verdict("open", "No turn has decided it yet.")


def explain(on: str, copper: bool, cards: Sequence[Card], turn: int, rules: HouseRules) -> Verdict:
    """For a dispute: the result, on one turn, of a bet placed just before that turn."""
    if not 1 <= turn <= TURNS:
        raise InputError(f"There is no turn {turn}. A deal has turns 1 to {TURNS}.")
    bet = parse_bet(on, copper)
    if reason := why_refused(bet, cards, turn, rules):
        return Verdict("refused", reason)
    if len(cards) <= 2 * turn:
        return Verdict("open", f"The winner of turn {turn} has not shown.")
    return judge(bet, cards, turn, rules)


def why_refused(bet: Bet, cards: Sequence[Card], turn: int, rules: HouseRules) -> str | None:
    """Why the house would not take this bet just before that turn, limits aside."""
    if turn > TURNS:
        return "The last turn is over, and the hock settles nothing."
    if bet.kind in ("odd", "even") and not rules.odd_even:
        return "This house does not offer odd or even."
    if bet.is_call:
        if bet.copper:
            return "A call cannot be coppered."
        if turn != TURNS:
            return "A call is taken only after turn 24, for turn 25."
        return why_call_refused(bet, cards, rules) if len(cards) >= CARDS_BEFORE_LAST_TURN else None
    if bet.ranks and not set(bet.ranks) & set(unseen_ranks(cards[: 2 * turn - 1])):
        return f"The bet is on dead ranks only: every {_names(bet.ranks)} is out."
    return None


def judge(bet: Bet, cards: Sequence[Card], turn: int, rules: HouseRules) -> Verdict:
    """The result of a bet on a turn whose winner has shown."""
    loser, winner = rank_of(cards[2 * turn - 1]), rank_of(cards[2 * turn])
    if bet.is_call:
        return _call(bet, cards, turn, rules)
    if bet.kind == "high":
        return _high_card(bet, loser, winner, rules)
    return _on_ranks(bet, loser, winner, rules)


def follow_bet(
    bet_by_turn: Mapping[int, Bet], cards: Sequence[Card], rules: HouseRules
) -> tuple[Verdict, int | None]:
    """The verdict on a bet, given what it was on at each turn, and the last turn checked.

    That turn decided it, unless the verdict is open. It is `HOCK_TURN` if the bet reached the hock.
    """
    verdict, judged = UNDECIDED, None
    for turn, bet in bet_by_turn.items():
        if turn == HOCK_TURN and len(cards) == PACK_SIZE:
            return _at_hock(bet, cards[-1], rules), turn
        if len(cards) <= 2 * turn:
            break
        verdict, judged = judge(bet, cards, turn, rules), turn
        if verdict.result != "open":
            break
    return verdict, judged


def _at_hock(bet: Bet, hock: Card, rules: HouseRules) -> Verdict:
    """For a bet that no turn decided."""
    if rank_of(hock) not in bet.ranks:
        return ended_undecided("complete")
    covered = f"The bet covers the hock, the {spoken(rank_of(hock))}"
    if rules.hock == "bank":
        return Verdict("lost", f"{covered}: by this house's rule the bank takes it.")
    return Verdict("returned", f"{covered}, which is not paid: the stake goes back.")


def ended_undecided(outcome: Outcome) -> Verdict:
    ending = {"complete": "ended", "short": "ended short"}.get(outcome, f"was {outcome}")
    return Verdict("returned", f"The deal {ending} with the bet undecided: the stake goes back.")


def turn_outcomes(cards: Sequence[Card], turn: int, rules: HouseRules) -> dict[str, Any]:
    """The result of each kind of bet on a turn whose winner has shown.

    A bet on an unlisted rank stays open. `both_covered` is for a split bet on both cards.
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
    """The first two cards of a winning call. The hock is left out, since it has not been seen."""
    loser, winner = cards[CARDS_BEFORE_LAST_TURN : CARDS_BEFORE_LAST_TURN + 2]
    name_of = colour_of if by_colour else rank_of
    return {"loser": name_of(loser), "winner": name_of(winner)}


def _on_ranks(bet: Bet, loser: Rank, winner: Rank, rules: HouseRules) -> Verdict:
    covers_loser, covers_winner = loser in bet.ranks, winner in bet.ranks
    if not covers_loser and not covers_winner:
        return Verdict("open", "The bet covers neither card, so it stays.")
    if loser == winner:
        return Verdict(
            "half",
            f"The {spoken(loser)} came as a doublet: the bank takes half, coppered or not, "
            "and the rest goes back.",
        )
    if covers_loser and covers_winner and bet.kind != "ranks":
        return Verdict("push", f"Both cards are {bet.kind}, which is always a push.")
    wins, facts = set(), []
    for rank, came_to_win in ((loser, False), (winner, True)):
        if rank in bet.ranks:
            wins.add(bet.plays_to_win(rank) == came_to_win)
            came = "won" if came_to_win else "lost"
            played = "win" if bet.plays_to_win(rank) else "lose"
            facts.append(f"the {spoken(rank)} {came} and was played to {played}")
    what_happened = ", and ".join(facts).capitalize()
    if len(wins) == 2:
        rule = _HOUSE_RULE_TEXT[rules.both_covered]
        return Verdict(rules.both_covered, f"{what_happened}: both are covered, and {rule}.")
    once = ", once only" if len(facts) == 2 else ""
    if True in wins:
        return Verdict("won", f"{what_happened}: the bet is paid even money{once}.")
    return Verdict("lost", f"{what_happened}: the bank takes the stake{once}.")


def _high_card(bet: Bet, loser: Rank, winner: Rank, rules: HouseRules) -> Verdict:
    if loser == winner:
        rule = _HOUSE_RULE_TEXT[rules.high_card_doublet]
        return Verdict(rules.high_card_doublet, f"A doublet has no high card, and {rule}.")
    higher = rank_value(winner) > rank_value(loser)
    fact = (
        f"The winning {spoken(winner)} is {'higher' if higher else 'lower'} than the losing "
        f"{spoken(loser)}, ace low: {'a coppered ' if bet.copper else ''}high card"
    )
    if higher != bet.copper:
        return Verdict("won", f"{fact} is paid even money.")
    return Verdict("lost", f"{fact} loses.")


def _call(bet: Bet, cards: Sequence[Card], turn: int, rules: HouseRules) -> Verdict:
    if turn != TURNS:
        return Verdict("open", "A call is settled with turn 25.")
    offered = offer(cards, rules)
    # Only a correction can leave a booked call naming cards that were not the last three.
    if (reason := why_call_refused(bet, cards, rules)) or offered is None:
        return Verdict("returned", f"{reason} The stake goes back.")
    match came_as_called(bet, cards):
        case None:
            return Verdict("open", "A call by colour waits for the suits of the last cards.")
        case True:
            paid = f"it is paid {odds_text(offered.odds)} to 1"
            return Verdict("won", f"The last cards came as called: {paid}.", offered.odds)
        case _:
            return Verdict("lost", "The last cards came in another order: the call loses.")


def _names(ranks: Sequence[Rank]) -> str:
    *others, last = map(spoken, ranks)
    return f"{', '.join(others)} and {last}" if others else last
