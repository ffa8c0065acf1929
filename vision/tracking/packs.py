"""Telling the pack from piles and stray cards, and finding it again when it has moved.

Every card and window in view has a tracker, and only the lead's events are passed on. The lead is
the one that cards are seen to leave. Until one is, a box is preferred to a bare card.
"""

from collections import deque
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from vision.capture.cameras import Frame
from vision.capture.health import Health, has_moved
from vision.locating.detector import same_place
from vision.locating.inspector import Inspection, State, crop_of
from vision.locating.region import Region, distance_between, facing_as
from vision.locating.search import Locator
from vision.pictures import Image, Quad, contains, overlap, straighten
from vision.recognition.reader import Reader
from vision.settings import CameraSettings
from vision.sightings import MotionStarted, Sighting, Transition
from vision.tracking.appearance import Appearance
from vision.tracking.observer import Observation, Observer
from vision.tracking.runs import Run
from vision.tracking.thresholds import SLACK_S, THRESHOLDS
from vision.tracking.tracker import Events, Tracker

_MOST_PLACES = 8
_TOUCHING = 0.15
"""The share of a card that may lie over another place without being on its way in or out."""
_KEPT_FRAMES = 5
_CLOSER_LOOK_EVERY = 4
_MAY_HIDE_A_PULL = (Transition.FOUND, Transition.LOADED, Transition.COVERED)


class _Rank(IntEnum):
    """How likely a place is to be the pack's."""

    NOTHING = 0
    UNKNOWN_FACE = 1
    CARD = 2
    EMPTY_BOX = 3
    BOX_IN_USE = 4
    BEING_DEALT = 5


@dataclass(eq=False)
class _Place:
    tracker: Tracker
    found_s: float
    is_pile: bool = False
    given: bool = False
    pulled_s: float | None = None
    before_pull: Sighting | None = None
    doubtful: bool = False
    """Its face came after a gap, and no card has left it since."""

    @property
    def region(self) -> Region:
        return self.tracker.observer.region

    @property
    def has_face(self) -> bool:
        return self.tracker.settled is not None and not self.tracker.settled.is_empty

    @property
    def is_proven(self) -> bool:
        return self.given or self.pulled_s is not None

    @property
    def shows_box(self) -> bool:
        settled = self.tracker.settled
        return self.region.boxed and settled is not None and (self.has_face or settled.best.boxed)


class PackFinder:
    def __init__(self, settings: CameraSettings, locator: Locator, given: Quad | None) -> None:
        self._settings, self._locator, self._given = settings, locator, given
        self._lead: _Place | None = None
        self._others: list[_Place] = []
        self._history: deque[tuple[Frame, Health]] = deque(maxlen=_KEPT_FRAMES)
        """A new place is followed from these, to learn how its card came to be there."""
        self._started_s: float | None = None
        self._searched_s, self._searches = float("-inf"), 0
        self._searched: Image | None = None
        self._in_place_s = 0.0
        self._moved_to: Quad | None = None
        self._refitted: Run | None = None
        self._told: Sighting | None = None

    @property
    def lead(self) -> Tracker | None:
        return self._lead.tracker if self._lead else None

    def follow(self, frame: Frame, health: Health, thumbnail: Image, reader: Reader) -> Events:
        if self._started_s is None:
            self._started_s = self._in_place_s = frame.time_s
        if self._history and frame.image.shape != self._history[-1][0].image.shape:
            self._rescale(frame)
        if self._given is not None and not health.fault:
            self._start_from(self._given, frame)
        lead = self._lead
        events = self._follow(lead, frame, health, reader) if lead else []
        if lead and (run := lead.tracker.refused) and run is not self._refitted and run.frames > 2:
            self._refitted = run
            self._refit(lead, frame, reader)
        if self._is_dealing(frame.time_s) and lead and lead.has_face:
            self._others.clear()
        pulled = [place for place in self._others if self._pulls(place, frame, health, reader)]
        unsure = any(_transition(event) in _MAY_HIDE_A_PULL for event in events)
        if not health.fault and (unsure or self._is_search_due(frame.time_s, thumbnail)):
            self._searched = thumbnail
            self._search(frame, health, reader)
        if lead:
            events = [self._with_piles_in_mind(lead, event) for event in events]
        self._others = [one for one in self._others if not self._is_gone(one, frame.time_s)]
        self._note_told(events)
        events += self._choose_lead(pulled)
        self._note_told(events)
        self._remember(frame, health)
        return events

    def _note_told(self, events: Events) -> None:
        self._told = next((one for one in events[::-1] if isinstance(one, Sighting)), self._told)

    def _rescale(self, frame: Frame) -> None:
        """The camera has come back with another size of picture."""
        scale = np.divide(frame.image.shape[1::-1], self._history[-1][0].image.shape[1::-1])
        self._history.clear()
        self._others.clear()
        if self._lead:
            self._lead.tracker.observer.relocate(self._lead.region.quad * scale)

    def _start_from(self, quad: Quad, frame: Frame) -> None:
        found = self._locator.inspector.refine(frame.image, quad)
        fits = found.has_corners and same_place(found.quad, quad)
        region = Region(found.quad if fits else quad, boxed=fits and found.boxed)
        self._lead, self._given = self._new_place(region, frame.time_s, frame), None
        self._lead.given = True

    def _new_place(self, region: Region, since_s: float, frame: Frame) -> _Place:
        observer = Observer(region, self._locator.inspector)
        from_start = since_s - (self._started_s or 0) < self._settings.blind_s
        tracker = Tracker(observer, self._settings, since_s, from_start=from_start)
        return _Place(tracker, frame.time_s)

    def _follow(self, place: _Place, frame: Frame, health: Health, reader: Reader) -> Events:
        events = place.tracker.follow(frame, health, reader)
        for transition in map(_transition, events):
            if transition is Transition.PULLED and (place.has_face or place.pulled_s is not None):
                place.pulled_s, place.doubtful = frame.time_s, False
            elif transition in (Transition.GAP, Transition.INTERRUPTED):
                place.doubtful = True
        place.doubtful &= place.has_face
        return events

    def _pulls(self, place: _Place, frame: Frame, health: Health, reader: Reader) -> bool:
        """Whether a card has just left a place that is not the lead, and uncovered another."""
        before, doubtful = place.tracker.sighting, place.doubtful
        events = self._follow(place, frame, health, reader)
        place.pulled_s = None
        if not (before and Transition.PULLED in map(_transition, events) and place.tracker.left):
            return False
        began_s, lead = place.tracker.unsettled_since_s, self._lead
        others = [one for one in (lead, *self._others) if one and one is not place and one.has_face]
        doubtful |= any(place.found_s <= one.found_s < began_s for one in others)
        place.before_pull = replace(before, transition=Transition.GAP) if doubtful else before
        # Beside a box that is in use, a bare pack is only being shuffled or shown.
        in_use = (
            lead and lead.shows_box and (lead.has_face or (lead.is_proven and not place.shows_box))
        )
        return place.has_face and not (place.is_pile or in_use)

    def _is_dealing(self, time_s: float) -> bool:
        pulled_s = self._lead and self._lead.pulled_s
        return pulled_s is not None and time_s - pulled_s < THRESHOLDS.dealing_s

    def _is_search_due(self, time_s: float, thumbnail: Image) -> bool:
        lead, wait_s = self._lead, THRESHOLDS.search_s
        if lead is None or not _is_astray(lead):
            self._in_place_s = time_s
        if lead and time_s - self._in_place_s > THRESHOLDS.settle_s:
            if lead.has_face and lead.tracker.seen.changed and lead.tracker.seen.slide is not None:
                return False
        elif lead and lead.has_face and self._is_dealing(time_s):
            return False
        elif lead and (lead.shows_box or lead.has_face):
            wait_s = THRESHOLDS.idle_search_s
        if self._searched is not None and not has_moved(thumbnail, self._searched):
            wait_s *= 5
        return time_s - self._searched_s > wait_s - SLACK_S

    def _search(self, frame: Frame, health: Health, reader: Reader) -> None:
        lead = self._lead
        astray = lead is not None and _is_astray(lead)
        places = [one for one in (lead, *self._others) if one and not _is_astray(one)]
        self._searches += 1
        zoom = 2 if lead is None and self._searches % _CLOSER_LOOK_EVERY == 2 else 1
        dealt = lead and lead.pulled_s is not None and lead.pulled_s > self._searched_s
        self._searched_s = frame.time_s
        known = [one.region.quad for one in places]
        for found in self._locator.search(frame.image, [] if astray else known, zoom):
            if lead and astray and self._has_moved_to(lead, found, frame):
                self._relocate(lead, found.quad)
                return
            at_lead = lead is not None and same_place(found.quad, lead.region.quad)
            is_new = not (at_lead or any(overlap(found.quad, quad) > _TOUCHING for quad in known))
            if is_new and len(self._others) < _MOST_PLACES:
                past = [*self._history, (frame, health)]
                place = self._new_place(
                    Region(found.quad, boxed=found.boxed), past[0][0].time_s, frame
                )
                place.is_pile = not found.boxed and bool(dealt or self._is_dealing(frame.time_s))
                self._replay(place, past, reader)
                self._others.append(place)

    def _relocate(self, lead: _Place, quad: Quad) -> None:
        """Only once two searches agree, so that a pack on the move is not chased."""
        before, self._moved_to = self._moved_to, facing_as(quad, lead.region.quad)
        if before is None or distance_between(self._moved_to, before) > THRESHOLDS.corner_error:
            self._searched, self._searched_s = None, self._searched_s - THRESHOLDS.search_s / 2
        else:
            lead.tracker.relocate(quad)
            self._others, self._moved_to = [], None

    def _refit(self, lead: _Place, frame: Frame, reader: Reader) -> None:
        """A face may be refused only because its corners have strayed, so they are found afresh."""
        home, seen = lead.region.quad, lead.tracker.seen
        for found in self._locator.search(frame.image):
            quad = facing_as(found.quad, home)
            if contains(quad, home.mean(axis=0)) and found.state is State.SEATED:
                surer = found.certainty > THRESHOLDS.surely and not seen.certain
                elsewhere = distance_between(quad, home) > THRESHOLDS.corner_error
                if elsewhere and (surer or reader.read(straighten(frame.image, quad)).card):
                    lead.tracker.observer.relocate(quad)
                return

    def _replay(self, place: _Place, past: list[tuple[Frame, Health]], reader: Reader) -> None:
        quad = place.region.quad
        for frame, health in past:
            self._follow(place, frame, health, reader)
            place.region.quad, place.pulled_s = quad, None

    def _has_moved_to(self, lead: _Place, found: Inspection, frame: Frame) -> bool:
        if lead.region.boxed or found.boxed:
            near = contains(found.quad, lead.region.quad.mean(axis=0))
            lost = lead.tracker.seen.state is State.UNSEEN
            return (found.boxed and (lead.region.boxed or near)) or (near and lost)
        settled, interval = lead.tracker.settled, lead.tracker.interval
        if not (settled and lead.has_face and interval):
            return False
        # No pile lies so near that it overlaps the pack.
        middle = lead.region.quad.mean(axis=0)
        if contains(found.quad + 0.6 * (found.quad - found.quad.mean(axis=0)), middle):
            return True
        crop = crop_of(frame.image, facing_as(found.quad, lead.region.quad))
        appearance = Appearance(crop, found.occluded)
        residual = settled.residual(Observation(State.SEATED, appearance=appearance))
        # Once cards have left, one that slides away and leaves nothing is the last of them.
        was_last = interval.slid_out and lead.pulled_s is not None
        return residual is not None and residual.same and not was_last

    def _with_piles_in_mind(
        self, place: _Place, event: MotionStarted | Sighting
    ) -> MotionStarted | Sighting:
        """A card that turned up on the table while the pack was hidden may have come from it."""
        if isinstance(event, Sighting) and event.transition in _MAY_HIDE_A_PULL and place.has_face:
            since_s = place.tracker.unsettled_since_s
            for other in (self._lead, *self._others):
                on_table = other and other is not place and not other.region.boxed
                seated = other and other.tracker.seen.state is State.SEATED
                if other and on_table and seated and other.found_s >= since_s:
                    place.doubtful = True
                    return replace(event, transition=Transition.GAP)
        return event

    def _is_gone(self, place: _Place, time_s: float) -> bool:
        tracker = place.tracker
        lost_s = time_s - max(place.found_s, tracker.unsettled_since_s) if tracker.interval else 0
        bare = tracker.settled is not None and not (place.has_face or place.shows_box)
        return (bare and not tracker.interval) or (
            lost_s > THRESHOLDS.search_s and _is_astray(place)
        )

    def _choose_lead(self, pulled: list[_Place]) -> Events:
        lead = self._lead
        for place in pulled:
            before, after = place.before_pull, place.tracker.sighting
            assert before and after
            place.pulled_s = after.time_s
            return [self._lead_with(place, before, before.transition is Transition.GAP), after]
        settled = [one for one in self._others if one.tracker.sighting and not one.tracker.interval]
        best = max(settled, key=self._rank, default=None)
        if best and best.tracker.sighting and self._rank(best) > (self._rank(lead) if lead else 0):
            return [self._lead_with(best, best.tracker.sighting, best.doubtful)]
        return []

    def _rank(self, place: _Place) -> _Rank:
        if place.is_pile or place.tracker.unseen_s > THRESHOLDS.unusable_s / 2:
            return _Rank.NOTHING
        if place.is_proven and place.has_face:
            return _Rank.BEING_DEALT
        if place.shows_box:
            return _Rank.BOX_IN_USE if place.has_face or place.is_proven else _Rank.EMPTY_BOX
        # What lies about just after a deal is that deal's cards, being gathered.
        gathering = place is self._lead and any(other.is_pile for other in self._others)
        if gathering or (place.tracker.settled and place.tracker.settled.reading.card):
            return _Rank.CARD
        return _Rank.UNKNOWN_FACE if place.has_face else _Rank.NOTHING

    def _lead_with(
        self, place: _Place, sighting: Sighting, doubtful: bool
    ) -> MotionStarted | Sighting:
        if place in self._others:
            self._others.remove(place)
        if self._lead:
            self._lead.given, self._lead.pulled_s = False, None
            self._others.append(self._lead)
        self._lead, transition = place, sighting.transition
        if doubtful:
            transition = Transition.GAP
        elif self._told and self._told.shows != "empty":
            transition = Transition.COVERED
        elif transition is not Transition.FOUND or self._told:
            transition = Transition.RETURNED if sighting.shows == "empty" else Transition.LOADED
        return self._with_piles_in_mind(place, replace(sighting, transition=transition))

    def _remember(self, frame: Frame, health: Health) -> None:
        history = self._history
        due = not history or frame.time_s - history[-1][0].time_s > 0.15
        if due or health.frozen_s:
            history.append((frame, health))


def _transition(event: MotionStarted | Sighting) -> Transition | None:
    return event.transition if isinstance(event, Sighting) else None


def _is_astray(place: _Place) -> bool:
    """What should be in this place is not, and no hand explains it."""
    seen = place.tracker.seen
    if seen.state is State.EMPTY:
        return not seen.boxed and (place.region.boxed or place.has_face)
    if seen.state is State.SLIDING and seen.boxed and place.region.boxed:
        return False
    bare_ground = 1 - seen.card_share - seen.occlusion
    return seen.state is State.UNSEEN or (seen.state is not State.SEATED and bare_ground > 0.25)
