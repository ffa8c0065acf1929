"""Exact distributions under an honest shuffle, each an array of P(0), P(1) and so on."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from math import comb, perm, prod

import numpy as np
from numpy.typing import NDArray

from faro_common.cards import Card, suit_of
from faro_hw.game.deal import CARDS_OF_A_RANK, PACK_SIZE, TURNS
from faro_hw.game.odds import doublet_distribution, inclusion_exclusion

Distribution = tuple[float, ...]
_NEGLIGIBLE = 1e-150


@cache
def doublets() -> Distribution:
    return tuple(map(float, doublet_distribution()))


@cache
def lead_of_a_rank() -> Distribution:
    """A rank's wins less its losses in one deal, plus 4. Soda and hock do neither."""
    ways = [0] * (2 * CARDS_OF_A_RANK + 1)
    for wins in range(CARDS_OF_A_RANK + 1):
        for losses in range(CARDS_OF_A_RANK + 1 - wins):
            neither = comb(2, CARDS_OF_A_RANK - wins - losses)
            ways[CARDS_OF_A_RANK + wins - losses] += (
                comb(TURNS, wins) * comb(TURNS, losses) * neither
            )
    return tuple(count / comb(PACK_SIZE, CARDS_OF_A_RANK) for count in ways)


@cache
def neighbours_kept(pairs: int) -> Distribution:
    """Of `pairs` pairs of adjacent cards, how many a shuffle leaves adjacent and in order."""
    # Any j given pairs stay together in (52 - j)! orders.
    sums = [Fraction(comb(pairs, j), perm(PACK_SIZE, j)) for j in range(pairs + 1)]
    return tuple(map(float, inclusion_exclusion(sums)))


def run_probability(run: Sequence[Card]) -> float:
    """An upper bound for these cards, or bare ranks, coming in a row somewhere in a deal."""
    ways = prod(1 if suit_of(c) else perm(CARDS_OF_A_RANK, n) for c, n in Counter(run).items())
    return (PACK_SIZE + 1 - len(run)) * ways / perm(PACK_SIZE, len(run))


def at_least(total: int, deals: int, each: Distribution) -> float:
    """The probability that `deals` deals, each distributed as `each`, sum to `total` or more."""
    least, pmf = _summed(deals, each)
    return min(max(float(pmf[max(total - least, 0) :].sum()), _NEGLIGIBLE), 1.0)


@cache
def _summed(deals: int, each: Distribution) -> tuple[int, NDArray[np.float64]]:
    """The least total that is not negligible, and the probability mass function from there up."""
    if deals <= 1:
        return 0, np.array(each if deals else [1.0])
    (first, low), (second, high) = _summed(deals // 2, each), _summed(deals - deals // 2, each)
    pmf = np.convolve(low, high).astype(np.float64)
    kept = np.flatnonzero(pmf > _NEGLIGIBLE)
    return first + second + int(kept[0]), pmf[kept[0] : kept[-1] + 1]
