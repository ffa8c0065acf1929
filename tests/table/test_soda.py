"""The soda is never guessed."""

import pytest

from faro_common.errors import InputError
from faro_hw.records.format.commands import Key, NewDeal
from tests.table.bench import EMPTY, UNKNOWN, shuffled
from vision.sightings import Transition

PACK = shuffled()


def load_in_a_gap(table, face=PACK[2]):
    table.show(EMPTY, Transition.FOUND)
    table.show(face, Transition.GAP)
    table.advance(0.5)


def asks_for_the_soda(table):
    return (table.alerts, table.state.deal.cards, table.state.deal.is_open) == (["gap"], (), True)


def test_a_doubtful_soda_is_ready_and_its_deal_starts_held_before_any_card(table):
    load_in_a_gap(table, "7H")
    assert (table.public.phase, table.public.cards, table.events) == ("ready", ["7H"], [])
    table.pull("2C")
    assert [event["type"] for event in table.events] == ["deal_started", "alert"]
    assert table.events[-1]["message"].endswith("Is the seven of hearts the soda?")


@pytest.mark.parametrize(
    ("remedy", "cards", "counted"),
    [
        ("carry_on", [], PACK[2:5]),
        ("missed_cards", PACK[:2], PACK[:5]),
        ("missed_cards", PACK[:3], PACK[:5]),
        ("name_card", [PACK[9]], [PACK[9], *PACK[3:5]]),
        ("no_card", [], PACK[3:5]),
    ],
)
def test_each_answer_about_the_soda(table, remedy, cards, counted):
    load_in_a_gap(table)
    table.pull_each(PACK[3:5])
    table.restart()
    table.resolve(remedy, *cards)
    assert (table.alerts, list(table.state.deal.cards)) == ([], counted)


@pytest.mark.parametrize("transition", [Transition.FOUND, Transition.LOADED, Transition.GAP])
def test_on_a_fresh_log_only_a_gap_casts_doubt(table, transition):
    table.show(PACK[0], transition)
    table.pull(PACK[1])
    assert asks_for_the_soda(table) == (transition is Transition.GAP)


@pytest.mark.parametrize("transition", ["UNMOVED", "PUSHED_BACK", "RETURNED", "COVERED"])
@pytest.mark.parametrize("first", [PACK[2], UNKNOWN])
def test_the_doubt_lasts_whatever_is_done_to_the_pack(table, first, transition):
    load_in_a_gap(table, first)
    table.show(PACK[7 if transition == "COVERED" else 2], Transition[transition])
    table.restart()
    table.show(table.state.deal.ready.card, Transition.FOUND)
    assert table.events == []
    table.pull(PACK[8])
    assert asks_for_the_soda(table)


@pytest.mark.parametrize("first", [PACK[2], UNKNOWN])
def test_a_pile_that_is_seen_later_casts_doubt_on_a_ready_pack(table, first):
    table.show(first, Transition.FOUND)
    table.show(first, Transition.DOUBTED)
    table.restart()
    table.show(first, Transition.FOUND)
    table.pull(PACK[3])
    assert asks_for_the_soda(table)


def test_piles_cast_no_doubt_on_a_deal_that_goes_on_after_a_restart(table):
    table.deal(PACK[:4])
    table.restart()
    table.show(PACK[3], Transition.FOUND)
    table.show(PACK[3], Transition.DOUBTED)
    table.pull(PACK[4])
    assert (list(table.state.deal.cards), table.state.held) == (PACK[:5], False)


def test_the_doubt_goes_when_the_box_is_seen_empty(table):
    load_in_a_gap(table)
    table.cover(EMPTY)
    table.deal(PACK[:2])
    assert list(table.state.deal.cards) == PACK[:2]


@pytest.mark.parametrize("interruption", ["restart", "lost", "unusable"])
@pytest.mark.parametrize("known", [EMPTY, PACK[0], PACK[2]], ids=["empty", "another", "the same"])
def test_a_face_after_a_break_is_doubted_unless_the_log_knew_it(table, interruption, known):
    table.show(known, Transition.FOUND)
    if interruption == "restart":
        table.restart()
    elif interruption == "lost":
        table.presence("camera", False)
        table.presence("camera", True)
    else:
        table.unusable("It is dark.")
        table.unusable(None)
    table.show(PACK[2], Transition.FOUND)
    table.pull(PACK[3])
    assert asks_for_the_soda(table) == (known != PACK[2])


def test_a_pack_that_is_seen_to_be_laid_down_after_a_restart_is_not_doubted(table):
    table.deal(PACK)
    table.restart()
    table.show(PACK[0], Transition.LOADED)
    table.pull(PACK[1])
    assert list(table.state.deal.cards) == PACK[:2]


def test_pulls_from_a_ready_pack_in_a_gap_are_asked_for(table):
    table.load(PACK[0])
    table.show(PACK[2], Transition.GAP)
    table.pull(PACK[3])
    table.resolve("missed_cards", *PACK[:2])
    assert list(table.state.deal.cards) == PACK[:4]


def test_a_face_that_a_pull_uncovers_with_no_pack_ready_is_doubted(table):
    table.deal(PACK)
    table.cover(PACK[-1])
    table.show(PACK[-1], Transition.PUSHED_BACK)
    table.pull_each(PACK[1:3])
    assert asks_for_the_soda(table)


@pytest.mark.parametrize("pressed", ["before", "after"])
def test_new_deal_also_asks_about_a_doubtful_soda(table, pressed):
    if pressed == "before":
        table.do(NewDeal())
    load_in_a_gap(table)
    if pressed == "after":
        table.do(NewDeal())
    assert asks_for_the_soda(table)


def test_a_dismissed_soda_is_not_counted_when_it_shows_again(table):
    load_in_a_gap(table)
    table.do(NewDeal())
    table.resolve("no_card")
    table.cover(PACK[2])
    assert table.state.deal.cards == ()


def test_a_key_does_not_count_a_doubtful_soda(table):
    load_in_a_gap(table)
    table.presence("camera", False)
    with pytest.raises(InputError, match="soda is in doubt"):
        table.do(Key(card=PACK[3]))


def test_a_gap_over_a_ready_pack_is_a_cut_if_the_box_reported_no_pull(boxed):
    boxed.load(PACK[9])
    boxed.show(PACK[0], Transition.GAP)
    boxed.advance(0.5)
    boxed.pull(PACK[1])
    assert (boxed.alerts, list(boxed.state.deal.cards)) == ([], PACK[:2])


def test_one_reported_pull_from_a_ready_pack_counts_despite_a_gap(boxed):
    boxed.load(PACK[0])
    boxed.see_motion()
    boxed.report_pull()
    boxed.show(PACK[1], Transition.GAP)
    assert (boxed.alerts, list(boxed.state.deal.cards)) == ([], PACK[:2])


def test_a_pack_loaded_in_a_gap_is_doubted_even_with_a_box(boxed):
    load_in_a_gap(boxed)
    boxed.pull(PACK[3])
    assert asks_for_the_soda(boxed)
    boxed.resolve("carry_on")
    assert (boxed.alerts, list(boxed.state.deal.cards)) == ([], PACK[2:4])


def test_a_pull_reported_long_before_the_first_sighting_is_not_forgotten(boxed):
    boxed.show(EMPTY, Transition.FOUND)
    boxed.advance(5)
    boxed.see_motion()
    boxed.report_pull()
    boxed.advance(60)
    boxed.show(PACK[1], Transition.LOADED)
    assert asks_for_the_soda(boxed)
