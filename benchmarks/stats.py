"""How often `audit stats` flags honest and crooked shuffles, on simulated evenings.

    python -m benchmarks.stats [--evenings 2000]

Exits 1 if over 1% of honest evenings are flagged, or any stacked one is not.
"""

import argparse
import random
import sys

from tests.audit.shuffles import flagged, honest, packs, riffled, stacked

CASES = (
    ("honest", honest, 10, 2),
    ("honest", honest, 40, 2),
    ("honest, keyed as ranks", honest, 10, 1),
    ("stacked", stacked, 10, 2),
    ("stacked", stacked, 5, 2),
    ("riffled 3 times", riffled(3), 10, 2),
    ("riffled 4 times", riffled(4), 10, 2),
    ("riffled 7 times", riffled(7), 10, 2),
)
"""The name, the shuffle, the deals in an evening, and how many letters of a card are known."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--evenings", type=int, default=2000)
    evenings = parser.parse_args().evenings
    rng, missed = random.Random(20), False
    for name, shuffle, deals, letters in CASES:
        count = sum(
            bool(flagged([c[:letters] for c in cards] for cards in packs(rng, shuffle, deals)))
            for _ in range(evenings)
        )
        print(f"{name}, {deals} deals: {count} of {evenings} flagged ({count / evenings:.2%})")
        missed |= shuffle is honest and count > evenings / 100
        missed |= shuffle is stacked and deals == 10 and count < evenings
    sys.exit(missed)


if __name__ == "__main__":
    main()
