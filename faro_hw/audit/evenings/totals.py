"""The evenings of several logs as one list, and their totals by date, dealer and table."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from faro_common.errors import InputError
from faro_common.names import name_key
from faro_common.time_zones import local_time
from faro_hw.audit.evenings.figures import figures_json, figures_of, hold_percent, shift_counts
from faro_hw.audit.evenings.reading import LoggedEvening
from faro_hw.audit.log.chain import fingerprint
from faro_hw.game.money import NOTHING, money_text
from faro_hw.records.format.evening import Shift

Grouping = Literal["date", "dealer", "table"]
NOBODY, SEVERAL = "(nobody signed in)", "(several dealers)"


@dataclass
class _Total:
    name: str
    evenings: int = 0
    shifts: list[Shift] = field(default_factory=list)
    bank: Decimal = NOTHING
    drop: Decimal = NOTHING
    drop_with_result: Decimal = NOTHING
    without_result: int = 0


def date_of(evening: LoggedEvening) -> date:
    """The day on which it opened, at the table."""
    return local_time(evening.opened, evening.totals.time_zone).date()


def merged(evenings: Iterable[LoggedEvening]) -> list[LoggedEvening]:
    """Oldest first. One that is in several sources, as in a log and its backup, counts once."""
    by_log: defaultdict[tuple[str, str], list[LoggedEvening]] = defaultdict(list)
    for evening in sorted(evenings, key=lambda each: (each.first, -each.last)):
        kept = by_log[evening.log_id, evening.table]
        earlier = kept[-1] if kept else None
        # After a restore, other records have the numbers of the lost ones.
        if not (earlier and evening.first <= earlier.last and _overlap(earlier, evening)):
            kept.append(evening)
        elif evening.totals.records_lost and not earlier.totals.records_lost:
            raise InputError(
                f"Table {evening.table} was restored during the evening of {date_of(evening)}, and "
                "another source has records that it lost. Summarize the two separately."
            )
        elif evening.last > earlier.last:
            raise InputError(
                f"Two bundles of table {evening.table} each hold a part of one evening, and both "
                f"have deal {evening.totals.first_deal}. Give the log, or one bundle of them all."
            )
    # Within a log the records give the order, since its clock can jump.
    return list(heapq.merge(*by_log.values(), key=lambda each: each.opened))


def evening_json(evening: LoggedEvening) -> dict[str, Any]:
    totals = evening.totals
    return {
        "table": evening.table,
        "date": date_of(evening).isoformat(),
        "opened": evening.opened,
        "closed": evening.closed,
        **figures_json(totals),
        "first_deal": totals.first_deal,
        "last_deal": totals.last_deal,
        "partial": evening.partial,
        "clock_trusted": totals.clock_trusted,
        "record": evening.last,
        "fingerprint": fingerprint(evening.last_hash),
    }


def totals_json(evenings: Sequence[LoggedEvening], by: Grouping | None) -> list[dict[str, Any]]:
    """With None, the one total of them all. A dealer has no drop, since it is the evening's."""
    totals: dict[str, _Total] = {}
    for evening in evenings:
        figures = figures_of(evening.totals)
        for name, shifts, bank in _shares(evening, by):
            total = totals.setdefault(name_key(name) if by == "dealer" else name, _Total(name))
            total.evenings += 1
            total.shifts += shifts
            total.bank += bank
            total.drop += figures.drop
            total.drop_with_result += figures.drop if figures.basis else NOTHING
            total.without_result += figures.basis is None and any(s.deals for s in shifts)
    return [_total_json(totals[key], by) for key in sorted(totals)]


def _shares(
    evening: LoggedEvening, by: Grouping | None
) -> Iterator[tuple[str, Sequence[Shift], Decimal]]:
    figures, shifts = figures_of(evening.totals), evening.totals.shifts
    if by != "dealer":
        name = date_of(evening).isoformat() if by == "date" else evening.table
        yield name if by else "", shifts, figures.win
        return
    for shift in shifts:
        bank = (
            figures.win if len(shifts) == 1 else shift.book if figures.basis == "book" else NOTHING
        )
        yield shift.dealer.name if shift.dealer else NOBODY, [shift], bank
    # Two counts cannot say which dealer won what.
    if figures.basis == "count" and len(shifts) != 1:
        yield SEVERAL if shifts else NOBODY, [], figures.win


def _total_json(total: _Total, by: Grouping | None) -> dict[str, Any]:
    fields: dict[str, Any] = {by: total.name} if by else {}
    fields |= {
        "evenings": total.evenings,
        **shift_counts(total.shifts),
        "bank": money_text(total.bank),
        "evenings_without_result": total.without_result,
    }
    if by == "dealer":
        return fields
    hold = hold_percent(total.bank, total.drop_with_result)
    return fields | {"drop": money_text(total.drop), "hold": hold}


def _overlap(one: LoggedEvening, other: LoggedEvening) -> bool:
    (start, end), (other_start, other_end) = (
        sorted((each.opened, each.last_time)) for each in (one, other)
    )
    return start <= other_end and other_start <= end
