"""What the dealer has to take and pay now, in the steps in which it fell due.

A correction is a step of its own, since the dealer may or may not have paid the one before. What
falls due while the deal is held waits for the rest, since nothing is paid until the hold is over.
"""

from itertools import pairwise
from typing import Any

from faro_hw.game.book.entries import BetSettled
from faro_hw.game.book.payouts import turn_payouts
from faro_hw.game.deal import turns
from faro_hw.records.state import TableState


class PayoutSteps:
    def __init__(self, state: TableState) -> None:
        """After a restart, only the latest turn and what followed it can still be unpaid."""
        self._last, self._turns = state, len(turns(state.deal.cards))
        latest = (
            index
            for index, entry in enumerate(state.book.ledger)
            if isinstance(entry, BetSettled) and entry.settlement.turn in (self._turns, None)
        )
        self._starts = [next(latest, len(state.book.ledger))]
        """Where each step begins in the book's ledger."""
        self._unpaid = self._was_correction = False

    def update(self, state: TableState) -> list[list[dict[str, Any]]]:
        """The steps since the latest turn began, newest first. Give it every state."""
        last, ledger, turn = self._last, state.book.ledger, len(turns(state.deal.cards))
        known = len(last.book.ledger)
        if state.deal.number != last.deal.number or len(ledger) < known:
            self._starts, self._turns, known = [0], 0, 0
        is_correction = len(state.deal.corrections) > len(last.deal.corrections)
        if turn > self._turns and not self._unpaid:
            self._starts = [known]
        elif len(ledger) > known and (is_correction or self._was_correction) and not self._unpaid:
            self._starts.append(known)
        if len(ledger) > known:
            self._was_correction = is_correction
        self._unpaid = state.held and (self._unpaid or len(ledger) > known)
        self._last, self._turns = state, max(turn, self._turns)
        spans = pairwise([*self._starts, len(ledger)])
        steps = [turn_payouts(state.book, ledger[start:end]) for start, end in spans if start < end]
        return steps[::-1]
