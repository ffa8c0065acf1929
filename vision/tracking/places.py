"""One place on the table that may be the pack's, and what is known of it."""

from dataclasses import dataclass, replace
from enum import IntEnum

from vision.capture.cameras import Frame
from vision.capture.health import Health
from vision.locating.inspector import State
from vision.locating.region import Region
from vision.recognition.reader import NoReader, Reader
from vision.sightings import MotionStarted, Sighting, Transition
from vision.tracking.thresholds import SLACK_S, THRESHOLDS
from vision.tracking.tracker import Events, Tracker


class Rank(IntEnum):
    """How likely a place is to be the pack's."""

    NOTHING = 0
    UNKNOWN_FACE = 1
    CARD = 2
    EMPTY_BOX = 3
    BOX_IN_USE = 4
    BEING_DEALT = 5


@dataclass(eq=False)
class Place:
    tracker: Tracker
    found_s: float
    is_pile: bool = False
    given: bool = False
    pulled_s: float | None = None
    changes: int = 0
    """How often one face has given way to another in plain sight."""
    doubtful: bool = False
    """Its face came after a gap, and no card has left it since."""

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
    def is_astray(self) -> bool:
        """What should be in this place is not, and no hand explains it."""
        seen = self.tracker.seen
        if seen.state is State.EMPTY:
            return not seen.boxed and (self.region.boxed or self.has_face)
        if seen.state is State.SEATED or (
            seen.state is State.SLIDING and seen.boxed and self.region.boxed
        ):
            return False
        return seen.state is State.UNSEEN or seen.card_share + seen.occlusion < THRESHOLDS.filled

    @property
    def rank(self) -> Rank:
        if self.is_pile or self.tracker.unseen_s > THRESHOLDS.unusable_s / 2:
            return Rank.NOTHING
        if self.is_proven and self.has_face:
            return Rank.BEING_DEALT
        if self.shows_box:
            return Rank.BOX_IN_USE if self.has_face or self.is_proven else Rank.EMPTY_BOX
        if self.shows_card:
            return Rank.CARD
        return Rank.UNKNOWN_FACE if self.has_face and not self.doubtful else Rank.NOTHING

    def is_gone(self, time_s: float) -> bool:
        if self.tracker.is_settled:
            return not (self.has_face or self.shows_box)
        lost_s = time_s - max(self.found_s, self.tracker.interval.since_s)
        return lost_s > THRESHOLDS.search_s and self.is_astray

    def follow(self, frame: Frame, health: Health, reader: Reader) -> Events:
        if self.is_pile:
            # It is watched only to know when it has gone.
            if frame.time_s - self.tracker.time_s < THRESHOLDS.briefest_face_s / 2 + SLACK_S:
                return []
            reader = NoReader()
        events = [self._note(event) for event in self.tracker.follow(frame, health, reader)]
        if self.tracker.settled and not self.has_face:
            self.doubtful, self.changes = False, 0
        return events

    def _note(self, event: MotionStarted | Sighting) -> MotionStarted | Sighting:
        if not isinstance(event, Sighting):
            return event
        if event.transition in (Transition.PULLED, Transition.CHANGED) and self.has_face:
            self.changes += 1
        if event.transition in (Transition.GAP, Transition.INTERRUPTED):
            self.doubtful = True
        elif event.transition is Transition.PULLED:
            if self.tracker.interval.slid_in and not (self.region.boxed and self.is_proven):
                # A card was laid on it, as on a pile or in a cut.
                self.pulled_s = None
                return replace(event, transition=Transition.COVERED)
            if self.has_face or self.pulled_s is not None:
                self.pulled_s, self.doubtful = event.time_s, False
        return event
