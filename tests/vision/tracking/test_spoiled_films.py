"""Stretches of the sample films, spoiled in ways that can hide a pull from the inspector."""

import pytest

from benchmarks.bad_frames import FAULTS, trial

HARD_CASES = {
    "a bleached face": ("flash", 5058),
    "a bleached face that looks like a slide": ("flash", 20054),
    "a soda that is half hidden": ("finger", 21176),
    "a soda in deep shadow that looks like the next card": ("shadow", 21054),
    "two pulls that are only guessed at": ("finger", 21628),
    "a false floor": ("flash", 6033),
    "a pile that looks like the box": ("flash", 8019),
    "the same, after a bleached face": ("flash", 11002),
    "an unseen slide": ("shadow", 9027),
    "a face that looks like a stopped card": ("shadow", 17018),
    "a soda that is never clear": ("finger", 14048),
    "a face that is half hidden from first to last": ("finger", 18040),
    "a freeze from the empty box to the first pull": ("stuck", 18012),
    "a freeze under the hand that loads the pack": ("stuck", 18030),
    "a half hidden face that looks like a slide": ("finger", 19238),
    "a freeze with a card nearly out": ("stuck", 13010),
    "a freeze that ends on a similar card": ("stuck", 14049),
}


@pytest.mark.parametrize(("fault", "seed"), HARD_CASES.values(), ids=HARD_CASES)
def test_no_card_is_lost_without_a_hold(samples, fault, seed):
    assert trial(seed, FAULTS[fault]) in ("followed", "held")
