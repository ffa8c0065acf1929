"""Stretches of the sample films, spoiled in ways that can hide a pull from the inspector."""

import pytest

from benchmarks.bad_frames import FAULTS, trial


@pytest.mark.parametrize(
    ("fault", "seed"),
    [
        ("flash", 5058),
        ("flash", 6033),
        ("flash", 8019),
        ("flash", 11002),
        ("shadow", 9027),
        ("stuck", 13010),
    ],
    ids=[
        "a bleached face",
        "a false floor",
        "a pile that passes for the box",
        "the same, after a bleached face",
        "an unseen slide",
        "a freeze with a card nearly out",
    ],
)
def test_no_card_is_lost_without_a_hold(samples, fault, seed):
    assert trial(seed, FAULTS[fault]) in ("followed", "held")
