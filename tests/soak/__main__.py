"""python -m tests.soak --deals 100 --seed 1"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import cv2

from tests.soak import checks
from tests.soak.evening import Evening, in_turn
from tests.soak.faults import FATAL, SURVIVED

EVENINGS = {"restarted": SURVIVED | FATAL, "unbroken": SURVIVED}


def main():
    parser = argparse.ArgumentParser(description="Deal through faults, and check every card.")
    parser.add_argument("--deals", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults-a-deal", type=int, default=2, choices=range(11), metavar="N")
    parser.add_argument("--only", default="", help="only the faults whose names match this pattern")
    parser.add_argument(
        "--evening",
        choices=EVENINGS,
        help="both, unless one is named. Only an unbroken one can show how memory grows",
    )
    asked = parser.parse_args()
    path = os.environ["PATH"] + os.pathsep + "/usr/sbin"
    programs = [shutil.which(name, path=path) for name in ("mosquitto", "gcc")]
    if not all(programs):
        parser.error("the soak needs mosquitto and gcc")
    cv2.setNumThreads(1)
    failed = False
    for name in [asked.evening] if asked.evening else EVENINGS:
        faults = {key: fault for key, fault in EVENINGS[name].items() if re.search(asked.only, key)}
        if not faults:
            parser.error(f"no fault of the {name} evening matches {asked.only!r}")
        folder = Path(tempfile.mkdtemp(prefix="faro-soak-"))
        turns = in_turn(faults, Random(asked.seed))
        evening = Evening(folder, asked.seed, turns, asked.faults_a_deal, programs)
        outcome = evening.play(asked.deals, print_progress)
        print(f"The {name} evening, seed {asked.seed}", *report(outcome), sep="\n  ")
        if outcome.findings:
            failed = True
            print(f"  The log and the service's output are kept in {folder}")
        else:
            shutil.rmtree(folder)
    return int(failed)


def print_progress(outcome):
    print(f"deal {outcome.deals}: {outcome.memory_mb[-1]:.1f} MB", file=sys.stderr)


def report(outcome):
    def counts(counter):
        return ", ".join(f"{name} {count}" for name, count in sorted(counter.items())) or "none"

    def published(kind, key):
        return counts(Counter(event[key] for event in outcome.events if event["type"] == kind))

    yield f"{outcome.deals} deals in {outcome.clock_s / 60:.0f} minutes of the table's clock"
    yield f"{outcome.faults.total()} faults: {counts(outcome.faults)}"
    yield f"Alerts: {published('alert', 'code')}"
    yield f"Cards: {published('card', 'source')}. Corrections: {published('correction', 'reason')}"
    yield f"{outcome.bets} bets were taken"
    yield f"Memory peaked at {outcome.peak_mb:.0f} MB"
    if (growth := checks.growth_mb(outcome.memory_mb)) is not None:
        yield f"It grew by {growth:.1f} MB from deal 10 to {len(outcome.memory_mb)} of one process"
    yield from outcome.findings or ["Every check passed"]


if __name__ == "__main__":
    sys.exit(main())
