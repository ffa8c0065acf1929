"""What a report of the box means when there is no face to go with it."""

from faro_hw.game.deal import PACK_SIZE
from faro_hw.records.format import facts
from faro_hw.records.format.observations import BoxReport
from faro_hw.records.state import TableState
from faro_hw.table import alerts, counting
from faro_hw.table.draft import Draft
from faro_hw.table.reconcile import between_deals


def meet(draft: Draft, report: BoxReport) -> None:
    if report.kind == "pull":
        _meet_pull(draft, report)
        return
    draft.take(report)
    state = draft.state
    if report.kind == "slit_entered":
        if (state.dealing or state.ready) and not state.moved and not report.late:
            draft.add(facts.BettingClosed())
    elif state.dealing:
        _meet_lid_or_emptying(draft, report)
    elif state.spent:
        between_deals.clear_box(draft)


def _meet_lid_or_emptying(draft: Draft, report: BoxReport) -> None:
    state = draft.state
    if not state.counted:
        return
    if report.kind == "lid_opened":
        alerts.hold(draft, "lid_opened", alerts.LID_OPENED)
    elif not state.camera_works and state.ranks_wanted <= 1 and not report.late:
        # The one rank that is wanted is of the pull that left the box empty.
        counting.end(draft, "short")


def _meet_pull(draft: Draft, pull: BoxReport) -> None:
    state = draft.state
    watching = state.camera_works
    if not state.dealing:
        _meet_pull_between_deals(draft, pull, watching)
    elif hold_if_double(draft, pull):
        return
    elif not watching:
        draft.take(pull)
        _want_rank(draft)
        if state.mode == "paused":
            alerts.hold(draft, "gap", alerts.CHANGED_IN_PAUSE)
    elif pull.late:
        draft.take(pull)
    elif _is_overdue(draft, pull):
        hold_faceless(draft, pull)


def _meet_pull_between_deals(draft: Draft, pull: BoxReport, watching: bool) -> None:
    state = draft.state
    unseen_start = pull.late and _was_missed_by_camera(state)
    if unseen_start and state.ready and not state.blind:
        # The camera was back first, and took whatever card shows now for the soda.
        counting.start(draft, None)
        alerts.hold_gap(draft, state.ready)
    elif unseen_start or (not pull.late and (state.ready or not (watching or state.spent))):
        counting.start(draft, state.ready)
        if state.ready is None:
            _want_rank(draft)
    elif pull.late or not watching:
        draft.take(pull)
    elif _is_overdue(draft, pull) and (state.spent or state.camera_sees_window):
        # Out of the camera's sight it may be a new pack's soda, so it waits for the next face.
        draft.take(pull)


def _was_missed_by_camera(state: TableState) -> bool:
    """Whether a pull from the backlog came out of a new pack, as during a restart."""
    in_play = "camera" in state.setup.parts and bool(state.ready or state.outcome)
    return in_play and not (state.spent or state.unfelt)


def _want_rank(draft: Draft) -> None:
    if len(draft.state.counted) + draft.state.ranks_wanted < PACK_SIZE:
        draft.add(facts.RankWanted())


def _is_overdue(draft: Draft, pull: BoxReport) -> bool:
    timing = draft.timing
    wait_s = timing.face_wait_s if draft.state.camera_sees_window else timing.covered_wait_s
    return draft.now_s >= pull.at_s + wait_s


def hold_if_double(draft: Draft, pull: BoxReport) -> bool:
    """The pull goes on waiting, so that the face after it is counted once the deal carries on."""
    is_news = pull.thickness == "two" and pull.id not in draft.state.doubled
    if is_news:
        alerts.hold_double(draft, pull)
    return is_news


def hold_faceless(draft: Draft, pull: BoxReport) -> None:
    draft.take(pull)
    alerts.hold(draft, "unreadable_card", alerts.NO_NEW_FACE)
