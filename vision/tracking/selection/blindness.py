"""Whether a pack that is found in a new place may have come while the camera was blind."""

import math
from collections import deque

from vision.capture.cameras import Frame
from vision.capture.health import Health
from vision.locating.inspector import Inspector, State, crop_of
from vision.pictures import Image, Quad
from vision.thresholds import SLACK_S
from vision.tracking.observer import Observation
from vision.tracking.selection.places import WatchedPlace

_KEPT_STILLS = 4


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
        crop = crop_of(image, quad)
        seen = Observation.of(self._inspector.inspect(crop, quad), crop, quad)
        return seen.state is State.EMPTY or seen.is_plain_ground
