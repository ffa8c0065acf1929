import pytest

from faro_common.cards import PACK, parse_card
from faro_common.errors import InputError
from faro_hw.game import deal
from tests.support import FOSTER


def test_fosters_deal_gives_fosters_tab():
    printed = "0010 0111 0011 1000 00X 1111 0110 110- 0101 0000 1110 .010 1011"
    assert deal.tab(FOSTER) == dict(zip("A23456789TJQK", printed.split(), strict=True))


def test_a_whole_deal_has_25_turns_between_soda_and_hock():
    turns = deal.turns(FOSTER)
    assert (len(turns), turns[0], turns[-1]) == (
        25,
        deal.Turn(1, "T", "J"),
        deal.Turn(25, "5", "5"),
    )
    assert [deal.role_at(p) for p in (1, 2, 51, 52)] == ["soda", "loser", "winner", "hock"]


def test_two_doublets_of_a_rank_take_a_mark_each():
    assert deal.tab(["K", "5", "5", "5", "5"])["5"] == "XX"


def test_a_winner_and_the_next_loser_are_no_doublet():
    assert deal.tab(["K", "2", "5", "5", "3"])["5"] == "10"


def test_the_last_three_ranks_come_ace_low():
    assert deal.unseen_ranks(FOSTER[:49]) == ["5", "5", "8"]


def test_missing_names_a_suit_only_where_it_is_known():
    assert deal.missing(PACK[1:]) == ["AS"]
    assert deal.missing(FOSTER[:51]) == ["8"]


@pytest.mark.parametrize(
    ("seen", "card", "repeats"),
    [(["7H"], "7H", True), (["7"], "7", False), (["7"], "7H", False), (["7"] * 4, "7H", True)],
)
def test_a_card_repeats_by_name_or_as_a_fifth(seen, card, repeats):
    assert deal.repeats(seen, card) is repeats


@pytest.mark.parametrize("typed", ["TH", "th", "10h", "10♥", " 10♥\ufe0f "])
def test_cards_are_read_as_people_type_them(typed):
    assert parse_card(typed) == "TH"


@pytest.mark.parametrize("typed", ["", "1", "11H", "TX", "THH"])
def test_other_text_is_no_card(typed):
    with pytest.raises(InputError, match="not a card"):
        parse_card(typed)
