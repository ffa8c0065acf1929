"""Whether the tallies are what honest shuffles give, as text and as JSON.

Each question gets an equal share of the 1% of honest logs that may be flagged, and divides it
among its own tests (Bonferroni). Each p-value is exact or an upper bound.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from math import exp, lgamma
from typing import Any

from faro_common.cards import RANKS
from faro_hw.audit.stats import distributions
from faro_hw.audit.stats.tallies import ARRANGEMENTS, OperatorTally, Tallies
from faro_hw.game.deal import CARDS_OF_A_RANK, PACK_SIZE

FLAG_AT = 0.01
WINDOW_DEALS = 10

_Answer = tuple[str, float, int]
"""The most extreme case in words, its p-value, and the number of cases compared."""


@dataclass(frozen=True)
class HypothesisTest:
    question: str
    seen: str
    p_alone: float
    tests: int
    p: float
    """Corrected for the number of tests made."""

    @property
    def flagged(self) -> bool:
        return self.p <= FLAG_AT


def hypothesis_tests(tallies: Tallies) -> list[HypothesisTest]:
    """One for each question that these deals can answer."""
    answers = {question: answer for question, ask in _QUESTIONS.items() if (answer := ask(tallies))}
    return [
        HypothesisTest(question, seen, p, tests, min(p * tests * len(answers), 1.0))
        for question, (seen, p, tests) in answers.items()
    ]


def _doublets(tallies: Tallies) -> _Answer | None:
    deals, total = len(tallies.doublets), sum(tallies.doublets.values())
    if not deals:
        return None
    expected = deals * sum(count * p for count, p in enumerate(distributions.doublets()))
    seen = f"{total}, against {expected:.1f} expected"
    return seen, distributions.at_least(total, deals, distributions.doublets()), 1


def _doublets_in_a_window(tallies: Tallies) -> _Answer | None:
    """A sliding window, since ten stacked packs would not show in a year's total."""
    numbers, counts = list(tallies.doublets), list(tallies.doublets.values())
    if len(counts) <= WINDOW_DEALS:
        return None
    totals = [sum(counts[at : at + WINDOW_DEALS]) for at in range(len(counts) - WINDOW_DEALS + 1)]
    at = totals.index(max(totals))
    seen = f"{totals[at]} in deals {numbers[at]} to {numbers[at + WINDOW_DEALS - 1]}"
    return (
        seen,
        distributions.at_least(totals[at], WINDOW_DEALS, distributions.doublets()),
        len(totals),
    )


def _ranks(tallies: Tallies) -> _Answer | None:
    deals, wins, losses = len(tallies.doublets), tallies.wins, tallies.losses
    if not deals:
        return None
    rank = max(RANKS, key=lambda rank: abs(wins[rank] - losses[rank]))
    lead = abs(wins[rank] - losses[rank]) + CARDS_OF_A_RANK * deals
    either_way = 2 * distributions.at_least(lead, deals, distributions.lead_of_a_rank())
    return f"{rank} won {wins[rank]} and lost {losses[rank]}", min(either_way, 1.0), len(RANKS)


def expected_neighbours(tallies: Tallies, arrangement: str) -> float:
    return tallies.suited_shuffles * _pairs(arrangement) / PACK_SIZE


def _pairs(arrangement: str) -> int:
    return PACK_SIZE - len(ARRANGEMENTS[arrangement])


def _neighbours(tallies: Tallies) -> _Answer | None:
    def p_value(name: str) -> float:
        each = distributions.neighbours_kept(_pairs(name))
        return distributions.at_least(tallies.neighbours[name], tallies.suited_shuffles, each)

    if not tallies.suited_shuffles:
        return None
    name = min(ARRANGEMENTS, key=p_value)
    expected = expected_neighbours(tallies, name)
    seen = f"{tallies.neighbours[name]} from the {name}, against {expected:.1f} expected"
    return seen, p_value(name), len(ARRANGEMENTS)


def _runs(tallies: Tallies) -> _Answer | None:
    if not tallies.runs:
        return None
    run = min(tallies.runs, key=lambda run: (run.p, -run.length))
    return f"{run.length} cards in deal {run.deal}", run.p, len(tallies.runs)


def _operators(tallies: Tallies) -> _Answer | None:
    dealers = {name: operator for name, operator in tallies.operators.items() if operator.deals}
    deals = sum(operator.deals for operator in dealers.values())
    corrected = sum(operator.deals_corrected for operator in dealers.values())
    if len(dealers) < 2 or not corrected:
        return None
    p, name = min((_fisher(operator, deals, corrected), name) for name, operator in dealers.items())
    own = f"{dealers[name].deals_corrected} of {dealers[name].deals} under {name}"
    seen = f"{own}; {corrected} of {deals} in all"
    return seen, p, len(dealers)


def _fisher(operator: OperatorTally, deals: int, corrected: int) -> float:
    """Fisher's exact test, one-sided: are too many of the corrected deals this operator's?"""

    def log_comb(n: int, k: int) -> float:
        return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

    logs = (
        log_comb(corrected, k) + log_comb(deals - corrected, operator.deals - k)
        for k in range(operator.deals_corrected, min(corrected, operator.deals) + 1)
    )
    return min(sum(exp(log - log_comb(deals, operator.deals)) for log in logs), 1.0)


_QUESTIONS: dict[str, Callable[[Tallies], _Answer | None]] = {
    "Doublets": _doublets,
    f"Most doublets in {WINDOW_DEALS} deals running": _doublets_in_a_window,
    "Most lopsided rank": _ranks,
    "Pairs kept from the deal before": _neighbours,
    "Least likely run kept from the deal before": _runs,
    "Corrected deals, by operator": _operators,
}


def heading(tallies: Tallies) -> str:
    return "Deals: " + ", ".join(
        f"{n:,} {outcome}" for outcome, n in tallies.outcomes.most_common()
    )


def text_lines(tallies: Tallies) -> Iterator[str]:
    yield f"{heading(tallies)}. The cards of complete deals are tested."
    results = hypothesis_tests(tallies)
    for result in results:
        yield ""
        yield f"{result.question}: {result.seen}"
        alone = f"{result.p_alone:.2g} taken alone"
        yield f"  p = {result.p:.2g} ({alone}){'  FLAGGED' * result.flagged}"
    yield ""
    yield "Rank " + "".join(f"{rank:>6}" for rank in RANKS)
    for name, counts in (("Won ", tallies.wins), ("Lost", tallies.losses)):
        yield f"{name} " + "".join(f"{counts[rank]:>6}" for rank in RANKS)
    if tallies.operators:
        yield from ("", "Corrections  Undos  Operator")
        for name, operator in tallies.operators.items():
            yield f"{operator.corrections:>11}  {operator.undos:>5}  {name}"
    yield ""
    yield f"Each p allows for all {sum(result.tests for result in results):,} tests made."
    if any(result.flagged for result in results):
        yield f"Chance alone flags at most {FLAG_AT:.0%} of logs. Look into it; it is not proof."
    else:
        yield "Nothing is flagged, which does not show that the game was honest."


def as_json(tallies: Tallies) -> dict[str, Any]:
    results = hypothesis_tests(tallies)
    return {
        "deals": tallies.outcomes,
        "flagged": any(result.flagged for result in results),
        "findings": [asdict(result) | {"flagged": result.flagged} for result in results],
        "doublets": dict(sorted(Counter(tallies.doublets.values()).items())),
        "ranks": {r: {"won": tallies.wins[r], "lost": tallies.losses[r]} for r in RANKS},
        "operators": {name: asdict(operator) for name, operator in tallies.operators.items()},
    }
