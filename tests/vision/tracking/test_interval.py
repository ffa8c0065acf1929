"""Intervals written as words: a slide's share with the sign of its side, or a state's name."""

import pytest

from vision.locating.inspector import State
from vision.tracking.interval import Interval, IntervalKind, Span

PERIOD_S = 1 / 15


def interval_of(words):
    """A slide that ends in ~ leaves the table showing in the window."""
    interval = Interval(0.0, blind_s=0.4, pull_s=0.1)
    for frame, word in enumerate(words.split(), 1):
        at_s = frame * PERIOD_S
        span = Span(State.SLIDING, at_s, at_s, PERIOD_S, certain=True)
        if word.isalpha():
            span.state = State[word.upper()]
            span.run = frame if word in ("seated", "empty") else None
        else:
            slide = float(word.rstrip("~"))
            span.slide, span.filled = abs(slide), not word.endswith("~")
            span.side = (slide > 0.25) - (slide < -0.25)
        interval.add(span)
    return interval


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("0.1 0.4 0.7 seated", IntervalKind.LEFT),
        ("0.1 0.45 seated", IntervalKind.LEFT),
        ("0.1 0.4 0.6 0.4 0.1 seated", IntervalKind.SLID),
        ("0.2 0.35 0.2 0.5 seated", IntervalKind.SLID),
        ("0.2 0.5 0.8 0.5 0.1 -0.7 seated", IntervalKind.LEFT),
        ("0.2 0.5 0.8 sliding 0.5 0.1 -0.4 seated", IntervalKind.LEFT),
        ("0.2 0.5 0.8 0.1 0.2 0.7 seated", IntervalKind.SLID_THEN_GAP),
        ("0.2 0.4 covered covered covered seated", IntervalKind.LEFT),
        ("0.2 0.5" + " covered" * 8 + " seated", IntervalKind.SLID_THEN_GAP),
        ("0.2 0.4~ 0.5~ 0.4~ 0.5~ 0.4~ 0.5~ 0.4~ 0.7 seated", IntervalKind.SLID_THEN_GAP),
        ("0.2 0.3~ 0.4~ 0.5~ 0.6~ 0.7~ 0.8~ 0.9~ empty", IntervalKind.LEFT),
        ("sliding " * 8 + "seated", IntervalKind.GAP),
    ],
    ids=[
        "a pull",
        "a pull of which only the start shows",
        "a push and back",
        "a push and back that ends in an uncertain frame",
        "a pull, then the card carried back across",
        "the same, slowly",
        "two pulls",
        "a hand over the end of a pull",
        "a hand for long enough to hide another",
        "a pack that is half out of the watched place",
        "the last card",
        "the whole pack on the move",
    ],
)
def test_what_an_interval_shows(words, kind):
    assert interval_of(words).kind(third_faces=(), loading=False) is kind


def test_one_uncertain_frame_does_not_make_a_push_a_pull():
    assert not interval_of("0.2 0.37 0.2 0.55 seated").card_left
    assert interval_of("0.2 0.37 0.2 0.55 0.7 seated").card_left


def test_one_uncertain_frame_does_not_make_a_pull_a_card_laid_on():
    interval = interval_of("0.75 0.2 0.4 0.55 0.7 seated")
    interval.spans[0].certain = False
    assert not interval.slid_in


def test_a_card_laid_on_comes_from_further_out_than_it_ever_goes():
    assert interval_of("0.8 0.5 0.2 seated").slid_in
    assert not interval_of("0.3 0.5 seated 0.2 seated").slid_in
