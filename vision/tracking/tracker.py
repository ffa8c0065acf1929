"""The state machine that follows one place on the table: frames in, sightings out.

- A face is read only while it lies seated and still, or from its clearest frame once it has gone.
- Every MotionStarted is followed by a Sighting once the window settles, even on the same card.
- A card is named only by the reader, from the picture that is kept as evidence.
"""

import math
from collections import deque
from dataclasses import replace
from itertools import count
from statistics import median
from typing import Literal

from vision.capture.cameras import Frame
from vision.capture.health import Health
from vision.locating.inspector import State
from vision.pictures import Quad, evidence_of, overlap
from vision.recognition.reader import Reader
from vision.settings import CameraSettings
from vision.sightings import UNREAD, MotionStarted, Sighting, Transition
from vision.thresholds import SLACK_S, THRESHOLDS
from vision.tracking.freezes import is_jump
from vision.tracking.identity import Identity
from vision.tracking.interval import Interval, Span
from vision.tracking.observer import NOTHING_SEEN, Observation, Observer
from vision.tracking.runs import Run
from vision.tracking.transitions import TransitionClassifier

Events = list[MotionStarted | Sighting]

_MAX_KEPT = 300


class Tracker:
    def __init__(
        self,
        observer: Observer,
        settings: CameraSettings,
        since_s: float,
        found_s: float,
        *,
        from_start: bool,
    ) -> None:
        """Kept frames are replayed from `since_s`, though the place was found only at `found_s`.

        `from_start`: the camera gave no frames before those.
        """
        self.observer, self._settings, self._found_s = observer, settings, found_s
        self.seen = NOTHING_SEEN
        self.unseen_s = 0.0
        self.settled: Run | None = None
        self.sighting: Sighting | None = None
        self.interval = Interval(since_s, settings.blind_s, THRESHOLDS.quickest_pull_s)
        """The open interval, or the last one."""
        self.is_settled = False
        self._run: Run | None = None
        self._numbers = count(1)
        self._unsettled: deque[Run] = deque(maxlen=_MAX_KEPT)
        self._last_identity: Identity | None = None
        self._gone_unread: Run | None = None
        self.time_s, self._period_s = since_s, 0.0
        self._inspected_s = since_s
        self._announced = True
        self._sharpness: deque[float] = deque(maxlen=9)
        self._dealt: deque[str] = deque(maxlen=2)
        self._classifier = TransitionClassifier(observer, from_start=from_start)

    @property
    def refused(self) -> Run | None:
        """The current run, if the reader has tried its face and refused it."""
        run = self._run
        return run if run and run.read_s > run.start_s and run.reading.card is None else None

    @property
    def has_kept_still(self) -> bool:
        """False for a card that is only being carried past."""
        return self._run is not None and self._run.frames > 1

    @property
    def last_known_s(self) -> float:
        """When the face before the settled one, or else the empty place, was last seen."""
        if self._last_identity and self._last_identity.before:
            return self.interval.since_s
        empty = (span.end_s for span in self.interval.spans if span.state is State.EMPTY)
        return max(empty, default=float("-inf"))

    def has_stopped_part_way(self) -> bool:
        run = self._run
        is_slide = run is not None and run.seems_paused and self.interval.saw_a_slide
        return bool(run and is_slide and self._identity.is_pause(run, None))

    def saw_last_face_leave(self) -> bool:
        """Whether the face before the settled one was itself seen on its way out."""
        return self._last_identity is not None and self._last_identity.began_to_leave()

    def relocate(self, quad: Quad, lost_s: float) -> None:
        """Since `lost_s`, what seemed to slide was the whole pack, or the camera."""
        near = overlap(self.observer.region.quad, quad) > THRESHOLDS.near
        self.observer.relocate(quad)
        if not self.is_settled:
            self.interval.mark_unseen(lost_s if near else self.interval.since_s)
            self._run = self._gone_unread = None

    def change_reader(self) -> None:
        if self.settled:
            self.settled.reading = UNREAD
        self.reread()

    def reread(self) -> None:
        """Makes the current face be read and reported again."""
        if self.is_settled:
            self._unsettle(after_rest=False)
            self._run, self._announced = None, True

    def follow(self, frame: Frame, health: Health, reader: Reader) -> Events:
        if self._can_skip(frame, health):
            return []
        if self._run and not self.is_settled and self._run.tries and self._run.is_due(frame.time_s):
            # A lens that comes into focus changes too little to be noticed as motion.
            self.observer.refresh()
        last = self.seen
        self.seen = seen = self._observe(frame, health)
        step_s = frame.time_s - self.time_s
        self.unseen_s = self.unseen_s + step_s if seen.state is State.UNSEEN else 0.0
        unfroze = self._ends_a_freeze(last, frame, health, reader)
        frozen_s = health.still_s if unfroze else health.frozen_s
        events: Events = []
        if self._run and not self._continues(self._run, frame, frozen_s, reader):
            events += self._end(self._run, reader)
        if self._gone_unread and seen.slide is not None:
            gone, self._gone_unread = self._gone_unread, None
            events += self._settle(gone) if self._identity.is_unknown(gone, seen.slide) else []
        if self._run is None:
            self._unsettle(after_rest=health.still_s > 0)
            if frozen_s > step_s + SLACK_S:
                self.interval.forget_since(frame.time_s - frozen_s)
            if seen.state in (State.SEATED, State.EMPTY):
                self._run = Run(next(self._numbers), frame.time_s, seen, frame)
                self._unsettled.append(self._run)
        # One long step means dropped frames. Two in a row are the camera's frame period.
        period_s = min(step_s, self._period_s or step_s, THRESHOLDS.briefest_face_s)
        self.time_s, self._period_s = frame.time_s, step_s
        if not self.is_settled:
            self._record(seen, period_s)
        if run := self._run:
            if not self.is_settled or not (run.reading.card or run.is_empty):
                run.extend(frame, seen, period_s, clear=self._is_clear(seen))
                events += self._try_to_settle(run, frame, reader)
            # An empty window's corners are updated only at rest: a moving shadow would shift them.
            is_new = last.changed and not seen.changed if run.is_empty else seen.changed
            if self.is_settled and is_new and seen.certain:
                self.observer.follow(seen)
                if run.reading.card and self._is_clear(seen):
                    run.best = seen
        return events + self._announce(frame)

    @property
    def _identity(self) -> Identity:
        slow, unhurried = self._period_s > THRESHOLDS.slow_frame_s, self._classifier.is_unhurried
        return Identity(self.settled, self.interval, self._dealt, slow, unhurried)

    def _can_skip(self, frame: Frame, health: Health) -> bool:
        """If this dealer's slides last several frames, not every frame need be inspected."""
        step_s = frame.time_s - self.time_s
        if step_s > THRESHOLDS.slow_frame_s / 2 or health.fault or health.follows_a_pause:
            return False
        settling = self._run is not None and not self.is_settled and self._run.frames < 4
        needed = settling or self.seen.state is State.COVERED
        return self._classifier.is_unhurried and not needed

    def _observe(self, frame: Frame, health: Health) -> Observation:
        if health.fault:
            return NOTHING_SEEN
        seen = self.observer.observe(frame.image, trust_ink=self._can_trust_ink(frame, health))
        self._inspected_s = frame.time_s if seen.changed else self._inspected_s
        if frame.time_s <= self._found_s and seen.is_plain_ground:
            # Before the pack was found here, a plain table does not mean that the camera was blind.
            return replace(seen, state=State.COVERED)
        return seen

    def _can_trust_ink(self, frame: Frame, health: Health) -> bool:
        """Whether unmoved ink is enough to show that the face is the same, with no inspection."""
        run, step_s = self._run, max(frame.time_s - self.time_s, health.frozen_s)
        may_have_jumped = step_s > THRESHOLDS.slow_frame_s or health.moved_share > THRESHOLDS.sudden
        if run is None or run.is_empty or not self.seen.certain or may_have_jumped:
            return False
        if not (self.is_settled and run.reading.card):
            return not run.tries
        # Corners are updated only from a view with no finger in it, so inspect once more for one.
        recheck_s = run.start_s + THRESHOLDS.recheck_s - SLACK_S
        is_due = self._inspected_s < recheck_s <= frame.time_s
        return not (is_due and self.seen.is_touched)

    def _ends_a_freeze(
        self, last: Observation, frame: Frame, health: Health, reader: Reader
    ) -> bool:
        run, seen = self._run, self.seen
        if not (health.still_s and seen.changed):
            return False
        if is_jump(last, seen, health):
            return True
        if run is None or seen.state is not State.SEATED:
            return False
        residual = run.residual(seen.appearance)
        suspect = not (residual and residual.unchanged) or health.moved_share > THRESHOLDS.sudden
        return suspect and run.is_contradicted(reader, frame, seen)

    def _continues(self, run: Run, frame: Frame, frozen_s: float, reader: Reader) -> bool:
        seen, step_s = self.seen, frame.time_s - self.time_s
        longest_s = min(self._settings.blind_s, THRESHOLDS.briefest_face_s) + SLACK_S
        if seen.state is not run.best.state or max(step_s, frozen_s) > longest_s:
            return False
        # A card that had stopped nearly out has gone, so the face behind it starts a new run.
        if seen.certain and (run.doubted or (run.was_never_certain and not self.is_settled)):
            return False
        if not seen.changed:
            return True
        residual = run.residual(seen.appearance)
        if residual is not None and not residual.same:
            return False
        could_hide_a_pull = max(step_s, frozen_s) > THRESHOLDS.slow_frame_s
        return not (could_hide_a_pull and run.is_contradicted(reader, frame, seen))

    def _unsettle(self, *, after_rest: bool) -> None:
        if self.is_settled:
            pull_s = self._classifier.quickest_pull_s
            self.interval = Interval(self.time_s, self._settings.blind_s, pull_s)
            self.is_settled = self._announced = False
            self.interval.after_rest = after_rest

    def _record(self, seen: Observation, period_s: float) -> None:
        run, slide = (self._run.number, seen.paused_at) if self._run else (None, seen.slide)
        self.interval.touched |= seen.occlusion > 2 * THRESHOLDS.clear
        now_s = self.time_s
        side = round(math.copysign(abs(seen.side) > THRESHOLDS.to_one_side, seen.side))
        details = side, seen.is_filled, seen.appearance, seen.is_half_hidden
        span = Span(seen.state, now_s, now_s, period_s, seen.certain, slide, run, *details)
        self.interval.add(span)

    def _announce(self, frame: Frame) -> Events:
        """MotionStarted, unless all that happened is a frame or two of doubt about a still face."""
        if self.is_settled or self._announced:
            return []
        lasting = frame.time_s - self.interval.since_s > 2 * THRESHOLDS.settle_s
        self._announced = lasting or self.seen.state is State.COVERED or bool(self.interval.slides)
        return [MotionStarted(frame.time_s, frame.index)] if self._announced else []

    def _sharpness_of(self, seen: Observation) -> float:
        """The face's sharpness, as a share of the median of recent faces."""
        if seen.appearance is None or not self._sharpness:
            return 1.0
        return seen.appearance.sharpness / max(median(self._sharpness), 0.01)

    def _is_clear(self, seen: Observation) -> bool:
        if seen.state is State.EMPTY:
            return seen.certain and seen.fill < THRESHOLDS.legible
        sharp = self._sharpness_of(seen) >= THRESHOLDS.sharp
        return seen.certain and sharp and not seen.is_touched

    def _try_to_settle(self, run: Run, frame: Frame, reader: Reader) -> Events:
        waited = run.frames > 2 and run.clear_s > self._settings.unknown_s - SLACK_S
        in_time = run.lasted_s < THRESHOLDS.unread_limit_s
        if run.is_empty:
            still_empty = self.settled is not None and self.settled.is_empty and run.clear_s > 0
            plain = not in_time and self.seen.fill < THRESHOLDS.legible
            if not (still_empty or plain or (waited and not self._may_be_elsewhere(run))):
                return []
            run.picture = evidence_of(frame.image, self.observer.region.quad)
            run.time_s, run.index = frame.time_s, frame.index
            return self._settle(run)
        if run.frames < 2 or run.lasted_s < THRESHOLDS.settle_s - SLACK_S:
            return []
        if due := run.is_due(frame.time_s):
            run.read_again(reader, frame, self.seen)
            if run.reading.card is None:
                run.read_best_frame(reader)
        if run.reading.card or self.is_settled:
            return self._settle(run) if run.reading.card else []
        if waited and not self._identity.is_pause(run, None):
            return self._settle(run.read_rescaled(reader))
        if due and not in_time and self._identity.is_unknown(run.read_best_frame(reader)):
            return self._settle(run)
        return []

    def _may_be_elsewhere(self, run: Run) -> bool:
        """The place is bare with no card seen to leave, so the pack may be found elsewhere."""
        if self.settled is None or (run.best.boxed and self.observer.region.boxed):
            return False
        explained = self.interval.pulled_by_hand and not self.observer.region.boxed
        return not explained and run.lasted_s < THRESHOLDS.vanished_s

    def _end(self, run: Run, reader: Reader) -> Events:
        before, settles, self._run = self.settled, False, None
        if not (self.is_settled or run.is_empty):
            if run.lasted_s > THRESHOLDS.settle_s and (run.frames > 1 or run.best.certain):
                if run.frames > 1 and run.lasted_s > self._settings.unknown_s - SLACK_S:
                    self._gone_unread = run if run.seems_paused else run.read_rescaled(reader)
                settles = run.read_best_frame(reader).reading.card is not None
            elif before and before.reading.card and self.interval.was_hidden:
                # One frame of the same card ends a blind period, in case a pull follows at once.
                settles = run.read_best_frame(reader).reading.card == before.reading.card
        run.frame = run.refused_in = None
        return self._settle(run) if settles else []

    def _settle(self, run: Run) -> Events:
        before = self.settled
        if self.is_settled:
            transition = Transition.UNMOVED
        elif run.doubted or self._identity.is_carried(run) or self._identity.is_too_soon(run):
            return []
        elif run.reading.card and self._identity.is_part_way(run):
            run.doubted = True
            return []
        elif before and self._identity.is_misread(run) and run.best.quality < before.best.quality:
            run.reading = UNREAD
            return []
        else:
            self._last_identity = self._identity
            transition = self._classifier.classify(run, self._last_identity, self._unsettled)
        if run.best.appearance and not run.is_empty and not run.best.is_touched:
            self._sharpness.append(run.best.appearance.sharpness)
        last_card = before.reading.card if before else None
        if last_card and last_card != run.reading.card:
            self._dealt.append(last_card)
        was_announced = self._announced and not self.is_settled
        self.settled, self.is_settled, self._gone_unread, run.frame = run, True, None, None
        self._unsettled.clear()
        self.observer.region.vote(boxed=run.best.boxed)
        self.observer.follow(run.best, new_card=run.reading.card not in (None, last_card))
        card, reported = run.reading.card, self.sighting
        if (
            transition is Transition.UNMOVED
            and reported
            and reported.card == card
            and not was_announced
        ):
            return []
        shows: Literal["card", "unknown", "empty"] = (
            "empty" if run.is_empty else "card" if card else "unknown"
        )
        confidence = run.reading.confidence
        self.sighting = Sighting(
            shows, card, confidence, run.time_s, run.index, run.picture, transition
        )
        return [self.sighting]
