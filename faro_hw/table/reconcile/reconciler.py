"""Working through what the camera and the box have reported, in order.

Nothing is reconciled while the deal is held: observations wait in the state, and are applied once
an operator has resolved the alert, until another alert holds the deal.
"""

from faro_hw.game.deal import role_at
from faro_hw.records.format.values import BoxReport
from faro_hw.table import alerts
from faro_hw.table.draft import Draft
from faro_hw.table.reconcile import between_deals, box_reports, mid_deal
from faro_hw.table.reconcile.pairing import is_pull, pair


def reconcile(draft: Draft) -> None:
    while draft.state.sensors.waiting and not draft.state.held:
        steps_before = len(draft.steps)
        _reconcile_oldest(draft)
        if len(draft.steps) == steps_before:
            return
    _check_out_of_step(draft)


def _reconcile_oldest(draft: Draft) -> None:
    state = draft.state
    oldest = state.sensors.waiting[0]
    sighting = next(iter(state.sensors.waiting_sightings), None)
    if state.mode in ("setup", "closed"):
        draft.mark_reconciled(*state.sensors.waiting)
    elif isinstance(oldest, BoxReport) and (sighting is None or not is_pull(oldest)):
        box_reports.handle(draft, oldest)
    elif sighting and (pairing := pair(state, sighting, draft.now_s, draft.timing.pull_wait_s)):
        (mid_deal if state.deal.is_open else between_deals).handle(draft, pairing)


def _check_out_of_step(draft: Draft) -> None:
    state = draft.state
    position = len(state.deal.counted)
    if not state.deal.is_open or state.held or state.mode != "open" or not state.camera_sees_window:
        return
    if position in (0, state.deal.out_of_step_at) or role_at(position) != "loser":
        return
    since_s = state.sensors.face_since_s
    if since_s is not None and draft.now_s - since_s >= draft.timing.out_of_step_s:
        alerts.warn(draft, "out_of_step", alerts.OUT_OF_STEP)
