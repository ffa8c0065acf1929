"""Honest and crooked shuffles, for the tests and the benchmark of the statistics."""

from faro_common.cards import PACK, RANKS
from faro_hw.audit.deals import DealSummary
from faro_hw.audit.stats.significance import hypothesis_tests
from faro_hw.audit.stats.tallies import tally
from faro_hw.game.deal import turns


def honest(rng, before=None):
    return rng.sample(PACK, len(PACK))


def stacked(rng, before=None):
    """With 4 or 5 doublets in all, which is the least that a pack so stacked can show."""
    wanted = rng.choice((4, 5))
    while True:
        cards = honest(rng)
        for turn, rank in zip(
            rng.sample(range(25), wanted), rng.sample(RANKS, wanted), strict=True
        ):
            for at, suit in enumerate(rng.sample("SHDC", 2), start=2 * turn + 1):
                other = cards.index(rank + suit)
                cards[at], cards[other] = cards[other], cards[at]
        if sum(turn.doublet for turn in turns(cards)) == wanted:
            return cards


def riffled(times):
    """The two piles, one on the other, riffled by the Gilbert-Shannon-Reeds model."""

    def shuffle(rng, before):
        cards = [*before[::2], *before[1::2]]
        for _ in range(times):
            hands = [rng.random() < 0.5 for _ in cards]
            halves = iter(cards[sum(hands) :]), iter(cards[: sum(hands)])
            cards = [next(halves[hand]) for hand in hands]
        return cards

    return shuffle


def packs(rng, shuffle, count):
    cards = honest(rng)
    for _ in range(count):
        yield (cards := shuffle(rng, cards))


def summary(number, cards, outcome="complete", operator=None, corrections=()):
    return DealSummary(number, "", True, None, operator, outcome, tuple(cards), 0, corrections)


def flagged(dealt):
    """The questions on which these packs, dealt in turn, are flagged."""
    tallies = tally(summary(number, cards) for number, cards in enumerate(dealt, start=1))
    return [result.question for result in hypothesis_tests(tallies) if result.flagged]
