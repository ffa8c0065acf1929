"""Pictures come, but cards cannot be followed in them."""

import pytest

from faro_common.errors import InputError
from faro_hw.records.format.commands import Key
from tests.table.bench import shuffled
from vision.sightings import Transition

PACK = shuffled()
DARK, BANDS = "It is dark.", "The light flickers."


def test_the_alert_follows_its_cause_and_holds_nothing(table):
    table.deal(PACK[:3])
    before = len(table.events)
    for cause in (None, DARK, DARK, BANDS):
        table.unusable(cause)
    assert table.public.phase == "dealing"
    with pytest.raises(InputError, match="no alert to answer"):
        table.resolve("carry_on")
    table.unusable(None)
    events = [(event["type"], event.get("message")) for event in table.events[before:]]
    cleared = ("alert_cleared", None)
    assert events == [("alert", DARK), cleared, ("alert", BANDS), cleared]


def test_the_alert_outlasts_a_restart_and_is_replaced_by_camera_lost(table):
    table.unusable(DARK)
    table.restart()
    assert table.alerts == ["camera_unusable"]
    table.presence("camera", False)
    assert table.alerts == ["camera_lost"]


def test_the_alert_clears_when_the_table_starts_with_no_camera(table):
    table.unusable(DARK)
    table.parts = ()
    table.restart()
    assert table.alerts == []


@pytest.mark.parametrize(("shows", "alerts"), [(4, []), (5, ["gap"])])
def test_cards_are_keyed_meanwhile_and_none_counts_twice(table, shows, alerts):
    table.deal(PACK[:3])
    table.unusable(DARK)
    for card in PACK[3:5]:
        table.do(Key(card=card))
    table.unusable(None)
    table.show(PACK[shows], Transition.GAP)
    assert (table.alerts, list(table.state.deal.cards)) == (alerts, PACK[:5])


def test_a_box_prompts_for_each_card_meanwhile(boxed):
    boxed.deal(PACK[:3])
    boxed.unusable(DARK)
    boxed.report_pull()
    boxed.advance(60)
    assert (boxed.alerts, boxed.state.sensors.ranks_wanted) == (["camera_unusable"], 1)
    boxed.do(Key(card=PACK[3]))
    assert (boxed.state.sensors.ranks_wanted, list(boxed.state.deal.cards)) == (0, PACK[:4])
