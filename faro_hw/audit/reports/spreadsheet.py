"""The log as CSV: a row for each card, turn, alert, correction, command and entry in the book."""

import csv
import re
from decimal import Decimal
from pathlib import Path

from faro_common.files import atomic_write
from faro_hw.audit import wording
from faro_hw.audit.deals import open_bets, with_progress
from faro_hw.audit.log.segment import Progress, Segment, no_progress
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

_Cells = dict[str, str | int | Decimal | None]


def write_csv(segment: Segment, out: Path, progress: Progress = no_progress) -> None:
    # Without the byte order mark, Excel garbles any name that is not ASCII.
    with atomic_write(out) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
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
            for cells in filter(None, (_cells(record, operator) for record in records)):
                place = entry.model_dump(include={"time", "table", "deal", "seq"})
                row = {"record": entry.n, "type": entry.record.type, **place, **cells}
                writer.writerow({name: _without_formula(cell) for name, cell in row.items()})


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
    return None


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
