"""Counting, over many deals, the things that a crooked shuffle or case keeper would disturb."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import pairwise

from faro_common.cards import Card, Rank, rank_of, suit_of
from faro_hw.audit.deals import DealSummary
from faro_hw.audit.stats import distributions
from faro_hw.audit.wording import operator_text
from faro_hw.game.deal import turns

ARRANGEMENTS = {
    "order": (slice(None),),
    "order reversed": (slice(None, None, -1),),
    "piles": (slice(0, None, 2), slice(1, None, 2)),
    "piles reversed": (slice(-1, None, -2), slice(-2, None, -2)),
}
"""How the last deal's cards may lie before the shuffle. The soda starts the winners' pile."""


@dataclass(frozen=True)
class SharedRun:
    deal: int
    length: int
    p: float
    """An upper bound on the probability that one honest shuffle leaves a run so long."""


@dataclass
class OperatorTally:
    corrections: int = 0
    undos: int = 0
    deals: int = 0
    """The deals that this operator began as dealer."""
    deals_corrected: int = 0


@dataclass
class Tallies:
    """The cards are counted in complete deals only, for which the distributions are exact."""

    outcomes: Counter[str] = field(default_factory=Counter)
    doublets: dict[int, int] = field(default_factory=dict)
    """By the deal's number."""
    wins: Counter[Rank] = field(default_factory=Counter)
    losses: Counter[Rank] = field(default_factory=Counter)
    runs: list[SharedRun] = field(default_factory=list)
    suited_shuffles: int = 0
    """The shuffles before and after which every suit is known."""
    neighbours: Counter[str] = field(default_factory=Counter)
    """By arrangement, the pairs of cards that those shuffles left together."""
    operators: defaultdict[str, OperatorTally] = field(
        default_factory=lambda: defaultdict(OperatorTally)
    )


def tally(deals: Iterable[DealSummary]) -> Tallies:
    tallies = Tallies()
    previous = None
    for deal in deals:
        tallies.outcomes[deal.outcome or "open"] += 1
        _count_corrections(tallies, deal)
        if deal.outcome == "complete":
            played = turns(deal.cards)
            tallies.doublets[deal.number] = sum(turn.doublet for turn in played)
            tallies.wins.update(rank_of(turn.winner) for turn in played if not turn.doublet)
            tallies.losses.update(rank_of(turn.loser) for turn in played if not turn.doublet)
            # After a restore, the deal that was shuffled into this one may be lost.
            if previous and (previous.number, previous.outcome) == (deal.number - 1, "complete"):
                _count_shuffle(tallies, deal.number, previous.cards, deal.cards)
        previous = deal
    return tallies


def _count_corrections(tallies: Tallies, deal: DealSummary) -> None:
    undone = [correction.change.reason == "undo" for correction in deal.corrections]
    for correction, undo in zip(deal.corrections, undone, strict=True):
        counts = tallies.operators[operator_text(correction.operator)]
        counts.undos += undo
        counts.corrections += not undo
    if deal.dealer:
        counts = tallies.operators[operator_text(deal.dealer)]
        counts.deals += 1
        counts.deals_corrected += not all(undone)


def _count_shuffle(
    tallies: Tallies, deal: int, before: Sequence[Card], after: Sequence[Card]
) -> None:
    if all(map(suit_of, (*before, *after))):
        tallies.suited_shuffles += 1
        together = set(pairwise(after))
        for name, piles in ARRANGEMENTS.items():
            pairs = (pair for pile in piles for pair in pairwise(before[pile]))
            tallies.neighbours[name] += len(together.intersection(pairs))
    else:
        before, after = list(map(rank_of, before)), list(map(rank_of, after))
    tallies.runs.append(_longest_run(deal, before, after))


def _longest_run(deal: int, before: Sequence[Card], after: Sequence[Card]) -> SharedRun:
    piles = [before[pile] for arrangement in ARRANGEMENTS.values() for pile in arrangement]
    matcher = SequenceMatcher(b=after, autojunk=False)
    length = 0
    for pile in piles:
        matcher.set_seq1(pile)
        length = max(length, matcher.find_longest_match().size)
    runs = (pile[at : at + length] for pile in piles for at in range(len(pile) - length + 1))
    return SharedRun(deal, length, min(sum(map(distributions.run_probability, runs)), 1.0))
