"""Reading a fixed camera's view of a card's corner, as in a card feeder.

The card lies a little differently each time, so the index is cut out of every enrolled picture.
Rank and suit are then matched apart, each against all the cards that share it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from faro_common.cards import RANKS, SUITS
from vision.pictures import Image, shrink
from vision.recognition.templates.ink import Ink
from vision.recognition.templates.matching import Template, compare, confidence_of
from vision.sightings import UNREAD, Reading

_PAD_PX = 10
_HALO_PX = 3
_RANKS_TRIED = 3
_SAMPLES_TRIED = 3
_SURE = 0.12
_MAX_RESIDUAL = 0.3
_MIN_MARGIN = 0.15
_MIN_RANK_SHOWN, _MIN_SUIT_SHOWN = 0.8, 0.3

Point = tuple[float, float]
Box = tuple[int, int, int, int]
"""Left, top, width and height."""

_SIDE_PX = 224
_WIDER_THAN_A_SIGN = np.ones((41, 41), np.uint8)
_MIN_RANK_HEIGHT_PX = 24


@dataclass(frozen=True, eq=False)
class _Sign:
    """One enrolled rank or suit sign, with some paper around it."""

    name: str
    template: Template
    thumb: Image

    @classmethod
    def cut(cls, name: str, ink: Ink, box: Box) -> Self:
        patch, hidden = _cut(ink, _middle(box), (box[2] + 2 * _PAD_PX, box[3] + 2 * _PAD_PX))
        # Whatever is printed beside the sign differs from card to card.
        own = np.s_[_PAD_PX - _HALO_PX : _HALO_PX - _PAD_PX]
        beside = np.ones_like(hidden)
        beside[own, own] = 0
        return cls(name, Template(patch, hidden | beside), cv2.pyrDown(patch.dark[own, own]))

    def residual(self, ink: Ink, middle: Point, least_shown: float) -> float:
        height, width = self.template.ink.dark.shape
        seen = Template(*_cut(ink, middle, (width, height)))
        match = compare(seen, self.template, np.eye(3))
        shows = match.shown > least_shown * float(self.template.fine.seen.mean())
        same_colour = self.name in RANKS or abs(seen.redness - self.template.redness) < 0.45
        return match.worst if shows and same_colour else 1.0


class CornerView:
    def __init__(self, pictures: Mapping[str, Image]) -> None:
        self._cards = set(pictures)
        self._turns = upright_turns(list(pictures.values())) or 0
        self._signs: dict[str, list[_Sign]] = {}
        self._rank_to_suit: dict[str, Point] = {}
        for (rank, suit), picture in ((tuple(card), each) for card, each in pictures.items()):
            ink = ink_in_view(picture, self._turns)
            if index := find_index(ink):
                self._add(rank, ink, index[0])
                self._add(suit, ink, index[1])
                (x, y), (suit_x, suit_y) = map(_middle, index)
                self._rank_to_suit[rank] = (suit_x - x, suit_y - y)

    def _add(self, name: str, ink: Ink, box: Box) -> None:
        samples = self._signs.setdefault(name, [])
        cut_off = box[1] + box[3] >= len(ink.dark) - 1
        if len(samples) < _SAMPLES_TRIED and not cut_off:
            samples.append(_Sign.cut(name, ink, box))

    def read(self, view: Image) -> Reading:
        ink = ink_in_view(view, self._turns)
        places = self._likely_ranks(ink)
        rank, rank_residual = _winner(self._tries(ink, places, _MIN_RANK_SHOWN))
        if rank is None:
            return UNREAD
        (x, y), (across, down) = places[rank], self._rank_to_suit[rank]
        places = dict.fromkeys(SUITS, (x + across, y + down))
        suit, suit_residual = _winner(self._tries(ink, places, _MIN_SUIT_SHOWN))
        if suit is None or rank + suit not in self._cards:
            return UNREAD
        return Reading(rank + suit, confidence_of(max(rank_residual, suit_residual)))

    def _likely_ranks(self, ink: Ink) -> dict[str, Point]:
        small = cv2.pyrDown(ink.dark)
        found = []
        for sign in (sign for rank in RANKS for sign in self._signs.get(rank, [])[:1]):
            height, width = sign.thumb.shape
            if height < small.shape[0] and width < small.shape[1]:
                scores = cv2.matchTemplate(small, sign.thumb, cv2.TM_CCOEFF_NORMED)
                _, score, _, (left, top) = cv2.minMaxLoc(scores)
                found.append((score, sign.name, (2 * left + width, 2 * top + height)))
        return {name: middle for _, name, middle in sorted(found, reverse=True)[:_RANKS_TRIED]}

    def _tries(
        self, ink: Ink, places: dict[str, Point], least_shown: float
    ) -> Iterator[tuple[float, str]]:
        for name, middle in places.items():
            best = 1.0
            for sign in self._signs.get(name, []):
                if best > _SURE:
                    best = min(best, sign.residual(ink, middle, least_shown))
            yield best, name


def _winner(tries: Iterator[tuple[float, str]]) -> tuple[str | None, float]:
    (residual, name), (rival, _) = sorted([*tries, (1.0, ""), (1.0, "")])[:2]
    return (
        name if residual < _MAX_RESIDUAL and rival - residual >= _MIN_MARGIN else None
    ), residual


def _middle(box: Box) -> Point:
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def _cut(ink: Ink, middle: Point, size: tuple[int, int]) -> tuple[Ink, Image]:
    """The ink around a point, and a mask of the part that lies outside the picture."""
    left, top = (round(at - length / 2) for at, length in zip(middle, size, strict=True))
    shift = np.array([[1, 0, -left], [0, 1, -top]], np.float32)
    dark, red = (
        cv2.warpAffine(plane, shift, size, borderMode=cv2.BORDER_REPLICATE)
        for plane in (ink.dark, ink.red)
    )
    return Ink(dark, red), 1 - cv2.warpAffine(np.ones(ink.dark.shape, np.uint8), shift, size)


def ink_in_view(view: Image, turns: int) -> Ink:
    scale = _SIDE_PX / max(view.shape[:2])
    size = (max(2, round(view.shape[1] * scale)), max(2, round(view.shape[0] * scale)))
    small = cv2.GaussianBlur(np.rot90(shrink(view, size), turns).copy(), (3, 3), 0)
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, _WIDER_THAN_A_SIGN)
    _, green, red = cv2.split(small.astype(np.float32) / (paper + np.float32(1)))
    return Ink(1 - green, red - green)


def find_index(ink: Ink) -> tuple[Box, Box] | None:
    """The boxes of the rank and of the suit."""
    _, _, stats, _ = cv2.connectedComponentsWithStats((ink.dark > 0.2).astype(np.uint8))
    marks = [
        (left, top, width, height, area)
        for left, top, width, height, area in stats[1:].tolist()
        if area >= 40 and top > 0 and left > 0 and left + width < ink.dark.shape[1]
    ]
    for left, top, width, height, area in sorted(marks, key=lambda mark: -mark[4]):
        if area < 0.42 * width * height or not 0.8 < height / width < 2.6:
            continue
        above = [
            mark
            for mark in marks
            if 0 <= top - mark[1] - mark[3] < 0.6 * height
            and abs(mark[0] + mark[2] / 2 - left - width / 2) < 0.6 * width
            and max(height, _MIN_RANK_HEIGHT_PX) < mark[3] < 3 * height
            and mark[2] < 2.2 * width
        ]
        if above:
            x, y = min(mark[0] for mark in above), min(mark[1] for mark in above)
            right = max(mark[0] + mark[2] for mark in above)
            bottom = max(mark[1] + mark[3] for mark in above)
            return (x, y, right - x, bottom - y), (left, top, width, height)
    return None


def upright_turns(views: Sequence[Image]) -> int | None:
    """The quarter turns that stand the index upright, or None if most views show none."""
    some = views[:: max(1, len(views) // 12)]
    found = [
        sum(find_index(ink_in_view(view, turns)) is not None for view in some) for turns in range(4)
    ]
    return int(np.argmax(found)) if max(found) > len(some) / 2 else None
