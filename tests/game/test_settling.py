"""Each rule of settling, and each house rule, with its literal amounts."""

from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from faro_common.cards import PACK, RANKS
from faro_common.errors import InputError
from faro_hw.game.bets import parse_bet
from faro_hw.game.layout import PLACEMENTS
from faro_hw.game.settings import RulesSettings, load_preset
from faro_hw.game.settling import explain
from faro_hw.settle.wagers import Wager, play_out
from tests.support import FOSTER

STANDARD, FRONTIER, GENEROUS = map(load_preset, ("standard", "frontier", "generous"))


def house(**overrides):
    return RulesSettings(**overrides).resolve()


def ending_with(last_three):
    """A whole pack whose last three cards are these."""
    last = last_three.split()
    return [card for card in PACK if card not in last] + last


def pays(on, cards, rules=STANDARD, *, stake="5", copper=False, turn=1, until=None, outcome=None):
    cards = cards.split() if isinstance(cards, str) else cards
    wager = Wager("Ann", parse_bet(on, copper), Decimal(stake), turn, until)
    played = play_out(wager, cards, rules, outcome)
    return f"{played.verdict.result} {played.net}"


@pytest.mark.parametrize(
    ("on", "cards", "plain", "coppered"),
    [
        ("7", "Q 7 K", "lost -5.00", "won 5.00"),
        ("K", "Q 7 K", "won 5.00", "lost -5.00"),
        ("6 7 8", "Q 2 8", "won 5.00", "lost -5.00"),
        ("6 7 8", "Q 6 2", "lost -5.00", "won 5.00"),
        ("Q", "Q 7 K", "open 0.00", "open 0.00"),
        ("7", "Q 7", "open 0.00", "open 0.00"),
        ("7", "Q 7 7", "half -2.50", "half -2.50"),
        ("6 -8", "Q 8 8", "half -2.50", "half -2.50"),
        ("6 7", "Q 6 7", "half -2.50", "half -2.50"),
        ("6 -8", "Q 8 6", "won 5.00", "lost -5.00"),
        ("6 -8", "Q 6 8", "lost -5.00", "won 5.00"),
        ("6 -8", "Q 8 2", "won 5.00", "lost -5.00"),
        ("6 -8 -9", "Q 8 9", "half -2.50", "half -2.50"),
        ("high", "Q 2 K", "won 5.00", "lost -5.00"),
        ("high", "Q 2 A", "lost -5.00", "won 5.00"),
        ("high", "Q 9 9", "push 0.00", "push 0.00"),
        ("odd", "Q 2 3", "refused 0.00", "refused 0.00"),
        ("even", "Q 2 3", "refused 0.00", "refused 0.00"),
    ],
)
def test_a_turn_under_standard_rules(on, cards, plain, coppered):
    assert pays(on, cards) == plain
    assert pays(on, cards, copper=True) == coppered


@pytest.mark.parametrize(
    ("on", "cards", "paid"),
    [
        ("6 7", "Q 6 7", "push 0.00"),
        ("6 7", "Q 7 7", "half -2.50"),
        ("high", "Q 9 9", "push 0.00"),
        ("odd", "Q 3 K", "push 0.00"),
        ("even", "Q 2 Q", "push 0.00"),
        ("odd", "Q 2 A", "won 5.00"),
        ("odd", "Q J 2", "lost -5.00"),
        ("odd", "Q 4 K", "won 5.00"),
        ("odd", "Q 2 4", "open 0.00"),
        ("even", "Q K Q", "won 5.00"),
        ("odd", "Q 3 3", "half -2.50"),
        ("even", "Q 3 3", "open 0.00"),
    ],
)
def test_a_turn_under_frontier_rules(on, cards, paid):
    assert pays(on, cards, FRONTIER) == paid


@pytest.mark.parametrize("placement", [p for p in PLACEMENTS if p.ranks], ids=lambda p: p.kind)
def test_every_placement_wins_or_loses_its_whole_stake_on_each_rank_it_covers(placement):
    other = next(rank for rank in RANKS if rank not in placement.ranks)
    for rank in placement.ranks:
        assert pays(placement.on, ["Q", other, rank], FRONTIER) == "won 5.00"
        assert pays(placement.on, ["Q", rank, other], FRONTIER) == "lost -5.00"
        assert pays(placement.on, ["Q", rank, rank], FRONTIER) == "half -2.50"


def test_odd_covering_both_cards_is_a_push_even_where_a_split_loses_half():
    assert pays("odd", "Q 3 5", house(odd_even=True)) == "push 0.00"
    assert pays("3 5", "Q 3 5", house(odd_even=True)) == "half -2.50"


def test_a_house_may_take_half_of_high_card_on_a_doublet():
    assert pays("high", "Q 9 9", house(high_card_doublet="half")) == "half -2.50"


@pytest.mark.parametrize(
    ("unit", "stake", "paid"),
    [
        ("0.01", "0.05", "half -0.02"),
        ("0.01", "2.50", "half -1.25"),
        ("smallest_check", "2.50", "half -1.00"),
        ("smallest_check", "0.50", "half 0.00"),
    ],
)
def test_the_banks_half_is_rounded_down(unit, stake, paid):
    assert pays("7", "Q 7 7", house(rounding_unit=unit), stake=stake) == paid


@pytest.mark.parametrize(
    ("on", "last", "rules", "paid"),
    [
        ("call 2 9 K", "2H 9S KD", STANDARD, "won 20.00"),
        ("call 2 9 K", "2H 9S KD", FRONTIER, "won 20.00"),
        ("call 2 9 K", "2H 9S KD", GENEROUS, "won 25.00"),
        ("call 2 9 K", "2H 9S KD", house(call_odds="4.5"), "won 22.50"),
        ("call 2 K 9", "2H 9S KD", STANDARD, "lost -5.00"),
        ("call 2 9 Q", "2H 9S KD", STANDARD, "refused 0.00"),
        ("call red black red", "2H 9S KD", FRONTIER, "refused 0.00"),
        ("call 5 5 8", "5H 5S 8D", STANDARD, "won 10.00"),
        ("call 5 5 8", "5H 5S 8D", FRONTIER, "won 10.00"),
        ("call 5 5 8", "5H 5S 8D", GENEROUS, "won 10.00"),
        ("call 5 5 8", "5H 5S 8D", house(cat_hop_odds=1), "won 5.00"),
        ("call 5 8 5", "5H 5S 8D", STANDARD, "lost -5.00"),
        ("call 5 5 5", "5H 5S 5D", STANDARD, "refused 0.00"),
        ("call red black red", "5H 5S 5D", STANDARD, "refused 0.00"),
        ("call 5 5 5", "5H 5S 5D", FRONTIER, "refused 0.00"),
        ("call red black red", "5H 5S 5D", FRONTIER, "won 10.00"),
        ("call red red black", "5H 5S 5D", FRONTIER, "lost -5.00"),
        ("call red black black", "5H 5S 5D", FRONTIER, "refused 0.00"),
        ("call red red red", "5H 5S 5D", FRONTIER, "refused 0.00"),
    ],
)
def test_calling_the_turn(on, last, rules, paid):
    assert pays(on, ending_with(last), rules, turn=25) == paid
    assert pays(on, ending_with(last)[:51], rules, turn=25) == paid


def test_a_call_is_taken_only_after_turn_24_and_never_coppered():
    assert pays("call 5 5 8", FOSTER, turn=24) == "refused 0.00"
    assert pays("call 5 5 8", FOSTER, turn=25, copper=True) == "refused 0.00"
    assert pays("call 5 5 8", FOSTER[:50], turn=25) == "open 0.00"


def test_a_colour_call_is_never_settled_on_a_guessed_suit():
    cards = ending_with("5H 5S 5D")
    assert pays("call red black red", [c[0] for c in cards], FRONTIER, turn=25) == "open 0.00"
    keyed = [card[0] for card in cards]
    assert (
        pays("call red red black", keyed, FRONTIER, turn=25, outcome="complete") == "returned 0.00"
    )
    fourth_keyed = ["5" if card == "5C" else card for card in cards]
    assert pays("call red black black", fourth_keyed[:51], FRONTIER, turn=25) == "open 0.00"
    assert pays("call red black black", fourth_keyed, FRONTIER, turn=25) == "lost -5.00"
    assert pays("call red black red", fourth_keyed, FRONTIER, turn=25) == "won 10.00"


def test_a_bet_on_the_hock():
    assert pays("8", FOSTER, turn=25) == "returned 0.00"
    assert pays("8", FOSTER, FRONTIER, turn=25) == "returned 0.00"
    assert pays("8", FOSTER, house(hock="bank"), turn=25) == "lost -5.00"
    assert pays("8", FOSTER, house(hock="bank"), turn=25, copper=True) == "lost -5.00"
    assert pays("8", FOSTER, house(hock="bank"), turn=25, until=25) == "returned 0.00"
    assert pays("8", FOSTER[:51], house(hock="bank"), turn=25) == "open 0.00"


def test_a_bet_on_dead_ranks_only_is_refused():
    assert pays("7", "7 7 2 7 7 3 4", turn=3) == "refused 0.00"
    assert pays("7 4", "7 7 2 7 7 3 4", turn=3) == "won 5.00"
    assert pays("7", "7 7 2 7 7 3 4", turn=2) == "half -2.50"


def test_a_bet_stays_until_decided_or_through_its_last_turn():
    assert pays("A", FOSTER) == "lost -5.00"
    assert pays("A", FOSTER, until=3) == "lost -5.00"
    assert pays("A", FOSTER, until=2) == "returned 0.00"


@pytest.mark.parametrize("outcome", ["short", "abandoned", "void"])
def test_an_early_end_returns_open_stakes_and_leaves_paid_turns(outcome):
    assert pays("2", "Q 7 K 2", outcome=outcome) == "returned 0.00"
    assert pays("K", "Q 7 K 2", outcome=outcome) == "won 5.00"


@pytest.mark.parametrize(
    ("on", "turn", "words"),
    [
        ("T", 1, "The ten lost and was played to win"),
        ("T J", 1, "both are covered"),
        ("5", 25, "doublet"),
        ("high", 1, "winning jack is higher than the losing ten"),
        ("call 5 5 8", 25, "2 to 1"),
        ("A K", 25, "every ace and king is out"),
    ],
)
def test_an_explanation_names_the_rule(on, turn, words):
    assert words in explain(on, False, FOSTER, turn, STANDARD).reason


def test_an_explanation_needs_a_turn_that_has_been_dealt():
    assert explain("7", False, FOSTER[:4], 2, STANDARD).result == "open"
    with pytest.raises(InputError, match="no turn 26"):
        explain("7", False, FOSTER, 26, STANDARD)


heeled = st.dictionaries(st.sampled_from(RANKS), st.sampled_from(["", "-"]), min_size=1).map(
    lambda signs: " ".join(sign + rank for rank, sign in signs.items())
)


@given(
    cards=st.permutations(PACK),
    on=st.sampled_from([placement.on for placement in PLACEMENTS]) | heeled,
    rules=st.sampled_from([STANDARD, FRONTIER, replace(FRONTIER, high_card_doublet="half")]),
    cents=st.integers(1, 10_000),
)
def test_a_copper_mirrors_an_open_bet_except_where_half_is_lost(cards, on, rules, cents):
    stake = Decimal(cents) / 100
    for turn in range(1, 26):
        plain, coppered = (explain(on, copper, cards, turn, rules) for copper in (False, True))
        assert coppered.result == {"won": "lost", "lost": "won"}.get(plain.result, plain.result)
        mirror = 1 if plain.result == "half" else -1
        assert coppered.net(stake, rules) == mirror * plain.net(stake, rules)
