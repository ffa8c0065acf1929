"""What an interval means: the transition from one settled face to the next."""

from collections import deque
from collections.abc import Collection
from statistics import median

from vision.locating.inspector import State
from vision.sightings import Transition
from vision.tracking.identity import Change, Identity
from vision.tracking.interval import Evidence, Interval
from vision.tracking.observer import Observer
from vision.tracking.runs import Run
from vision.tracking.thresholds import SLACK_S, THRESHOLDS

_T = Transition
_TRANSITIONS = {
    #                        SAME            OTHER           FILLED
    Evidence.STILL:         (_T.UNMOVED,     _T.CHANGED,     _T.LOADED),
    Evidence.SLID:          (_T.PUSHED_BACK, _T.PULLED,      _T.LOADED),
    Evidence.LEFT:          (_T.PULLED,      _T.PULLED,      _T.LOADED),
    Evidence.HIDDEN:        (_T.RETURNED,    _T.COVERED,     _T.LOADED),
    Evidence.GAP:           (_T.RETURNED,    _T.GAP,         _T.GAP),
    Evidence.SLID_THEN_GAP: (_T.RETURNED,    _T.INTERRUPTED, _T.GAP),
}  # fmt: skip


class TransitionClassifier:
    """It learns from each pull how quickly, and to which side, this dealer slides a card."""

    def __init__(self, observer: Observer, *, from_start: bool) -> None:
        self._observer, self._from_start = observer, from_start
        self._pulls_s: deque[float] = deque(maxlen=5)
        self._exit, self._pulled_s = 0, float("-inf")
        """The side by which the last card left, and when it had gone."""

    @property
    def quickest_pull_s(self) -> float:
        return min(self._pulls_s, default=THRESHOLDS.quickest_pull_s)

    @property
    def is_unhurried(self) -> bool:
        return len(self._pulls_s) > 1 and median(self._pulls_s) > THRESHOLDS.unhurried_s

    def classify(self, run: Run, identity: Identity, runs: Collection[Run]) -> Transition:
        """`run` ends the identity's interval, and `runs` are all that began in that interval."""
        interval = identity.interval
        interval.settle_on(run.number)
        change = identity.change_to(run)
        evidence = _kind_of_interval(run, identity, runs)
        if change is Change.OTHER and evidence.may_hide_a_pull:
            identity.seat_known_faces(run)
            evidence = _kind_of_interval(run, identity, runs)
        if evidence is Evidence.LEFT and change is Change.SAME and run.reading.card:
            evidence = evidence if self._may_have_left(run, identity) else Evidence.SLID
        if evidence in (Evidence.LEFT, Evidence.SLID) and change is Change.OTHER:
            self._pulls_s.append(interval.slide_s)
            self._exit, self._pulled_s = interval.exit or self._exit, run.start_s
        transition = _TRANSITIONS[evidence][change.value - 1]
        if identity.before is None:
            return Transition.FOUND if run.is_empty else self._first(transition, interval, runs)
        if run.is_empty and change is Change.SAME:
            return Transition.UNMOVED if evidence is Evidence.STILL else Transition.RETURNED
        # A pack does not vanish by itself. More likely the camera has been turned away.
        vanished = run.is_empty and not interval.was_covered
        # Nor does a face change from rest with no slide, unless the picture was frozen.
        thawed = interval.after_rest and not interval.was_hidden
        unexplained = transition is Transition.CHANGED and (vanished or thawed)
        return Transition.GAP if unexplained or identity.is_misread(run) else transition

    def _may_have_left(self, run: Run, identity: Identity) -> bool:
        """The same card shows after a slide: a duplicate, or a card was only carried over it."""
        interval, observer = identity.interval, self._observer
        too_soon = interval.since_s - self._pulled_s < THRESHOLDS.briefest_face_s - SLACK_S
        way = interval.exit * self._exit
        if too_soon or observer.is_displaced(run.best) or (way < 0 and observer.region.boxed):
            return False
        stopped_short = interval.furthest_before(run.start_s) < THRESHOLDS.nearly_out
        if stopped_short and not identity.print_has_moved():
            return False
        return way > 0 or identity.began_to_leave()

    def _first(
        self, if_loaded: Transition, interval: Interval, runs: Collection[Run]
    ) -> Transition:
        """The first face was loaded if it was seen to come, and otherwise was already there."""
        arrived = any(one.state not in (State.SEATED, State.UNSEEN) for one in interval.spans)
        handled = any(one.best.is_touched for one in runs)
        if if_loaded is Transition.GAP or arrived or handled:
            return if_loaded
        return Transition.FOUND if self._from_start else Transition.GAP


def _kind_of_interval(after: Run, identity: Identity, runs: Collection[Run]) -> Evidence:
    strangers = [one for one in runs if identity.is_stranger(one, after)]
    for one in strangers:
        if one.is_a_glimpse_under_a_hand:
            identity.interval.cover(one.number)
    return identity.interval.evidence({one.number for one in strangers}, loading=identity.loading)
