"""Settling the book's bets after each change to the deal.

Each bet's result is recomputed from its position on each turn, and only the difference from what
was paid is entered. A bet counts only on turns that began while it was on the layout, even if a
wrong card is what took it off.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import reduce

from faro_common.cards import Card
from faro_hw.game.bets import parse_bet
from faro_hw.game.book import entries
from faro_hw.game.book.entries import BetPosition, BookedBet, Settlement
from faro_hw.game.book.state import TAKEN_BACK, Book, fold
from faro_hw.game.deal import TURNS, Outcome
from faro_hw.game.money import NOTHING
from faro_hw.game.rules import HouseRules
from faro_hw.game.settling import HOCK_TURN, Verdict, ended_undecided, follow_bet

_LIFTED_IN_ERROR = Settlement(
    "returned",
    None,
    NOTHING,
    "On the corrected cards no turn decided the bet while it lay on the layout: "
    "the stake goes back.",
)


def settle(
    book: Book,
    cards: Sequence[Card],
    rules: HouseRules,
    outcome: Outcome | None,
    position: int | None = None,
) -> tuple[entries.BookEntry, ...]:
    """The entries due after one card, correction or ending. A repeat call returns none.

    For a correction give its `position`: among adjacent equal cards it cannot be inferred.
    """
    if not book.players or (book.cards, book.outcome) == (tuple(cards), outcome):
        return ()
    return follow_deal(book, _deal_followed(book, cards, outcome, position), rules)


def follow_deal(
    book: Book, followed: entries.DealFollowed, rules: HouseRules
) -> tuple[entries.BookEntry, ...]:
    """That entry, and those that it makes due."""
    corrected = followed.kept < len(book.cards) or book.outcome is not None
    book = fold(book, followed)
    changes = [
        change
        for bet in book.bets
        # One more card cannot alter what an earlier turn decided.
        if corrected or bet.settlement is None or bet.settlement.turn is None
        if (change := _entry_due(book, bet, rules, corrected=corrected))
    ]
    return (followed, *changes, *_debts(book, reduce(fold, changes, book)))


def _deal_followed(
    book: Book, cards: Sequence[Card], outcome: Outcome | None, position: int | None
) -> entries.DealFollowed:
    """The cards as they now stand, each with the moment at which it showed.

    A missed card is taken to have shown together with the card after it. A card put in where one
    was taken out, or keyed in after an undo, is the same card read again and takes its moment.
    """
    old, new = book.cards, tuple(cards)
    start, removed, added = _diff(old, new, position)
    moments = list(book.moments)
    if start + removed < len(old):
        del moments[start + added : start + removed]
        for index in range(start + removed, start + added):
            previous = moments[index - 1] if index else 0
            moments.insert(index, min(previous + 1, moments[index]))
    while len(moments) < len(new):
        moments.append(moments[-1] + 1 if moments else 1)
    return entries.DealFollowed(start, new[start:], tuple(moments[start:]), outcome)


def _diff(
    old: tuple[Card, ...], new: tuple[Card, ...], position: int | None
) -> tuple[int, int, int]:
    """The index where the lists first differ, and how many cards were removed and added there."""
    grown = len(new) - len(old)
    if position is not None and abs(grown) == 1:
        start, removed, added = position - 1, int(grown < 0), int(grown > 0)
        if old[:start] == new[:start] and old[start + removed :] == new[start + added :]:
            return start, removed, added
    start = _common_prefix(old, new)
    if start in (len(old), len(new)) or len(old) == 1:  # Dealt, undone, or the pack was cut.
        return start, len(old) - start, len(new) - start
    # Among equal ranks the index is ambiguous. Take the one that makes bets start later.
    if grown > 0:
        end = _common_prefix(old[::-1], new[::-1])
        start = min(start, len(old) - end)
    else:
        end = _common_prefix(old[start:][::-1], new[start:][::-1])
    return start, len(old) - start - end, len(new) - start - end


def _common_prefix(first: Sequence[Card], second: Sequence[Card]) -> int:
    """How many cards the two begin with in common."""
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _entry_due(
    book: Book, bet: BookedBet, rules: HouseRules, *, corrected: bool
) -> entries.BetSettled | entries.BetAdjusted | None:
    before = bet.settlement
    after, position, lifted_at = _outcome_of(book, bet, rules)
    both_returned = before and after and before.result == after.result == "returned"
    if (before == after or both_returned) and lifted_at == bet.lifted_at:
        return None
    to_player = _paid_out(bet, after) - _paid_out(bet, before)
    to_bank = (before.net if before else NOTHING) - (after.net if after else NOTHING)
    which = (bet.id, bet.player, position.on, position.copper)
    if before is None and after is not None and not corrected:
        return entries.BetSettled(*which, after, to_player, to_bank, lifted_at)
    return entries.BetAdjusted(*which, before, after, to_player, to_bank, lifted_at)


def _outcome_of(
    book: Book, bet: BookedBet, rules: HouseRules
) -> tuple[Settlement | None, BetPosition, int | None]:
    """The bet's settlement (None if it is open), its position then, and when it was lifted."""
    lifted_at = bet.lifted_at
    if decided := _decision(book, bet, rules):
        return *decided, lifted_at or book.moments[-1]
    position = bet.stances[-1]
    if bet.taken_back:
        return TAKEN_BACK, position, lifted_at
    if lifted_at and book.first_turn_after(lifted_at) <= book.last_turn_begun:
        return _LIFTED_IN_ERROR, position, lifted_at
    # No turn has begun without the bet, so it counts as never having left the layout.
    if book.outcome:
        return _settlement(ended_undecided(book.outcome), None, bet, rules), position, None
    owner = book.player(bet.player)
    if owner is None or not owner.present:
        return _LIFTED_IN_ERROR, position, lifted_at or book.moments[-1]
    return None, position, None


def _decision(
    book: Book, bet: BookedBet, rules: HouseRules
) -> tuple[Settlement, BetPosition] | None:
    positions = dict(_positions_by_turn(book, bet))
    bet_by_turn = {turn: parse_bet(p.on, p.copper) for turn, p in positions.items()}
    verdict, turn = follow_bet(bet_by_turn, book.cards, rules)
    if turn is None or verdict.result == "open" or (turn == HOCK_TURN and verdict.result != "lost"):
        return None
    return _settlement(verdict, None if turn == HOCK_TURN else turn, bet, rules), positions[turn]


def _positions_by_turn(book: Book, bet: BookedBet) -> Iterator[tuple[int, BetPosition]]:
    """Each turn that began with the bet on the layout, and the bet's position then."""
    starts = [book.first_turn_after(position.moment) for position in bet.stances]
    end = book.first_turn_after(bet.lifted_at) if bet.lifted_at else HOCK_TURN + 1
    for position, start, next_start in zip(bet.stances, starts, [*starts[1:], end], strict=True):
        # After a renumbering, a call may turn out to have come before the last three were known.
        if start == TURNS or (start < TURNS and not parse_bet(position.on).is_call):
            yield from ((turn, position) for turn in range(start, min(next_start, end)))


def _settlement(
    verdict: Verdict, turn: int | None, bet: BookedBet, rules: HouseRules
) -> Settlement:
    assert verdict.result != "open" and verdict.result != "refused"
    return Settlement(verdict.result, turn, verdict.net(bet.stake, rules), verdict.reason)


def _paid_out(bet: BookedBet, settlement: Settlement | None) -> Decimal:
    return bet.stake + settlement.net if settlement else NOTHING


def _debts(before: Book, after: Book) -> Iterator[entries.DebtRecorded]:
    for was, now in zip(before.players, after.players, strict=True):
        if now.balance < min(was.balance, NOTHING):
            yield entries.DebtRecorded(now.name, -now.balance)
