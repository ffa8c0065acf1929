"""Whole deals at simulated tables that each hold a trap."""

import pytest

from benchmarks.deals import Ranges, trial


@pytest.mark.parametrize(
    ("seed", "pack"),
    [
        (21198, "deck-yellow"),
        (22059, "deck-yellow"),
        (21095, "deck-antique"),
    ],
    ids=[
        "tiles that pass for boxes",
        "a glove that leaves a corner of the box showing",
        "fingers and lips over a pack with no indices",
    ],
)
def test_the_deal_is_followed_with_no_hold(samples, seed, pack):
    tally = trial(seed, Ranges(0.68, [pack], (15, 24, 25, 30, 30)))
    assert tally == {"cards read": 52, "deals with no hold": 1}
