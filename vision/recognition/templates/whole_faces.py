"""Reading a whole face against an enrolled pack.

A card is named only if it agrees with the seen face everywhere that shows, and every other card
clearly does not.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice

import cv2
import numpy as np

from faro_common.cards import PACK, is_court
from vision.pictures import Image
from vision.recognition.templates.gallery import Candidate, Gallery
from vision.recognition.templates.ink import Ink, is_dark_stock
from vision.recognition.templates.matching import (
    Match,
    Template,
    compare,
    confidence_of,
    same_colour,
)
from vision.recognition.templates.occlusion_mask import (
    differs_in_print,
    faint_occlusions,
    lips_of,
    occlusion_mask,
)
from vision.sightings import UNREAD, Reading

_MAX_RESIDUAL = 0.36
_MAX_RESIDUAL_COURT = 0.46
"""Glare fades the pale colours of a figure, and leaves its black lines."""
_MAX_RESIDUAL_OVERALL = 0.2
_MAX_RESIDUAL_COLUMN = 0.07
"""The limit for one column of pips and no index, which half of a larger card can look like."""
_NOISE_MARGIN = 0.03
"""In dim light, noise alone can pass that limit on a card with so little print."""
_DEFOCUS_PX = (0.8, 1.4)
_MIN_MARGIN = 0.12
_HALF_A_PIP = 0.04
"""A margin in overall residual. With its odd pip hidden, a seven is a six but for stains."""
_MIN_SIMILARITY = 0.3
_MIN_SHOWN = 0.42
_MIN_INK = 0.06
_DUPLICATE_RESIDUAL = 0.1
_MAX_TRIES = 12
_LIPS_HALO = np.ones((5, 5), np.uint8)
_WORTH_TRYING = 0.22
"""How far behind the first a candidate may be in the gallery."""
_SURE_SHARE = 0.45
"""A share of the residual to the nearest other card. Below it, no other card need be tried."""


@dataclass(frozen=True, eq=False)
class _Try:
    card: str
    match: Match


class WholeFaces:
    def __init__(self, faces: Mapping[str, Image]) -> None:
        self._ink_of = Ink.on_dark_stock if is_dark_stock(faces.values()) else Ink.of
        self._templates = {card: Template(self._ink_of(face)) for card, face in faces.items()}
        self._gallery = Gallery(self._templates)
        self._nearest = {card: self._nearest_to(card) for card in faces}
        """For each card, the residual of the most similar other card."""
        self._columns = {card for card, face in self._templates.items() if _is_one_column(face)}
        self._missing = [card for card in PACK if card not in faces]

    def read(self, face: Image) -> Reading:
        seen = Template(self._ink_of(face))
        if seen.ink.dark.max() < _MIN_INK:
            return UNREAD
        tries = []
        for attempt in self._tries(seen):
            if self._is_sure(seen, attempt):
                return Reading(attempt.card, confidence_of(attempt.match.worst))
            tries.append(attempt)
        reading = self._read(seen, tries)
        if reading.card is None and (lips := lips_of(seen.ink)).any():
            inside = Template(seen.ink, cv2.dilate(lips, _LIPS_HALO))
            return self._read(inside, list(self._tries(inside)))
        return reading

    def _read(self, seen: Template, tries: list[_Try]) -> Reading:
        if not tries:
            return UNREAD
        best = min(tries, key=lambda attempt: attempt.match.overall)
        enrolled = self._templates[best.card]
        if not faint_occlusions(seen, enrolled, best.match).any():
            reading = self._verdict(seen, tries)
            if reading.card:
                return reading
        hidden = occlusion_mask(seen, enrolled, best.match)
        if hidden is None:
            return UNREAD
        rest = Template(seen.ink, hidden)
        return self._verdict(rest, list(self._tries(rest)))

    def _tries(self, seen: Template) -> Iterator[_Try]:
        candidates = list(islice(self._gallery.candidates(seen), _MAX_TRIES))
        least = max(_MIN_SIMILARITY, candidates[0].similarity - _WORTH_TRYING)
        return (self._try(seen, each) for each in candidates if each.similarity >= least)

    def _try(self, seen: Template, candidate: Candidate) -> _Try:
        return _Try(candidate.card, compare(seen, self._templates[candidate.card], candidate.warp))

    def _nearest_to(self, card: str) -> float:
        own = self._templates[card]
        others = (each for each in self._gallery.candidates(own) if each.card != card)
        return min((self._try(own, other).match.worst for other in islice(others, 4)), default=1.0)

    def _is_sure(self, seen: Template, attempt: _Try) -> bool:
        return (
            attempt.match.worst < _SURE_SHARE * min(self._nearest[attempt.card], 0.5)
            and self._fits(seen, attempt)
            and not faint_occlusions(seen, self._templates[attempt.card], attempt.match).any()
        )

    def _verdict(self, seen: Template, tries: list[_Try]) -> Reading:
        best = min(tries, key=lambda attempt: attempt.match.worst, default=None)
        if best is None or self._could_hide_missing_card(best.card, seen):
            return UNREAD
        rivals = (attempt.match.worst for attempt in tries if attempt.card != best.card)
        leads = min(rivals, default=1.0) - best.match.worst >= _MIN_MARGIN
        if not seen.is_whole:
            others = (attempt.match.overall for attempt in tries if attempt.card[0] != best.card[0])
            leads &= min(others, default=1.0) - best.match.overall >= _HALF_A_PIP
        fits = leads and self._fits(seen, best)
        # Glare fades a court's pale colours, and its whole figure has just been matched.
        is_known = is_court(best.card) and not self._missing
        if fits and (
            is_known or not differs_in_print(seen, self._templates[best.card], best.match)
        ):
            return Reading(best.card, confidence_of(best.match.worst))
        return Reading(None, 0.49 * max(0.0, 1 - best.match.worst))

    def _fits(self, seen: Template, attempt: _Try) -> bool:
        match = attempt.match
        return (
            match.worst < self._limit_for(attempt.card)
            and match.overall < _MAX_RESIDUAL_OVERALL
            and match.shown > _MIN_SHOWN
            and (is_court(attempt.card) or same_colour(seen, self._templates[attempt.card], match))
            and (attempt.card not in self._columns or self._fits_column(seen, attempt))
        )

    def _fits_column(self, seen: Template, attempt: _Try) -> bool:
        """The limit is so close that the two must first be brought to the same focus."""
        enrolled, warp = self._templates[attempt.card], attempt.match.warp
        refocused = (
            compare(*pair, warp)
            for sigma_px in _DEFOCUS_PX
            for pair in ((seen, enrolled.blurred(sigma_px)), (seen.blurred(sigma_px), enrolled))
        )
        return any(
            match.overall < _MAX_RESIDUAL_COLUMN or match.overall - match.noise <= _NOISE_MARGIN
            for match in chain([attempt.match], refocused)
        )

    def _limit_for(self, card: str) -> float:
        if not any(is_court(other) == is_court(card) for other in self._missing):
            return _MAX_RESIDUAL_COURT if is_court(card) else _MAX_RESIDUAL
        # A card that was not enrolled may be as like this one as any two of their kind are.
        kind = [gap for c, gap in self._nearest.items() if is_court(c) == is_court(card)]
        # Two pictures of one card, under two names, say nothing of how alike cards are.
        least = min((gap for gap in kind if gap > _DUPLICATE_RESIDUAL), default=_DUPLICATE_RESIDUAL)
        return min(0.55 * least, 0.3)

    def _could_hide_missing_card(self, card: str, seen: Template) -> bool:
        """A card that was not enrolled may differ from this one only in the hidden part."""
        if seen.is_whole or not self._missing:
            return False
        height, width = seen.fine.seen.shape
        middle = seen.fine.seen[height // 6 : -height // 6, width // 3 : -width // 3]
        return is_court(card) or not middle.all()


def _is_one_column(face: Template) -> bool:
    inked = (face.dark > 0.5 * face.dark.max()).sum(axis=0)
    side = len(inked) // 4
    return bool(inked[side:-side].sum() > 0.97 * inked.sum())
