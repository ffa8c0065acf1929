"""What an evening comes to: drop, win and hold, and the count against the book."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from faro_hw.game.money import NOTHING, money_text
from faro_hw.records.format.evening import BankCount, Evening, Shift

Basis = Literal["book", "count"]


@dataclass(frozen=True)
class Figures:
    drop: Decimal
    """Cash taken for checks."""
    paid: Decimal
    """Cash paid for checks."""
    book: Decimal
    counted: Decimal | None
    """The bank's result by its two counts."""
    outside_counts: Decimal
    """Checks that came back after the closing count, or went out before the opening one."""
    debts: Decimal
    """How much more players owed at the closing count than at the opening one."""
    difference: Decimal | None
    """The count and the debts, less the book. Below zero, the bank is short."""
    basis: Basis | None
    """None if the book lacks some bets or all, and the bank was not counted twice."""
    brought_forward: Decimal
    carried_forward: Decimal

    @property
    def win(self) -> Decimal:
        """Nothing, if it is not known."""
        return self.book if self.basis == "book" else self.counted or NOTHING


def figures_of(evening: Evening) -> Figures:
    by_book = evening.cashed - evening.bought
    drop, paid = evening.bought + evening.cash_in, evening.cashed + evening.cash_out
    # Cash that is not in the book is that of players whose bets are not in it either.
    book_has_all = evening.booked and not (evening.cash_in or evening.cash_out)
    counted = difference = None
    outside = debts = NOTHING
    if (opening := evening.opening) and (closing := evening.closing):
        outside = by_book - closing.exchanged + opening.exchanged
        gained = closing.total - opening.total - evening.fill + evening.credit + outside
        counted, debts = gained + drop - paid, closing.owed - opening.owed
        if book_has_all and closing.book == evening.book:
            difference = counted + debts - evening.book
    return Figures(
        drop=drop,
        paid=paid,
        book=evening.book,
        counted=counted,
        outside_counts=outside,
        debts=debts,
        difference=difference,
        basis="book" if book_has_all else None if counted is None else "count",
        brought_forward=evening.outstanding + by_book + evening.book,
        carried_forward=evening.outstanding,
    )


def hold_percent(win: Decimal, drop: Decimal) -> str | None:
    """The share of the drop that the bank won."""
    return f"{(100 * win / drop).quantize(Decimal('0.1')) or NOTHING:.1f}" if drop else None


def shift_counts(shifts: Sequence[Shift]) -> dict[str, int]:
    names = ("deals", "holds", "corrections")
    return {name: sum(getattr(shift, name) for shift in shifts) for name in names}


def figures_json(evening: Evening) -> dict[str, Any]:
    figures = figures_of(evening)
    amounts = {
        "bank": figures.win,
        "drop": figures.drop,
        "paid": figures.paid,
        "book": figures.book,
        "counted": figures.counted,
        "difference": figures.difference,
        "opening_count": _total(evening.opening),
        "closing_count": _total(evening.closing),
        "fills": evening.fill,
        "credits": evening.credit,
        "brought_forward": figures.brought_forward,
        "carried_forward": figures.carried_forward,
    }
    return {
        **shift_counts(evening.shifts),
        **{name: None if value is None else money_text(value) for name, value in amounts.items()},
        "basis": figures.basis,
        "hold": hold_percent(figures.win, figures.drop) if figures.basis else None,
        "dealers": [shift.dealer.name for shift in evening.shifts if shift.dealer],
        "records_lost": evening.records_lost,
    }


def _total(count: BankCount | None) -> Decimal | None:
    return count.total if count else None
