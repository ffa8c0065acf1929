"""Public events. A field that is not named here never leaves the log."""

from typing import Any

from faro_hw.records.format.entries import Entry

_PUBLIC_FIELDS: dict[str, set[str]] = {
    "deal_started": set(),
    "card": {"position", "role", "card", "source", "frame"},
    "turn": {"turn", "loser", "winner", "doublet", "bets", "revised"},
    "last_turn": {"ranks", "call"},
    "alert": {"code", "message", "holds"},
    "alert_cleared": {"code", "alert"},
    "correction": {"position", "before", "after", "operator", "reason"},
    "deal_ended": {"outcome", "missing", "revised"},
}


def event_of(entry: Entry) -> dict[str, Any] | None:
    """The entry's event, ready for JSON, or None if the record is private."""
    record = entry.record
    if entry.seq is None or record.type not in _PUBLIC_FIELDS:
        return None
    place = {"seq": entry.seq, "time": entry.time, "table": entry.table, "deal": entry.deal}
    fields = record.model_dump(
        mode="json", include=_PUBLIC_FIELDS[record.type], exclude_defaults=True
    )
    return {**place, "type": record.type, **fields}
