"""CSV: the log, with a row for each thing that happened, or a summary of evenings."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

from faro_common.files import atomic_write
from faro_hw.audit import wording
from faro_hw.audit.deals import with_progress
from faro_hw.audit.log.segment import Progress, Segment, no_progress
from faro_hw.audit.stored_deal import open_bets
from faro_hw.game.book import entries
from faro_hw.game.deal import Turn
from faro_hw.records.format import facts
from faro_hw.records.format.values import Operator

COLUMNS = (
    *("record", "time", "table", "deal", "seq", "type", "turn", "position", "role", "card"),
    *("source", "operator", "player", "bet", "amount", "net", "details"),
)

# A spreadsheet that expects semicolons or tabs starts a new cell after one.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")
_AMOUNT = re.compile(r"-?\d+\.\d+")
_NAMES = ("dealer", "table")

_Cells = dict[str, str | int | Decimal | None]


def write_csv(segment: Segment, out: Path, progress: Progress = no_progress) -> None:
    with _sheet(out, COLUMNS) as write_row:
        operator = first_deal = None
        for entry in with_progress("Writing rows", segment, (), progress):
            records = [entry.record]
            first_deal = entry.deal if first_deal is None else first_deal
            if isinstance(entry.record, facts.Commanded):
                operator = entry.record.command.operator
            elif isinstance(entry.record, facts.OperatorCarried):
                operator = entry.record.operator
            elif isinstance(entry.record, facts.PlayerCarried) and entry.deal == first_deal:
                records += [facts.Booked(entry=bet) for bet in open_bets(entry.record)]
            elif isinstance(entry.record, facts.DealerChanged) and entry.format == 1:
                continue
            for cells in filter(None, (_cells(record, operator) for record in records)):
                place = entry.model_dump(include={"time", "table", "deal", "seq"})
                row = {"record": entry.n, "type": entry.record.type, **place, **cells}
                write_row(row)


def write_summary(rows: Sequence[Mapping[str, object]], out: Path) -> None:
    """The rows of `audit summary --json`."""

    def cell(name: str, value: object) -> object:
        if isinstance(value, list):
            return ", ".join(value)
        is_number = name not in _NAMES and isinstance(value, str) and _AMOUNT.fullmatch(value)
        return Decimal(str(value)) if is_number else value

    with _sheet(out, list(rows[0])) as write_row:
        for row in rows:
            write_row({name: cell(name, value) for name, value in row.items()})


@contextmanager
def _sheet(out: Path, columns: Sequence[str]) -> Iterator[Callable[[Mapping[str, object]], None]]:
    # Without the byte order mark, Excel garbles any name that is not ASCII.
    with atomic_write(out) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        yield lambda row: writer.writerow({name: _without_formula(row[name]) for name in row})


def _without_formula(cell: object) -> object:
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell


def _cells(record: facts.Record, operator: Operator | None) -> _Cells | None:
    name = operator.name if operator else None
    match record:
        case facts.DealStarted(carried=carried):
            return {"details": f"House rules: {carried.setup.rules.name}."}
        case facts.CardCounted():
            cells: _Cells = record.model_dump(include={"position", "role", "card", "source"})
            turn = record.position // 2 if record.role in ("loser", "winner") else None
            return cells | {"turn": turn, "operator": name if record.source == "operator" else None}
        case facts.TurnDecided():
            details = wording.turn_text(Turn(record.turn, record.loser, record.winner))
            return {"turn": record.turn, "details": details + " Revised." * record.revised}
        case facts.AlertRaised():
            return {"details": f"{record.code}: {record.message}"}
        case facts.AlertCleared():
            return {"details": f"{record.code}, raised at seq {record.alert}."}
        case facts.Corrected():
            details = wording.correction_text(record)
            cells = {"position": record.position, "card": record.after, "operator": name}
            return cells | {"details": details}
        case facts.DealEnded():
            return {"details": wording.ending_text(record.outcome, record.missing)}
        case facts.Commanded() if did := wording.command_text(record.command):
            return {"operator": name, "details": did}
        case facts.Booked(entry=entry) if not isinstance(entry, entries.DealFollowed):
            cells = {"type": entry.kind, "player": entry.player, "bet": getattr(entry, "bet", None)}
            return cells | _money(entry) | {"details": wording.booking_text(entry)}
        case facts.MoneyMoved():
            cells = {"operator": name, "amount": record.amount}
            return cells | {"details": wording.evening_text(record)}
    if words := wording.evening_text(record):
        return {"operator": name, "details": words}
    return {"details": words} if (words := wording.staff_text(record)) else None


def _money(entry: entries.BookEntry) -> _Cells:
    """`net` is the player's gain, so that its sum for a player is what they won."""
    match entry:
        case entries.ChecksBought() | entries.CashedOut():
            return {"amount": entry.amount}
        case entries.BetPlaced() | entries.BetTakenBack():
            return {"amount": entry.stake}
        case entries.BetSettled():
            return {"turn": entry.settlement.turn, "net": -entry.to_bank}
        case entries.BetAdjusted():
            return {"turn": entry.after.turn if entry.after else None, "net": -entry.to_bank}
    return {}
