"""What happened between two settled views of the window.

Time is divided into settled runs and the intervals between them. An interval is explained if the
same face came back, or if only one card can have left. Any other interval is a gap.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import accumulate, pairwise

from vision.locating.inspector import State
from vision.thresholds import SLACK_S, THRESHOLDS
from vision.tracking.appearance import Appearance

_MAX_SPANS, _MAX_VIEWS = 600, 60


class IntervalKind(Enum):
    STILL = auto()
    SLID = auto()
    LEFT = auto()
    """A card slid steadily all the way out."""
    HIDDEN = auto()
    """A hand covered the window for long enough to hide a pull."""
    GAP = auto()
    SLID_THEN_GAP = auto()

    @property
    def may_hide_a_pull(self) -> bool:
        return self in (IntervalKind.HIDDEN, IntervalKind.GAP, IntervalKind.SLID_THEN_GAP)


@dataclass
class Span:
    """Consecutive frames with the same state and slide."""

    state: State
    start_s: float
    end_s: float
    lasted_s: float
    """Includes the period of its first frame."""
    certain: bool
    slide: float | None = None
    run: int | None = None
    """The number of the run that these frames belong to."""
    side: int = 0
    """The side that a sliding card is clearly on: -1 on the left, 1 on the right."""
    filled: bool = True
    """Nothing but card and hand shows in the window."""
    view: Appearance | None = None
    """The appearance in its first frame."""
    half_hidden: bool = False
    crossed: bool = False
    """The last card was being carried back across the window."""

    def correct(self, state: State, run: int | None = None) -> None:
        """Replaces the inspector's state, which later frames showed to be wrong."""
        self.state, self.run, self.slide, self.side = state, run, None, 0
        self.filled |= state is State.SEATED


class Interval:
    def __init__(self, since_s: float, blind_s: float, pull_s: float) -> None:
        """`pull_s` is the least time that this dealer takes over a slide."""
        self.since_s, self._blind_s, self._pull_s = since_s, blind_s, pull_s
        self.spans: list[Span] = []
        self.touched = False
        """A hand was seen over the window."""
        self.after_rest = False
        """The interval began with the first movement anywhere in the picture."""
        self.first_slide: Appearance | None = None
        self._overflowed = False

    def add(self, span: Span) -> None:
        last = self.spans[-1] if self.spans else None
        if span.slide is not None and self.first_slide is None:
            self.first_slide = span.view
        if len(self.spans) >= _MAX_VIEWS:
            span.view = None
        alike = last and (last.state, last.run) == (span.state, span.run)
        if alike and last and span.run is None:
            alike = last.slide == span.slide and last.view is span.view
        if last and alike and span.start_s - last.end_s < THRESHOLDS.briefest_face_s:
            last.end_s, last.lasted_s = span.end_s, last.lasted_s + span.lasted_s
            last.certain |= span.certain
            return
        self.spans.append(span)
        if span.side and span.side == -self.exit_side:
            self._note_crossing()
        if len(self.spans) > _MAX_SPANS:
            del self.spans[: _MAX_SPANS // 2]
            self._overflowed = True

    def _note_crossing(self) -> None:
        """A card that went out at one side and is soon at the other was carried back across."""
        slides, side = self.slides, self.exit_side
        going = [span for span in slides if span.side != -side]
        most = max(span.slide or 0 for span in going) - THRESHOLDS.slide_rise / 2
        furthest = next(span for span in going[::-1] if (span.slide or 0) >= most)
        soon = slides[-1].start_s - furthest.end_s < THRESHOLDS.crossing_s
        if soon and (furthest.slide or 0) > THRESHOLDS.slide_out and not self._frames_missing:
            for span in self.spans:
                if span.start_s > furthest.end_s:
                    if span.state is State.SLIDING:
                        span.state, span.crossed = State.COVERED, True
                    span.slide, span.side = None, 0

    @property
    def exit_side(self) -> int:
        """The side to which a card first went, or 0."""
        return next((span.side for span in self.slides if span.side), 0)

    def forget_since(self, time_s: float) -> None:
        """The frames after this time turned out to be repeats of a frozen picture."""
        self.since_s = min(self.since_s, time_s)
        self.spans = [span for span in self.spans if span.start_s <= time_s + SLACK_S]
        if self.spans:
            last = self.spans[-1]
            repeated_s = max(0.0, last.end_s - time_s)
            last.end_s, last.lasted_s = last.end_s - repeated_s, last.lasted_s - repeated_s

    @property
    def pulled_by_hand(self) -> bool:
        """A hand must be seen, since a bare pack also seems to slide when the camera is moved."""
        return self.touched and self.slid_out

    @property
    def slid_in(self) -> bool:
        slides = [span.slide or 0.0 for span in self.slides]
        from_afar = _rises(slides[::-1]) and slides[0] > max(slides) - THRESHOLDS.slide_rise / 2
        # One uncertain frame can come before an ordinary pull.
        return from_afar and (self.slides[0].certain or not _is_departure(slides[1:]))

    @property
    def ends_in_a_departure(self) -> bool:
        slides = [span.slide or 0.0 for span in self.slides]
        ramp = slides[slides.index(min(slides)) :] if slides else []
        return len(ramp) > 2 and _is_departure(ramp)

    @property
    def arrived_s(self) -> float:
        """When the place was last clearly empty, if a card or a hand was then seen to come."""
        for span, following in reversed(list(pairwise(self.spans))):
            if span.state is State.EMPTY and following.state in (State.SLIDING, State.COVERED):
                return span.end_s if span.view and not span.view.may_hide_a_face else -math.inf
        return -math.inf

    @property
    def was_covered(self) -> bool:
        return any(span.state is State.COVERED for span in self.spans)

    @property
    def slid_out(self) -> bool:
        return self.slid_out_before(float("inf"))

    @property
    def saw_a_slide(self) -> bool:
        return any(span.state is State.SLIDING for span in self.slides)

    @property
    def moved(self) -> bool:
        return any(span.state is State.SLIDING or span.slide for span in self.spans)

    @property
    def was_hidden(self) -> bool:
        """Whether a hand or a camera fault hid the window, however briefly."""
        unseen = any(span.state in (State.COVERED, State.UNSEEN) for span in self.spans)
        return unseen or self._frames_missing

    @property
    def _frames_missing(self) -> bool:
        times = [self.since_s, *(at for span in self.spans for at in (span.start_s, span.end_s))]
        holes = (start - end for end, start in zip(times[::2], times[1::2], strict=False))
        return max(holes, default=0) > THRESHOLDS.briefest_face_s

    def settle_on(self, run: int) -> None:
        """Marks that run's frames as a seated face, even those that looked like a slide."""
        for span in self.spans:
            span.slide = None if span.run == run else span.slide

    def cover(self, run: int) -> None:
        """Marks that run's frames as covered, since too little showed to identify the face."""
        for span in self.spans:
            if span.run == run:
                span.correct(State.COVERED)

    def mark_unseen(self, since_s: float) -> None:
        """The wrong place has been watched since then, so nothing that it showed counts."""
        for span in self.spans:
            if span.end_s > since_s:
                span.correct(State.UNSEEN)

    def furthest_before(self, time_s: float) -> float:
        return max((span.slide or 0 for span in self.slides if span.start_s < time_s), default=0)

    def went_out_before(self, time_s: float) -> bool:
        return self.furthest_before(time_s) > THRESHOLDS.slide_out

    def slide_after(self, time_s: float) -> float | None:
        return next((span.slide for span in self.slides if span.start_s > time_s), None)

    def could_not_restart(self, time_s: float, slide: float) -> bool:
        """At the speed seen until then, the card had not left, nor could the next be so far out."""
        ramp = [0.0, *(span.slide or 0.0 for span in self.slides if span.start_s < time_s)]
        stride = max((later - earlier for earlier, later in pairwise(ramp)), default=1.0)
        return ramp[-1] < THRESHOLDS.nearly_out and slide > max(ramp[-1], 1.5 * stride)

    def was_pulled(self, run: int) -> bool:
        """Whether that run's face was clearly seated for a while, and a card then slid well out."""
        own = [span for span in self.spans if span.run == run and span.certain]
        if sum(span.lasted_s for span in own) < THRESHOLDS.briefest_face_s - SLACK_S:
            return False
        later = (span.slide or 0 for span in self.slides if span.start_s > own[-1].end_s)
        return max(later, default=0) > THRESHOLDS.half_out

    def slid_out_around(self, time_s: float, run: int | None) -> bool:
        """Whether one card went out before the run that lay there at this time, and one after."""
        slides = [span for span in self.slides if span.run != run]
        after = [span.slide or 0.0 for span in slides if span.start_s > time_s]
        furthest = max((span.slide or 0 for span in slides if span.start_s < time_s), default=0)
        fell_back = min(after, default=1) < furthest - THRESHOLDS.slide_rise
        return furthest > THRESHOLDS.slide_out and fell_back and _rises(after)

    @property
    def slides(self) -> list[Span]:
        return [span for span in self.spans if span.slide is not None]

    @property
    def slide_s(self) -> float:
        slides = self.slides
        return slides[-1].end_s - slides[0].start_s if slides else 0.0

    @property
    def card_left(self) -> bool:
        """Whether a card slid steadily out at one side, and did not slide back."""
        way = self.exit_side
        going = [span for span in self.slides if span.side * way >= 0]
        ramp: list[float] = []
        for span in going:
            slide = span.slide or 0.0
            # The inspector is least sure of a card that is nearly out.
            if span.certain or slide > max(ramp, default=0):
                ramp.append(slide)
        if not _is_departure(ramp):
            return False
        # A card that is nearly back in place can look far out, in one frame.
        if ramp[-2] < min(max(ramp[:-1]) - THRESHOLDS.slide_at_rest, THRESHOLDS.slide_out):
            return False
        # If not far out, it may as well have been pushed back, unless it was clearly still moving.
        paused = any(span.run is not None for span in going[1:])
        return ramp[-1] > THRESHOLDS.slide_out or not paused

    def kind(self, third_faces: Collection[int], *, loading: bool) -> IntervalKind:
        """`third_faces` numbers the runs that are neither the face before nor the one after."""
        unseen = list(self._unseen(third_faces, loading))
        if loading:
            unseen = [period for period in unseen if period[0] >= self.arrived_s]
            blind = any(map(self.was_pulled, third_faces))
        else:
            blind = self._hid_a_face(third_faces) or self._restarted(third_faces)
            blind |= any(map(self._rested_between_slides, self.slides))
        if blind or self._overflowed or any(by_camera for _, by_camera in unseen):
            first_s = unseen[0][0] if unseen else self.spans[-1].end_s
            slid = any(span.start_s <= first_s for span in self.slides)
            return IntervalKind.SLID_THEN_GAP if slid else IntervalKind.GAP
        if unseen:
            return (
                IntervalKind.SLID_THEN_GAP
                if self.slid_out_before(unseen[0][0])
                else IntervalKind.HIDDEN
            )
        if self.card_left:
            return IntervalKind.LEFT
        return IntervalKind.SLID if self.slides else IntervalKind.STILL

    def slid_out_before(self, time_s: float) -> bool:
        return _rises([span.slide or 0.0 for span in self.slides if span.start_s <= time_s])

    def slid_out_after(self, time_s: float) -> bool:
        return _rises([span.slide or 0.0 for span in self.slides if span.start_s >= time_s])

    def _unseen(self, third_faces: Collection[int], loading: bool) -> Iterator[tuple[float, bool]]:
        """When each blind period began, and whether more than a hand was the cause."""
        seen_s, slide, by_hand_s = self.since_s, 0.0, 0.0
        for span in self.spans:
            # With a card still to come the window stays filled, unless the pack is not in it.
            unfilled = not span.filled and self.spans[-1].state is State.SEATED
            off_pack = span.state is State.SLIDING and (span.slide is None or unfilled)
            off_pack |= span.state is State.EMPTY and unfilled
            guessed = span.state is State.SLIDING and span.half_hidden and not span.certain
            if span.state is State.COVERED or guessed:
                by_hand_s += span.lasted_s
                if span.crossed:
                    # The hand that carries one card across is not pulling another.
                    slide = 0.0
            elif not (
                span.state is State.UNSEEN or (off_pack and not loading) or span.run in third_faces
            ):
                limit_s, after = self._blind_s, 1.0 if span.slide is None else span.slide
                if (slide or span.slide) and not loading:
                    # Part of a second pull may be all that was seen.
                    pull_s = max(self._pull_s, THRESHOLDS.quickest_pull_s * bool(by_hand_s))
                    second_pull_s = THRESHOLDS.briefest_face_s + pull_s * (1 + after - slide)
                    limit_s = min(limit_s, second_pull_s)
                if (unseen_s := span.start_s - seen_s) > limit_s + SLACK_S:
                    yield seen_s, unseen_s - by_hand_s > limit_s + SLACK_S
                seen_s, slide, by_hand_s = span.end_s, span.slide or 0.0, 0.0

    def _hid_a_face(self, third_faces: Collection[int]) -> bool:
        """Whether a third face lay there between two movements."""
        moved = [at for at, span in enumerate(self.spans) if span.run is None]
        between = self.spans[moved[0] : moved[-1]] if moved else []
        between = [span for span in between if span.run in third_faces]
        two_slides = [span for span in between if self.slid_out_around(span.start_s, span.run)]
        certain_s = sum(span.lasted_s for span in between if span.certain)
        # A frame or two in the middle of one slide can look like a seated face.
        hidden = self.was_hidden and not any(span.crossed for span in self.spans)
        least_s = THRESHOLDS.third_face_s if hidden else THRESHOLDS.briefest_face_s - SLACK_S
        return (
            certain_s > least_s or sum(one.lasted_s for one in two_slides) > THRESHOLDS.third_face_s
        )

    def _rested_between_slides(self, span: Span) -> bool:
        """A half hidden or overexposed face can look like a slide, but it keeps still."""
        if span.run is not None or span.lasted_s < THRESHOLDS.briefest_face_s + SLACK_S:
            return False
        least = min(one.slide or 0 for one in self.slides if one.start_s >= span.start_s)
        fell = self.furthest_before(span.start_s) - least
        return fell > THRESHOLDS.slide_restart and self.slid_out_after(span.start_s)

    def _restarted(self, third_faces: Collection[int]) -> bool:
        """Whether a second slide began. One frame can mislead, so two on each side must agree."""
        slides: list[float] = []
        for span in self.spans:
            if span.slide is not None:
                slides.append(span.slide)
            elif span.state is State.SEATED and span.run not in third_faces and _rises(slides):
                # The next face was in place, so what came after was carried over it.
                break
        return any(
            sorted(slides[:at])[-2] - max(slides[at : at + 2]) > THRESHOLDS.slide_restart
            and (_rises(slides[:at]) or self.was_hidden)
            and _rises(slides[at:])
            for at in range(2, len(slides) - 1)
        )


def _is_departure(ramp: list[float]) -> bool:
    if len(ramp) < 2 or ramp[-1] < THRESHOLDS.half_out:
        return False
    steady = all(
        slide > furthest - THRESHOLDS.slide_rise
        for slide, furthest in zip(ramp, accumulate(ramp, max), strict=True)
    )
    return (
        steady
        and ramp[-1] > ramp[0] + THRESHOLDS.slide_rise / 2
        and ramp[-1] > max(ramp) - THRESHOLDS.slide_rise / 2
    )


def _rises(slides: list[float]) -> bool:
    """Whether a slide grows, from less than half out, by more than the inspector's error."""
    lows = accumulate(slides, min)
    return any(
        low < 0.5 and slide > low + THRESHOLDS.slide_rise
        for low, slide in zip(lows, slides, strict=True)
    )
