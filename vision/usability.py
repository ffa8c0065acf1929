"""Saying when pictures come but cards cannot be followed in them, and why."""

from collections.abc import Sequence

from vision import diagnosis
from vision.capture.cameras import Frame
from vision.capture.health import Fault, Health, has_moved
from vision.locating.inspector import State
from vision.pictures import Image, face_in_evidence
from vision.recognition.reader import Reader
from vision.sightings import MotionStarted, Sighting, Transition, Usability
from vision.tracking.thresholds import THRESHOLDS
from vision.tracking.tracker import Tracker

_OF_FAULT = {
    Fault.DARK: diagnosis.DARK,
    Fault.TORN: "The pictures arrive torn. Check the camera's cable, or set a smaller size.",
}
_LOST = "The pack cannot be made out. Check the camera's aim, its focus and the light."
_READ_TO_CLEAR = 3
"""Some cards read in any picture, as an ace does in a mirror."""


class UsabilityMonitor:
    def __init__(self) -> None:
        self._told: str | None = None
        self._useless, self._since_s = False, 0.0
        self._refusals_cause: str | None = None
        self._suspected: str | None = None
        self._cards_read = 0
        self._time_s = self._unfound_s = 0.0

    def check(
        self,
        frame: Frame,
        health: Health,
        thumbnails: Sequence[Image],
        lead: Tracker | None,
        events: Sequence[MotionStarted | Sighting],
        reader: Reader,
    ) -> list[Usability]:
        step_s, self._time_s = min(frame.time_s - self._time_s, 1.0), frame.time_s
        if lead:
            self._unfound_s = 0.0
        elif len(thumbnails) > 1 and has_moved(thumbnails[-1], thumbnails[-2]):
            self._unfound_s += step_s
        for sighting in events:
            if isinstance(sighting, Sighting) and lead:
                self._learn_from(sighting, lead, reader)
        useless = bool(health.fault or (lead and lead.seen.state is State.UNSEEN))
        if useless != self._useless or not self._since_s:
            self._useless, self._since_s = useless, frame.time_s
        lasting, cause = frame.time_s - self._since_s > THRESHOLDS.unusable_s, self._refusals_cause
        if self._told in (_LOST, *_OF_FAULT.values()) and not lasting:
            cause = self._told
        elif useless and lasting:
            cause = _OF_FAULT[health.fault] if health.fault else _LOST
        elif self._unfound_s > THRESHOLDS.unfound_s:
            cause = diagnosis.NO_PACK
        if cause == self._told:
            return []
        self._told = cause
        return [Usability(frame.time_s, cause)]

    def _learn_from(self, sighting: Sighting, lead: Tracker, reader: Reader) -> None:
        if sighting.transition is Transition.UNMOVED:
            return
        if sighting.shows == "unknown":
            face, quad = face_in_evidence(sighting.picture), lead.observer.region.quad
            cause = diagnosis.why_unreadable(face, quad, reader)
            # One refusal may be of a joker, or of a moment's blur.
            if cause is not None and cause == self._suspected:
                self._refusals_cause = cause
            self._suspected, self._cards_read = cause or self._suspected, 0
        elif sighting.shows == "card":
            self._cards_read += 1
            if self._cards_read >= _READ_TO_CLEAR:
                self._refusals_cause = self._suspected = None
