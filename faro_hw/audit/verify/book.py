"""Recomputing the bet book. Reasons are not compared, so that a release may reword them."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from faro_hw.audit.wording import booking_text
from faro_hw.game.book import entries
from faro_hw.game.book.entries import BetAdjusted, BetSettled, BookEntry, DealFollowed, Settlement
from faro_hw.game.book.granting import grant, take_back
from faro_hw.game.book.requests import Refused, Request
from faro_hw.game.book.settling import follow_deal, settle
from faro_hw.records.format import facts
from faro_hw.records.format.commands import UseBook
from faro_hw.records.state import TableState


class BookReplay:
    """Each entry must be the one that a command, a card or the closing calls for."""

    def __init__(self, all_reconciled: Callable[[], bool]) -> None:
        self._all_reconciled = all_reconciled
        self._due: deque[BookEntry] = deque()
        self._asked: Request | None = None
        self.accepted: BookEntry | None = None
        """The latest entry, in this release's words. The book is folded from these."""
        self._corrected_position: int | None = None

    def error_in(self, record: facts.Record, before: TableState, version: int) -> str | None:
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
            case facts.ModeSet(mode="closed") if version > 1:
                self._due.extend(take_back(before.book, before.book.open_bets))
        return None

    def missing_entry(self, state: TableState) -> str | None:
        due = list(self._due)
        if state.deal.is_open or state.deal.outcome:
            settled = settle(state.book, state.deal.cards, state.deal.rules, state.deal.outcome)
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
        due = self.accepted = self._due.popleft()
        if self._comparable(due) != self._comparable(logged):
            return f"the rules call for another entry in the bet book. {booking_text(due)}"
        return None

    def _next_entries(self, logged: BookEntry, state: TableState) -> tuple[BookEntry, ...]:
        if request := self._asked:
            self._asked = None
            cards, rules = state.cards_shown, state.rules_shown
            may_bet = state.betting_allowed and self._all_reconciled()
            return grant(state.book, request, cards, rules, may_bet, state.deal.outcome)
        position, self._corrected_position = self._corrected_position, None
        due = settle(state.book, state.deal.cards, state.deal.rules, state.deal.outcome, position)
        # The position counts only if the book was settled for that correction.
        if position is not None and due[:1] != (logged,):
            return self._next_entries(logged, state)
        return due

    def _comparable(self, entry: BookEntry) -> object:
        if isinstance(entry, BetSettled):
            return replace(entry, settlement=_bare(entry.settlement))
        if isinstance(entry, BetAdjusted):
            before, after = entry.before, entry.after
            return replace(entry, before=before and _bare(before), after=after and _bare(after))
        return entry


class PlayerReplay(BookReplay):
    """A redacted bundle has no commands, so its bets are taken as logged, and payouts checked."""

    def _next_entries(self, logged: BookEntry, state: TableState) -> tuple[BookEntry, ...]:
        match logged:
            case DealFollowed():
                cards = state.book.cards[: logged.kept] + logged.cards
                is_true = cards in (state.deal.cards, state.cards_shown)
                is_true = is_true and logged.outcome == state.deal.outcome
                return follow_deal(state.book, logged, state.deal.rules) if is_true else ()
            case BetSettled() | BetAdjusted() | entries.DebtRecorded():
                return ()
        return (logged,)

    def _comparable(self, entry: BookEntry) -> object:
        """If a deal ends before its soda, a withheld record decides which of the two is due."""
        if isinstance(entry, BetSettled):
            which = (entry.bet, entry.player, entry.on, entry.copper)
            moved = (entry.to_player, entry.to_bank, entry.lifted_at)
            entry = BetAdjusted(*which, None, entry.settlement, *moved)
        return super()._comparable(entry)


def _missing(due: BookEntry) -> str:
    return f"the bet book lacks an entry that is due by now. {booking_text(due)}"


def _bare(settlement: Settlement) -> Settlement:
    return replace(settlement, reason="")
