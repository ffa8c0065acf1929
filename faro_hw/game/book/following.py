"""Keeping track of when each card showed, while the deal is corrected.

A missed card is taken to have shown together with the card after it. A card put in where one was
taken out, or keyed in after an undo, is the same card read again and takes its moment.
"""

from collections.abc import Sequence

from faro_common.cards import Card
from faro_hw.game.book.entries import DealFollowed
from faro_hw.game.book.state import Book
from faro_hw.game.deal import Outcome


def follow(
    book: Book, cards: Sequence[Card], outcome: Outcome | None, position: int | None
) -> DealFollowed:
    old, new = book.cards, tuple(cards)
    start, removed, added = _edit(old, new, position)
    moments = list(book.moments)
    if start + removed < len(old):
        del moments[start + added : start + removed]
        for index in range(start + removed, start + added):
            previous = moments[index - 1] if index else 0
            moments.insert(index, min(previous + 1, moments[index]))
    while len(moments) < len(new):
        moments.append(moments[-1] + 1 if moments else 1)
    return DealFollowed(start, new[start:], tuple(moments[start:]), outcome)


def _edit(
    old: tuple[Card, ...], new: tuple[Card, ...], position: int | None
) -> tuple[int, int, int]:
    """Where the two orders part, and how many cards were taken out and put in there."""
    grown = len(new) - len(old)
    if position is not None and abs(grown) == 1:
        start, removed, added = position - 1, int(grown < 0), int(grown > 0)
        if old[:start] == new[:start] and old[start + removed :] == new[start + added :]:
            return start, removed, added
    start = _alike(old, new)
    if start in (len(old), len(new)) or len(old) == 1:  # Dealt, undone, or the pack was cut.
        return start, len(old) - start, len(new) - start
    # Among equal ranks the place is in doubt. Take the one that makes bets start later.
    if grown > 0:
        end = _alike(old[::-1], new[::-1])
        start = min(start, len(old) - end)
    else:
        end = _alike(old[start:][::-1], new[start:][::-1])
    return start, len(old) - start - end, len(new) - start - end


def _alike(first: Sequence[Card], second: Sequence[Card]) -> int:
    """How many cards the two begin with in common."""
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
