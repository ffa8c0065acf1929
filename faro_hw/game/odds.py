"""Exact chances for a fairly shuffled pack. An edge is the bank's expected gain on a stake of 1."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import comb, factorial, perm
from typing import Any

from faro_common.cards import RANKS, Card, rank_of
from faro_hw.game.deal import PACK_SIZE, TURNS, unseen_ranks
from faro_hw.game.rules import HouseRules


@dataclass(frozen=True)
class Chances:
    """What one turn may do to a flat bet without a copper."""

    win: Fraction
    lose: Fraction
    doublet: Fraction

    @property
    def edge(self) -> Fraction:
        return self.lose + self.doublet / 2 - self.win


def flat_chances(unseen: int, of_rank: int) -> Chances:
    """Before a turn, with `of_rank` of the `unseen` cards being of the bet's rank."""
    pairs = perm(unseen, 2)
    alone = Fraction(of_rank * (unseen - of_rank), pairs)
    return Chances(win=alone, lose=alone, doublet=Fraction(perm(of_rank, 2), pairs))


@cache
def _chances_as_text(unseen: int, of_rank: int, is_loser: bool | None) -> dict[str, str]:
    """`is_loser` is None between turns. Cached, since every public state needs 52 fractions."""
    if is_loser is None:
        chance = flat_chances(unseen, of_rank)
    else:
        chance = _chances_after_loser(unseen, of_rank, is_loser=is_loser)
    return {key: str(getattr(chance, key)) for key in ("win", "lose", "doublet", "edge")}


def _chances_after_loser(unseen: int, of_rank: int, *, is_loser: bool) -> Chances:
    comes_next = Fraction(of_rank, unseen)
    if is_loser:
        return Chances(win=Fraction(0), lose=1 - comes_next, doublet=comes_next)
    return Chances(win=comes_next, lose=Fraction(0), doublet=Fraction(0))


def chances(cards: Sequence[Card], rules: HouseRules) -> dict[str, Any] | None:
    """Each rank's chances on the next turn to be settled, as fractions in text, ready for JSON.

    While a loser shows, that is the turn in progress, and the chances allow for the loser:
    its rank can no longer win, and no other rank can lose.
    """
    turn = max(1, (len(cards) + 1) // 2)
    if not rules.show_odds or turn > TURNS:
        return None
    left = Counter(unseen_ranks(cards))
    loser = rank_of(cards[-1]) if cards and len(cards) % 2 == 0 else None
    ranks = {
        rank: dict(_chances_as_text(left.total(), left[rank], rank == loser if loser else None))
        for rank in RANKS
    }
    return {"turn": turn, "loser_showing": loser is not None, "ranks": ranks}


@cache
def doublet_distribution() -> tuple[Fraction, ...]:
    """The chance of exactly 0, 1, ... 25 doublets in a deal, by inclusion and exclusion."""
    # ways[j] counts the sets of j ordered pairs of cards, each pair of one rank.
    # A single rank gives no pair in 1 way, one pair in 12, and two pairs in 12.
    ways = [1] + [0] * TURNS
    for _ in RANKS:
        ways = [ways[j] + 12 * sum(ways[max(j - 2, 0) : j]) for j in range(TURNS + 1)]
    # The chance that j given turns are all doublets, summed over every choice of j turns.
    sums = [
        Fraction(comb(TURNS, j) * factorial(j) * ways[j], perm(PACK_SIZE, 2 * j))
        for j in range(TURNS + 1)
    ]
    return inclusion_exclusion(sums)


def inclusion_exclusion(sums: Sequence[Fraction]) -> tuple[Fraction, ...]:
    """P(exactly n events), where `sums[j]` adds up P(all of them) over every set of j events."""
    return tuple(
        sum(((-1) ** (j - n) * comb(j, n) * sums[j] for j in range(n, len(sums))), Fraction(0))
        for n in range(len(sums))
    )
