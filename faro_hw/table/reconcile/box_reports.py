"""Handling a box report that has no matching sighting."""

from faro_hw.game.deal import PACK_SIZE
from faro_hw.records.format import facts
from faro_hw.records.format.values import BoxReport
from faro_hw.records.state import TableState
from faro_hw.table import alerts, counting
from faro_hw.table.draft import Draft
from faro_hw.table.reconcile import between_deals


def handle(draft: Draft, report: BoxReport) -> None:
    if report.kind == "pull":
        _handle_pull(draft, report)
        return
    draft.mark_reconciled(report)
    state = draft.state
    if report.kind == "slit_entered":
        if (state.deal.is_open or state.deal.ready) and not state.deal.moved and not report.late:
            draft.add(facts.BettingClosed())
    elif state.deal.is_open:
        _handle_lid_or_emptying(draft, report)
    elif state.deal.leftovers:
        between_deals.clear_box(draft)


def _handle_lid_or_emptying(draft: Draft, report: BoxReport) -> None:
    state = draft.state
    if not state.deal.counted:
        return
    if report.kind == "lid_opened":
        alerts.hold(draft, "lid_opened", alerts.LID_OPENED)
    elif not state.camera_works and state.sensors.ranks_wanted <= 1 and not report.late:
        # A single wanted rank comes from the pull that emptied the box, so it is no card.
        counting.end(draft, "short")


def _handle_pull(draft: Draft, pull: BoxReport) -> None:
    state = draft.state
    watching = state.camera_works
    if not state.deal.is_open:
        _handle_pull_between_deals(draft, pull, watching)
    elif hold_if_double(draft, pull):
        return
    elif not watching:
        draft.mark_reconciled(pull)
        _want_rank(draft)
        if state.mode == "paused":
            alerts.hold(draft, "gap", alerts.CHANGED_IN_PAUSE)
    elif pull.late:
        draft.mark_reconciled(pull)
    elif _is_overdue(draft, pull):
        hold_for_no_new_face(draft, pull)


def _handle_pull_between_deals(draft: Draft, pull: BoxReport, watching: bool) -> None:
    state, deal = draft.state, draft.state.deal
    unseen_start = pull.late and _was_missed_by_camera(state)
    if unseen_start and deal.ready and not state.sensors.blind:
        # The camera was back first, and took whatever card shows now for the soda.
        counting.start(draft, None)
        alerts.hold_gap(draft, deal.ready)
    elif unseen_start or (not pull.late and (deal.ready or not (watching or deal.leftovers))):
        counting.start(draft, deal.ready)
        if deal.ready is None:
            _want_rank(draft)
    elif pull.late or not watching:
        draft.mark_reconciled(pull)
    elif _is_overdue(draft, pull) and (deal.leftovers or state.camera_sees_window):
        # While the window is hidden the pull waits, since it may have taken a new pack's soda.
        draft.mark_reconciled(pull)


def _was_missed_by_camera(state: TableState) -> bool:
    """Whether a pull from the backlog came out of a new pack, as during a restart."""
    in_play = "camera" in state.setup.parts and bool(state.deal.ready or state.deal.outcome)
    return in_play and not (state.deal.leftovers or state.sensors.unreported_pulls)


def _want_rank(draft: Draft) -> None:
    if len(draft.state.deal.counted) + draft.state.sensors.ranks_wanted < PACK_SIZE:
        draft.add(facts.RankWanted())


def _is_overdue(draft: Draft, pull: BoxReport) -> bool:
    timing = draft.timing
    wait_s = timing.face_wait_s if draft.state.camera_sees_window else timing.covered_wait_s
    return draft.now_s >= pull.at_s + wait_s


def hold_if_double(draft: Draft, pull: BoxReport) -> bool:
    """Returns whether it held. The pull stays queued, so the next card counts after the hold."""
    is_new = pull.thickness == "two" and pull.id not in draft.state.sensors.double_pulls
    if is_new:
        message = alerts.DOUBLE_PULL
        draft.add(facts.AlertRaised(code="double_pull", message=message, holds=True, pull=pull.id))
    return is_new


def hold_for_no_new_face(draft: Draft, pull: BoxReport) -> None:
    draft.mark_reconciled(pull)
    alerts.hold(draft, "unreadable_card", alerts.NO_NEW_FACE)
