"""Following one place from frame to frame: observations in, sightings out.

- A face is judged only while it lies seated and still.
- Every MotionStarted is followed by a Sighting once the window settles, even on the same card.
"""

from collections import deque
from dataclasses import replace
from statistics import median

from vision.capture.cameras import Frame
from vision.capture.health import Health
from vision.locating.inspector import State
from vision.pictures import Quad, evidence_of, face_in_evidence
from vision.recognition.reader import Reader
from vision.recognition.templates.matching import same_face
from vision.settings import CameraSettings
from vision.sightings import MotionStarted, Sighting, Transition
from vision.tracking.appearance import Appearance
from vision.tracking.interval import Change, Evidence, Interval, Span, transition_of
from vision.tracking.observer import NOTHING_SEEN, Observation, Observer
from vision.tracking.runs import Run
from vision.tracking.thresholds import SLACK_S, THRESHOLDS

Events = list[MotionStarted | Sighting]

_MOST_RUNS = 200


class Tracker:
    def __init__(
        self, observer: Observer, settings: CameraSettings, since_s: float, *, from_start: bool
    ) -> None:
        """`from_start`: nothing was watched before `since_s`."""
        self.observer, self._settings, self._from_start = observer, settings, from_start
        self.seen = NOTHING_SEEN
        self.settled: Run | None = None
        self.sighting: Sighting | None = None
        self.interval: Interval | None = Interval(since_s, settings.blind_s, 0.0)
        self.unsettled_since_s = since_s
        """When the latest interval began."""
        self.unseen_s = 0.0
        self.left = False
        """In the latest interval, a card went steadily all the way out."""
        self._run: Run | None = None
        self._unsettled: deque[Run] = deque(maxlen=_MOST_RUNS)
        self._sliding: deque[Appearance] = deque(maxlen=_MOST_RUNS)
        self._refused: Run | None = None
        self._runs = 0
        self._time_s, self._period_s = since_s, 0.0
        self._announced = True
        self._sharpness: deque[float] = deque(maxlen=9)
        self._pulls_s: deque[float] = deque(maxlen=5)

    @property
    def refused(self) -> Run | None:
        """A face that lies there now, and has been refused without yet being called unknown."""
        run = self._run
        return run if run and self.interval and run.read_s > run.start_s else None

    def relocate(self, quad: Quad) -> None:
        """What seemed to slide was the whole pack, or the camera."""
        self.observer.relocate(quad)
        if self.interval:
            self.interval.discount_slides()

    def look_again(self) -> None:
        """Has the face read and reported afresh, as after a change of reader."""
        self._open_interval()
        self._run = None
        if self.settled:
            self.settled.reading = replace(self.settled.reading, card=None)

    def follow(self, frame: Frame, health: Health, reader: Reader) -> Events:
        if self._can_skip(frame, health):
            return []
        self.seen = seen = NOTHING_SEEN if health.fault else self.observer.observe(frame.image)
        events: Events = []
        step_s = frame.time_s - self._time_s
        # One long step is a hole. Two are the camera's pace.
        period_s = min(step_s, self._period_s or step_s, THRESHOLDS.briefest_face_s)
        frozen = health.frozen_s > step_s + SLACK_S and not _may_follow_a_still(seen, health)
        hole_s = health.frozen_s if frozen else step_s
        broken = hole_s > min(self._settings.blind_s, THRESHOLDS.briefest_face_s) + SLACK_S
        self.unseen_s = self.unseen_s + step_s if seen.state is State.UNSEEN else 0.0
        run = self._run
        if run and seen.changed and step_s > THRESHOLDS.slow_frame_s:
            broken = broken or run.is_contradicted(reader, frame, seen)
        if run and (broken or not _continues(run, seen)):
            events += self._end_run(run, reader)
            run = None
        if self._refused and seen.slide is not None:
            events += self._give_up_on(self._refused, seen.slide, reader)
        if run is None:
            interval = self._open_interval()
            if frozen:
                interval.forget_since(frame.time_s - hole_s)
            if seen.state in (State.SEATED, State.EMPTY):
                self._runs += 1
                run = Run(self._runs, frame.time_s, seen, frame)
                self._unsettled.append(run)
        self._run, self._time_s, self._period_s = run, frame.time_s, step_s
        if self.interval:
            number, slide = (run.number, seen.paused_at) if run else (None, seen.slide)
            if slide is not None and seen.appearance and seen.changed:
                self._sliding.append(seen.appearance)
            span = Span(
                seen.state, frame.time_s, frame.time_s, period_s, seen.certain, slide, number
            )
            self.interval.add(span)
        if run and (self.interval or (run.reading.card is None and not run.is_empty)):
            run.extend(frame, seen, period_s, clear=self._is_clear(seen))
            events += self._judge(run, frame, seen, reader)
        if run and not self.interval and seen.changed and seen.certain:
            self.observer.follow(seen)
        if self.interval and not self._announced and self._is_stirring(frame.time_s):
            self._announced = True
            events.append(MotionStarted(frame.time_s, frame.index))
        return events

    def _can_skip(self, frame: Frame, health: Health) -> bool:
        """A dealer who takes time over each slide needs no more than 15 looks a second."""
        unhurried = len(self._pulls_s) > 1 and median(self._pulls_s) > THRESHOLDS.unhurried_s
        judging = self._run is not None and self.interval is not None and self._run.frames < 4
        soon = frame.time_s - self._time_s < THRESHOLDS.look_s
        return unhurried and soon and not (judging or health.fault or health.frozen_s)

    def _open_interval(self) -> Interval:
        if self.interval is None:
            pull_s = min(self._pulls_s, default=THRESHOLDS.quickest_pull_s)
            self.interval = Interval(self._time_s, self._settings.blind_s, pull_s)
            self.unsettled_since_s, self._announced = self._time_s, False
        return self.interval

    def _is_stirring(self, time_s: float) -> bool:
        """A frame or two of doubt about a face that stays put are not worth a word."""
        lasting = time_s - self.unsettled_since_s > 2 * THRESHOLDS.settle_s
        return (
            lasting
            or self.seen.state is State.COVERED
            or bool(self.interval and self.interval.slides)
        )

    def _is_clear(self, seen: Observation) -> bool:
        if seen.state is State.EMPTY or seen.appearance is None:
            return seen.certain and seen.occlusion + seen.card_share < THRESHOLDS.legible
        usual = median(self._sharpness) if self._sharpness else 0.0
        sharp = seen.appearance.sharpness >= THRESHOLDS.sharp * usual
        return seen.certain and sharp and seen.occlusion < THRESHOLDS.clear

    def _judge(self, run: Run, frame: Frame, seen: Observation, reader: Reader) -> Events:
        waited = run.frames > 2 and run.clear_s > self._settings.unknown_s - SLACK_S
        if run.is_empty:
            still_empty = self.settled is not None and self.settled.is_empty and run.clear_s > 0
            if still_empty or (waited and not self._is_sought(run)):
                run.picture = evidence_of(frame.image, self.observer.region.quad)
                run.time_s, run.index = frame.time_s, frame.index
                return self._settle(run)
            return []
        if run.frames < 2 or run.lasted_s < THRESHOLDS.settle_s - SLACK_S:
            return []
        if due := run.is_due(frame.time_s):
            run.read(reader, frame, seen)
        if run.reading.card:
            return self._settle(run)
        if self.interval is None:
            return []
        if waited and due and not self._is_pause(run, None):
            return self._settle(self._read_at_its_best(run, reader))
        if due and run.lasted_s > THRESHOLDS.patience_s and self._is_unknown(run, reader):
            return self._settle(run)
        return []

    def _is_sought(self, run: Run) -> bool:
        """The place is bare with no card seen to leave, so the pack may be found elsewhere."""
        if self.settled is None or self.interval is None or run.best.boxed:
            return False
        explained = self.interval.slid_out and not self.observer.region.boxed
        return not explained and run.lasted_s < THRESHOLDS.vanished_s

    def _end_run(self, run: Run, reader: Reader) -> Events:
        """When a face goes before it has been judged, its clearest frame must do."""
        interval, before, settles = self.interval, self.settled, False
        if interval and not run.is_empty:
            if run.lasted_s > THRESHOLDS.settle_s and (run.frames > 1 or run.best.certain):
                settles = self._read_at_its_best(run, reader).reading.card is not None
                if run.frames > 1 and run.lasted_s > self._settings.unknown_s - SLACK_S:
                    self._refused = run
            elif before and before.reading.card and interval.was_hidden:
                # One frame of the same card ends a blind spell, in case a pull follows at once.
                settles = self._read_at_its_best(run, reader).reading.card == before.reading.card
        run.frame = None
        return self._settle(run) if settles else []

    def _give_up_on(self, run: Run, slide: float, reader: Reader) -> Events:
        """A face that was never read is on its way out."""
        self._refused = None
        return self._settle(run) if self._is_unknown(run, reader, slide) else []

    def _is_pause(self, run: Run, slide: float | None) -> bool:
        """The run is the last face, stopped part way out. `slide` is how it went on, if it has."""
        if self._shows_last_face_slid(run.best.appearance):
            return True
        if slide is None or self.interval is None:
            return False
        if run.paused_s > run.lasted_s / 2:
            return slide > self.interval.furthest_before(run.start_s) - THRESHOLDS.slide_rise
        return slide > THRESHOLDS.nearly_out and not run.best.certain

    def _shows_last_face_slid(self, appearance: Appearance | None) -> bool:
        # In a sorted pack that is being enrolled, one card's pips can pass for another's, moved.
        last = self.settled.best.appearance if self.settled and self.settled.reading.card else None
        return bool(appearance and last and appearance.shows_slid(last))

    def _is_unknown(self, run: Run, reader: Reader, slide: float | None = None) -> bool:
        """Were it the face before, only poorly seen, it would be no news."""
        self._read_at_its_best(run, reader)
        is_new = self._change_to(run) is not Change.SAME or (self.interval and self.interval.left)
        legible = run.best.occlusion < THRESHOLDS.legible
        return bool(is_new) and legible and not self._is_pause(run, slide)

    def _read_at_its_best(self, run: Run, reader: Reader) -> Run:
        if run.frame:
            run.read(reader, run.frame, run.best)
        return run

    def _change_to(self, run: Run) -> Change:
        before = self.settled
        if before is None or before.is_empty:
            return Change.SAME if run.is_empty else Change.FILLED
        if run.is_empty:
            return Change.OTHER
        if before.reading.card and run.reading.card:
            return Change.SAME if before.reading.card == run.reading.card else Change.OTHER
        residual, interval = before.residual(run.best), self.interval
        if interval is None or not (interval.slides or interval.was_hidden):
            at_once = len(self._unsettled) <= 2 and self._period_s < THRESHOLDS.slow_frame_s
            same = at_once or residual is None or residual.alike
        elif max(before.best.occlusion, run.best.occlusion) < THRESHOLDS.clear:
            same = same_face(face_in_evidence(before.picture), face_in_evidence(run.picture))
        else:
            same = residual is not None and residual.same and not interval.slid_out
        return Change.SAME if same else Change.OTHER

    def _settle(self, run: Run) -> Events:
        before, transition = self.settled, self._transition_to(run)
        was_news = self._announced and self.interval is not None
        if run.best.appearance and not run.is_empty and run.best.occlusion < THRESHOLDS.clear:
            self._sharpness.append(run.best.appearance.sharpness)
        self.settled, self.interval, run.frame = run, None, None
        self._unsettled.clear()
        self._sliding.clear()
        self._refused = None
        self.observer.follow(run.best)
        card = run.reading.card
        as_before = transition is Transition.UNMOVED and before and before.reading.card == card
        if as_before and not was_news and self.sighting and self.sighting.card == card:
            return []
        self.sighting = Sighting(
            "empty" if run.is_empty else "card" if card else "unknown",
            card,
            run.reading.confidence,
            run.time_s,
            run.index,
            run.picture,
            transition,
        )
        return [self.sighting]

    def _transition_to(self, run: Run) -> Transition:
        before, interval = self.settled, self.interval
        if interval is None:
            return Transition.UNMOVED
        interval.settle_on(run.number)
        change = self._change_to(run)
        loading = before is None or before.is_empty
        strangers = {
            other.number for other in self._unsettled if self._is_stranger(other, run, loading)
        }
        evidence = interval.evidence(strangers, loading=loading)
        if evidence is Evidence.LEFT and change is Change.SAME and run.reading.card:
            # A card that is carried over the window can seem to leave it, but is not this card.
            slid = any(map(self._shows_last_face_slid, self._sliding))
            evidence = Evidence.LEFT if slid else Evidence.SLID
        self.left = evidence is Evidence.LEFT and not loading
        if evidence in (Evidence.LEFT, Evidence.SLID) and change is Change.OTHER:
            self._pulls_s.append(interval.slide_s)
        if before is None:
            return self._first_transition(interval, evidence, run)
        if run.is_empty and change is Change.SAME:
            return Transition.UNMOVED if evidence is Evidence.STILL else Transition.RETURNED
        transition = transition_of(evidence, change)
        touched = any(span.state is State.COVERED for span in interval.spans)
        # A pack does not vanish by itself. More likely the camera has been turned away.
        vanished = run.is_empty and transition is Transition.CHANGED and not touched
        return Transition.GAP if vanished else transition

    def _first_transition(self, interval: Interval, evidence: Evidence, run: Run) -> Transition:
        if run.is_empty:
            return Transition.FOUND
        if transition_of(evidence, Change.FILLED) is Transition.GAP:
            return Transition.GAP
        arrived = any(span.state not in (State.SEATED, State.UNSEEN) for span in interval.spans)
        if arrived or any(other.best.occlusion > THRESHOLDS.clear for other in self._unsettled):
            return Transition.LOADED
        return Transition.FOUND if self._from_start else Transition.GAP

    def _is_stranger(self, other: Run, run: Run, loading: bool) -> bool:
        ends = [end for end in (self.settled, run) if end]
        if other is run:
            return False
        if other.is_empty:
            return not (loading or run.is_empty) and other.clear_s > THRESHOLDS.stranger_s
        if loading and other.best.occlusion > THRESHOLDS.legible:
            return False
        if other.reading.card and all(end.reading.card or end.is_empty for end in ends):
            return all(end.reading.card != other.reading.card for end in ends)
        residuals = [end.residual(other.best) for end in ends if not end.is_empty]
        paused = other.paused_s > other.lasted_s / 2
        if self.interval and self.interval.slid_out_around(other.start_s, other.number):
            # Cards of one rank differ little in miniature, so here no likeness will do.
            return not (paused and self._shows_last_face_slid(other.best.appearance))
        if paused:
            return False
        return not any(residual is None or residual.alike for residual in residuals)


def _continues(run: Run, seen: Observation) -> bool:
    if seen.state is not run.best.state:
        return False
    residual = run.residual(seen) if seen.changed else None
    return residual is None or residual.same


def _may_follow_a_still(seen: Observation, health: Health) -> bool:
    """Where a still scene gives one picture again and again, a hand or a slide may end that."""
    beginning = seen.state is State.COVERED or (seen.slide or 1) < THRESHOLDS.slide_out
    return health.repeats_often and beginning
