import pytest

from faro_common.cards import PACK, card_named, is_court, order_named, parse_card, spoken
from faro_common.errors import InputError


def test_cards_are_named_as_people_type_them():
    assert {card_named(text) for text in ("TH", "10h", "10♥️", "H10", "Ten of Hearts")} == {"TH"}
    assert {card_named(text) for text in ("", "T", "11H", "THS")} == {None}


def test_an_order_is_four_suits_or_each_card_once():
    assert order_named("s h d c") == PACK
    assert order_named("CDHS")[12:14] == ("KC", "AD")
    assert order_named("ks, 10h") == ("KS", "TH")
    for order, cause in (("KS ks", "there twice"), ("SHD", "not a card")):
        with pytest.raises(InputError, match=cause):
            order_named(order)


def test_every_card_is_read_back_from_its_spoken_name():
    assert tuple(card_named(spoken(card)) for card in PACK) == PACK


def test_a_typed_rank_in_the_plural_is_not_taken_for_a_spade():
    with pytest.raises(InputError, match="not a card"):
        parse_card("kings")


def test_only_jacks_queens_and_kings_are_courts():
    assert [card for card in PACK[:13] if is_court(card)] == ["JS", "QS", "KS"]
