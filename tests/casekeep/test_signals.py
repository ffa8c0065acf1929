import pytest

from faro_hw.casekeep.buzzer import ALARM_S, CAMERA_BLIND_S, BuzzerSchedule
from faro_hw.records.format.values import Sighted
from tests.casekeep.rig import Rig, state_of
from tests.support import wait_for

TICK_S = 0.008
SODA = Sighted(id=1, at_s=0, shows="card", card="7H", confidence=1, frame=0, picture="")


def heard(*states, tick_s=TICK_S):
    sounds = BuzzerSchedule(tick_s)
    for state in states:
        sounds.follow(state)
    return list(iter(lambda: sounds.next_s(0), 0))


@pytest.mark.parametrize(
    ("states", "ticks"),
    [
        pytest.param([state_of("7K2")], 0, id="a restart"),
        pytest.param([state_of("7"), state_of("7K"), state_of("7K")], 1, id="a card"),
        pytest.param([state_of("7"), state_of("7K29")], 3, id="held cards applied"),
        pytest.param([state_of("7K"), state_of("7"), state_of("7Q")], 1, id="an undo and a card"),
        pytest.param([state_of("7K2"), state_of("9", number=2)], 1, id="the next deal"),
        pytest.param([state_of(), state_of(is_open=False, ready=SODA)], 0, id="a pack loaded"),
    ],
)
def test_each_counted_card_ticks_once(states, ticks):
    assert heard(*states) == [TICK_S] * ticks


def test_the_tick_can_be_turned_off():
    assert heard(state_of("7"), state_of("7K", alerts=["gap"]), tick_s=0) == [ALARM_S]


@pytest.mark.parametrize(("mode", "sounds"), [("open", [CAMERA_BLIND_S]), ("setup", [])])
def test_a_camera_that_goes_blind_sounds_once(mode, sounds):
    alerts = ([], ["camera_unusable"], ["camera_unusable"], ["camera_lost"], [])
    assert heard(*(state_of(alerts=codes, mode=mode) for codes in alerts)) == sounds


def test_the_alarm_repeats_until_silenced_and_a_new_hold_sounds_again():
    sounds = BuzzerSchedule(TICK_S)
    sounds.follow(state_of(alerts=["gap"]))
    assert [sounds.next_s(now_s) for now_s in (0, 1, 2, 3)] == [ALARM_S, 0, ALARM_S, 0]
    sounds.silence()
    sounds.follow(state_of(alerts=["gap", "box_lost"]))
    assert sounds.next_s(10) == 0
    sounds.follow(state_of(alerts=["gap", "box_lost", "lid_opened"]))
    assert sounds.next_s(11) == ALARM_S


def test_ticks_reach_the_buzzers_pin():
    with Rig(buttons=True) as rig:
        for cards in ("7", "7K", "7K2", "7K29"):
            rig.keep.show(state_of(cards))
        wait_for(lambda: len(rig.sounds_s) == 3)
    assert len(rig.sounds_s) == 3
    assert min(rig.sounds_s) >= TICK_S


def test_a_hold_lights_the_lamp_and_sounds_until_it_is_resolved():
    with Rig(buttons=True) as rig:
        rig.keep.show(state_of("7", alerts=["double_pull"]))
        wait_for(lambda: rig.held_lamp and rig.sounds_s)
        rig.keep.show(state_of("7", alerts=["out_of_step"]))
        wait_for(lambda: not rig.held_lamp)
        rig.keep.show(state_of("7", alerts=["gap"]))
        wait_for(lambda: rig.held_lamp)
    assert not rig.held_lamp
    assert rig.sounds_s[0] >= ALARM_S


def test_a_closed_mute_switch_silences_everything_but_not_the_lamp():
    with Rig(buttons=True) as rig:
        rig.keep.show(state_of("7"))
        rig.hold("mute")
        rig.keep.show(state_of("7K", alerts=["gap"]))
        wait_for(lambda: rig.held_lamp)
    assert not rig.sounds_s


def test_a_press_of_mute_silences_the_alarm_and_leaves_the_ticks(monkeypatch):
    monkeypatch.setattr("faro_hw.casekeep.buzzer.ALARM_EVERY_S", 0)
    monkeypatch.setattr("faro_hw.casekeep.buzzer.ALARM_S", 0.001)
    with Rig(buttons=True, tick_ms=100) as rig:
        rig.keep.show(state_of("7", alerts=["gap"]))
        wait_for(lambda: rig.sounds_s)
        rig.press("mute")
        rig.keep.show(state_of("7K", alerts=["gap"]))
        wait_for(lambda: rig.sounds_s[-1] >= 0.1)
        # An alarm with no pause between would sound all through these.
        before = len(rig.sounds_s)
        for _ in range(4):
            rig.press("undo")
        assert len(rig.sounds_s) <= before + 1
