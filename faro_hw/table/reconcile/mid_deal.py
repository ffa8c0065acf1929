"""Handling a sighting during a deal.

A new face is counted only when nothing could have passed unseen. What is left in the pack never
decides anything: it can only raise an alert.
"""

from faro_common.cards import rank_of
from faro_hw.records.format import facts
from faro_hw.records.format.values import Sighted
from faro_hw.records.state import TableState
from faro_hw.table import alerts, counting
from faro_hw.table.draft import Draft
from faro_hw.table.reconcile import box_reports
from faro_hw.table.reconcile.pairing import Pairing, shows_no_change


def handle(draft: Draft, pairing: Pairing) -> None:
    state, sighting = draft.state, pairing.sighting
    if any(box_reports.hold_if_double(draft, pull) for pull in pairing.pulls):
        return
    if len(pairing.pulls) > 1 and not sighting.blind:
        box_reports.hold_for_no_new_face(draft, pairing.pulls[0])
        return
    pulls = len(pairing.pulls) + state.sensors.ranks_wanted
    draft.mark_reconciled(*pairing.observations)
    if not state.deal.counted and not pulls:
        _handle_first_face(draft, state, sighting)
    elif shows_no_change(state.sensors.face, sighting):
        _handle_same_face(draft, sighting, pulls)
    elif _is_counted_already(state, sighting, pulls):
        if pulls > 1 or (pulls and state.sensors.face is None):
            alerts.hold(draft, "unreadable_card", alerts.NO_NEW_FACE, sighting)
    else:
        _handle_new_face(draft, state, sighting, pulls)


def _handle_first_face(draft: Draft, before: TableState, sighting: Sighted) -> None:
    if sighting.shows == "empty":
        return
    if not shows_no_change(before.sensors.face, sighting):
        counting.accept_soda(draft, sighting)
    elif sighting.card:
        # It showed before, uncounted: an operator dismissed it, or it is left from the last deal.
        alerts.hold_gap(draft, sighting)


def _handle_same_face(draft: Draft, sighting: Sighted, pulls: int) -> None:
    if pulls > 1 and sighting.blind:
        # Only the alert `gap` lets the dealer key in more than one card.
        alerts.hold(draft, "gap", alerts.PULLS_UNSEEN, sighting)
    elif pulls:
        alerts.hold(draft, "unreadable_card", alerts.NO_NEW_FACE, sighting)
    elif sighting.slid and not draft.state.deal.moved:
        draft.add(facts.BettingClosed())


def _is_counted_already(state: TableState, sighting: Sighted, pulls: int) -> bool:
    """The last card was keyed in before the camera read it, or had another pushed back over it."""
    if sighting.card is None or not state.deal.counted:
        return False
    if sighting.left and state.sensors.face and state.sensors.face.card == sighting.card:
        return False
    last = state.deal.counted[-1].card
    # After a card keyed by rank only, this may be another of that rank, unless nothing moved.
    unmoved = (sighting.box_watched and not pulls) or _was_unread(state, sighting)
    return last == sighting.card or (last == rank_of(sighting.card) and unmoved)


def _was_unread(state: TableState, sighting: Sighted) -> bool:
    """The camera now reads the same card that it could not read before."""
    refused = state.sensors.face is not None and state.sensors.face.shows == "unknown"
    return refused and sighting.same_face and not sighting.slid


def _handle_new_face(draft: Draft, before: TableState, sighting: Sighted, pulls: int) -> None:
    unseen = sighting.blind or before.sensors.face is None
    box_confirms = sighting.box_watched and pulls == 1
    was_unread = _was_unread(before, sighting) and not pulls
    if before.mode == "paused":
        alerts.hold(draft, "gap", alerts.CHANGED_IN_PAUSE, sighting)
    elif not before.deal.counted:
        alerts.hold_gap(draft, sighting)
    elif was_unread and before.deal.counted[-1].source == "operator":
        alerts.hold(draft, "gap", alerts.NOT_AS_NAMED, sighting)
    elif sighting.box_watched and not pulls and not was_unread and sighting.shows != "empty":
        alerts.hold(draft, "no_pull", alerts.NO_PULL, sighting)
    elif unseen and not box_confirms:
        alerts.hold_gap(draft, sighting)
    else:
        counting.accept(draft, sighting)
