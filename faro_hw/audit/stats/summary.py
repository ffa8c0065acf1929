"""The statistics in words, and as JSON."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from faro_common.cards import RANKS
from faro_hw.audit.stats.significance import FLAG_AT, hypothesis_tests
from faro_hw.audit.stats.tallies import Tallies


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
    for name, fates in (("Won ", tallies.wins), ("Lost", tallies.losses)):
        yield f"{name} " + "".join(f"{fates[rank]:>6}" for rank in RANKS)
    if tallies.operators:
        yield from ("", "Corrections  Undos  Operator")
        for name, theirs in tallies.operators.items():
            yield f"{theirs.corrections:>11}  {theirs.undos:>5}  {name}"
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
        "operators": {name: asdict(theirs) for name, theirs in tallies.operators.items()},
    }
