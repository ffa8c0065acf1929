"""Enrolling a pack from one pass through the box, frame by frame."""

from collections.abc import Sequence
from dataclasses import dataclass

from faro_common.cards import PACK
from vision.capture.cameras import Frame
from vision.enrollment.deck import Deck
from vision.enrollment.pass_checks import EnrolledFace, first_misplaced, repeat_of
from vision.errors import VisionError
from vision.pictures import face_in_evidence
from vision.pipeline import Pipeline
from vision.recognition.network.reader import BuiltinReader
from vision.recognition.reader import NoReader
from vision.settings import CameraSettings, Corners
from vision.sightings import Sighting, Transition

_STILL_S = 0.15
_MAX_FACES = 120
_SLID = (Transition.PULLED, Transition.PUSHED_BACK, Transition.INTERRUPTED)
_SAME_FACE = (Transition.UNMOVED, Transition.PUSHED_BACK, Transition.RETURNED, Transition.DOUBTED)


@dataclass(frozen=True)
class Doubt:
    """A face of a shuffled pass that a person must name."""

    place: int
    """From 1."""
    picture: bytes
    guess: str | None


class Enroller:
    """`order` is the cards as they will show, or None for a shuffled pack."""

    def __init__(self, settings: CameraSettings, order: Sequence[str] | None = PACK) -> None:
        quick = settings.model_copy(update={"unknown_s": min(settings.unknown_s, _STILL_S)})
        self._pipeline = Pipeline(NoReader(), quick)
        self._order = order
        self._checker = BuiltinReader()
        self._faces: list[EnrolledFace] = []
        self._repeats: dict[int, int] = {}
        self._answers: dict[int, str | None] = {}
        self._emptied = False
        self._in_window: bytes | None = None
        """The last face's picture, while a clearer one of it may still come."""

    @property
    def corners(self) -> Corners | None:
        return self._pipeline.corners

    @property
    def total(self) -> int:
        return len(self._order or PACK)

    @property
    def done(self) -> int:
        return len(self._faces)

    @property
    def wanted(self) -> str | None:
        """The card that should show next in a sorted pass."""
        return self._order[self.done] if self._order and self.done < self.total else None

    @property
    def finished(self) -> bool:
        """No more faces are expected. A shuffled pack may hold jokers, so it must run out."""
        if self._order:
            return self._emptied or self.done >= self.total
        return self._emptied or len(self._names()) == self.total

    def see(self, frame: Frame) -> bool:
        """Returns whether the frame changed anything."""
        events = self._pipeline.see(frame)
        sightings = [event for event in events if isinstance(event, Sighting)]
        for sighting in sightings:
            self._handle(sighting)
        picture = self._pipeline.clearest_picture
        if self._in_window and picture and picture is not self._in_window and not sightings:
            self._faces.pop()
            self._add(picture)
        return bool(sightings)

    def take_back(self) -> None:
        """Forgets the last face. The next one to show takes its place."""
        if self._faces:
            self._in_window = None
            self._faces.pop()
            self._repeats.pop(self.done, None)
            self._answers.pop(self.done, None)
            self._emptied = False

    def _handle(self, sighting: Sighting) -> None:
        self._in_window = None
        # Until a card is pulled, the pack may still be cut, squared or lifted out.
        if self.done == 1 and sighting.transition not in _SLID:
            self.take_back()
        elif sighting.transition in _SAME_FACE:
            return
        self._emptied = sighting.shows == "empty" and self.done > 0
        if sighting.shows == "empty":
            return
        if self.done >= _MAX_FACES:
            raise VisionError(f"Over {_MAX_FACES} faces have shown. Enroll one pack at a time.")
        self._add(sighting.picture)

    def _add(self, picture: bytes) -> None:
        face = EnrolledFace(picture, self._checker.read(face_in_evidence(picture)).card)
        self._in_window = picture
        self._repeats.pop(self.done, None)
        if (earlier := repeat_of(face, self._faces)) is not None:
            self._repeats[self.done] = earlier
        self._faces.append(face)

    @property
    def problem(self) -> str | None:
        """What is wrong with a sorted pass so far."""
        if self._order is None:
            return None
        misplaced = first_misplaced(self._faces, self._order)
        repeated = min(self._repeats, default=None)
        if repeated is not None and (misplaced is None or repeated <= misplaced[0]):
            earlier = self._repeats[repeated]
            return (
                f"Face {repeated + 1} is a repeat of face {earlier + 1}, "
                f"the {self._order[min(earlier, self.total - 1)]}."
            )
        if misplaced:
            place, guess = misplaced
            return (
                f"Face {place + 1} should be the {self._order[place]}, but it looks like {guess}. "
                "A card was skipped or is out of order."
            )
        if self.done > self.total:
            return "The pack has too many cards. Take out any jokers."
        return None

    @property
    def doubts(self) -> list[Doubt]:
        """The faces of a shuffled pass that were refused, or that share a name with another."""
        if self._order:
            return []
        named = self._names().values()
        return [
            Doubt(place + 1, face.picture, face.guess)
            for place, face in self._unanswered()
            if face not in named
        ]

    def name(self, place: int, card: str | None) -> None:
        """Answers a doubt. None leaves the face out, as for a joker."""
        if card and card in self._answers.values():
            raise VisionError(f"Another face has been named the {card}. Look at this one again.")
        self._answers[place - 1] = card

    def _unanswered(self) -> list[tuple[int, EnrolledFace]]:
        dealt_with = self._answers.keys() | self._repeats.keys()
        return [(place, face) for place, face in enumerate(self._faces) if place not in dealt_with]

    def _names(self) -> dict[str, EnrolledFace]:
        guessed: dict[str, list[EnrolledFace]] = {}
        for _, face in self._unanswered():
            if face.guess:
                guessed.setdefault(face.guess, []).append(face)
        names = {card: faces[0] for card, faces in guessed.items() if len(faces) == 1}
        return names | {card: self._faces[place] for place, card in self._answers.items() if card}

    def deck(self) -> Deck:
        """Raises VisionError unless a sorted pass is whole. Unanswered doubts are left out."""
        if self.corners is None:
            raise VisionError(
                "No box's window was found in the picture. Aim the camera so that the whole "
                "window shows, with some of the box around it."
            )
        names = self._names() if self._order is None else self._sorted_names(self._order)
        if not names:
            raise VisionError("No card was named. Deal the pack through the box, face up.")
        return Deck.of({card: face_in_evidence(face.picture) for card, face in names.items()})

    def _sorted_names(self, order: Sequence[str]) -> dict[str, EnrolledFace]:
        problem = self.problem
        if self.done != self.total:
            cause = problem or "A card was skipped, or the pass ended early."
            problem = f"{self.done} faces showed, not {self.total}. {cause}"
        if problem:
            raise VisionError(f"{problem} Sort the pack and deal it again, one card at a time.")
        return dict(zip(order, self._faces, strict=True))
