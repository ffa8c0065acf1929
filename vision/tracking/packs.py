"""Telling the pack from piles and stray cards.

Every card and window in view has a tracker, and only the lead's events are passed on. The lead is
the one that cards are seen to leave. Until one is, a box is preferred to a bare card.
"""

from collections import deque
from dataclasses import replace

import numpy as np

from vision.capture.cameras import Frame
from vision.capture.health import Health, has_moved
from vision.locating.detector import same_place
from vision.locating.inspector import State
from vision.locating.region import Region, distance_between, facing_as
from vision.locating.search import Locator
from vision.pictures import Image, Quad, overlap
from vision.recognition.reader import Reader
from vision.settings import CameraSettings
from vision.sightings import MotionStarted, Sighting, Transition
from vision.tracking.observer import Observer
from vision.tracking.places import Place, Rank
from vision.tracking.relocation import better_corners, has_moved_to
from vision.tracking.runs import Run
from vision.tracking.thresholds import SLACK_S, THRESHOLDS
from vision.tracking.tracker import Events, Tracker

_MOST_PLACES = 8
_TOUCHING = 0.15
"""The share of a card that may lie over another place without being on its way in or out."""
_KEPT_FRAMES, _KEPT_EVERY_S = 5, 0.15
_CLOSER_LOOK_EVERY = 4
_STILL_PICTURE_WAITS = 5
_MAY_HIDE_A_PULL = (Transition.FOUND, Transition.LOADED, Transition.COVERED)


class PackFinder:
    def __init__(self, settings: CameraSettings, locator: Locator, given: Quad | None) -> None:
        self._settings, self._locator, self._given = settings, locator, given
        self._lead: Place | None = None
        self._others: list[Place] = []
        self._history: deque[tuple[Frame, Health]] = deque(maxlen=_KEPT_FRAMES)
        """A new place is followed from these, to learn how its card came to be there."""
        self._started_s = self._in_place_s = self._searched_s = float("-inf")
        self._searches = 0
        self._searched: Image | None = None
        self._moved_to: Quad | None = None
        self._refitted: Run | None = None
        self._seen_s = float("-inf")
        self._was_blind = False
        """The camera has been blind since a search last found nothing new on a still table."""
        self.ignored_pulls = 0
        """In a row, from a bare pack beside the box that is in use."""
        self._told: Sighting | None = None

    @property
    def lead(self) -> Tracker | None:
        return self._lead.tracker if self._lead else None

    def follow(self, frame: Frame, health: Health, thumbnail: Image, reader: Reader) -> Events:
        self._prepare(frame, health)
        lead, events = self._lead, Events()
        if lead:
            events = lead.follow(frame, health, reader)
            self._refit(lead, frame, reader)
            if lead.has_face or not self._others:
                self.ignored_pulls = 0
            if lead.has_face and self._is_dealing(frame.time_s):
                self._others.clear()
            if lead.pulled_s is None:
                self._others = [place for place in self._others if not place.is_pile]
        pulls = [self._pull_from(place, frame, health, reader) for place in self._others]
        unsure = any(_may_hide_a_pull(event) for event in events)
        if not health.fault and (unsure or self._is_search_due(frame.time_s, thumbnail)):
            still = self._searched is not None and not has_moved(thumbnail, self._searched)
            self._searched = thumbnail
            self._search(frame, health, reader)
            self._was_blind &= not still
        if lead:
            events = self._tell([self._with_piles_in_mind(lead, event) for event in events])
        self._others = [place for place in self._others if not place.is_gone(frame.time_s)]
        if pull := next(filter(None, pulls), None):
            place, before, after = pull
            events += self._tell([self._lead_with(place, before), after])
            place.pulled_s = after.time_s
        elif (likelier := self._likelier()) and (sighting := likelier.tracker.sighting):
            doubted = replace(sighting, transition=Transition.GAP)
            events += self._tell(
                [
                    self._lead_with(
                        likelier, doubted if likelier.doubtful or likelier.changes else sighting
                    )
                ]
            )
        history = self._history
        if not history or health.frozen_s or frame.time_s - history[-1][0].time_s > _KEPT_EVERY_S:
            history.append((frame, health))
        return events

    def _prepare(self, frame: Frame, health: Health) -> None:
        if not self._history:
            self._started_s = self._in_place_s = self._seen_s = frame.time_s
        elif (shape := self._history[-1][0].image.shape) != frame.image.shape:
            # The camera has come back with another size of picture.
            self._history.clear()
            self._others.clear()
            if self._lead:
                scale = np.divide(frame.image.shape[1::-1], shape[1::-1])
                self._lead.tracker.relocate(self._lead.region.quad * scale)
        if not health.fault:
            unseen_s = max(
                frame.time_s - self._seen_s, health.frozen_s * (not health.repeats_often)
            )
            self._was_blind |= unseen_s > self._settings.blind_s + SLACK_S
            self._seen_s = frame.time_s
        if self._given is not None and not health.fault:
            found = self._locator.inspector.refine(frame.image, self._given)
            fits = found.has_corners and same_place(found.quad, self._given)
            region = Region(found.quad if fits else self._given, boxed=fits and found.boxed)
            self._lead = Place(self._tracker(region, self._started_s), frame.time_s, given=True)
            self._given = None

    def _tracker(self, region: Region, since_s: float) -> Tracker:
        from_start = since_s - self._started_s < self._settings.blind_s
        observer = Observer(region, self._locator.inspector)
        return Tracker(observer, self._settings, since_s, from_start=from_start)

    def _tell(self, events: Events) -> Events:
        self._told = next((one for one in events[::-1] if isinstance(one, Sighting)), self._told)
        return events

    def _is_dealing(self, time_s: float) -> bool:
        pulled_s = self._lead.pulled_s if self._lead else None
        return pulled_s is not None and time_s - pulled_s < THRESHOLDS.dealing_s

    def _refit(self, lead: Place, frame: Frame, reader: Reader) -> None:
        run = lead.tracker.refused
        if run and run is not self._refitted and run.frames > 2:
            self._refitted = run
            if (quad := better_corners(lead, frame.image, self._locator, reader)) is not None:
                lead.tracker.observer.relocate(quad)

    def _pull_from(
        self, place: Place, frame: Frame, health: Health, reader: Reader
    ) -> tuple[Place, Sighting, Sighting] | None:
        """The faces before and after, if a card has just left a place that may take the lead."""
        before, doubtful, lead = (
            place.tracker.sighting,
            place.doubtful or place.changes > 0,
            self._lead,
        )
        place.follow(frame, health, reader)
        pulled, place.pulled_s = place.pulled_s is not None, None
        after, interval = place.tracker.sighting, place.tracker.interval
        if not (pulled and before and after and interval.left) or place.is_pile:
            return None
        # A card that is laid on a pile can look like one leaving it.
        if not (place.shows_box or place.tracker.saw_last_face_leave()):
            return None
        # Beside a box that is in use, a bare pack is only being shuffled or shown.
        if lead and lead.shows_box and (lead.has_face or (lead.is_proven and not place.shows_box)):
            self.ignored_pulls += not lead.has_face
            return None
        others = (
            one for one in (lead, *self._others) if one and one is not place and one.shows_card
        )
        doubtful |= any(place.found_s <= one.found_s < interval.since_s for one in others)
        return place, replace(before, transition=Transition.GAP) if doubtful else before, after

    def _is_search_due(self, time_s: float, thumbnail: Image) -> bool:
        lead, wait_s = self._lead, THRESHOLDS.search_s
        if lead is None or not lead.is_astray:
            self._in_place_s = time_s
        if lead and time_s - self._in_place_s > THRESHOLDS.settle_s:
            if lead.has_face and lead.tracker.seen.changed and lead.tracker.seen.slide is not None:
                return False
        elif lead and lead.has_face and self._is_dealing(time_s):
            return False
        elif lead and (lead.shows_card or (lead.is_proven and lead.shows_box)):
            wait_s = THRESHOLDS.idle_search_s
        if self._searched is not None and not has_moved(thumbnail, self._searched):
            wait_s *= _STILL_PICTURE_WAITS
        return time_s - self._searched_s > wait_s - SLACK_S

    def _search(self, frame: Frame, health: Health, reader: Reader) -> None:
        lead = self._lead
        astray = lead if lead and lead.is_astray else None
        places = [one for one in (lead, *self._others) if one and not one.is_astray]
        # Clutter can pass for a window or an unknown face, and must not hide a pack laid on it.
        known = [
            one.region.quad for one in places if one.is_proven or one.is_pile or one.shows_card
        ]
        self._searches += 1
        zoom = 2 if lead is None and self._searches % _CLOSER_LOOK_EVERY == 2 else 1
        dealt = self._is_dealing(self._searched_s) or self._is_dealing(frame.time_s)
        self._searched_s = frame.time_s
        for found in self._locator.search(frame.image, [] if astray else known, zoom):
            if astray and has_moved_to(astray, found, frame.image):
                self._relocate(astray, found.quad)
                return
            at_lead = lead is not None and same_place(found.quad, lead.region.quad)
            touching = [one for one in places if overlap(found.quad, one.region.quad) > _TOUCHING]
            taken = any(
                (
                    same_place(found.quad, one.region.quad)
                    and one.has_face == (found.state is State.SEATED)
                )
                or any(one.region.quad is quad for quad in known)
                for one in touching
            )
            if not (at_lead or taken) and len(self._others) < _MOST_PLACES:
                # A pack that is half way into a box is not yet in one.
                region = Region(found.quad, boxed=found.boxed and not touching)
                past = [*self._history, (frame, health)]
                self._others.append(self._replayed(region, past, reader, after_a_pull=dealt))

    def _relocate(self, lead: Place, quad: Quad) -> None:
        """Only once two searches agree, so that a pack on the move is not chased."""
        before, self._moved_to = self._moved_to, facing_as(quad, lead.region.quad)
        if before is None or distance_between(self._moved_to, before) > THRESHOLDS.corner_error:
            self._searched, self._searched_s = None, self._searched_s - THRESHOLDS.search_s / 2
        else:
            lead.tracker.relocate(quad)
            self._others, self._moved_to = [], None

    def _replayed(
        self,
        region: Region,
        past: list[tuple[Frame, Health]],
        reader: Reader,
        *,
        after_a_pull: bool,
    ) -> Place:
        tracker = self._tracker(region, past[0][0].time_s)
        quad = region.quad
        place = Place(tracker, past[-1][0].time_s, is_pile=after_a_pull and not region.boxed)
        for frame, health in past:
            place.follow(frame, health, reader)
            region.move_to(quad)
        place.pulled_s = None
        place.doubtful |= self._was_blind and tracker.seen.state is not State.EMPTY
        return place

    def _with_piles_in_mind(
        self, place: Place, event: MotionStarted | Sighting
    ) -> MotionStarted | Sighting:
        """A card that turned up on the table while the pack was hidden may have come from it."""
        if not (isinstance(event, Sighting) and _may_hide_a_pull(event) and place.has_face):
            return event
        for other in (self._lead, *self._others):
            apart = other and overlap(other.region.quad, place.region.quad) < _TOUCHING
            if other and apart and not other.region.boxed:
                lies_there = other.tracker.seen.state is State.SEATED
                # What lay there from the start may be any scrap of paper.
                is_card = other.shows_card or event.transition is not Transition.FOUND
                if lies_there and is_card and other.found_s >= place.tracker.interval.since_s:
                    place.doubtful = True
                    return replace(event, transition=Transition.GAP)
        return event

    def _likelier(self) -> Place | None:
        least = self._lead.rank if self._lead else Rank.NOTHING
        if any(place.is_pile for place in self._others):
            # What lies about just after a deal is that deal's cards, being gathered.
            least = max(least, Rank.CARD)
        settled = (place for place in self._others if place.tracker.is_settled)
        return max(
            (one for one in settled if one.rank > least), key=lambda one: one.rank, default=None
        )

    def _lead_with(self, place: Place, sighting: Sighting) -> MotionStarted | Sighting:
        """The place's sighting, as it follows on from the last one that was passed on."""
        self._others = [other for other in self._others if other is not place]
        if self._lead:
            self._lead.given, self._lead.pulled_s = False, None
            self._others.append(self._lead)
        self._lead, transition = place, sighting.transition
        if transition is Transition.GAP:
            return sighting
        if self._told and self._told.shows != "empty":
            transition = Transition.COVERED
        elif transition is not Transition.FOUND or self._told:
            transition = Transition.RETURNED if sighting.shows == "empty" else Transition.LOADED
        return self._with_piles_in_mind(place, replace(sighting, transition=transition))


def _may_hide_a_pull(event: MotionStarted | Sighting) -> bool:
    return isinstance(event, Sighting) and event.transition in _MAY_HIDE_A_PULL
