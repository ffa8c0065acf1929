"""One place on the table that may be the pack's, and what is known of it."""

from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np

from vision.capture.cameras import Frame
from vision.capture.health import Health
from vision.locating.inspector import Inspection, State
from vision.locating.region import Region, distance_between, facing_as
from vision.pictures import Quad, overlap, side_lengths
from vision.recognition.reader import NoReader, Reader
from vision.sightings import MotionStarted, Sighting, Transition
from vision.thresholds import SLACK_S, THRESHOLDS
from vision.tracking.runs import Run
from vision.tracking.tracker import Events, Tracker

_MAY_HIDE_A_PULL = (Transition.FOUND, Transition.LOADED, Transition.COVERED)


class Priority(IntEnum):
    """How likely a place is to be the pack's."""

    NOTHING = 0
    UNKNOWN_FACE = 1
    CARD = 2
    EMPTY_BOX = 3
    UNKNOWN_IN_BOX = 4
    BOX_IN_USE = 5
    BEING_DEALT = 6


@dataclass(frozen=True)
class UnseenPeriod:
    """The time in which a face came to lie in a place, when a card may have left unseen."""

    since_s: float
    until_s: float
    from_start: bool
    """The pack may have been dealt from before anything was watched."""


@dataclass(eq=False)
class WatchedPlace:
    tracker: Tracker
    found_s: float
    """The earliest time at which it is known to have been there."""
    is_pile: bool = False
    given: bool = False
    pulled_s: float | None = None
    changes: int = 0
    """How often one face has given way to another in full view."""
    cards_laid_on: int = 0
    """Counted since a card last left."""
    doubtful: bool = False
    """Its face came after a gap or with a pile, and no card has left it since."""
    unseen: UnseenPeriod | None = None
    """Kept until a card is seen to leave."""
    pending_doubt: Sighting | None = None
    """The sighting to repeat as doubted, once that cannot be taken for the end of a movement."""
    refitted: Run | None = None
    """The last refused face for which better corners were sought."""
    last_card: str | None = None
    """The last card that was read here, unless the place has since been empty."""
    cards_gone: set[str] = field(default_factory=set)
    """Every card that was read here before it. Any of them may now top a pile."""
    has_rested: bool = False
    """A face has lain here for longer than one that is carried past."""
    in_place_s: float = float("-inf")
    """The last time at which it was not lost."""

    @property
    def region(self) -> Region:
        return self.tracker.observer.region

    @property
    def has_face(self) -> bool:
        return self.tracker.settled is not None and not self.tracker.settled.is_empty

    @property
    def shows_card(self) -> bool:
        return self.tracker.settled is not None and self.tracker.settled.reading.card is not None

    @property
    def is_proven(self) -> bool:
        return self.given or self.pulled_s is not None

    @property
    def shows_box(self) -> bool:
        settled = self.tracker.settled
        return self.region.boxed and settled is not None and (self.has_face or settled.best.boxed)

    @property
    def is_known(self) -> bool:
        """Clutter can look like a window or an unknown face. It must not hide a pack on it."""
        return self.is_proven or self.is_pile or self.shows_card

    @property
    def soda_in_doubt(self) -> bool:
        return self.doubtful or self.changes > 0

    @property
    def is_unsure(self) -> bool:
        """Whether its face is taken for the soda so far, though a pile may disprove that."""
        return self.unseen is not None and not (self.doubtful or self.is_pile)

    @property
    def is_lost(self) -> bool:
        """Whether the pack or box is no longer here, with no hand to explain that."""
        seen = self.tracker.seen
        in_box = seen.boxed and self.region.boxed
        match seen.state:
            case State.EMPTY:
                return not seen.boxed and (self.region.boxed or self.has_face)
            case State.SEATED:
                return not (seen.certain or in_box or seen.fill > THRESHOLDS.filled_at_rest)
            case State.SLIDING:
                return not (in_box or seen.is_filled)
            case State.COVERED:
                return not (seen.is_half_hidden or seen.is_filled)
            case State.UNSEEN:
                return True

    @property
    def priority(self) -> Priority:
        settled = self.tracker.settled
        if self.is_pile or settled is None or self.tracker.unseen_s > THRESHOLDS.unusable_s / 2:
            return Priority.NOTHING
        if self.is_proven and self.has_face:
            return Priority.BEING_DEALT
        if self.shows_box and (self.is_proven or self.last_card):
            return Priority.BOX_IN_USE
        if self.last_card:
            return Priority.CARD
        if not self.has_face:
            is_there = self.tracker.time_s - self.in_place_s < THRESHOLDS.vanished_s / 2
            return Priority.EMPTY_BOX if self.shows_box and is_there else Priority.NOTHING
        face = settled.best.appearance
        if settled.best.card_share < THRESHOLDS.card_like or not (face and face.has_ink):
            return Priority.NOTHING
        if self.shows_box:
            return Priority.UNKNOWN_IN_BOX
        return Priority.NOTHING if self.doubtful else Priority.UNKNOWN_FACE

    def is_dealing(self, time_s: float) -> bool:
        return self.pulled_s is not None and time_s - self.pulled_s < THRESHOLDS.dealing_s

    def touches(self, quad: Quad) -> bool:
        home = self.region.quad
        return max(overlap(quad, home), overlap(home, quad)) > THRESHOLDS.touching

    def fits(self, quad: Quad) -> bool:
        home = self.region.quad
        return distance_between(facing_as(quad, home), home) < THRESHOLDS.same_place

    def is_like_in_size(self, quad: Quad) -> bool:
        sides = np.sort(side_lengths(self.region.quad)) / np.sort(side_lengths(quad))
        return bool(np.abs(np.log(sides)).max() < THRESHOLDS.other_size)

    def accounts_for(self, found: Inspection) -> bool:
        if self.is_known:
            return self.touches(found.quad)
        # A pack that was found while it was being set down has come to rest a little way off.
        seen = self.tracker.seen
        stale = not seen.changed and (seen.slide is not None or seen.paused_at is not None)
        sure = found.state is State.SEATED and found.certainty > THRESHOLDS.very_certain
        return self.fits(found.quad) and not (stale and sure)

    def doubt(self) -> None:
        self.doubtful, self.pending_doubt = True, self.tracker.sighting

    def disproves(self, other: "WatchedPlace") -> bool:
        """Whether the other is a mat or a tile: a card is read on it, or is of another size."""
        unproven = other.last_card is None and other.pulled_s is None
        if not (self.shows_card and self.tracker.is_settled and unproven):
            return False
        # A pack that is carried in is nearer the camera, and looks larger than its box.
        other_size = self.has_rested and not (
            other.given or self.is_like_in_size(other.region.quad)
        )
        return other_size or (other.tracker.is_settled and self.touches(other.region.quad))

    def is_worth_watching(self, lead: "WatchedPlace", time_s: float) -> bool:
        """Whether it may yet take the lead, or is a pile that must be remembered."""
        if lead.has_face and lead.is_dealing(time_s):
            return False
        is_the_lead = lead.shows_card and lead.tracker.is_settled and self.fits(lead.region.quad)
        if is_the_lead or lead.disproves(self):
            return False
        return not self.is_pile or lead.pulled_s is not None

    def is_gone(self, time_s: float) -> bool:
        if self.tracker.is_settled:
            return not (self.has_face or self.shows_box)
        lost_s = time_s - max(self.found_s, self.tracker.interval.since_s)
        return lost_s > THRESHOLDS.search_s and self.is_lost

    def follow(self, frame: Frame, health: Health, reader: Reader) -> Events:
        if self.is_pile:
            # It is watched only to know when it has gone.
            if frame.time_s - self.tracker.time_s < THRESHOLDS.briefest_face_s / 2 + SLACK_S:
                return []
            reader = NoReader()
        events = [self._note(event) for event in self.tracker.follow(frame, health, reader)]
        if self.pending_doubt and self.tracker.is_settled:
            events.insert(0, replace(self.pending_doubt, transition=Transition.DOUBTED))
            self.pending_doubt = None
        if (run := self.tracker.settled) and self.tracker.is_settled and self.has_face:
            self.has_rested |= frame.time_s - run.start_s > THRESHOLDS.briefest_face_s
        if not self.is_lost:
            self.in_place_s = frame.time_s
        if self.tracker.settled and not self.has_face:
            self.doubtful, self.changes, self.last_card, self.unseen = False, 0, None, None
            self.cards_laid_on, self.cards_gone = 0, set()
        return events

    def _note(self, event: MotionStarted | Sighting) -> MotionStarted | Sighting:
        if not isinstance(event, Sighting):
            return event
        if event.card:
            self.cards_gone = {*self.cards_gone, self.last_card or event.card} - {event.card}
            self.last_card = event.card
        if event.transition in (Transition.PULLED, Transition.CHANGED) and self.has_face:
            self.changes += 1
        if event.transition is Transition.PULLED and self._was_laid_on():
            self.cards_laid_on += 1
            self.pulled_s, event = None, replace(event, transition=Transition.COVERED)
        if event.transition in (Transition.GAP, Transition.INTERRUPTED):
            self.doubtful = True
        elif event.transition in _MAY_HIDE_A_PULL:
            self._note_unseen(event)
        elif event.transition is Transition.CHANGED:
            self.unseen = None
        elif event.transition is Transition.PULLED and (self.has_face or self.pulled_s is not None):
            self.pulled_s, self.doubtful, self.unseen = event.time_s, False, None
            self.cards_laid_on = 0
        return event

    def _was_laid_on(self) -> bool:
        """Whether a card slid in instead of out, as on a pile or in a cut."""
        interval = self.tracker.interval
        dealt = self.is_proven and (self.region.boxed or interval.ends_in_a_departure)
        return interval.slid_in and not dealt

    def _note_unseen(self, sighting: Sighting) -> None:
        since_s, found = self.tracker.last_known_s, sighting.transition is Transition.FOUND
        from_start = found or (self.region.boxed and since_s == float("-inf"))
        first = self.unseen or UnseenPeriod(since_s, since_s, from_start)
        self.unseen = replace(first, until_s=self.tracker.time_s)
