import threading

import pytest

from faro_common.cards import RANKS
from faro_common.errors import InputError
from faro_hw.casekeep import panel
from faro_hw.casekeep.buttons import Buttons, Debouncer
from faro_hw.casekeep.panel import command_for
from faro_hw.casekeep.settings import CaseKeepSettings
from faro_hw.records.format.commands import Key, NewDeal, Resolve, Undo, Void
from faro_hw.records.public import with_log_failed
from faro_hw.records.state import REMEDIES
from tests.casekeep.mock_panel import MockCaseKeep
from tests.casekeep.rig import Rig, state_of
from tests.support import wait_for


def test_each_button_makes_its_command():
    with Rig(buttons=True) as rig:
        for name in (*RANKS, "K", "undo", "new_deal"):
            rig.press(name)
    assert rig.actions == [*(Key(card=rank) for rank in (*RANKS, "K")), Undo(), NewDeal()]
    assert len({command.id for command in rig.commands}) == 16
    assert {(c.based_on, c.operator.badge, c.operator.supervisor) for c in rig.commands} == {
        (None, 0, False)
    }


def test_the_matrix_is_wired_row_by_row_in_the_order_set(mock_factory):
    settings = CaseKeepSettings(
        buttons=True, rank_row_pins=[4], rank_column_pins=range(5, 18), undo_pin=False
    )
    buttons = Buttons(settings, mock_factory)
    mock_factory.pin(7).drive_low()
    assert buttons.read() == {"3"}
    assert CaseKeepSettings(button_order="KQJT98765432A").rank_pins["8"] == (6, 16)


def test_no_row_is_ever_driven_high(monkeypatch):
    """Two buttons in one column would then short it to the grounded row."""
    with Rig(buttons=True) as rig:
        row, driven = rig.factory.pin(5), []
        monkeypatch.setattr(row, "_set_state", lambda high: driven.append(high) or row.drive(high))
        rig.press("K")
    assert set(driven) == {False}


def test_void_takes_the_key(caplog):
    with Rig(buttons=True) as rig:
        rig.press("void")
        wait_for(lambda: len(rig.sounds_s) == 2)
        rig.hold("key")
        rig.press("void")
        rig.release("key")
        rig.press("undo")
    assert rig.actions == [Void(reason="other"), Undo()]
    assert [command.operator.supervisor for command in rig.commands] == [True, False]
    assert "takes the supervisor's key" in caplog.text


def test_buttons_answer_the_alert_that_is_shown():
    with Rig(buttons=True) as rig:
        rig.keep.show(state_of("7K", alerts=["camera_lost", "unreadable_card"]))
        rig.press("Q")
        rig.press("carry_on")
    assert rig.actions == [
        Resolve(alert=102, remedy="name_card", cards=["Q"]),
        Resolve(alert=102, remedy="no_card"),
    ]


@pytest.mark.parametrize("code", [code for code, remedies in REMEDIES.items() if remedies])
def test_carry_on_has_an_answer_that_each_alert_takes(code):
    action = command_for("carry_on", state_of(alerts=[code]).alerts, key_turned=False).action
    no_card = code in ("duplicate_card", "unreadable_card")
    assert action.remedy == ("no_card" if no_card else "carry_on")
    assert action.remedy in REMEDIES[code]


def test_carry_on_goes_first_to_a_failed_log_and_then_to_what_holds():
    state = state_of(alerts=["out_of_step", "lid_opened", "gap"])
    assert command_for("carry_on", state.alerts, key_turned=False).action.alert == 102
    failed = with_log_failed(state, "The disk is full")
    assert command_for("carry_on", failed.alerts, key_turned=False).action.alert is None


def test_alerts_that_take_no_answer_change_no_button():
    alerts = state_of(alerts=["camera_lost"]).alerts
    assert command_for("7", alerts, key_turned=False).action == Key(card="7")
    with pytest.raises(InputError, match="no alert"):
        command_for("carry_on", alerts, key_turned=False)


@pytest.mark.parametrize(
    ("polls", "presses"),
    [
        pytest.param("- 7 7 - - - -", "7", id="a tap of 20 ms"),
        pytest.param("7 - 7 7 - 7 7 7 - 7 - - 7 7 - - - -", "7", id="bounce at both ends"),
        pytest.param("- 7 - - 7 -", "", id="noise"),
        pytest.param("7 " * 500, "7", id="held down"),
        pytest.param("7 7 - - - - 7 7", "77", id="a doublet"),
        pytest.param("7 7 8 8", "78", id="one straight after another"),
        pytest.param("78 78 78 7 7 7 7 7", "", id="a finger on two"),
        pytest.param("7 78 78 78", "", id="a finger on two, one a little sooner"),
        pytest.param("7 7 78 78 8 8 8 8 8", "7", id="a neighbour brushed"),
    ],
)
def test_a_press_counts_once(polls, presses):
    debouncer = Debouncer(set())
    readings = [set(poll) - {"-"} for poll in polls.split()]
    assert "".join(name for reading in readings for name in debouncer.feed(reading)) == presses


def test_three_buttons_and_their_ghost_count_nothing():
    with Rig(buttons=True) as rig:
        rig.hold("A", "2", "5")
        rig.release("A", "2", "5")
        rig.press("6")
    assert rig.actions == [Key(card="6")]


def test_a_button_that_is_down_from_the_start_is_a_problem_and_no_press(monkeypatch):
    monkeypatch.setattr(panel, "STUCK_S", 0.05)
    rig = Rig(buttons=True)
    rig.hold("new_deal", "key")
    with rig:
        assert "new deal button is stuck" in wait_for(lambda: rig.keep.problem)
        rig.release("new_deal")
        assert rig.keep.problem is None
    assert rig.commands == []


def test_three_buttons_read_as_four():
    settings = CaseKeepSettings(buttons=True)
    with MockCaseKeep(settings) as mock:
        mock.hold("A", "2", "5", "void", "key")
        assert Buttons(settings, mock.factory).read() == {"A", "2", "5", "6", "void", "key"}


@pytest.mark.parametrize("error", [InputError("Not now."), RuntimeError("broken")])
def test_an_error_from_the_table_does_not_end_the_buttons(error, caplog):
    class Refusing(Rig):
        def submit(self, command):
            super().submit(command)
            if command.action == Undo():
                raise error

    with Refusing(buttons=True) as rig:
        rig.press("undo")
        rig.press("7")
        assert rig.keep.alive
    assert rig.actions == [Undo(), Key(card="7")]
    assert str(error) in caplog.text


def test_no_press_is_lost_while_the_log_is_slow():
    synced = threading.Event()

    class Slow(Rig):
        def submit(self, command):
            synced.wait()
            super().submit(command)

    with Slow(buttons=True) as rig:
        for rank in "7K7":
            rig.press(rank)
        synced.set()
    assert rig.actions == [Key(card=rank) for rank in "7K7"]


def test_every_part_of_the_panel_can_be_left_out():
    absent = dict.fromkeys(
        ("undo", "carry_on", "void", "key", "mute", "held_lamp", "buzzer"), False
    )
    pins = {f"{name}_pin": pin for name, pin in absent.items()}
    with Rig(buttons=True, rank_row_pins=[], rank_column_pins=[], **pins) as rig:
        rig.keep.show(state_of("7", alerts=["gap"]))
        rig.press("new_deal")
        assert rig.keep.problem is None
    assert rig.actions == [NewDeal()]
