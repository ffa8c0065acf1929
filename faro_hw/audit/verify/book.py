"""Replaying the bet book: each logged entry must be the one that is due."""

from collections import deque
from dataclasses import replace

from faro_hw.audit.wording import booking_text
from faro_hw.game.book.entries import BetAdjusted, BetSettled, BookEntry, Settlement
from faro_hw.game.book.granting import grant
from faro_hw.game.book.requests import Refused, Request
from faro_hw.game.book.settling import settle
from faro_hw.game.book.state import Book, carry_over, fold
from faro_hw.records.format import facts
from faro_hw.records.format.commands import UseBook
from faro_hw.records.state import TableState


class BookReplay:
    """It folds its own entries, not the log's, so that a release may reword a bet's reason."""

    def __init__(self) -> None:
        self._book = Book()
        self._due: deque[BookEntry] = deque()
        self._asked: Request | None = None
        self._corrected_position: int | None = None

    def start_from(self, book: Book) -> None:
        self._book = book

    def error_in(self, record: facts.Record, before: TableState) -> str | None:
        if isinstance(record, facts.Booked):
            return self._error_in_entry(record.entry, before)
        if self._due:
            return _missing(self._due[0])
        match record:
            case facts.Commanded(command=command):
                action = command.action
                self._asked = action.request if isinstance(action, UseBook) else None
            case facts.Corrected():
                self._corrected_position = record.position
            case facts.DealFiled():
                self._book = carry_over(self._book)
        return None

    def missing_entry(self, state: TableState) -> str | None:
        due = list(self._due)
        if state.deal.is_open or state.deal.outcome:
            settled = settle(self._book, state.deal.cards, state.deal.rules, state.deal.outcome)
            due += [entry for entry in settled if isinstance(entry, BetSettled | BetAdjusted)]
        return _missing(due[0]) if due else None

    def _error_in_entry(self, logged: BookEntry, state: TableState) -> str | None:
        if not self._due:
            try:
                self._due.extend(self._next_entries(logged, state))
            except Refused as refusal:
                return f"the bet book refuses what was asked. {refusal}"
        if not self._due:
            return "no command and no card calls for that entry in the bet book."
        due = self._due.popleft()
        if _without_reasons(due) != _without_reasons(logged):
            return f"the rules call for another entry in the bet book. {booking_text(due)}"
        self._book = fold(self._book, due)
        return None

    def _next_entries(self, logged: BookEntry, state: TableState) -> tuple[BookEntry, ...]:
        if request := self._asked:
            self._asked = None
            cards, rules = state.cards_shown, state.rules_shown
            return grant(
                self._book, request, cards, rules, state.betting_allowed, state.deal.outcome
            )
        position, self._corrected_position = self._corrected_position, None
        due = settle(self._book, state.deal.cards, state.deal.rules, state.deal.outcome, position)
        # The position counts only if the book followed that very correction.
        if position is not None and due[:1] != (logged,):
            return self._next_entries(logged, state)
        return due


def _missing(due: BookEntry) -> str:
    return f"the bet book lacks an entry that is due by now. {booking_text(due)}"


def _without_reasons(entry: BookEntry) -> BookEntry:
    def bare(settlement: Settlement) -> Settlement:
        return replace(settlement, reason="")

    if isinstance(entry, BetSettled):
        return replace(entry, settlement=bare(entry.settlement))
    if isinstance(entry, BetAdjusted):
        before, after = entry.before, entry.after
        return replace(entry, before=before and bare(before), after=after and bare(after))
    return entry
