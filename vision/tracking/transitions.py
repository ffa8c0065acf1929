"""What an interval means: the transition from one settled face to the next."""

from collections import deque
from collections.abc import Collection
from statistics import median

from vision.locating.inspector import State
from vision.sightings import Transition
from vision.thresholds import SLACK_S, THRESHOLDS
from vision.tracking.identity import Change, Identity
from vision.tracking.interval import Interval, IntervalKind
from vision.tracking.observer import Observer
from vision.tracking.runs import Run

_T = Transition
_TRANSITIONS = {
    #                        SAME            OTHER           FILLED
    IntervalKind.STILL:         (_T.UNMOVED,     _T.CHANGED,     _T.LOADED),
    IntervalKind.SLID:          (_T.PUSHED_BACK, _T.PULLED,      _T.LOADED),
    IntervalKind.LEFT:          (_T.PULLED,      _T.PULLED,      _T.LOADED),
    IntervalKind.HIDDEN:        (_T.RETURNED,    _T.COVERED,     _T.LOADED),
    IntervalKind.GAP:           (_T.RETURNED,    _T.GAP,         _T.GAP),
    IntervalKind.SLID_THEN_GAP: (_T.RETURNED,    _T.INTERRUPTED, _T.GAP),
}  # fmt: skip


class TransitionClassifier:
    """It learns from each pull how quickly, and to which side, this dealer slides a card."""

    def __init__(self, observer: Observer, *, from_start: bool) -> None:
        self._observer, self._from_start = observer, from_start
        self._pulls_s: deque[float] = deque(maxlen=5)
        self._exit_side, self._pulled_s = 0, float("-inf")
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
        kind = _kind_of_interval(run, identity, runs)
        if change is Change.OTHER and kind.may_hide_a_pull:
            identity.correct_known_faces(run)
            kind = _kind_of_interval(run, identity, runs)
        if kind is IntervalKind.LEFT and change is Change.SAME and run.reading.card:
            kind = kind if self._may_have_left(run, identity) else IntervalKind.SLID
        if kind in (IntervalKind.LEFT, IntervalKind.SLID) and change is Change.OTHER:
            self._pulls_s.append(interval.slide_s)
            self._exit_side, self._pulled_s = interval.exit_side or self._exit_side, run.start_s
        transition = _TRANSITIONS[kind][change.value - 1]
        if identity.before is None:
            return Transition.FOUND if run.is_empty else self._first(transition, interval, runs)
        if run.is_empty and change is Change.SAME:
            return Transition.UNMOVED if kind is IntervalKind.STILL else Transition.RETURNED
        # A pack does not vanish by itself. More likely the camera has been turned away.
        vanished = run.is_empty and not interval.was_covered
        # Nor does a face change from rest with no slide, unless the picture was frozen.
        unfroze = interval.after_rest and not interval.was_hidden
        unexplained = transition is Transition.CHANGED and (vanished or unfroze)
        return Transition.GAP if unexplained or identity.is_misread(run) else transition

    def _may_have_left(self, run: Run, identity: Identity) -> bool:
        """The same card shows after a slide: a duplicate, or a card was only carried over it."""
        interval, observer = identity.interval, self._observer
        too_soon = interval.since_s - self._pulled_s < THRESHOLDS.briefest_face_s - SLACK_S
        way = interval.exit_side * self._exit_side
        if too_soon or observer.is_displaced(run.best) or (way < 0 and observer.region.boxed):
            return False
        stopped_short = interval.furthest_before(run.start_s) < THRESHOLDS.nearly_out
        if stopped_short and not identity.ink_has_moved():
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


def _kind_of_interval(after: Run, identity: Identity, runs: Collection[Run]) -> IntervalKind:
    third_faces = [one for one in runs if identity.is_third_face(one, after)]
    for one in third_faces:
        if one.is_brief_and_hidden:
            identity.interval.cover(one.number)
    return identity.interval.kind({one.number for one in third_faces}, loading=identity.loading)
