"""Fusing the scores of the two indices and of the card's body into a card and a confidence.

The confidence is the product of things that must all hold: the three agree on one card, an index
names it and none names another, this is one whole face, and a letter is clearly a known one.
"""

import numpy as np

from faro_common.cards import PACK, RANKS, SUITS
from vision.pictures import Image
from vision.recognition.network.views import NO_SIGN, SIGNS, UNKNOWN_SIGN

# V is the French valet and the Dutch vrouw, so only the figure can tell which it is.
_RANKS_OF_SIGN = {
    **dict.fromkeys(["1", "E", "Es", "T"], "A"),
    **dict.fromkeys(["B", "Kn"], "J"),
    **dict.fromkeys(["D", "Д"], "Q"),
    **dict.fromkeys(["R", "H"], "K"),
    "10": "T",
    "V": "JQ",
}
_MEANINGS = np.array([[rank in _RANKS_OF_SIGN.get(s, s) for rank in RANKS] for s in SIGNS], float)
_V = SIGNS.index("V")
_JACK_AND_QUEEN = slice(RANKS.index("J"), RANKS.index("K"))
_COURTS = slice(RANKS.index("J"), None)

# No view is believed beyond these odds, so that two can outvote a third that is unsure.
_INDEX_DOUBT, _BODY_DOUBT = 0.005, 0.002
# Both indices have the same lettering, so a misreading of one tends to be repeated in the other.
_INDEX_WEIGHT = 0.75
# On an unfamiliar pattern the network is overconfident about a figure.
_FIGURE_WEIGHT = 0.5
# Half a Q under a lip can look like a J, or half a 10 like a 1.
_CLEAR_LETTER, _CLEAR_CONFIRMED_LETTER = 0.95, 0.72
# Kn and the like are a stroke away from signs that mean nothing, so a figure helps them less.
_OTHER_LETTERS_WEIGHT = 0.25


def fuse_scores(corner_scores: Image, body_scores: Image) -> tuple[str, float]:
    """The likeliest card, however unlikely, and a confidence from 0 to 1."""
    signs, index_suits = _kinds_and_suits(corner_scores)
    ranks, body_suits = _kinds_and_suits(body_scores)
    index_ranks = signs[:, :NO_SIGN] @ _MEANINGS
    indices = (index_suits[:, :, None] * index_ranks[:, None]).reshape(2, -1)
    body = np.outer(body_suits, _body_ranks(ranks)).ravel()

    one_hidden = float(signs[:, NO_SIGN].max())
    weight = _INDEX_WEIGHT + (1 - _INDEX_WEIGHT) * one_hidden
    votes = (indices + _INDEX_DOUBT).prod(axis=0) ** weight * (body + _BODY_DOUBT)
    votes *= np.tile(_figure_votes(ranks, signs[:, _V].max()), len(SUITS))
    best = int(votes.argmax())
    rank = best % len(RANKS)
    confidence = (
        votes[best]
        / votes.sum()
        * _named(indices, best)
        * _whole(ranks[-1], indices[:, best], one_hidden)
    )
    # A number is checked by counting the pips. A letter has no such check, so it must be clear.
    if RANKS[rank] in "AJQK":
        is_english = SIGNS[signs[:, :NO_SIGN].sum(axis=0).argmax()] == RANKS[rank]
        confirmed = ranks[rank] ** 4 * (1 if is_english else _OTHER_LETTERS_WEIGHT)
        confidence *= _known(signs[:, UNKNOWN_SIGN], confirmed)
        confidence *= _legible(RANKS[rank], index_ranks[:, rank].max(), ranks[rank], confirmed)
    return PACK[best], float(confidence)


def _kinds_and_suits(scores: Image) -> tuple[Image, Image]:
    kinds, suits = (np.exp(part.astype(float)) for part in np.split(scores, [-len(SUITS)], axis=-1))
    return kinds / kinds.sum(axis=-1, keepdims=True), suits / suits.sum(axis=-1, keepdims=True)


def _body_ranks(ranks: Image) -> Image:
    """Patterns differ too much for a figure to outvote a letter. It says only "a court"."""
    pooled = ranks[:-1].copy()
    pooled[_COURTS] = pooled[_COURTS].sum()
    return pooled


def _figure_votes(ranks: Image, chance_of_v: float) -> Image:
    votes = np.ones(len(RANKS))
    figures = ranks[_JACK_AND_QUEEN]
    votes[_JACK_AND_QUEEN] = (figures / figures.max()) ** (_FIGURE_WEIGHT * chance_of_v)
    return votes


def _named(indices: Image, card: int) -> float:
    """Pips alone are not enough: a five with its middle covered is a four."""
    support = indices[:, card].max() / 0.3
    dissent = (indices.max(axis=1) - indices[:, card]).max()
    return float(min(1, support, (1 - dissent) / 0.2))


def _known(unknown: Image, confirmed: float) -> float:
    """One index that is clearly unknown refuses the card, and so do two that may be."""
    allowed = 0.35 * confirmed
    return float(min(1, (1 - unknown.max()) / 0.2, (1 - unknown.min()) / (1 - allowed)))


def _whole(no_card: float, indices: Image, one_hidden: float) -> float:
    """A sliding card shows one true index, but never two that agree, and seldom a covered one."""
    prior = 0.3 + 1.7 * one_hidden * indices.max() ** 2 + 60 * indices.prod() ** 2
    odds = (1 - no_card) * prior
    return float(odds / (odds + no_card))


def _legible(rank: str, letter: float, body_agrees: float, confirmed: float) -> float:
    """An ace's one pip can stand in for its letter. A figure only lowers the bar."""
    clear = np.interp(confirmed, (0, 1), (_CLEAR_LETTER, _CLEAR_CONFIRMED_LETTER))
    return float(min(1, max(letter / clear, body_agrees / 0.9 if rank == "A" else 0)))
