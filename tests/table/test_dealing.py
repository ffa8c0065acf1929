"""How a deal starts, runs and ends by camera."""

import pytest

from faro_common.errors import InputError
from faro_hw.records.format.commands import EndDeal, NewDeal, SetMode, Void
from tests.table.bench import EMPTY, SUPERVISOR, UNKNOWN, shuffled
from vision.sightings import Transition

PACK = shuffled()


def test_a_whole_deal_gives_its_events_in_order(table):
    table.show(EMPTY)
    table.deal(PACK)

    turns = ["card", "card", "turn"]
    assert [event["type"] for event in table.events] == [
        *["deal_started", "card", *turns * 24, "last_turn", *turns, "card", "deal_ended"]
    ]
    assert [event["seq"] for event in table.events] == list(range(1, 81))
    cards = table.events_of("card")
    assert [event["card"] for event in cards] == PACK
    assert [event["role"] for event in cards] == ["soda", *["loser", "winner"] * 25, "hock"]
    assert [(t["loser"], t["winner"]) for t in table.events_of("turn")] == [
        (PACK[index], PACK[index + 1]) for index in range(1, 51, 2)
    ]
    ranks = sorted((card[0] for card in PACK[49:]), key="A23456789TJQK".index)
    assert table.events_of("last_turn")[0]["ranks"] == ranks
    assert (table.events[-1]["outcome"], table.events[-1]["missing"]) == ("complete", [])


def test_handling_a_loaded_pack_starts_no_deal(table):
    table.load("7H")
    assert (table.public.phase, table.public.cards, table.public.tab["7"]) == ("ready", ["7H"], ".")
    table.see_motion()
    table.show("7H", Transition.PUSHED_BACK)
    table.cover(UNKNOWN)
    table.cover("2C")
    assert table.public.cards == ["2C"]
    table.cover(EMPTY)
    assert (table.public.phase, table.public.cards, table.events) == ("idle", [], [])


def test_new_deal_counts_the_soda_of_a_ready_pack(table):
    table.load("7H")
    table.do(NewDeal())
    table.pull("2C")
    assert table.state.deal.cards == ("7H", "2C")


def test_an_unread_soda_is_asked_for_at_the_first_pull(table):
    table.deal([UNKNOWN, "2C", "3C"])
    assert (table.alerts, table.state.deal.cards) == (["unreadable_card"], ())
    table.resolve("name_card", "7H")
    assert table.state.deal.cards == ("7H", "2C", "3C")


def test_a_first_pull_that_ends_out_of_sight_holds(table):
    table.load("7H")
    table.show("2C", Transition.INTERRUPTED)
    assert (table.alerts, table.state.deal.cards) == (["gap"], ("7H",))


@pytest.mark.parametrize("soda", [PACK[-1], PACK[0]], ids=["like the hock", "another card"])
def test_a_new_pack_is_noticed_though_the_hock_was_left_in(table, soda):
    table.deal(PACK)
    table.deal([soda, PACK[5], PACK[6]])
    assert (table.state.deal.number, table.state.deal.cards) == (2, (soda, PACK[5], PACK[6]))


def test_a_hand_over_the_hock_leaves_the_ended_deal_on_show(table):
    table.deal(PACK)
    table.cover(PACK[-1])
    table.pull(EMPTY)
    assert (table.public.phase, table.public.cards, table.state.deal.number) == ("ended", PACK, 1)


def test_new_deal_does_not_take_the_hock_for_a_soda(table):
    table.deal(PACK)
    with pytest.raises(InputError, match="hock"):
        table.do(NewDeal())


def test_a_box_that_empties_early_ends_the_deal_short(table):
    table.deal([*PACK[:10], *PACK[11:], EMPTY])
    assert (table.events[-1]["outcome"], table.events[-1]["missing"]) == ("short", [PACK[10]])
    assert (len(table.events_of("turn")), table.events_of("alert")) == (25, [])


def test_a_deal_is_abandoned_only_between_turns(table):
    table.deal(PACK[:4])
    with pytest.raises(InputError, match="turn is under way"):
        table.do(EndDeal())
    table.pull(PACK[4])
    table.do(EndDeal())
    assert table.events[-1]["outcome"] == "abandoned"


def test_running_out_an_ended_pack_starts_nothing(table):
    table.deal(PACK[:5])
    table.do(EndDeal())
    table.pull_each(PACK[5:10])
    assert (table.state.deal.number, table.public.phase) == (1, "ended")
    table.deal(PACK[20:23])
    assert (table.state.deal.number, list(table.state.deal.cards)) == (2, PACK[20:23])


def test_a_pack_that_was_swapped_in_can_be_dealt_after_the_void(table):
    table.deal(PACK[:5])
    table.cover(PACK[30])
    with pytest.raises(InputError, match="supervisor"):
        table.do(Void(reason="foul_pack"))
    table.do(Void(reason="foul_pack"), SUPERVISOR)
    assert [event["type"] for event in table.events[-2:]] == ["alert_cleared", "deal_ended"]
    table.do(NewDeal())
    table.pull(PACK[31])
    assert list(table.state.deal.cards) == PACK[30:32]


def test_a_restart_carries_on_with_the_deal(table):
    table.deal(PACK[:21])
    before = table.public
    table.restart()
    assert table.public == before
    table.show(PACK[20])
    table.pull_each(PACK[21:])
    assert [event["card"] for event in table.events_of("card")] == PACK
    assert [event["seq"] for event in table.events] == list(range(1, 81))


def test_a_pause_keeps_watching(table):
    table.deal(PACK[:3])
    table.do(SetMode(mode="paused"))
    table.cover(PACK[2])
    assert table.public.phase == "paused"
    table.pull(PACK[3])
    assert (table.alerts, len(table.state.deal.cards)) == (["gap"], 3)


@pytest.mark.parametrize("mode", ["closed", "setup"])
def test_a_table_that_is_not_open_starts_nothing(table, mode):
    table.do(SetMode(mode=mode))
    table.deal(PACK[:5])
    assert (table.events, table.public.cards) == ([], [])
    table.do(SetMode(mode="open"))
    assert (table.public.phase, table.public.cards) == ("ready", [PACK[4]])


def test_closing_ends_the_deal_and_set_up_waits_for_its_end(table):
    table.deal(PACK[:5])
    with pytest.raises(InputError, match="between deals"):
        table.do(SetMode(mode="setup"))
    table.do(SetMode(mode="closed"))
    assert (table.public.phase, table.events[-1]["outcome"]) == ("closed", "abandoned")
