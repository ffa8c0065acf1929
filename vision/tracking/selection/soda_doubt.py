"""Evidence that a pack's top card may not be its soda.

Either a card lay on the table before any was seen to leave, or the pack may have come while the
camera was blind.
"""

import math
from collections import deque
from collections.abc import Sequence

from vision.capture.cameras import Frame
from vision.capture.health import Health
from vision.locating.inspector import Inspector, State
from vision.locating.search import Locator
from vision.pictures import Image, Quad
from vision.thresholds import SLACK_S, THRESHOLDS
from vision.tracking.observer import Observation
from vision.tracking.selection.places import UnseenPeriod, WatchedPlace

_KEPT_STILLS = 4


def check_piles(places: Sequence[WatchedPlace]) -> None:
    """Any of the places may yet prove to be the pack's, so each is checked against the rest."""
    for pack in places:
        unseen = pack.unseen if pack.is_unsure else None
        if unseen and any(_may_have_left(pack, unseen, other) for other in places):
            pack.doubt()


def check_cut_off_piles(pack: WatchedPlace, image: Image, locator: Locator) -> None:
    """Cards at the picture's edge are not tracked. They count only if the pack came unseen."""
    from_start = pack.unseen is not None and pack.unseen.from_start
    if from_start and any(not pack.touches(quad) for quad in locator.cut_off_cards(image)):
        pack.doubt()


def _may_have_left(pack: WatchedPlace, unseen: UnseenPeriod, other: WatchedPlace) -> bool:
    tracker, quad = pack.tracker, pack.region.quad
    is_leaving_now = not tracker.is_settled and other.found_s > tracker.interval.since_s
    if other.found_s <= unseen.since_s or is_leaving_now or other.touches(quad):
        return False
    if other.has_rested and other.last_card:
        return other.last_card != pack.last_card
    # What is not read may be any scrap of paper.
    seen = other.tracker.seen
    time_for_a_pull = 2 * THRESHOLDS.briefest_face_s < unseen.until_s - unseen.since_s < math.inf
    came_meanwhile = time_for_a_pull and other.found_s <= unseen.until_s
    return (
        (came_meanwhile or unseen.from_start)
        and seen.state is State.SEATED
        and seen.card_share > THRESHOLDS.card_like
        and seen.certain
        and other.tracker.has_kept_still
        and other.is_like_in_size(quad)
        and not other.region.boxed
    )


class BlindnessMonitor:
    def __init__(self, blind_s: float, inspector: Inspector) -> None:
        self._blind_s, self._inspector = blind_s, inspector
        self._seen_s: float | None = None
        self._until_s = -math.inf
        self._stills: deque[Image] = deque(maxlen=_KEPT_STILLS)
        """Pictures of the table at rest since the camera was blind. A hand may be in any."""

    def watch(self, frame: Frame, health: Health, lead: WatchedPlace | None) -> None:
        if self._seen_s is None:
            self._seen_s = frame.time_s
        if health.fault:
            return
        if max(frame.time_s - self._seen_s, health.frozen_s) > self._blind_s + SLACK_S:
            self._until_s = frame.time_s
            self._stills.clear()
        elif lead and lead.pulled_s is not None and lead.pulled_s > self._until_s:
            # A card has since been pulled, so the pack is known and cannot have come unseen.
            self._until_s = -math.inf
            self._stills.clear()
        self._seen_s = frame.time_s

    def keep_still(self, image: Image) -> None:
        if self._until_s > -math.inf:
            self._stills.append(image)

    def may_hide_arrival(self, place: WatchedPlace) -> bool:
        """False if the place has been seen empty since the camera was last blind."""
        tracker, quad = place.tracker, place.region.quad
        if tracker.seen.state is State.EMPTY or tracker.interval.arrived_s >= self._until_s:
            return False
        return not any(self._is_bare(image, quad) for image in self._stills)

    def _is_bare(self, image: Image, quad: Quad) -> bool:
        seen = Observation.of(self._inspector.inspect(image, quad), quad)
        return seen.state is State.EMPTY or seen.is_plain_ground
