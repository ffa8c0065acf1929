"""Whole deals at simulated tables that are each hard to follow in one way."""

import pytest

from benchmarks.deals import Ranges, trial

EVEN_RATES, ODD_RATES = (15, 24, 25, 30, 30), (18, 23, 28, 30, 30)
HARD_CASES = {
    "tiles that look like boxes": (21198, "deck-yellow", 0.68, EVEN_RATES),
    "a glove that leaves a corner of the box showing": (22059, "deck-yellow", 0.68, EVEN_RATES),
    "fingers and lips over a pack with no indices": (21095, "deck-antique", 0.68, EVEN_RATES),
    "cards carried back across": (21135, "deck-yellow", 0.68, EVEN_RATES),
    "a pack that is read before it is set down": (22159, "deck-antique", 0.68, EVEN_RATES),
    "a court that shows between a slide and a hand": (25036, "deck-antique", 0.69, ODD_RATES),
    "a bare pack on a black table": (25020, "deck-yellow", 0.69, ODD_RATES),
    "a palm that looks like an empty box": (26236, "webcam-enroll", 0.69, ODD_RATES),
    "a finger that looks like a slide": (25159, "deck-dim", 0.69, ODD_RATES),
    "a seven that looks like a three on its way out": (26107, "deck-antique", 0.69, ODD_RATES),
    "a pile that looks like a box under a glove": (30135, "webcam-enroll", 0.69, ODD_RATES),
    "a pale lid that looks like a border": (28092, "deck-dim", 0.69, ODD_RATES),
    "a seven behind a six, with no indices": (22012, "deck-antique", 0.68, EVEN_RATES),
}


@pytest.mark.parametrize(
    ("seed", "pack", "harshness", "rates"), HARD_CASES.values(), ids=HARD_CASES
)
def test_the_deal_is_followed_with_no_hold(samples, seed, pack, harshness, rates):
    tally = trial(seed, Ranges(harshness, [pack], rates))
    assert tally == {"cards read": 52, "deals with no hold": 1}
