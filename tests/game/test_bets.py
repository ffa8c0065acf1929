from collections import Counter
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from faro_common.errors import InputError
from faro_hw.game.bets import parse_bet
from faro_hw.game.layout import PLACEMENTS
from faro_hw.game.money import can_be_made


@pytest.mark.parametrize(
    ("typed", "standard"),
    [
        ("10", "T"),
        (" k  q ", "Q K"),
        ("8,7,6", "6 7 8"),
        ("−8 6", "6 -8"),
        ("Ace", "A"),
        ("High Card", "high"),
        ("ODD", "odd"),
        ("Call 10-5-5", "call T 5 5"),
        ("call Red black RED", "call red black red"),
    ],
)
def test_notation_is_read_as_typed_and_written_one_way(typed, standard):
    assert parse_bet(typed).on == standard
    assert parse_bet(standard, True) == parse_bet(typed, True)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "on nothing"),
        ("11", "'11' is not a rank"),
        ("6-8", "dash"),
        ("6 - 8", "dash"),
        ("7 -7", "twice"),
        ("call 5 8", "three cards"),
        ("call red 5 5", "'red' is not a rank"),
        ("7 " * 100, "at most 120"),
    ],
)
def test_bad_notation_names_its_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        parse_bet(typed)


def covers(kind):
    return {"".join(placement.ranks) for placement in PLACEMENTS if placement.kind == kind}


def test_the_layout_has_every_placement():
    facing, in_rows = "AK 2Q 3J 4T 59 68", "A2 23 34 45 56 67 78 89 9T TJ JQ QK"
    assert covers("between") == {*facing.split(), *in_rows.split()}
    assert covers("flat") == set("A23456789TJQK")
    assert covers("behind") >= {"A23", "456", "567", "789", "JQK"}
    assert covers("corner") >= {"A3", "46", "57", "79", "8T", "JK"}
    assert covers("square") == {"A2QK", "23JQ", "34TJ", "459T", "5689"}
    assert covers("triangle") >= {"A2Q", "A2K", "AQK", "2QK"}
    assert covers("heeled") >= {"AQ", "2K", "69", "58"}
    assert covers("pot") == {"678"}
    assert Counter(placement.kind for placement in PLACEMENTS)["triangle"] == 20


def test_each_placement_has_its_own_name_and_point_on_the_grid():
    assert len({p.name for p in PLACEMENTS}) == len(PLACEMENTS)
    assert len({(p.x, p.y) for p in PLACEMENTS}) == len(PLACEMENTS)
    assert all(0 < p.x < 28 and 0 < p.y < 16 for p in PLACEMENTS)


def test_which_stakes_the_checks_can_make():
    checks = [Decimal(2), Decimal(5)]
    assert [n for n in range(1, 12) if not can_be_made(Decimal(n), checks)] == [1, 3]
    assert not can_be_made(Decimal("4.50"), checks)


@given(st.sets(st.integers(1, 14), min_size=1, max_size=3))
def test_the_checks_make_exactly_the_stakes_that_stacking_them_reaches(quarters):
    reached = {0}
    for stake in range(1, 220):
        if any(stake - check in reached for check in quarters):
            reached.add(stake)
        checks = [Decimal(check) / 4 for check in quarters]
        assert can_be_made(Decimal(stake) / 4, checks) == (stake in reached)
