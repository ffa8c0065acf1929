"""Frames to sightings.

- A new face is judged only when it keeps still, and no card is part way out of the box.
- Only a window with nothing across its edge is ever called unknown or empty.
- Every MotionStarted is followed by a Sighting once the window settles, even on the same card.
"""

from dataclasses import dataclass, field
from functools import partial

from vision.aim import Aim
from vision.capture.cameras import Frame
from vision.errors import VisionError
from vision.glance import Glance, Intrusion
from vision.looks import Look
from vision.lulls import Lulls
from vision.pictures import portrait
from vision.recognition.reader import Reader
from vision.repeats import Repeats
from vision.settings import CameraSettings, Corners, encloses_window
from vision.sightings import MotionStarted, Sighting, Transition
from vision.sliding import MOSTLY, Slide, in_place
from vision.window import find_window

_SEARCH_EVERY_S = 0.25
_UNMOVED = 0.9
_FRAMES_TO_LAND = 3
_BETWEEN_PULLS_S = 0.06
"""No hand is quicker. A card that seems to leave and stick out again sooner is still leaving."""
_PATIENCE_S = 0.7
"""How long a card may lie against the box before it is taken to be out of it."""


@dataclass(eq=False)
class _Rest:
    """A run of frames in which nothing in the window has moved."""

    glance: Glance
    since_s: float
    repeated_s: float
    """For how long one picture had been repeated when this began."""
    frames: int = 1
    judged: bool = False


@dataclass(eq=False)
class _Stir:
    """What has happened since the last sighting."""

    slide: Slide = field(default_factory=Slide)
    blind_s: float = 0.0
    frozen_s: float = 0.0
    """A freeze before the slide. It hid nothing if the same face was then followed out."""
    glimpse: tuple[Frame, Intrusion] | None = None
    """The clearest frame since the last face left."""
    left_s: float | None = None


class Watcher:
    def __init__(self, reader: Reader, settings: CameraSettings) -> None:
        self._reader = reader
        self._settings = settings
        self._events: list[MotionStarted | Sighting] = []
        self._settled: Look | None = None
        self._stir: _Stir | None = _Stir()
        self._rest: _Rest | None = None
        self._lulls: Lulls | None = None
        self._repeats = Repeats()
        self._time_s: float | None = None
        self._period_s = 0.0
        self._witnessed_s = 0.0
        """When a pull could last not have passed unseen."""
        self._next_search_s = float("-inf")
        self.set_corners(settings.corners)

    @property
    def reader(self) -> Reader:
        return self._reader

    @reader.setter
    def reader(self, reader: Reader) -> None:
        self._reader, self._look_again, self._rest = reader, True, None

    @property
    def corners(self) -> Corners | None:
        """The window in the picture, or None until it is found."""
        if self._aim is None:
            return None
        a, b, c, d = ((x, y) for x, y in self._aim.window.tolist())
        return a, b, c, d

    def set_corners(self, corners: Corners | None) -> None:
        """Says where the window is, or with None has it found again."""
        if corners is not None and not encloses_window(corners):
            raise VisionError("Those corners enclose no window. Give them in order around it.")
        self._aim = None if corners is None else Aim(portrait(corners), given=True)
        self._look_again, self._rest = True, None

    def see(self, frame: Frame) -> list[MotionStarted | Sighting]:
        self._events = []
        if self._time_s is None:
            self._time_s = self._witnessed_s = frame.time_s
        if self._look_again or frame.time_s - self._witnessed_s > self._settings.blind_s:
            self._look_again = False
            self._stir_up(frame)
        if not frame.frozen:
            self._period_s, self._time_s = frame.time_s - self._time_s, frame.time_s
            self._aim = self._aim or self._search(frame)
            if self._aim:
                self._watch(frame, self._aim)
        return self._events

    def _search(self, frame: Frame) -> Aim | None:
        if frame.time_s < self._next_search_s:
            return None
        self._next_search_s = frame.time_s + _SEARCH_EVERY_S
        window = find_window(frame.image)
        return None if window is None else Aim(window, given=False)

    def _watch(self, frame: Frame, aim: Aim) -> None:
        glance = Glance(frame.image, aim.window)
        self._repeats.see(glance, frame.time_s)
        if self._stir is None and self._settled and glance.shows_same_as(self._settled.glance):
            self._witnessed_s, self._rest, self._lulls = frame.time_s, None, None
            aim.learn(glance, frame.time_s, has_face=self._settled.has_face)
            return
        rest = self._rest_with(glance, frame.time_s)
        now = aim.inspect(frame, glance, came_to_rest=rest.frames == 2)
        if now.glance is not glance:
            rest.glance, rest.judged = now.glance, False
        if aim.knocked and self._stir and not self._stir.slide.far_out:
            self._stir.slide = Slide()
        self._note_freeze(frame, now)
        slide = self._follow(frame, now, rest)
        self._note_lull(frame, now, slide, aim)
        if self._stir and self._stir.slide.began:
            self._catch_up(frame, now, self._stir, aim)
        if not (rest.judged or now.covered):
            self._judge(frame, now, rest, aim)

    def _rest_with(self, glance: Glance, time_s: float) -> _Rest:
        unbroken = self._period_s <= self._settings.blind_s
        if self._rest and unbroken and glance.is_near(self._rest.glance):
            self._rest.frames += 1
        else:
            self._rest = _Rest(glance, time_s, time_s - self._repeats.fresh_s)
        return self._rest

    def _note_freeze(self, frame: Frame, now: Intrusion) -> None:
        frozen_s, before = self._repeats.frozen_s, self._settled
        if frozen_s <= self._settings.blind_s or before is None:
            return
        if self._stir:
            self._stir.blind_s = max(self._stir.blind_s, frozen_s)
        elif before.remains_in(now.glance) < _UNMOVED:
            self._stir_up(frame).frozen_s = frozen_s

    def _note_lull(self, frame: Frame, now: Intrusion, slide: Slide, aim: Aim) -> None:
        if self._settled and self._settled.has_face:
            if self._lulls is None:
                self._lulls = Lulls(self._settled, partial(Look.at, aim=aim, reader=self._reader))
            self._lulls.follow(frame, now, slide, self._period_s)

    def _follow(self, frame: Frame, now: Intrusion, rest: _Rest) -> Slide:
        """Notices a slide or a hand, and counts the time in which a pull could pass unseen."""
        slide = self._stir.slide if self._stir else Slide()
        remains = self._settled.remains_in(now.glance) if self._settled else 0.0
        if self._settled and self._settled.has_face:
            slide.follow(self._settled.glance.marks, now)
            if not (self._stir or slide.began or now.touched) and remains < MOSTLY:
                # A face that changed with nothing to move it did so behind a repeated picture.
                self._witnessed_s = self._repeats.fresh_s
        gone = remains < MOSTLY and not slide.shift
        hidden = gone and now.covered
        # With no hand to move it, only noise or a shaking camera keeps a picture from resting.
        restless = gone and rest.frames == 1 and not now.touched
        unseen_s = frame.time_s - self._witnessed_s
        if slide.began or hidden or unseen_s > self._settings.blind_s:
            self._stir_up(frame).slide = slide
        if self._stir:
            self._stir.blind_s = max(self._stir.blind_s, unseen_s)
        if not (hidden or restless):
            self._witnessed_s = frame.time_s
        return slide

    def _catch_up(self, frame: Frame, now: Intrusion, stir: _Stir, aim: Aim) -> None:
        """When a card starts out before it has settled, its clearest frame must do."""
        if stir.slide.left and not now.covered:
            stir.left_s = stir.left_s or frame.time_s
            if stir.glimpse is None or now.crossed <= stir.glimpse[1].crossed:
                stir.glimpse = (frame, now)
        elif stir.glimpse and stir.slide.overhangs and now.touched:
            earlier, glance = stir.glimpse[0], stir.glimpse[1].glance
            if in_place(glance.marks, now.glance.marks) < MOSTLY:
                look = Look.at(earlier, glance, aim, self._reader)
                too_soon = stir.left_s and frame.time_s - stir.left_s < _BETWEEN_PULLS_S
                if too_soon and look.shows != "card":
                    stir.glimpse = stir.left_s = None
                    return
                self._settle(look, stir, left=True)
                self._stir_up(frame).slide.follow(glance.marks, now)

    def _judge(self, frame: Frame, now: Intrusion, rest: _Rest, aim: Aim) -> None:
        still_s = frame.time_s - rest.since_s + self._period_s
        waited = rest.frames > 1 and still_s > 0.99 * self._settings.unknown_s
        before = self._settled
        if self._is_due(now, rest, still_s, waited):
            look = Look.at(frame, now.glance, aim, self._reader)
            rest.judged = look.shows == "card" or waited
            # Until the box is known, a floor of nearly its colour seems to have a finger on it.
            first_empty = before is None and look.shows == "empty"
            if rest.judged and (look.shows == "card" or first_empty or not now.touched):
                self._accept(frame, look, rest, aim)
        elif self._stir and self._may_have_landed(now, rest, self._stir.slide):
            look = Look.at(frame, now.glance, aim, self._reader)
            if look.shows == "unknown" and self._stir.slide.overhangs:
                self._stir.glimpse = (frame, now)
            elif look.shows != "unknown" and not (before and look.same_face_as(before)):
                self._accept(frame, look, rest, aim)
        elif before and self._may_be_back(now):
            look = Look.at(frame, now.glance, aim, self._reader)
            if look.reading.card == before.reading.card:
                self._accept(frame, look, rest, aim)

    def _accept(self, frame: Frame, look: Look, rest: _Rest, aim: Aim) -> None:
        before, stirred = self._settled, self._stir is not None
        if look.shows == "card" or (self._stir and self._stir.slide.left):
            aim.confirm(look.glance if look.shows == "card" else None)
        if stirred or before is None or look.is_news_after(before):
            stir = self._stir_up(frame)
            stir.blind_s = max(stir.blind_s, 0.0 if stirred else rest.repeated_s)
            self._settle(look, stir, left=stir.slide.left)
        elif look.shows == before.shows:
            self._settled, self._lulls = look, None
        aim.learn(look.glance, frame.time_s, has_face=look.has_face, at_once=stirred)

    def _is_due(self, now: Intrusion, rest: _Rest, still_s: float, waited: bool) -> bool:
        if self._stir and self._stir.slide.under_way:
            part_way = self._stir.slide.shift and self._stir.slide.overhangs
            return rest.frames > 1 and still_s > _PATIENCE_S and not (now.touched or part_way)
        return bool(self._stir and waited) if now.touched else rest.frames > 1

    def _may_have_landed(self, now: Intrusion, rest: _Rest, slide: Slide) -> bool:
        """Either sign of a card part way out can mislead when it comes without the other.

        A dealt card may lie against the box, and a seven's pips can pass for a six's, moved.
        """
        one_sign = slide.overhangs != bool(slide.shift)
        return one_sign and not now.touched and rest.frames == _FRAMES_TO_LAND

    def _may_be_back(self, now: Intrusion) -> bool:
        """One frame of the same card ends a blind spell, in case a pull follows at once."""
        stir, before = self._stir, self._settled
        if not (stir and before and before.shows == "card") or stir.slide.began:
            return False
        return stir.blind_s > self._settings.blind_s and before.remains_in(now.glance) > MOSTLY

    def _stir_up(self, frame: Frame) -> _Stir:
        if self._stir is None:
            self._stir = _Stir()
            self._events.append(MotionStarted(frame.time_s, frame.index))
            if self._rest:
                self._rest.judged = False
        return self._stir

    def _settle(self, look: Look, stir: _Stir, *, left: bool) -> None:
        sighting = Sighting(
            look.shows,
            look.reading.card,
            look.reading.confidence,
            look.time_s,
            look.frame,
            look.picture,
            self._transition(look, stir, left=left),
        )
        self._events.append(sighting)
        self._settled, self._stir, self._lulls = look, None, None

    def _transition(self, look: Look, stir: _Stir, *, left: bool) -> Transition:
        before, slid = self._settled, stir.slide.began
        if before is None:
            return Transition.FOUND
        skipped = self._lulls is not None and self._lulls.hid_a_face_before(look)
        blind_s = max(stir.blind_s, 0.0 if stir.slide.far_out else stir.frozen_s)
        blind = skipped or blind_s > self._settings.blind_s
        if look.same_face_as(before) and not left:
            unblind = Transition.PUSHED_BACK if slid else Transition.UNMOVED
            return Transition.RETURNED if blind else unblind
        if before.shows == "empty" and look.shows != "empty":
            return Transition.LOADED
        if slid:
            return Transition.INTERRUPTED if blind else Transition.PULLED
        if blind:
            return Transition.GAP if skipped else Transition.COVERED
        return Transition.CHANGED
