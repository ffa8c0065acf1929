"""What holds a deal by camera, and each way to carry on."""

import pytest

from faro_common.errors import InputError
from faro_hw.records.format.commands import Correct, Key
from faro_hw.table.decide import MAX_WAITING
from tests.table.bench import EMPTY, SUPERVISOR, UNKNOWN, shuffled
from vision.sightings import Transition

PACK = shuffled()


def test_cards_dealt_during_a_hold_are_applied_in_order_up_to_the_next_hold(table):
    table.deal([*PACK[:4], UNKNOWN, *PACK[4:7], PACK[1], PACK[7]])
    assert (table.alerts, list(table.state.deal.cards)) == (["unreadable_card"], PACK[:4])
    assert table.events[-1]["type"] == "alert"
    table.restart()
    table.resolve("no_card")
    assert (table.alerts, list(table.state.deal.cards)) == (["duplicate_card"], PACK[:7])
    assert table.events_of("alert_cleared")[0]["alert"] == table.events_of("alert")[0]["seq"]
    table.resolve("no_card")
    assert list(table.state.deal.cards) == PACK[:8]


def test_an_unread_card_is_named_and_keeps_its_picture(table):
    table.deal([*PACK[:2], UNKNOWN])
    picture = table.state.alerts[0].sighting.picture
    with pytest.raises(InputError, match="already shown"):
        table.resolve("name_card", PACK[0])
    table.resolve("name_card", PACK[2])
    assert (table.state.deal.counted[2].picture, table.events_of("card")[2]["source"]) == (
        picture,
        "operator",
    )
    table.cover(UNKNOWN)
    table.show(PACK[2], Transition.UNMOVED)
    assert (table.alerts, list(table.state.deal.cards)) == ([], PACK[:3])


def test_a_named_card_that_the_camera_then_reads_otherwise_is_not_counted_as_the_next(table):
    table.deal([*PACK[:2], UNKNOWN])
    table.resolve("name_card", PACK[2])
    table.show(PACK[3], Transition.UNMOVED)
    assert (table.alerts, len(table.state.deal.cards)) == (["gap"], 3)


def test_glare_on_a_counted_card_raises_nothing(table):
    table.deal(PACK[:3])
    table.show(UNKNOWN, Transition.UNMOVED)
    table.show(PACK[2], Transition.UNMOVED)
    table.pull(PACK[3])
    assert (table.events_of("alert"), list(table.state.deal.cards)) == ([], PACK[:4])


def test_the_last_card_of_the_pack_is_not_filled_in(table):
    table.deal([*PACK[:51], UNKNOWN])
    assert (table.alerts, len(table.state.deal.cards)) == (["unreadable_card"], 51)


def test_a_duplicate_can_be_resolved_by_correcting_the_earlier_card(table):
    table.deal([*PACK[:5], PACK[1]])
    with pytest.raises(InputError, match="supervisor"):
        table.resolve("earlier_wrong", PACK[9])
    table.resolve("earlier_wrong", PACK[9], operator=SUPERVISOR)
    correction, cleared, turn, card = table.events[-4:]
    assert (correction["position"], correction["after"], correction["operator"]) == (2, PACK[9], 2)
    assert (cleared["type"], turn["loser"], turn["revised"]) == ("alert_cleared", PACK[9], True)
    assert (card["card"], card["position"]) == (PACK[1], 6)


def test_an_identical_card_after_a_pull_is_a_duplicate_and_not_a_push_back(table):
    table.deal(PACK[:3])
    table.show(PACK[2], Transition.PUSHED_BACK)
    assert table.alerts == []
    table.show(PACK[2], Transition.PULLED)
    assert table.alerts == ["duplicate_card"]


def test_a_fifth_of_a_rank_holds(table):
    table.presence("camera", False)
    for rank in "7777K":
        table.do(Key(card=rank))
    table.presence("camera", True)
    table.show("7H")
    table.resolve("carry_on")
    assert table.alerts == ["duplicate_card"]
    with pytest.raises(InputError, match="which earlier seven"):
        table.resolve("earlier_wrong", "8", operator=SUPERVISOR)
    table.resolve("earlier_wrong", "8", operator=SUPERVISOR, position=2)
    assert table.state.deal.cards == ("7", "8", "7", "7", "K", "7H")


def test_a_card_pushed_back_over_the_next_counts_neither_twice(table):
    table.deal(PACK[:4])
    table.show(PACK[2], Transition.CHANGED)
    table.resolve("pushed_back")
    table.pull_each(PACK[3:5])
    assert (table.alerts, list(table.state.deal.cards)) == ([], PACK[:5])


def test_the_same_card_after_a_cover_raises_nothing_and_counting_goes_on(table):
    table.deal(PACK[:3])
    table.cover(PACK[2], seconds=5)
    table.show(PACK[3], Transition.CHANGED)
    assert (table.events_of("alert"), list(table.state.deal.cards)) == ([], PACK[:4])


@pytest.mark.parametrize(
    ("remedy", "cards", "counted"),
    [
        ("carry_on", [], [PACK[5]]),
        ("missed_cards", PACK[3:5], PACK[3:6]),
        ("missed_cards", PACK[3:6], PACK[3:6]),
        ("name_card", [PACK[9]], [PACK[9]]),
        ("no_card", [], []),
    ],
)
def test_each_way_out_of_a_gap(table, remedy, cards, counted):
    table.deal(PACK[:3])
    table.cover(PACK[5])
    assert table.alerts == ["gap"]
    table.resolve(remedy, *cards)
    assert (table.alerts, list(table.state.deal.cards)) == ([], PACK[:3] + counted)


def test_a_card_that_the_camera_skipped_is_a_gap(table):
    table.deal(PACK[:3])
    table.show(PACK[4], Transition.INTERRUPTED)
    assert (table.alerts, list(table.state.deal.cards)) == (["gap"], PACK[:3])


def test_a_box_found_empty_after_a_blind_spell_is_a_gap_before_it_is_short(table):
    table.deal(PACK[:50])
    table.cover(EMPTY)
    assert table.alerts == ["gap"]
    with pytest.raises(InputError, match="no room"):
        table.resolve("missed_cards", *PACK[50:], "A")
    table.resolve("missed_cards", *PACK[50:])
    assert table.events[-1]["outcome"] == "complete"


@pytest.mark.parametrize("interruption", ["restart", "camera lost"])
def test_another_face_after_a_break_is_a_gap(table, interruption):
    table.deal(PACK[:3])
    if interruption == "restart":
        table.restart()
    else:
        table.presence("camera", False)
        assert (table.alerts, table.public.phase) == (["camera_lost"], "dealing")
        table.presence("camera", True)
    table.show(PACK[3])
    assert table.alerts == ["gap"]


def test_a_correction_during_a_hold_publishes_its_turn_only_afterwards(table):
    table.deal([*PACK[:3], UNKNOWN])
    table.do(Correct(change="replace", position=2, card=PACK[9], reason="misread"), SUPERVISOR)
    assert table.events[-1]["type"] == "correction"
    table.resolve("no_card")
    assert table.events[-1]["loser"] == PACK[9]


def test_a_loser_left_in_the_window_warns_once_without_holding(table):
    table.deal(PACK[:3])
    table.advance(60)
    table.pull(PACK[3])
    table.advance(5)
    table.cover(PACK[3])
    assert table.alerts == []
    table.advance(4)
    table.advance(60)
    assert [(e["code"], e["holds"]) for e in table.events_of("alert")] == [("out_of_step", False)]
    table.pull(PACK[4])
    assert (table.alerts, len(table.state.deal.cards)) == ([], 5)


def test_a_remedy_that_does_not_fit_is_refused(table):
    table.deal([*PACK[:2], UNKNOWN])
    with pytest.raises(InputError, match="name_card, no_card"):
        table.resolve("carry_on")


def test_a_hold_left_for_hours_keeps_a_bounded_state_and_ends_in_a_gap(table):
    table.deal([*PACK[:3], UNKNOWN, PACK[3]])
    for _ in range(MAX_WAITING + 5):
        table.show(PACK[3])
    table.pull(PACK[9])
    assert len(table.state.sensors.waiting) <= MAX_WAITING + 1
    table.resolve("no_card")
    assert (table.alerts, list(table.state.deal.cards)) == (["gap"], PACK[:4])
