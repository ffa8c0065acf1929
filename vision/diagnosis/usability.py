"""Reporting when pictures come but cards cannot be followed in them, and why."""

from collections.abc import Sequence

from vision.capture.cameras import Frame
from vision.capture.health import FrameFault, Health, has_moved
from vision.diagnosis.advice import DARK, why_unfound, why_unreadable
from vision.locating.inspector import State
from vision.pictures import Image, face_in_evidence
from vision.recognition.reader import Reader
from vision.sightings import MotionStarted, Sighting, Transition, Usability
from vision.thresholds import SLACK_S, THRESHOLDS
from vision.tracking.selection.pack_finder import PackFinder
from vision.tracking.tracker import Tracker

_OF_FAULT = {
    FrameFault.DARK: DARK,
    FrameFault.TORN: "The pictures arrive torn. Check the camera's cable, or set a smaller size.",
}
_LOST = "The pack cannot be made out. Check the camera's aim, its focus and the light."
_COVERED = "Something is lying over the pack. Take it away."
_OUTSIDE = "Cards are being dealt beside the box. Deal from it, or take it out of the picture."
_ONLY_A_PILE = "Only a pile is found. Show all of the pack to the camera, or drag its corners."
_TOO_SLOW = (
    "Fewer than 5 pictures a second are coming, which is too few to follow a card. "
    "Add light, set a smaller size, or stop other programs."
)
_IGNORED_PULLS = 3
_SLOW_STEPS = 6
_LONGEST_STEP_S = 0.25
_READ_TO_CLEAR = 3
"""Cards to read before a warning ends. One is not enough: an ace reads even in a mirror."""


class UsabilityMonitor:
    def __init__(self) -> None:
        self._reported: str | None = None
        self._blindness: str | None = None
        self._refusals_cause: str | None = None
        self._unfound_cause: str | None = None
        self._suspected: str | None = None
        self._came_s, self._slow_steps, self._too_slow = float("inf"), 0, False
        self._cards_read = 0
        self._time_s = self._unfound_s = self._useless_s = self._covered_s = 0.0

    def count(self, frame: Frame) -> None:
        """Call it for every frame that comes, even a repeat."""
        slow = frame.time_s - self._came_s > THRESHOLDS.briefest_face_s + SLACK_S
        self._came_s = frame.time_s
        self._slow_steps = min(max(self._slow_steps + (1 if slow else -1), 0), _SLOW_STEPS)
        self._too_slow = self._slow_steps > (0 if self._too_slow else _SLOW_STEPS - 1)

    def check(
        self,
        frame: Frame,
        health: Health,
        thumbnails: Sequence[Image],
        finder: PackFinder,
        events: Sequence[MotionStarted | Sighting],
        reader: Reader,
    ) -> list[Usability]:
        lead = finder.lead
        step_s, self._time_s = min(frame.time_s - self._time_s, _LONGEST_STEP_S), frame.time_s
        is_empty = lead and lead.seen.state is State.EMPTY
        box_gone = lead and is_empty and lead.observer.region.boxed and not lead.seen.boxed
        if lead and not box_gone:
            self._unfound_s, self._unfound_cause = 0.0, None
        elif len(thumbnails) > 1 and has_moved(thumbnails[-1], thumbnails[-2]):
            self._unfound_s += step_s
        self._covered_s = (
            self._covered_s + step_s if lead and lead.seen.state is State.COVERED else 0.0
        )
        for sighting in events:
            if isinstance(sighting, Sighting) and lead:
                self._learn_from(sighting, lead, reader)
        self._update_blindness(health, lead, step_s)
        cause = _TOO_SLOW if self._too_slow else self._blindness or self._refusals_cause
        if self._unfound_s > THRESHOLDS.unfound_s:
            self._unfound_cause = self._unfound_cause or why_unfound(frame.image)
            cause = cause or self._unfound_cause
        if self._covered_s > THRESHOLDS.unfound_s:
            cause = cause or _COVERED
        if finder.ignored_pulls >= _IGNORED_PULLS:
            cause = cause or _OUTSIDE
        if finder.cards_laid_on >= _IGNORED_PULLS:
            cause = cause or _ONLY_A_PILE
        if cause == self._reported:
            return []
        self._reported = cause
        return [Usability(frame.time_s, cause)]

    def _update_blindness(self, health: Health, lead: Tracker | None, step_s: float) -> None:
        """Useless time counts up and useful time down, so that an odd good frame hides nothing."""
        useless = bool(health.fault or (lead and lead.seen.state is State.UNSEEN))
        self._useless_s = min(
            max(self._useless_s + (step_s if useless else -step_s), 0), THRESHOLDS.unusable_s
        )
        if self._useless_s == THRESHOLDS.unusable_s and not self._blindness:
            self._blindness = _OF_FAULT[health.fault] if health.fault else _LOST
        elif self._useless_s == 0:
            self._blindness = None

    def _learn_from(self, sighting: Sighting, lead: Tracker, reader: Reader) -> None:
        if sighting.transition in (Transition.UNMOVED, Transition.DOUBTED):
            return
        if sighting.shows == "unknown":
            face, quad = face_in_evidence(sighting.picture), lead.observer.region.quad
            cause = why_unreadable(face, quad, reader)
            # One refusal may be of a joker, or of a moment's blur.
            if cause is not None and cause == self._suspected:
                self._refusals_cause = cause
            self._suspected, self._cards_read = cause or self._suspected, 0
        elif sighting.shows == "card":
            self._cards_read += 1
            if self._cards_read >= _READ_TO_CLEAR:
                self._refusals_cause = self._suspected = None
