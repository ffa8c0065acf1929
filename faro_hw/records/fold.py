"""`apply` gives the state after one more record. The state is the fold of the log by `apply`.

It never decides anything, so no later fix to the table can change an old deal. The running
table, a restart and verification all go through it.

A fold may start at any `deal_started`: that record, those of `facts.private_opening` and
`evening_carried` hold all state that outlasts a deal. They omit what a restart resets anyway, such
as the sensors' timers.
"""

from dataclasses import replace
from typing import assert_never

from faro_hw.game.book.state import Book, carry_over, fold, mark_carried_over
from faro_hw.game.deal import TURNS
from faro_hw.records.evening import fold_evening
from faro_hw.records.format import facts
from faro_hw.records.format.values import Alert, BoxReport, Sighted
from faro_hw.records.state import Correction, Counted, DealState, SensorState, TableState

_REPORTS_TO_RECONCILE = ("slit_entered", "pull", "lid_opened", "emptied")
_SLIT_REPORTS = ("slit_entered", "pull", "pushed_back")
_INTERRUPTION_REPORTS = ("booted", "overflow")
_LONG_AGO_S = 3600.0


def apply(state: TableState, record: facts.Record) -> TableState:
    state = _folded(state, record)
    if (evening := fold_evening(state.evening, record)) is not state.evening:
        state = replace(state, evening=evening)
    return replace(state, seq=state.seq + 1) if isinstance(record, facts.Public) else state


def carried(state: TableState) -> facts.Carried:
    """What the next `deal_started` carries."""
    return facts.Carried(
        deal=max(state.deal.number, state.last_deal_lost),
        seq=state.seq,
        setup=state.setup,
        mode=state.mode,
        present=state.present,
        alerts=state.alerts,
        observed=state.sensors.last_id,
        waiting=state.sensors.waiting,
        face=state.sensors.face,
        box_last=state.sensors.box_last,
    )


def _folded(state: TableState, record: facts.Record) -> TableState:
    sensors, deal, book = state.sensors, state.deal, state.book
    match record:
        # The camera and the box
        case Sighted():
            sensors = replace(
                sensors,
                last_id=record.id,
                waiting=(*sensors.waiting, record),
                in_motion=False,
                blind=False,
                box_unbroken="box" in state.present,
            )
        case BoxReport():
            sensors = _box_reported(sensors, record)
        case facts.MotionSeen():
            sensors = replace(sensors, in_motion=True)
        case facts.Reconciled():
            sensors = _reconciled(sensors, record.ids)
        case facts.ObservationsLost():
            kept = tuple(seen for seen in sensors.waiting if seen.id not in record.ids)
            sensors = _box_interrupted(replace(sensors, waiting=kept, blind=True))
        case facts.FaceForgotten():
            return _camera_interrupted(replace(state, sensors=replace(sensors, face=None)))
        case facts.RankWanted() if sensors.unreported_pulls:
            sensors = replace(sensors, unreported_pulls=sensors.unreported_pulls - 1)
        case facts.RankWanted():
            sensors = replace(sensors, ranks_wanted=sensors.ranks_wanted + 1)

        # The deal
        case facts.CardCounted():
            return _card_counted(state, record)
        case facts.TurnDecided():
            turns = list(deal.turns_published)
            turns[record.turn - 1 : record.turn] = [(record.loser, record.winner)]
            deal = replace(deal, turns_published=tuple(turns))
        case facts.BettingClosed():
            deal = replace(deal, top_card="moved")
        case facts.LastTurn():
            deal = replace(deal, last_three_published=record.ranks)
        case facts.Corrected():
            deal = _corrected(deal, record, state.seq + 1)
        case facts.DealEnded() if record.revised:
            deal = replace(deal, outcome=record.outcome)
        case facts.DealEnded():
            deal = replace(deal, is_open=False, outcome=record.outcome, top_card="still")
            deal = replace(deal, leftovers=record.outcome != "short")
            sensors = replace(sensors, ranks_wanted=0)
        case facts.PackReady():
            deal = replace(deal, ready=record.top, leftovers=False, top_card="still")
        case facts.BoxCleared():
            deal = replace(deal, ready=None, leftovers=False, top_card="still")
        case facts.DealFiled():
            deal, book = replace(deal, counted=(), outcome=None, corrections=()), carry_over(book)
        case facts.DealStarted():
            return _deal_started(state, record.carried)

        # The book
        case facts.Booked():
            book = fold(book, record.entry)
        case facts.EveningOpened():
            book = mark_carried_over(book)
        case facts.BookCarried():
            book = Book(**record.model_dump(exclude={"type"}))
        case facts.PlayerCarried():
            bets = sorted((*book.bets, *record.bets), key=lambda bet: bet.id)
            book = replace(book, players=(*book.players, record.player), bets=tuple(bets))

        # The table as a whole
        case facts.Commanded(command=command):
            return replace(state, operator=command.operator, last_command_id=command.id)
        case facts.OperatorCarried():
            return replace(state, operator=record.operator)
        case facts.AlertRaised():
            return _alert_raised(state, record)
        case facts.AlertCleared():
            return replace(state, alerts=tuple(a for a in state.alerts if a.seq != record.alert))
        case facts.ModeSet():
            return replace(state, mode=record.mode)
        case facts.PartChanged():
            return _part_changed(state, record)
        case facts.SetupChanged():
            return replace(state, setup=record.setup)
        case facts.ServiceStarted():
            state = replace(state, setup=record.setup, present=(), sensors=_restarted(sensors))
            state = replace(state, operator=None, last_command_id=None, restored=None)
            return _camera_interrupted(state)
        case facts.LogRestored():
            last_deal_lost = max(state.last_deal_lost, record.deal)
            return replace(state, seq=record.seq, last_deal_lost=last_deal_lost, restored=record)
        case (
            facts.LogOpened()
            | facts.PicturesPruned()
            | facts.EveningCarried()
            | facts.EveningClosed()
            | facts.BankCounted()
            | facts.MoneyMoved()
            | facts.DealerChanged()
            | facts.SignedIn()
            | facts.SignedOut()
            | facts.LockedOut()
            | facts.SettingsChanged()
        ):
            return state
        case _:
            assert_never(record)
    return replace(state, sensors=sensors, deal=deal, book=book)


def _box_reported(sensors: SensorState, report: BoxReport) -> SensorState:
    sensors = replace(sensors, last_id=report.id, box_last=(report.boot, report.number))
    if report.kind in _SLIT_REPORTS:
        since_s = report.at_s if report.kind == "slit_entered" else None
        sensors = replace(sensors, in_slit_since_s=since_s)
    if report.kind in _REPORTS_TO_RECONCILE:
        sensors = replace(sensors, waiting=(*sensors.waiting, report))
    return _box_interrupted(sensors) if report.kind in _INTERRUPTION_REPORTS else sensors


def _reconciled(sensors: SensorState, ids: tuple[int, ...]) -> SensorState:
    faces = [seen for seen in sensors.waiting_sightings if seen.id in ids]
    sensors = replace(sensors, waiting=tuple(s for s in sensors.waiting if s.id not in ids))
    if not faces:
        return sensors
    face, since_s = faces[-1], sensors.face_since_s
    if since_s is None or sensors.face is None or sensors.face.card != face.card:
        since_s = face.at_s
    return replace(sensors, face=face, face_since_s=since_s, ranks_wanted=0)


def _restarted(sensors: SensorState) -> SensorState:
    """The monotonic clock restarts, so the times of waiting observations move into the past."""
    shift_s = max((seen.at_s for seen in sensors.waiting), default=0) + _LONG_AGO_S
    waiting = tuple(s.model_copy(update={"at_s": s.at_s - shift_s}) for s in sensors.waiting)
    return _box_interrupted(replace(sensors, waiting=waiting, face_since_s=None))


def _camera_interrupted(state: TableState) -> TableState:
    """The camera's view was interrupted. If it had seen motion, betting closes."""
    if state.sensors.in_motion and not state.deal.moved:
        state = replace(state, deal=replace(state.deal, top_card="may_have_moved"))
    return replace(state, sensors=replace(state.sensors, blind=True, in_motion=False))


def _box_interrupted(sensors: SensorState) -> SensorState:
    """The box's reports were interrupted, so the newest sighting's pull may have been missed."""
    newest = next(reversed(sensors.waiting_sightings), None)
    waiting = tuple(
        seen.model_copy(update={"box_watched": False}) if seen is newest else seen
        for seen in sensors.waiting
    )
    return replace(sensors, box_unbroken=False, in_slit_since_s=None, waiting=waiting)


def _part_changed(state: TableState, change: facts.PartChanged) -> TableState:
    present = {*state.present, change.part} if change.present else {*state.present} - {change.part}
    state = replace(state, present=tuple(sorted(present)))
    match change.part, change.present:
        case "box", True:
            return replace(state, sensors=replace(state.sensors, unreported_pulls=0))
        case "box", False:
            return replace(state, sensors=_box_interrupted(state.sensors))
        case "camera", False:
            return _camera_interrupted(state)
    return state


def _deal_started(state: TableState, carried: facts.Carried) -> TableState:
    sensors = replace(
        state.sensors,
        last_id=carried.observed,
        waiting=carried.waiting,
        face=carried.face,
        box_last=carried.box_last,
        ranks_wanted=0,
        unreported_pulls=0,
        double_pulls=(),
    )
    return replace(
        state,
        seq=carried.seq,
        setup=carried.setup,
        mode=carried.mode,
        present=carried.present,
        alerts=carried.alerts,
        sensors=sensors,
        last_deal_lost=0,
        book=Book(),
        deal=DealState(number=carried.deal + 1, is_open=True, rules=carried.setup.rules),
    )


def _card_counted(state: TableState, record: facts.CardCounted) -> TableState:
    sensors, deal = state.sensors, state.deal
    counted = Counted(record.card, record.source, record.picture, record.source == "operator")
    top_card = "still" if record.role == "winner" else deal.top_card
    reported = "box" in state.present or sensors.ranks_wanted or record.role == "soda"
    sensors = replace(
        sensors,
        unreported_pulls=sensors.unreported_pulls + (not reported),
        ranks_wanted=max(sensors.ranks_wanted - 1, 0),
    )
    deal = replace(deal, counted=(*deal.counted, counted), top_card=top_card)
    return replace(state, sensors=sensors, deal=deal)


def _corrected(deal: DealState, record: facts.Corrected, seq: int) -> DealState:
    counted, index = list(deal.counted), record.position - 1
    picture = counted.pop(index).picture if record.before else None
    if record.after:
        counted.insert(index, Counted(record.after, "operator", picture))
    turns = (len(counted) - 1) // 2
    correction = Correction(seq, record.position, record.before, record.after, record.reason)
    deal = replace(
        deal,
        counted=tuple(counted),
        corrections=(*deal.corrections, correction),
        turns_published=tuple(t if i < turns else None for i, t in enumerate(deal.turns_published)),
        last_three_published=deal.last_three_published if turns >= TURNS - 1 else (),
    )
    if record.reason != "undo":
        return deal
    # Undoing a keyed hock opens the deal again. The card that was keyed has been seen.
    return replace(deal, is_open=True, outcome=None, top_card="moved" if counted else "still")


def _alert_raised(state: TableState, record: facts.AlertRaised) -> TableState:
    sensors, deal = state.sensors, state.deal
    alert = Alert(
        seq=state.seq + 1,
        code=record.code,
        message=record.message,
        holds=record.holds,
        sighting=record.sighting,
    )
    if record.pull is not None:
        sensors = replace(sensors, double_pulls=(*sensors.double_pulls, record.pull))
    if record.code == "out_of_step":
        deal = replace(deal, out_of_step_at=len(deal.counted))
    state = replace(state, alerts=(*state.alerts, alert), sensors=sensors, deal=deal)
    return _camera_interrupted(state) if record.code == "camera_unusable" else state
