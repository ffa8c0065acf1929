"""Telling the pack from piles and stray cards.

Every card and window in view has a tracker. Only the events of one, the lead, are passed on. It is
the one that cards are seen to leave. Until a card leaves, a box is preferred to a bare card.
"""

from collections import deque
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from vision.capture.cameras import Frame
from vision.capture.health import Health
from vision.locating.detector import same_place
from vision.locating.inspector import Inspection, State
from vision.locating.region import Region, distance_between, facing_as
from vision.locating.search import Locator
from vision.pictures import Image, Quad
from vision.recognition.reader import Reader
from vision.settings import CameraSettings
from vision.sightings import Sighting, Transition
from vision.thresholds import THRESHOLDS
from vision.tracking.observer import Observer
from vision.tracking.selection.places import Priority, WatchedPlace
from vision.tracking.selection.relocation import better_corners, has_moved_to
from vision.tracking.selection.schedule import SearchSchedule
from vision.tracking.selection.soda_doubt import BlindnessMonitor, check_cut_off_piles, check_piles
from vision.tracking.tracker import Events, Tracker

_MAX_OF_A_KIND = 6
_KEPT_FRAMES, _KEPT_EVERY_S = 5, 0.15


class PackFinder:
    def __init__(
        self,
        settings: CameraSettings,
        locator: Locator,
        given: Quad | None,
        pile_tops: Collection[str] = (),
    ) -> None:
        self._settings, self._locator, self._given = settings, locator, given
        self._pile_tops = pile_tops
        """Cards that topped the piles before watching began. Forgotten at the first pull."""
        self._lead: WatchedPlace | None = None
        self._others: list[WatchedPlace] = []
        self._history: deque[tuple[Frame, Health]] = deque(maxlen=_KEPT_FRAMES)
        """Recent frames. A new place replays them, to learn how its card came to be there."""
        self._schedule = SearchSchedule()
        self._started_s = float("-inf")
        self._moved_to: Quad | None = None
        self._blindness = BlindnessMonitor(settings.blind_s, locator.inspector)
        self.ignored_pulls = 0
        """Pulls in a row from a bare pack beside the box that is in use."""
        self._reported: Sighting | None = None

    @property
    def lead(self) -> Tracker | None:
        return self._lead.tracker if self._lead else None

    @property
    def cards_laid_on(self) -> int:
        """Cards laid on the lead in a row. A few mean that it is a pile, with no pack in view."""
        return self._lead.cards_laid_on if self._lead else 0

    @property
    def _places(self) -> list[WatchedPlace]:
        return [self._lead, *self._others] if self._lead else self._others

    def follow(self, frame: Frame, health: Health, thumbnail: Image, reader: Reader) -> Events:
        self._prepare(frame, health)
        lead = self._lead
        events = self._follow_lead(lead, frame, health, reader) if lead else []
        pulls = [self._pull_from(place, frame, health, reader) for place in self._others]
        # Piles are sought when a face has come, and again before the first pull can cover them.
        unsure = bool(events and lead and lead.is_unsure)
        if not health.fault and (unsure or self._schedule.is_due(frame.time_s, thumbnail, lead)):
            self._search(frame, health, thumbnail, reader)
        if lead and unsure:
            check_cut_off_piles(lead, frame.image, self._locator)
        self._report(events)
        if self._others:
            check_piles(self._places)
            self._others = [place for place in self._others if not place.is_gone(frame.time_s)]
            events += self._change_lead(next(filter(None, pulls), None))
        history = self._history
        is_due = not history or frame.time_s - history[-1][0].time_s > _KEPT_EVERY_S
        if is_due or health.follows_a_pause:
            history.append((frame, health))
        return events

    def _prepare(self, frame: Frame, health: Health) -> None:
        if not self._history:
            self._started_s = frame.time_s
        elif (shape := self._history[-1][0].image.shape) != frame.image.shape:
            # The camera has come back with another size of picture.
            self._history.clear()
            self._others.clear()
            if self._lead:
                scale = np.divide(frame.image.shape[1::-1], shape[1::-1])
                self._lead.tracker.relocate(
                    (self._lead.region.quad * scale).astype(np.float32), self._started_s
                )
        self._blindness.watch(frame, health, self._lead)
        if self._given is not None and not health.fault:
            found = self._locator.inspector.refine(frame.image, self._given)
            fits = found.has_corners and same_place(found.quad, self._given)
            region = Region(found.quad if fits else self._given, boxed=fits and found.boxed)
            self._lead = WatchedPlace(
                self._tracker(region, self._started_s), frame.time_s, given=True
            )
            self._given = None

    def _tracker(self, region: Region, since_s: float, found_s: float = float("-inf")) -> Tracker:
        from_start = since_s - self._started_s < self._settings.blind_s
        observer = Observer(region, self._locator.inspector)
        return Tracker(observer, self._settings, since_s, found_s, from_start=from_start)

    def _report(self, events: Events) -> Events:
        self._reported = next(
            (one for one in events[::-1] if isinstance(one, Sighting)), self._reported
        )
        return events

    def _follow_lead(
        self, lead: WatchedPlace, frame: Frame, health: Health, reader: Reader
    ) -> Events:
        events = lead.follow(frame, health, reader)
        self._refit(lead, frame.image, reader)
        if lead.pulled_s is not None:
            self._pile_tops = ()
        if not self._others or lead.has_face:
            self.ignored_pulls = 0
        if self._others:
            self._others = [
                one for one in self._others if one.is_worth_watching(lead, frame.time_s)
            ]
        return events

    def _refit(self, place: WatchedPlace, image: Image, reader: Reader) -> None:
        run = place.tracker.refused
        if run and run is not place.refitted and run.frames > 2:
            place.refitted = run
            if (quad := better_corners(place, image, self._locator, reader)) is not None:
                place.tracker.observer.relocate(quad)

    def _pull_from(
        self, place: WatchedPlace, frame: Frame, health: Health, reader: Reader
    ) -> tuple[WatchedPlace, Sighting, Sighting] | None:
        """The faces before and after, if a card has just left a place that may take the lead."""
        before, doubtful, lead = place.tracker.sighting, place.soda_in_doubt, self._lead
        place.follow(frame, health, reader)
        if place.last_card:
            self._refit(place, frame.image, reader)
        pulled, place.pulled_s = place.pulled_s is not None, None
        after, interval = place.tracker.sighting, place.tracker.interval
        if not (pulled and before and after and interval.card_left) or place.is_pile:
            return None
        # A card that is laid on a pile can look like one leaving it.
        if not (place.shows_box or place.tracker.saw_last_face_leave()):
            return None
        # Beside a box that is in use, a bare pack is only being shuffled or shown.
        in_use = lead and lead.shows_box and lead.priority >= Priority.BOX_IN_USE
        if lead and in_use and (lead.has_face or not place.shows_box):
            self.ignored_pulls += not lead.has_face
            return None
        return place, replace(before, transition=Transition.GAP) if doubtful else before, after

    def _search(self, frame: Frame, health: Health, thumbnail: Image, reader: Reader) -> None:
        lead = self._lead
        dealt = lead is not None and lead.is_dealing(self._schedule.searched_s)
        unfound = lead is None and all(place.priority is Priority.NOTHING for place in self._others)
        zoom = self._schedule.begin(frame.time_s, thumbnail, unfound=unfound)
        missing = lead if lead and lead.is_lost else None
        places = [one for one in self._places if not one.is_lost]
        known = [] if missing else [one.region.quad for one in places if one.is_known]
        for found in self._locator.search(frame.image, known, zoom):
            if missing and has_moved_to(missing, found, frame.image, reader):
                self._relocate(missing, found.quad)
                break
            if self._is_new(found, places) and self._has_room_for(found):
                # A pack that is half way into a box is not yet in one.
                boxed = found.boxed and not any(one.touches(found.quad) for one in places)
                # A court on a white pile can look like a card in a box, so any face may be a pile.
                is_pile = dealt and found.state is State.SEATED
                place = self._replayed(
                    Region(found.quad, boxed=boxed), frame, health, reader, is_pile
                )
                self._others.append(place)
        if self._schedule.still_searches:
            self._blindness.keep_still(frame.image)

    def _is_new(self, found: Inspection, places: list[WatchedPlace]) -> bool:
        lead = self._lead
        if lead and lead.is_known and same_place(found.quad, lead.region.quad):
            return False
        return not any(one.accounts_for(found) for one in places)

    def _has_room_for(self, found: Inspection) -> bool:
        """Boxes and bare cards are limited apart, since tiles can look like many boxes."""
        return sum(one.region.boxed == found.boxed for one in self._others) < _MAX_OF_A_KIND

    def _relocate(self, lead: WatchedPlace, quad: Quad) -> None:
        """Moves the lead only once two searches agree, so that a moving pack is not followed."""
        before, self._moved_to = self._moved_to, facing_as(quad, lead.region.quad)
        if before is None or distance_between(self._moved_to, before) > THRESHOLDS.corner_error:
            self._schedule.search_sooner()
        else:
            if not lead.touches(quad):
                # It may be a pile after all, until a card is seen to leave it.
                lead.pulled_s = None
            lead.tracker.relocate(quad, lead.in_place_s)
            self._others, self._moved_to = [], None

    def _replayed(
        self, region: Region, frame: Frame, health: Health, reader: Reader, is_pile: bool
    ) -> WatchedPlace:
        past, quad = [*self._history, (frame, health)], region.quad
        place = WatchedPlace(
            self._tracker(region, past[0][0].time_s, frame.time_s), frame.time_s, is_pile
        )
        for each in past:
            place.follow(*each, reader)
            region.move_to(quad)
            if place.tracker.seen.state is State.SEATED:
                place.found_s = min(place.found_s, each[0].time_s)
        place.pulled_s = None
        place.doubtful |= self._blindness.may_hide_arrival(place)
        return place

    def _change_lead(self, pull: tuple[WatchedPlace, Sighting, Sighting] | None) -> Events:
        if pull:
            place, before, after = pull
            events = self._report([self._make_lead(place, before), after])
            place.pulled_s = after.time_s
            return events
        if (better := self._better_lead()) and (sighting := better.tracker.sighting):
            if better.soda_in_doubt:
                sighting = replace(sighting, transition=Transition.GAP)
            better.pending_doubt = None
            return self._report([self._make_lead(better, sighting)])
        return []

    def _better_lead(self) -> WatchedPlace | None:
        lead = self._lead
        # Even in what seems a box, since a court on a white pile can look like one.
        others = [one for one in self._others if one.last_card not in self._pile_tops]
        if lead and (better := next((one for one in others if one.disproves(lead)), None)):
            return better
        least = lead.priority if lead else Priority.NOTHING
        if any(place.is_pile for place in self._others):
            # What lies about just after a deal is that deal's cards, being gathered.
            least = max(least, Priority.CARD)
        rivals = [one for one in others if one.tracker.is_settled and one.priority > least]
        if lead and least > Priority.NOTHING:
            # A part of a box can look like an unknown face.
            rivals = [one for one in rivals if one.shows_card or not one.touches(lead.region.quad)]
        return max(rivals, key=lambda one: one.priority, default=None)

    def _make_lead(self, place: WatchedPlace, sighting: Sighting) -> Sighting:
        """Makes the place the lead, and relates its sighting to the last one that was reported."""
        self._others = [other for other in self._others if other is not place]
        if self._lead:
            self._lead.given, self._lead.pulled_s = False, None
            self._others.append(self._lead)
        self._lead, transition = place, sighting.transition
        if transition is Transition.GAP:
            return sighting
        if self._reported and self._reported.shows != "empty":
            transition = Transition.COVERED
        elif transition is not Transition.FOUND or self._reported:
            transition = Transition.RETURNED if sighting.shows == "empty" else Transition.LOADED
        return replace(sighting, transition=transition)
