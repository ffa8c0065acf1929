"""Deciding what one input means. It reads no clock and does no I/O: it only adds to the draft."""

from typing import Literal, assert_never

from faro_common.errors import InputError
from faro_hw.records.format import facts
from faro_hw.records.format.commands import Command
from faro_hw.records.format.values import BoxReport, Sighted
from faro_hw.records.state import TableState
from faro_hw.table import alerts, inputs
from faro_hw.table.commands.dispatch import carry_out
from faro_hw.table.draft import Draft
from faro_hw.table.reconcile import between_deals
from faro_hw.table.reconcile.reconciler import reconcile
from firmware_bridge.messages import Report
from vision.sightings import MotionStarted, Sighting, Transition, Usability

MAX_WAITING = 500
"""Enough observations for three packs dealt during a hold. Any more are logged but not applied."""


_FLAGS: dict[Transition, set[Literal["blind", "gap", "slid", "left", "same_face"]]] = {
    Transition.FOUND: {"blind"},
    Transition.LOADED: {"blind"},
    Transition.UNMOVED: {"same_face"},
    Transition.PUSHED_BACK: {"same_face", "slid"},
    Transition.RETURNED: {"same_face", "blind"},
    Transition.PULLED: {"slid", "left"},
    Transition.CHANGED: set(),
    Transition.COVERED: {"blind"},
    Transition.GAP: {"blind", "gap"},
    Transition.DOUBTED: {"gap", "same_face"},
    Transition.INTERRUPTED: {"blind", "gap", "slid"},
}
"""The fields of `Sighted` that each transition sets."""


def decide(draft: Draft, given: inputs.Input) -> None:
    """Raises InputError for a refusal. The caller must then discard the draft."""
    match given:
        case inputs.Tick():
            pass
        case MotionStarted():
            if not draft.state.sensors.in_motion:
                draft.add(facts.MotionSeen())
        case Sighting():
            _note_sighting(draft, given)
        case Usability():
            _note_usability(draft, given.cause)
        case Report():
            _note_report(draft, given)
        case Command():
            carry_out(draft, given)
        case inputs.Presence():
            _note_presence(draft, given)
        case inputs.NameClash(present=True):
            alerts.warn(draft, "name_clash", alerts.NAME_CLASH)
        case inputs.NameClash():
            alerts.clear(draft, draft.state.alert("name_clash"))
        case inputs.Started():
            _note_start(draft, given)
        case inputs.PackChosen():
            _choose_pack(draft, given)
        case inputs.Arrival():
            _note_arrival(draft, given)
        case inputs.Departure():
            _note_departure(draft, given)
        case facts.LockedOut() | facts.SettingsChanged():
            draft.add(given)
        case inputs.LogRecovered():
            _note_recovery(draft, given)
        case _:
            assert_never(given)
    reconcile(draft)


def _note_sighting(draft: Draft, sighting: Sighting) -> None:
    _drop_excess_waiting(draft)
    state, flags = draft.state, _FLAGS[sighting.transition]
    draft.add(
        Sighted(
            id=state.sensors.last_id + 1,
            at_s=sighting.time_s,
            shows=sighting.shows,
            card=sighting.card,
            confidence=round(sighting.confidence, 4),
            frame=sighting.frame,
            picture=draft.attach(sighting.picture),
            blind="blind" in flags or state.sensors.blind,
            gap="gap" in flags or _may_have_changed_unseen(state, sighting.transition),
            slid="slid" in flags,
            left="left" in flags,
            same_face="same_face" in flags,
            box_watched=state.sensors.box_unbroken,
        )
    )


def _may_have_changed_unseen(state: TableState, transition: Transition) -> bool:
    """Whether the box may have changed unseen, during a restart or while the camera was lost."""
    if not state.sensors.blind or "same_face" in _FLAGS[transition]:
        return False
    if transition is Transition.LOADED and state.sensors.face_since_s is None:
        # Since the restart the camera has seen an empty table, which gives no sighting.
        return False
    return bool(state.sensors.face or state.deal.number or state.sensors.waiting_sightings)


def _note_usability(draft: Draft, cause: str | None) -> None:
    alert = draft.state.alert("camera_unusable")
    if alert and alert.message != cause:
        alerts.clear(draft, alert)
    if cause is not None:
        alerts.warn(draft, "camera_unusable", cause)


def _note_report(draft: Draft, report: Report) -> None:
    last = draft.state.sensors.box_last
    if last and report.boot == last[0] and report.number <= last[1]:
        return
    _drop_excess_waiting(draft)
    state = draft.state
    since_s = state.sensors.in_slit_since_s if report.kind == "pull" else None
    draft.add(
        BoxReport(
            id=state.sensors.last_id + 1,
            at_s=report.time_s,
            boot=report.boot,
            number=report.number,
            kind=report.kind,
            thickness=report.thickness,
            counts=report.counts,
            lasted_s=0.0 if since_s is None else round(report.time_s - since_s, 3),
            late="box" not in state.present,
        )
    )


def _drop_excess_waiting(draft: Draft) -> None:
    if excess := draft.state.sensors.waiting[MAX_WAITING:]:
        draft.add(facts.ObservationsLost(ids=tuple(seen.id for seen in excess)))


def _note_presence(draft: Draft, presence: inputs.Presence) -> None:
    if presence.present != (presence.part in draft.state.present):
        draft.add(facts.PartChanged(part=presence.part, present=presence.present))
    code, message = alerts.PART_LOST[presence.part]
    if presence.present:
        alerts.clear(draft, draft.state.alert(code))
        return
    if presence.part == "camera":
        _note_usability(draft, None)
    alerts.warn(draft, code, message)


def _note_start(draft: Draft, started: inputs.Started) -> None:
    deck = draft.attach(started.deck) if started.deck else None
    setup = started.setup.model_copy(update={"deck": deck})
    restored = draft.state.restored
    draft.add(facts.ServiceStarted(setup=setup))
    if restored:
        alerts.announce_restore(draft, restored)
    if "box" not in setup.parts:
        alerts.clear(draft, draft.state.alert("box_lost"))
    if "camera" not in setup.parts:
        alerts.clear(draft, draft.state.alert("camera_lost"))
        _note_usability(draft, None)
        if draft.state.deal.ready:
            between_deals.clear_box(draft)


def _choose_pack(draft: Draft, chosen: inputs.PackChosen) -> None:
    if draft.state.deal.is_open:
        raise InputError("The pack can be changed only between deals.")
    deck = draft.attach(chosen.deck) if chosen.deck else None
    setup = draft.state.setup.model_copy(update={"deck": deck, "deck_name": chosen.name})
    draft.add(facts.SetupChanged(setup=setup))


def _note_arrival(draft: Draft, arrival: inputs.Arrival) -> None:
    """Whoever signs in beside a dealer may only be looking, so they must ask to take over."""
    draft.add(arrival.signed_in)
    if arrival.may_deal and draft.state.evening.dealer is None:
        draft.add(facts.DealerChanged(dealer=arrival.signed_in.operator))


def _note_departure(draft: Draft, departure: inputs.Departure) -> None:
    draft.add(departure.signed_out)
    dealer, left = draft.state.evening.dealer, departure.dealers_left
    was_dealing = dealer and dealer.badge == departure.signed_out.operator.badge
    if was_dealing and departure.signed_out.operator not in left:
        draft.add(facts.DealerChanged(dealer=left[-1] if left else None))


def _note_recovery(draft: Draft, recovered: inputs.LogRecovered) -> None:
    needs_checking = draft.state.deal.is_open and not draft.state.held
    alerts.hold(draft, "log_failed", alerts.LOG_RECOVERED)
    if not needs_checking:
        alerts.clear(draft, draft.state.alerts[-1])
    if recovered.sightings_lost:
        draft.add(facts.ObservationsLost())
