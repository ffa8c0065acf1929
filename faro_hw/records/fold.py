"""`apply` folds one record into the state.

It never decides anything, so no later fix to the table can change an old deal. The running
table, a restart and verification all go through it.
"""

from collections.abc import Sequence
from typing import Any

from faro_hw.game.book.state import carry_over, fold
from faro_hw.records.format import facts
from faro_hw.records.format.observations import BoxReport, Observation, Sighted
from faro_hw.records.state import Alert, Correction, Counted, TableState

COMMAND_IDS_KEPT = 16
_REPORTS_THAT_WAIT = ("slit_entered", "pull", "lid_opened", "emptied")
_REPORTS_OF_THE_SLIT = ("slit_entered", "pull", "pushed_back")
_REPORTS_OF_A_BREAK = ("booted", "overflow")
_LONG_AGO_S = 3600.0

Changes = dict[str, Any]


def apply(state: TableState, record: facts.Record) -> TableState:
    if isinstance(record, facts.DealStarted):
        carried = record.carried
        state = TableState(**dict(carried), dealing=True, rules=carried.setup.rules)
        changes: Changes = {"deal": carried.deal + 1}
    else:
        changes = _observing(state, record) or _dealing(state, record) or _keeping(state, record)
    if isinstance(record, facts.Public):
        changes["seq"] = state.seq + 1
    return state.model_copy(update=changes)


def _observing(state: TableState, record: facts.Record) -> Changes:
    match record:
        case facts.ServiceStarted():
            # The monotonic clock starts anew, so what still waits is moved into the past.
            shift_s = max((seen.at_s for seen in state.waiting), default=0) + _LONG_AGO_S
            waiting = [s.model_copy(update={"at_s": s.at_s - shift_s}) for s in state.waiting]
            anew = {"setup": record.setup, "present": (), "operator": None, "face_since_s": None}
            return anew | _camera_break(state) | _box_break(waiting)
        case facts.PartChanged(part=part, present=True):
            present = {"present": tuple(sorted({*state.present, part}))}
            return present | ({"unfelt": 0} if part == "box" else {})
        case facts.PartChanged(part=part):
            lost = {"camera": _camera_break(state), "box": _box_break(state.waiting)}
            return {"present": tuple(p for p in state.present if p != part), **lost.get(part, {})}
        case facts.ObservationsLost(ids=ids):
            return {"blind": True, **_box_break([s for s in state.waiting if s.id not in ids])}
        case facts.MotionSeen():
            return {"stirred": True}
        case facts.FaceForgotten():
            return {"face": None, **_camera_break(state)}
        case Sighted():
            return {
                "observed": record.id,
                "waiting": (*state.waiting, record),
                "stirred": False,
                "blind": False,
                "box_unbroken": "box" in state.present,
            }
        case BoxReport():
            return _feeling(state, record)
        case facts.Reconciled(ids=ids):
            faces = [s for s in state.waiting if s.id in ids and isinstance(s, Sighted)]
            changes = {"waiting": tuple(s for s in state.waiting if s.id not in ids)}
            return changes | (_facing(state, faces[-1]) if faces else {})
    return {}


def _feeling(state: TableState, report: BoxReport) -> Changes:
    changes: Changes = {"observed": report.id, "box_last": (report.boot, report.number)}
    if report.kind in _REPORTS_OF_THE_SLIT:
        changes["in_slit_since_s"] = report.at_s if report.kind == "slit_entered" else None
    if report.kind in _REPORTS_THAT_WAIT:
        changes["waiting"] = (*state.waiting, report)
    return changes | (_box_break(state.waiting) if report.kind in _REPORTS_OF_A_BREAK else {})


def _facing(state: TableState, face: Sighted) -> Changes:
    lay_there = state.face and state.face.card == face.card and state.face_since_s is not None
    since_s = state.face_since_s if lay_there else face.at_s
    return {"face": face, "face_since_s": since_s, "ranks_wanted": 0}


def _camera_break(state: TableState) -> Changes:
    """Nobody will learn whether the face that stirred had moved, so it is taken to have."""
    return {"blind": True, "stirred": False, "moved": state.moved or state.stirred}


def _box_break(waiting: Sequence[Observation]) -> Changes:
    """The newest sighting may still be waiting for a report that will now never come."""
    newest = next((seen for seen in reversed(waiting) if isinstance(seen, Sighted)), None)
    kept = (s.model_copy(update={"box_watched": False}) if s is newest else s for s in waiting)
    return {"box_unbroken": False, "in_slit_since_s": None, "waiting": tuple(kept)}


def _dealing(state: TableState, record: facts.Record) -> Changes:
    match record:
        case facts.PackReady():
            return {"ready": record.top, "spent": False, "moved": False}
        case facts.BoxCleared():
            return {"ready": None, "spent": False, "moved": False}
        case facts.BettingClosed():
            return {"moved": True}
        case facts.RankWanted() if state.unfelt:
            return {"unfelt": state.unfelt - 1}
        case facts.RankWanted():
            return {"ranks_wanted": state.ranks_wanted + 1}
        case facts.CardCounted():
            counted = Counted(
                card=record.card,
                source=record.source,
                picture=record.picture,
                keyed=record.source == "operator",
            )
            felt = "box" in state.present or state.ranks_wanted or record.role == "soda"
            return {
                "unfelt": state.unfelt + (not felt),
                "counted": (*state.counted, counted),
                "ranks_wanted": max(state.ranks_wanted - 1, 0),
                "moved": state.moved and record.role != "winner",
            }
        case facts.TurnDecided():
            told = list(state.turns_told)
            told[record.turn - 1 : record.turn] = [(record.loser, record.winner)]
            return {"turns_told": tuple(told)}
        case facts.LastTurn():
            return {"last_three_told": record.ranks}
        case facts.Corrected():
            return _correcting(state, record)
        case facts.DealEnded(revised=True):
            return {"outcome": record.outcome}
        case facts.DealEnded():
            return {
                "dealing": False,
                "outcome": record.outcome,
                "spent": record.outcome != "short",
                "moved": False,
                "ranks_wanted": 0,
            }
        case facts.DealFiled():
            return {
                "counted": (),
                "outcome": None,
                "corrections": (),
                "book": carry_over(state.book),
            }
    return {}


def _correcting(state: TableState, record: facts.Corrected) -> Changes:
    counted, index = list(state.counted), record.position - 1
    picture = counted.pop(index).picture if record.before else None
    if record.after:
        counted.insert(index, Counted(card=record.after, source="operator", picture=picture))
    turns_left = (len(counted) - 1) // 2
    correction = Correction(
        seq=state.seq + 1, **record.model_dump(include={"position", "before", "after", "reason"})
    )
    changes: Changes = {
        "counted": tuple(counted),
        "corrections": (*state.corrections, correction),
        "turns_told": tuple(t if i < turns_left else None for i, t in enumerate(state.turns_told)),
    }
    if turns_left < 24:
        changes["last_three_told"] = ()
    if record.reason == "undo":
        # Undoing a keyed hock opens the deal again. The card that was keyed has been seen.
        changes |= {"dealing": True, "outcome": None, "moved": bool(counted)}
    return changes


def _keeping(state: TableState, record: facts.Record) -> Changes:
    match record:
        case facts.SetupChanged():
            return {"setup": record.setup}
        case facts.ModeSet():
            return {"mode": record.mode}
        case facts.Commanded(command=command):
            ids = (*state.command_ids, command.id)[-COMMAND_IDS_KEPT:]
            return {"command_ids": ids, "operator": command.operator}
        case facts.Booked():
            return {"book": fold(state.book, record.entry)}
        case facts.AlertRaised():
            alert = Alert(
                seq=state.seq + 1,
                code=record.code,
                message=record.message,
                holds=record.holds,
                sighting=record.sighting,
            )
            changes: Changes = {"alerts": (*state.alerts, alert)}
            if record.pull is not None:
                changes["doubled"] = (*state.doubled, record.pull)
            if record.code == "out_of_step":
                changes["out_of_step_at"] = len(state.counted)
            if record.code == "camera_unusable":
                changes |= _camera_break(state)
            return changes
        case facts.AlertCleared():
            return {"alerts": tuple(a for a in state.alerts if a.seq != record.alert)}
    return {}
