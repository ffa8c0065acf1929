"""The soak's checks can fail: a true evening passes, and each way of corrupting it does not."""

from copy import deepcopy

import pytest

from tests.soak.checks import check_delivery, check_events, check_memory, check_states
from tests.table.bench import UNKNOWN, TableHarness, shuffled

PACK = shuffled()


@pytest.fixture(scope="module")
def true_events(tmp_path_factory):
    """A whole deal, whose fourth card had to be named."""
    with TableHarness(tmp_path_factory.mktemp("evening")) as table:
        table.deal([*PACK[:3], UNKNOWN])
        table.resolve("name_card", PACK[3])
        table.pull_each(PACK[4:])
        return table.events


@pytest.fixture
def events(true_events):
    return deepcopy(true_events)


def find(events, **fields):
    return next(event for event in events if fields.items() <= event.items())


def add_after(events, event, copy):
    for later in events[event["seq"] :]:
        later["seq"] += 1
    events.insert(event["seq"], copy | {"seq": event["seq"] + 1})


def test_a_true_evening_passes(events):
    assert list(check_events([PACK], events)) == []
    assert list(check_delivery(events, events[:9] + events[4:])) == []


CORRUPTIONS = {
    "was published as card 9": lambda events: find(events, position=9).update(card=PACK[9]),
    "was published as card 20": lambda e: add_after(e, find(e, position=20), find(e, position=20)),
    "was published as card 31": lambda events: find(events, position=30).update(type="other"),
    "lost with no alert": lambda events: find(events, position=9).update(source="operator"),
    "while the deal was held": lambda e: find(e, type="alert_cleared").update(type="other"),
    "without a gap": lambda events: events.remove(find(events, type="last_turn")),
    "turn 7 is wrong": lambda events: find(events, turn=7).update(loser=PACK[0]),
    "published twice": lambda e: add_after(e, find(e, turn=7), find(e, turn=7)),
    "24 turns": lambda events: find(events, turn=7).update(type="other"),
    "outcome is void": lambda events: events[-1].update(outcome="void"),
    "Deal 2 was never dealt": lambda e: add_after(e, e[-1], {"type": "deal_started", "deal": 2}),
}


@pytest.mark.parametrize("finding", CORRUPTIONS)
def test_a_corrupted_evening_fails(events, finding):
    CORRUPTIONS[finding](events)
    assert finding in " ".join(check_events([PACK], events))


@pytest.mark.parametrize(("position", "excused"), [(9, True), (10, False)])
def test_a_key_is_excused_by_a_lost_camera_until_that_has_read_a_card(events, position, excused):
    before = find(events, position=8)
    lost = {"type": "alert", "deal": 1, "code": "camera_lost", "holds": False}
    add_after(events, before, lost)
    back = {"type": "alert_cleared", "deal": 1, "alert": before["seq"] + 1}
    add_after(events, events[before["seq"]], back)
    find(events, position=position).update(source="operator")
    assert (list(check_events([PACK], events)) == []) is excused


def test_a_deal_that_was_never_published_fails(events):
    assert "Deal 2: it has 0 cards" in " ".join(check_events([PACK, PACK], events))


@pytest.mark.parametrize(
    "heard",
    [
        lambda events: events[:-1],
        lambda events: events[:5] + events[6:],
        lambda events: [events[1], events[0], *events[2:]],
        lambda events: [*events, events[1] | {"card": PACK[9]}],
    ],
    ids=["cut short", "one missing", "out of order", "two under one seq"],
)
def test_a_subscriber_that_received_something_else_fails(events, heard):
    assert list(check_delivery(events, heard(events)))


def test_a_state_may_show_only_what_was_dealt():
    packs = [PACK, shuffled(1)]
    true = [(0, "ready", PACK[:1]), (1, "dealing", PACK[:5]), (1, "ready", packs[1][:1])]
    assert list(check_states(packs, true)) == []
    assert list(check_states(packs, [(1, "dealing", PACK[1:5])]))
    assert list(check_states(packs, [(1, "ready", packs[1][2:3])]))


def test_memory_may_grow_only_up_to_the_tenth_deal():
    settling = [100 + 5 * deal for deal in range(10)]
    assert list(check_memory([*settling, 154.9], peak_mb=250)) == []
    assert list(check_memory([*settling, 155, 145], peak_mb=200))
    assert list(check_memory(settling, peak_mb=251))
