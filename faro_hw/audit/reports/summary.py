"""Evenings and their totals, as tables of text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich.cells import cell_len

from faro_common.time_zones import local_time, zone_name
from faro_hw.audit.evenings.reading import LoggedEvening
from faro_hw.audit.evenings.totals import Grouping, evening_json, totals_json

_COUNTS = ("deals", "holds", "corrections")
_TEXT_COLUMNS = ("Date", "Open", "Table", "Dealer", "Dealers")
_NOTES = {
    "?": "? No result: the bet book lacks some bets or all, and the bank was not counted twice.",
    "*": "* Only a part of the evening is in the bundle.",
    "!": "! The log was restored, and some of the evening's records may be missing.",
    "~": "~ The table's clock was not known to be right.",
}

_Row = Mapping[str, object]


def summary_lines(evenings: Sequence[LoggedEvening], by: Grouping | None) -> Iterator[str]:
    """With None, each evening and then every kind of total."""
    if not evenings:
        yield "There is no evening in those dates."
        return
    (whole,) = totals_json(evenings, None)
    marks = {"?"} if whole["evenings_without_result"] else set()
    if by is None:
        yield from _table([_evening_row(evening) for evening in evenings])
        yield ""
        marks.update(*map(_marks, evenings))
    groupings: Sequence[Grouping] = (by,) if by else ("date", "dealer", "table")
    for grouping in groupings:
        totals = totals_json(evenings, grouping)
        last = {name: whole.get(name, "Total") for name in totals[0]} if totals else None
        yield from _table([_total_row(total, grouping) for total in (*totals, last) if total])
        yield ""
    zones = sorted({zone_name(evening.totals.time_zone) for evening in evenings})
    yield f"Dates and times are in {', '.join(zones)}."
    yield from (note for mark, note in _NOTES.items() if mark in marks)


def _marks(evening: LoggedEvening) -> str:
    totals = evening.totals
    return "*" * evening.partial + "!" * totals.records_lost + "~" * (not totals.clock_trusted)


def _evening_row(evening: LoggedEvening) -> _Row:
    fields, zone = evening_json(evening), evening.totals.time_zone
    opened = local_time(evening.opened, zone)
    closed = local_time(evening.closed, zone) if evening.closed else None
    is_long = closed and abs(closed - opened).days
    until = f"{closed:{'%Y-%m-%d ' if is_long else ''}%H:%M}" if closed else ""
    return {
        "Date": fields["date"] + _marks(evening),
        "Open": f"{opened:%H:%M}-{until}",
        "Table": evening.table,
        "Deals": fields["deals"],
        "Drop": fields["drop"],
        "Win": fields["bank"] if fields["basis"] or not fields["deals"] else "?",
        "Hold %": fields["hold"],
        "Over": fields["difference"],
        "Dealers": ", ".join(fields["dealers"]),
    }


def _total_row(total: Mapping[str, Any], by: Grouping) -> _Row:
    row = {name.title(): total[name] for name in (by, "evenings", *_COUNTS)}
    win = "? " * bool(total["evenings_without_result"]) + total["bank"]
    if by == "dealer":
        return row | {"Win": win}
    return row | {"Drop": total["drop"], "Win": win, "Hold %": total["hold"]}


def _table(rows: Sequence[_Row]) -> Iterator[str]:
    names = list(rows[0]) if rows else []
    lines = [names, *(["" if row[n] is None else str(row[n]) for n in names] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        padding = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        yield "  ".join(
            cell + pad if name in _TEXT_COLUMNS else pad + cell
            for name, cell, pad in zip(names, line, padding, strict=True)
        )
