"""From three witnesses, the two indices and the body of the card, to a card and a confidence.

The confidence is the product of three things that must all hold: the witnesses agree on one card,
an index names it and none names another, and what they saw is one whole face.
"""

import numpy as np

from vision.names import RANKS, SORTED_PACK, SUITS
from vision.recognition.network.views import SIGNS, Picture

# V is the French valet and the Dutch vrouw, so only the figure can tell which it is.
_RANKS_OF_SIGN = {"1": "A", "10": "T", "B": "J", "D": "Q", "R": "K", "H": "K", "V": "JQ"}
_MEANINGS = np.array([[rank in _RANKS_OF_SIGN.get(s, s) for rank in RANKS] for s in SIGNS], float)
_V = SIGNS.index("V")
_JACK_AND_QUEEN = slice(RANKS.index("J"), RANKS.index("K"))
_COURTS = slice(RANKS.index("J"), None)

# A witness is never believed beyond these odds, so that two can outvote a third that is unsure.
_INDEX_DOUBT, _BODY_DOUBT = 0.005, 0.002
# Both indices are cut from one die, so a misreading of one tends to be repeated in the other.
_INDEX_WEIGHT = 0.75
# On an unfamiliar pattern the network is far surer of a figure than it has a right to be.
_FIGURE_WEIGHT = 0.5
# No pips stand behind a court's letter, and half a Q under a lip can pass for a J.
_CLEAR_LETTER = 0.95


def fuse_scores(corner_scores: Picture, body_scores: Picture) -> tuple[str, float]:
    """The likeliest card, however unlikely, and a confidence from 0 to 1."""
    signs, index_suits = _kinds_and_suits(corner_scores)
    ranks, body_suits = _kinds_and_suits(body_scores)
    index_ranks = signs[:, :-1] @ _MEANINGS
    indices = (index_suits[:, :, None] * index_ranks[:, None]).reshape(2, -1)
    body = np.outer(body_suits, _body_ranks(ranks)).ravel()

    votes = (indices + _INDEX_DOUBT).prod(axis=0) ** _INDEX_WEIGHT * (body + _BODY_DOUBT)
    votes *= np.tile(_figure_votes(ranks, signs[:, _V].max()), len(SUITS))
    best = int(votes.argmax())
    agreed = votes[best] / votes.sum()
    confidence = agreed * _named(indices, best) * _whole(ranks[-1], indices[:, best].prod())
    card = SORTED_PACK[best]
    if card[0] in RANKS[_COURTS]:
        confidence *= min(1, index_ranks[:, RANKS.index(card[0])].max() / _CLEAR_LETTER)
    return card, float(confidence)


def _kinds_and_suits(scores: Picture) -> tuple[Picture, Picture]:
    kinds, suits = (np.exp(part.astype(float)) for part in np.split(scores, [-len(SUITS)], axis=-1))
    return kinds / kinds.sum(axis=-1, keepdims=True), suits / suits.sum(axis=-1, keepdims=True)


def _body_ranks(ranks: Picture) -> Picture:
    """Patterns differ too much for a figure to outvote a letter. It says only "a court"."""
    pooled = ranks[:-1].copy()
    pooled[_COURTS] = pooled[_COURTS].sum()
    return pooled


def _figure_votes(ranks: Picture, chance_of_v: float) -> Picture:
    votes = np.ones(len(RANKS))
    figures = ranks[_JACK_AND_QUEEN]
    votes[_JACK_AND_QUEEN] = (figures / figures.max()) ** (_FIGURE_WEIGHT * chance_of_v)
    return votes


def _named(indices: Picture, card: int) -> float:
    """Pips alone are not enough: a five with its middle covered is a four."""
    support = indices[:, card].max() / 0.4
    dissent = (indices.max(axis=1) - indices[:, card]).max()
    return float(min(1, support, (1 - dissent) / 0.2))


def _whole(no_card: float, both_indices: float) -> float:
    """A sliding card shows one true index, but never two that agree."""
    odds = (1 - no_card) * (0.3 + 30 * both_indices**2)
    return odds / (odds + no_card)
