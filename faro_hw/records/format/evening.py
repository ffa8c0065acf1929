"""An evening's running totals, as the log stores them. records/evening.py works them out."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from faro_common.models import Frozen
from faro_hw.game.money import NOTHING
from faro_hw.game.settings import Amount
from faro_hw.records.format.values import Operator

CountKind = Literal["opening", "closing"]
MovementKind = Literal["fill", "credit", "cash_in", "cash_out"]
"""Checks brought to the bank or taken away from it, and cash taken or paid for checks."""


class Stack(Frozen):
    value: Amount
    number: Annotated[int, Field(ge=0, le=1_000_000)]


@dataclass(frozen=True)
class BankCount:
    """The checks in the bank, and what had happened by the time that they were counted."""

    checks: tuple[Stack, ...]
    exchanged: Decimal
    """Checks that had come back for cash, less those sold. See `records.evening._counted`."""
    book: Decimal
    owed: Decimal

    @property
    def total(self) -> Decimal:
        return sum((stack.value * stack.number for stack in self.checks), NOTHING)


@dataclass(frozen=True)
class Shift:
    """One dealer's part of an evening. `book` is the bank's result in the bet book."""

    dealer: Operator | None
    deals: int = 0
    holds: int = 0
    corrections: int = 0
    book: Decimal = NOTHING


@dataclass(frozen=True)
class Evening:
    """From the table's opening, or the log's start, until the next opening."""

    number: int = 1
    """Counts `evening_opened` records, which format 1 lacks. It only tells evenings apart."""
    whole: bool = False
    """These totals go back to the opening."""
    closed: bool = False
    records_lost: bool = False
    clock_trusted: bool = True
    first_deal: int | None = None
    last_deal: int | None = None
    shifts: tuple[Shift, ...] = ()
    owed_at_opening: Decimal = NOTHING
    booked: bool = False
    """The bet book has settled a bet."""
    bought: Decimal = NOTHING
    cashed: Decimal = NOTHING
    fill: Decimal = NOTHING
    credit: Decimal = NOTHING
    cash_in: Decimal = NOTHING
    cash_out: Decimal = NOTHING
    opening: BankCount | None = None
    closing: BankCount | None = None

    # These outlast the evening.
    outstanding: Decimal = NOTHING
    """The checks that players in the book hold or have staked, less what they owe."""
    time_zone: str | None = None
    dealer: Operator | None = None
    deal_open: bool = False
    dealt_by: Operator | None = None
    """Who last dealt the latest deal. Its results and corrections count as theirs."""

    @property
    def book(self) -> Decimal:
        return sum((shift.book for shift in self.shifts), NOTHING)

    @property
    def has_begun(self) -> bool:
        """From here on, what the bank holds no longer shows what it opened with."""
        return any((self.first_deal, self.fill, self.credit, self.cash_in, self.cash_out))

    def has_deal(self, deal: int) -> bool:
        return (self.first_deal or 1) <= deal <= (self.last_deal or 0)
