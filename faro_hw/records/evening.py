"""Folding records into the evening's totals.

It needs no other state and only the records of `EVENING_TYPES`, so evenings can be added up
without replaying their deals. What happens while the table is closed belongs to the evening that
closed.
"""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from faro_hw.game.book import entries
from faro_hw.game.money import NOTHING
from faro_hw.records.format import facts
from faro_hw.records.format.evening import BankCount, Evening, Shift
from faro_hw.records.format.values import Operator

_RECORDS = (
    facts.LogOpened,
    facts.LogRestored,
    facts.ServiceStarted,
    facts.ModeSet,
    facts.EveningOpened,
    facts.EveningCarried,
    facts.EveningClosed,
    facts.BankCounted,
    facts.MoneyMoved,
    facts.DealerChanged,
    facts.DealStarted,
    facts.DealEnded,
    facts.AlertRaised,
    facts.Corrected,
    facts.BookCarried,
    facts.Booked,
)
_CLASSES = frozenset(_RECORDS)
EVENING_TYPES = tuple(str(record.model_fields["type"].default) for record in _RECORDS)
BOOK_KINDS = ("checks_bought", "cashed_out", "bet_settled", "bet_adjusted")
"""The entries of the bet book that change the totals."""


def opens_evening(evening: Evening, record: facts.Record) -> bool:
    """Set-up alone, between a closing and the next opening, makes no evening."""
    is_play = isinstance(record, facts.ModeSet) and record.mode in ("open", "paused")
    return is_play and evening.closed


def fold_evening(evening: Evening, record: facts.Record) -> Evening:
    if type(record) not in _CLASSES:
        return evening
    match record:
        case facts.Booked():
            return _booked(evening, record.entry)
        case facts.DealStarted(carried=carried):
            evening = replace(
                evening,
                first_deal=evening.first_deal or carried.deal + 1,
                last_deal=carried.deal + 1,
                time_zone=carried.setup.time_zone,
                clock_trusted=evening.clock_trusted and record.clock_trusted,
                deal_open=True,
                dealt_by=evening.dealer,
                outstanding=NOTHING,
            )
            return _add_to_shift(evening, deals=1)
        case facts.BookCarried():
            return replace(evening, outstanding=record.cash - record.bank)
        case facts.DealEnded():
            return replace(evening, deal_open=False)
        case facts.AlertRaised(holds=True):
            return _add_to_shift(evening, holds=1)
        case facts.Corrected():
            # Undoing a keyed hock opens the deal again.
            is_open = evening.deal_open or record.reason == "undo"
            return _add_to_shift(replace(evening, deal_open=is_open), corrections=1)
        case facts.DealerChanged():
            return _dealer_changed(evening, record.dealer)
        case facts.MoneyMoved():
            return _moved(evening, record)
        case facts.BankCounted():
            return _counted(evening, record)
        case facts.ModeSet(mode="closed"):
            return replace(evening, closed=True)
        case facts.ModeSet() if opens_evening(evening, record):
            return Evening(
                number=evening.number,
                whole=True,
                outstanding=evening.outstanding,
                time_zone=evening.time_zone,
                dealer=evening.dealer,
                dealt_by=evening.dealt_by,
            )
        case facts.EveningOpened():
            return replace(evening, number=record.number, owed_at_opening=record.owed)
        case facts.EveningCarried() | facts.EveningClosed():
            return record.evening
        case facts.ServiceStarted():
            zone = evening.time_zone if evening.closed else record.setup.time_zone
            return replace(evening, dealer=None, time_zone=zone)
        case facts.LogRestored() if record.records_lost != 0:
            return replace(evening, records_lost=True)
        case facts.LogOpened():
            return replace(evening, whole=True)
    return evening


def _booked(evening: Evening, entry: entries.BookEntry) -> Evening:
    held = evening.outstanding
    match entry:
        case entries.BetSettled() | entries.BetAdjusted():
            evening = replace(evening, booked=True, outstanding=held - entry.to_bank)
            return _add_to_shift(evening, book=entry.to_bank)
        case entries.ChecksBought(amount=amount):
            return replace(evening, bought=evening.bought + amount, outstanding=held + amount)
        case entries.CashedOut(amount=amount):
            return replace(evening, cashed=evening.cashed + amount, outstanding=held - amount)
    return evening


def _dealer_changed(evening: Evening, dealer: Operator | None) -> Evening:
    evening = replace(evening, dealer=dealer)
    if dealer is None or not evening.deal_open:
        return evening
    if evening.dealt_by is not None:
        return _add_to_shift(replace(evening, dealt_by=dealer))
    # A deal that began with nobody signed in counts for whoever first takes it over.
    evening = _add_to_shift(replace(_add_to_shift(evening, deals=-1), dealt_by=dealer), deals=1)
    return replace(evening, shifts=tuple(s for s in evening.shifts if s != Shift(None)))


def _add_to_shift(
    evening: Evening, deals: int = 0, holds: int = 0, corrections: int = 0, book: Decimal = NOTHING
) -> Evening:
    dealer = evening.dealt_by
    shifts = {shift.dealer and shift.dealer.badge: shift for shift in evening.shifts}
    old = shifts.get(badge := dealer and dealer.badge) or Shift(dealer)
    shifts[badge] = Shift(
        old.dealer,
        old.deals + deals,
        old.holds + holds,
        old.corrections + corrections,
        old.book + book,
    )
    return replace(evening, shifts=tuple(shifts.values()))


def _moved(evening: Evening, moved: facts.MoneyMoved) -> Evening:
    changes: dict[str, Any] = {moved.kind: getattr(evening, moved.kind) + moved.amount}
    if moved.after_count and (count := evening.closing):
        into_bank = moved.amount if moved.kind in ("fill", "cash_out") else -moved.amount
        changes["closing"] = replace(count, exchanged=count.exchanged - into_bank)
    return replace(evening, **changes)


def _counted(evening: Evening, counted: facts.BankCounted) -> Evening:
    """The book's buys and cash-outs are logged as they happen, so a count knows which it includes.

    What is entered by hand may be entered late, as a drop box is. It is taken to lie between the
    counts unless it says otherwise, so a later opening count is of the past, or amends the first.
    """
    count = BankCount(counted.checks, evening.cashed - evening.bought, evening.book, counted.owed)
    if counted.kind == "closing":
        return replace(evening, closing=count)
    if evening.has_begun:
        earlier = evening.opening or BankCount((), NOTHING, NOTHING, evening.owed_at_opening)
        count = replace(earlier, checks=counted.checks)
    return replace(evening, opening=count)
