"""The published figures, from the product's own code."""

from collections import Counter
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import combinations_with_replacement, permutations
from math import comb, prod

import pytest

from faro_common.cards import PACK, RANKS
from faro_hw.game import odds
from faro_hw.game.deal import unseen_ranks
from faro_hw.game.rules import HouseRules
from faro_hw.game.settings import load_preset
from faro_hw.game.settling import call_offer, explain, turn_outcomes
from tests.support import FOSTER

STANDARD, FRONTIER = HouseRules(), load_preset("frontier")


def decided(chance):
    return chance.win + chance.lose + chance.doublet


def edge_until_decided(unseen, of_rank):
    """On a flat bet left until a turn decides it, where a bet on the hock is returned."""
    edge, still_open = Fraction(0), Fraction(1)
    for left in range(unseen, max(of_rank, 2) - 1, -2):
        chance = odds.flat_chances(left, of_rank)
        edge += still_open * chance.edge
        still_open *= 1 - decided(chance)
    return edge


def test_doublets_in_a_deal():
    chances = odds.doublet_distribution()
    assert sum(chances) == 1
    assert sum(count * chance for count, chance in enumerate(chances)) == Fraction(25, 17)
    first = [round(float(chance), 5) for chance in chances[:5]]
    assert first == [0.22307, 0.34128, 0.25447, 0.12302, 0.04327]


def test_the_banks_edge_on_a_flat_bet():
    for n in range(5, 52, 2):
        for k in range(5):
            assert odds.flat_chances(n, k).edge == Fraction(k * (k - 1), 2 * n * (n - 1))
    assert odds.flat_chances(49, 1).edge == 0
    assert odds.flat_chances(49, 2).edge / decided(odds.flat_chances(49, 2)) == Fraction(1, 190)


def test_a_first_turn_bet_left_until_decided():
    assert f"{float(edge_until_decided(51, 4)):.3%}" == "2.021%"
    assert f"{float(edge_until_decided(51, 3)):.3%}" == "1.501%"


@pytest.mark.parametrize(
    ("last", "preset", "edge"),
    [("29K", "standard", Fraction(1, 6)), ("29K", "generous", 0), ("558", "standard", 0)],
)
def test_the_edge_on_a_call_is_what_settling_every_order_gives(last, preset, edge):
    rules = load_preset(preset)
    dealt = [rank for rank in RANKS for _ in range(4 - last.count(rank))]
    orders = set(permutations(last))
    verdicts = [explain(f"call {' '.join(last)}", False, [*dealt, *o], 25, rules) for o in orders]
    assert -Fraction(sum(v.net(Decimal(1), rules) for v in verdicts)) / len(orders) == edge
    assert 1 - (Fraction(call_offer(dealt, rules)["odds"]) + 1) / len(orders) == edge


def test_how_often_each_kind_of_call_is_offered():
    hands, rules = Counter(), HouseRules(colour_call=True)
    for left in map(Counter, combinations_with_replacement(RANKS, 3)):
        dealt = list((Counter(RANKS * 4) - left).elements())
        hands[call_offer(dealt, rules)["kind"]] += prod(comb(4, n) for n in left.values())
    assert hands == {"call": 18304, "cat_hop": 3744, "colour": 52}


@pytest.mark.parametrize("seen", [1, 2, 31, 40, 49, 50])
def test_chances_are_what_settling_every_possible_turn_gives(seen):
    cards = FOSTER[:seen]
    published = odds.chances(cards, STANDARD)
    assert published["loser_showing"] == (seen % 2 == 0)
    futures = list(permutations(unseen_ranks(cards), 1 + seen % 2))
    for rank in "58QT":
        verdicts = [
            explain(rank, False, [*cards, *f], published["turn"], STANDARD) for f in futures
        ]
        results = [verdict.result for verdict in verdicts]
        gain = Fraction(sum(verdict.net(Decimal(1), STANDARD) for verdict in verdicts))
        assert published["ranks"][rank] == {
            "win": str(Fraction(results.count("won"), len(futures))),
            "lose": str(Fraction(results.count("lost"), len(futures))),
            "doublet": str(Fraction(results.count("half"), len(futures))),
            "edge": str(-gain / len(futures)),
        }


def test_no_chances_when_switched_off_or_no_turn_is_left():
    assert odds.chances(FOSTER[:9], replace(STANDARD, show_odds=False)) is None
    assert odds.chances(FOSTER[:51], STANDARD) is None
    assert odds.chances(FOSTER, STANDARD) is None


def test_the_result_of_each_kind_of_bet_on_a_turn():
    wins, loses = {"plain": "won", "coppered": "lost"}, {"plain": "lost", "coppered": "won"}
    assert turn_outcomes(FOSTER, 1, FRONTIER) == {
        "ranks": {"T": loses, "J": wins},
        "both_covered": "push",
        "high": wins,
        "odd": wins,
        "even": loses,
    }
    assert turn_outcomes(FOSTER[:51], 25, STANDARD) == {
        "ranks": {"5": {"plain": "half", "coppered": "half"}},
        "both_covered": "half",
        "high": {"plain": "push", "coppered": "push"},
        "call": {"kind": "cat_hop", "odds": "2", "loser": "5", "winner": "5"},
    }


def test_the_call_on_offer():
    three_kings = sorted(PACK, key=lambda card: card[0] == "K")
    assert call_offer(PACK[:49], STANDARD) == {"kind": "call", "odds": "4"}
    assert call_offer(PACK[:47], STANDARD) is None
    assert call_offer(three_kings[:49], STANDARD) is None
    assert call_offer(three_kings[:49], FRONTIER) == {"kind": "colour", "odds": "2"}
    assert turn_outcomes(three_kings, 25, FRONTIER)["call"]["winner"] == "red"
