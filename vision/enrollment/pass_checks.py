"""Noticing that a pack which should be sorted is not: a card skipped, repeated or out of order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from faro_common.cards import is_court
from vision.pictures import Image, face_in_evidence
from vision.recognition.templates.gallery import Gallery, unit_vector
from vision.recognition.templates.ink import Ink, is_dark_stock
from vision.recognition.templates.matching import Template, compare

_SAME = 0.14
_TRUSTED_SHARE = 0.6
_LAYOUT_LEAD = 0.06


@dataclass(frozen=True, eq=False)
class EnrolledFace:
    picture: bytes
    guess: str | None
    """The built-in reader's answer."""

    @cached_property
    def dark_stock(self) -> bool:
        return is_dark_stock([face_in_evidence(self.picture)])

    @cached_property
    def template(self) -> Template:
        face = face_in_evidence(self.picture)
        return Template(Ink.on_dark_stock(face) if self.dark_stock else Ink.of(face))

    @cached_property
    def layout(self) -> Image:
        """Where the pips lie, without their shapes or which way up they are."""
        dark = cv2.morphologyEx(self.template.dark, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        spread = cv2.GaussianBlur(dark, (0, 0), 2.5)
        spread = (spread + spread[::-1, ::-1]).ravel()
        return unit_vector(spread - spread.mean())


def repeat_of(face: EnrolledFace, earlier: Sequence[EnrolledFace]) -> int | None:
    """The index of an earlier face that is the same as this one."""
    if not earlier:
        return None
    gallery = Gallery({str(place): each.template for place, each in enumerate(earlier)})
    for candidate, _ in zip(gallery.candidates(face.template), range(4), strict=False):
        place = int(candidate.card)
        if compare(face.template, earlier[place].template, candidate.warp).worst < _SAME:
            return place
    return None


def can_be_trusted(guesses: Collection[str | None]) -> bool:
    """The built-in reader is believed only about a pack of which it names most cards."""
    return sum(guess is not None for guess in guesses) >= _TRUSTED_SHARE * len(guesses)


def first_misplaced(faces: Sequence[EnrolledFace], order: Sequence[str]) -> tuple[int, str] | None:
    """The first face that is not the card for its place, and what it looks like."""
    placed = dict(zip(order, faces, strict=False))
    trusted = can_be_trusted([face.guess for face in faces])
    for place, (card, face) in enumerate(placed.items()):
        if face.guess == card:
            continue
        # A card that also reads rightly in its own place was misread here, and is no proof.
        also_at_home = face.guess in placed and placed[face.guess].guess == face.guess
        if face.guess and trusted and not also_at_home:
            return place, f"the {face.guess}"
        if likeness := _other_colour(card, placed) or _other_rank(card, placed):
            return place, likeness
    return None


def _other_colour(card: str, placed: dict[str, EnrolledFace]) -> str | None:
    # A black pack may print its suits in any colours, or all in one.
    if is_court(card) or placed[card].dark_stock:
        return None
    redness = placed[card].template.redness
    reddest = max(face.template.redness for c, face in placed.items() if not is_court(c))
    if card[1] in "SC":
        return "a red card" if redness > 0.3 and redness > 0.6 * reddest else None
    return "a black card" if reddest > 0.3 and redness < 0.15 * reddest else None


def _other_rank(card: str, placed: dict[str, EnrolledFace]) -> str | None:
    """Cards of one rank have their pips in the same places, in any pack and with no index."""
    if card[0] == "A" or is_court(card):
        return None
    similarity: dict[str, list[float]] = {}
    for other, face in placed.items():
        if other[1] != card[1]:
            similarity.setdefault(other[0], []).append(float(face.layout @ placed[card].layout))
    if len(similarity.get(card[0], [])) < 2:
        return None
    rank = max(similarity, key=lambda each: np.median(similarity[each]))
    lead = np.median(similarity[rank]) - max(similarity[card[0]])
    return "a card of another rank" if lead > _LAYOUT_LEAD else None
