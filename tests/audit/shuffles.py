"""Honest and crooked shuffles, for the tests and the benchmark of the statistics."""

from faro_common.cards import PACK, RANKS
from faro_hw.audit.deals import DealSummary
from faro_hw.audit.stats.significance import findings
from faro_hw.audit.stats.tallies import tally
from faro_hw.game.deal import turns


def honest(chance, before=None):
    return chance.sample(PACK, len(PACK))


def stacked(chance, before=None):
    """With 4 or 5 doublets in all, which is the least that a pack so stacked can show."""
    wanted = chance.choice((4, 5))
    while True:
        cards = honest(chance)
        for turn, rank in zip(
            chance.sample(range(25), wanted), chance.sample(RANKS, wanted), strict=True
        ):
            for at, suit in enumerate(chance.sample("SHDC", 2), start=2 * turn + 1):
                other = cards.index(rank + suit)
                cards[at], cards[other] = cards[other], cards[at]
        if sum(turn.doublet for turn in turns(cards)) == wanted:
            return cards


def riffled(times):
    """The two piles, one on the other, riffled by the Gilbert-Shannon-Reeds model."""

    def shuffle(chance, before):
        cards = [*before[::2], *before[1::2]]
        for _ in range(times):
            hands = [chance.random() < 0.5 for _ in cards]
            halves = iter(cards[sum(hands) :]), iter(cards[: sum(hands)])
            cards = [next(halves[hand]) for hand in hands]
        return cards

    return shuffle


def packs(chance, shuffle, count):
    cards = honest(chance)
    for _ in range(count):
        yield (cards := shuffle(chance, cards))


def summary(number, cards, outcome="complete", operator=None, corrections=()):
    return DealSummary(number, "", True, operator, outcome, tuple(cards), 0, corrections)


def flagged(dealt):
    """The questions on which these packs, dealt in turn, are flagged."""
    tallies = tally(summary(number, cards) for number, cards in enumerate(dealt, start=1))
    return [finding.question for finding in findings(tallies) if finding.flagged]
