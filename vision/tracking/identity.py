"""Whether a run shows the last settled face, part of it, the next one, or a third.

A reading decides where there is one. Otherwise appearances are compared. They cannot tell two cards
of one rank and colour apart, so a card is never named by its appearance.
"""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto

from vision.locating.inspector import State
from vision.pictures import face_in_evidence
from vision.recognition.templates.matching import same_face
from vision.thresholds import SLACK_S, THRESHOLDS
from vision.tracking.interval import Interval
from vision.tracking.runs import Run


class Change(Enum):
    SAME = auto()
    """The same face, or still empty."""
    OTHER = auto()
    """Another face or none, where there was a face."""
    FILLED = auto()
    """A face, where there was none."""


@dataclass(frozen=True)
class Identity:
    before: Run | None
    interval: Interval
    dealt: Collection[str]
    """The last two cards that left, which a hand may still carry over the window."""
    slow: bool
    """Frames come so seldom that a pull may show in none of them."""
    unhurried: bool
    """Each of this dealer's slides shows in several frames."""

    @property
    def loading(self) -> bool:
        return self.before is None or self.before.is_empty

    @property
    def _last_card(self) -> str | None:
        return self.before.reading.card if self.before else None

    def change_to(self, run: Run) -> Change:
        before, interval = self.before, self.interval
        if before is None or before.is_empty:
            return Change.SAME if run.is_empty else Change.FILLED
        if run.is_empty:
            return Change.OTHER
        if before.reading.card and run.reading.card:
            return Change.SAME if before.reading.card == run.reading.card else Change.OTHER
        if run.reading.card and interval.went_out_before(run.start_s):
            # Whatever kept the last face from being read may also hide how the two differ.
            return Change.OTHER
        residual = before.residual(run.best.appearance)
        clear = not (before.best.is_touched or run.best.is_touched)
        direct = len(interval.spans) <= 2
        # In deep shadow a slide can look like several seated faces, one after another.
        may_have_slid = bool(before.reading.card) and clear and not direct
        if not (interval.slides or interval.was_hidden or may_have_slid):
            at_once = direct and not (self.slow or before.reading.card)
            same = at_once or residual is None or residual.alike
        elif clear:
            same = same_face(face_in_evidence(before.picture), face_in_evidence(run.picture))
        else:
            same = residual is not None and residual.same and not interval.slid_out
        return Change.SAME if same else Change.OTHER

    def is_carried(self, run: Run) -> bool:
        """Whether this is a card that has just left, being carried back across the window."""
        card, went_out = run.reading.card, self.interval.went_out_before(run.start_s)
        has_left = card in self.dealt or (card is not None and card == self._last_card and went_out)
        return run.is_brief and has_left and not self.loading

    def is_part_way(self, run: Run) -> bool:
        """Whether the last card was misread: a four that stops a third out looks like a two."""
        last, face = self.before and self.before.best.appearance, run.best.appearance
        card, last_card = run.reading.card, self._last_card
        other_suit = card and last_card and card[1] != last_card[1]
        if self.loading or other_suit or run.reading.confidence > THRESHOLDS.confident_read:
            return False
        return bool(run.seems_paused and face and last and face.shows_slid(last))

    def is_too_soon(self, run: Run) -> bool:
        """Whether it looks like the last card part way out, which was not seen to go further.

        With no indices, a seven on its way out is for a moment a perfect three.
        """
        before, face, interval = self.before, run.best.appearance, self.interval
        last_card, card = self._last_card, run.reading.card
        if not (before and last_card and card) or card == last_card or card[1] != last_card[1]:
            return False
        furthest = interval.furthest_before(run.start_s)
        stopped = self.unhurried and 0 < furthest < THRESHOLDS.half_out and not interval.was_hidden
        if not (stopped or (run.is_brief and furthest < THRESHOLDS.slide_out and not self.slow)):
            return False
        last = before.best.appearance
        return bool(face and last and face.shows_slid(last, THRESHOLDS.slide_out, lengthwise=False))

    def is_misread(self, run: Run) -> bool:
        """Whether its reading differs from the last face's, which looks alike and has not left."""
        before, interval = self.before, self.interval
        if not (before and before.reading.card) or run.reading.card in (None, before.reading.card):
            return False
        if self.slow or interval.moved or interval.was_hidden:
            return False
        residual = before.residual(run.best.appearance)
        return residual is None or residual.alike

    def began_to_leave(self) -> bool:
        """Whether the first slide showed the last face, and not some card carried over it."""
        last, first_slide = self.before and self.before.best.appearance, self.interval.first_slide
        most, least = THRESHOLDS.slide_out, THRESHOLDS.same_card_slid
        return bool(first_slide and last and first_slide.shows_slid(last, most, least=least))

    def ink_has_moved(self) -> bool:
        """Whether the ink moved in any slide. A finger on a seated card can look like a slide."""
        before = self.before
        views = (span.view for span in self.interval.slides if span.state is State.SLIDING)
        residuals = (before.residual(view) for view in views) if before else ()
        return any(one and not one.unchanged for one in residuals)

    def correct_known_faces(self, after: Run) -> None:
        """Corrects each frame whose ink shows that one of the two read faces lay in place.

        Frames between two slides are left alone, since they may show a third card that looks alike.
        """
        before, interval = self.before, self.interval
        if not (before and before.reading.card and after.reading.card):
            return
        furthest, uncovered = 0.0, False
        for span in interval.spans:
            is_last, is_next = before.is_in_place(span.view), after.is_in_place(span.view)
            if is_last and not (furthest or is_next):
                span.correct(State.SEATED, before.number)
                continue
            slide = span.slide or 0.0
            uncovered |= is_next
            if not uncovered and 0 < slide < furthest - THRESHOLDS.slide_rise:
                return
            # A card that is nearly out shows the next one too, and is still a slide.
            at_rest = is_next and slide <= furthest and not is_last
            if at_rest and not interval.slid_out_after(span.start_s):
                span.correct(State.SEATED, after.number)
            furthest = max(furthest, slide)

    def is_pause(self, run: Run, slide: float | None) -> bool:
        """Whether the run is the last face, stopped part way out. `slide` is its next position."""
        before, face = self.before, run.best.appearance
        if not (before and before.best.appearance and face) or before.is_empty:
            return False
        if before.reading.card and face.shows_slid(before.best.appearance):
            return True
        if self._is_within_a_slide(run, slide):
            return True
        furthest = self.interval.furthest_before(run.start_s)
        may_go_on = slide is not None and not run.best.certain
        in_sight = not (self.slow or self.interval.was_hidden)
        if may_go_on and in_sight and 0 < furthest < THRESHOLDS.half_out:
            # No card was seen to go far enough to uncover another.
            return True
        if not run.seems_paused:
            return may_go_on and (slide or 0) > THRESHOLDS.nearly_out
        if (
            max(furthest, run.best.paused_at or 0) < THRESHOLDS.slide_out
            and run.best.occlusion < THRESHOLDS.legible / 2
        ):
            # So near its start, a card that has stopped still shows. In a sorted pack that is being
            # enrolled, one card's pips can look like the last one's, moved far or lengthwise.
            return face.shows_slid(before.best.appearance, THRESHOLDS.slide_out, lengthwise=False)
        return slide is not None and slide > furthest - THRESHOLDS.slide_rise

    def _is_within_a_slide(self, run: Run, slide: float | None) -> bool:
        """One white card over another shows no edge, and may show no print."""
        if slide is None or run.best.certain or self.slow or self.interval.was_hidden:
            return False
        return self.interval.could_not_restart(run.start_s, slide)

    def is_unknown(self, run: Run, slide: float | None = None) -> bool:
        """Whether a refused run is a new face, and not the last one poorly seen."""
        crossing = run.lasted_s < THRESHOLDS.crossing_s and (slide or 0) > THRESHOLDS.half_out
        if crossing and self.interval.went_out_before(run.start_s):
            # What is moving may be the last card, on its way back across.
            return False
        is_new = self.change_to(run) is not Change.SAME or self.interval.card_left
        return is_new and not run.best.is_half_hidden and not self.is_pause(run, slide)

    def _is_only_touched(self, run: Run) -> bool:
        """Whether it followed the last face at once, so only a finger and its shadow are new."""
        first = self.interval.spans[0]
        at_once = first.start_s - self.interval.since_s < THRESHOLDS.slow_frame_s + SLACK_S
        return first.run == run.number and at_once and run.best.is_touched and not self.loading

    def is_third_face(self, other: Run, after: Run) -> bool:
        """Whether a run in the interval is neither the face before nor the face after."""
        if other is after or self.is_carried(other):
            return False
        if other.is_empty:
            return not (self.loading or after.is_empty) and other.clear_s > THRESHOLDS.third_face_s
        if self.loading and other.best.is_half_hidden:
            # It is under the hand that loads it, unless it lay there and was then pulled.
            residual = after.residual(other.best.appearance)
            return not (residual and residual.alike) and self.interval.was_pulled(other.number)
        if other.reading.card is None and self._is_only_touched(other):
            return False
        faces = [end for end in (self.before, after) if end and not end.is_empty]
        in_passing = other.is_brief and self.is_too_soon(other)
        if other.reading.card and (in_passing or self.is_part_way(other)):
            return self.interval.slid_out_around(other.start_s, other.number)
        if other.reading.card and all(face.reading.card for face in faces):
            return all(face.reading.card != other.reading.card for face in faces)
        if self.interval.slid_out_around(other.start_s, other.number):
            residual = after.residual(other.best.appearance)
            glimpse = other.lasted_s < THRESHOLDS.briefest_face_s and residual and residual.same
            return not (glimpse or self.is_part_way(other))
        slide = self.interval.slide_after(other.start_s)
        goes_on = (slide or 0) > self.interval.furthest_before(other.start_s) > 0
        if goes_on and (self.is_pause(other, None) or self._is_within_a_slide(other, slide)):
            return False
        residuals = [face.residual(other.best.appearance) for face in faces]
        half_hidden = other.best.is_half_hidden and not any(residuals)
        if half_hidden and slide is not None and not (other.seems_paused or other.is_brief):
            # Too little of it shows to tell, so it may be a third card.
            return not self.loading
        return not (other.seems_paused or any(one is None or one.alike for one in residuals))
