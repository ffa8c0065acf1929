import threading

import pytest
from gpiozero.pins.mock import MockSPIDevice

from faro_common.cards import RANKS
from faro_hw.casekeep import keep
from faro_hw.casekeep.lamps import Strip, lights_for
from faro_hw.casekeep.settings import CaseKeepSettings
from tests.casekeep.mock_panel import MockCaseKeep
from tests.casekeep.rig import Rig, state_of
from tests.support import FOSTER, wait_for

MARKS = {"soda": ".", "lost": "0", "won": "1", "doublet": "X", "hock": "-"}


@pytest.fixture(autouse=True)
def quick_blinks(monkeypatch):
    monkeypatch.setattr(keep, "BLINK_S", 0.05)


def drawn(lights, **fields):
    settings = CaseKeepSettings(lamps=True, **fields)
    with MockCaseKeep(settings) as mock, Strip(settings, mock.factory) as strip:
        strip.draw(lights)
        assert mock.frames == 1
        return mock.lamps()


def lit(lamps):
    return [index for index, lamp in enumerate(lamps) if any(lamp[:3])]


@pytest.mark.parametrize("pins", [{}, {"data_pin": 14, "clock_pin": 15}], ids=["SPI0", "software"])
def test_fosters_deal_lights_fosters_tab(pins):
    with Rig(lamps=True, **pins) as rig:
        for count in range(1, 52):
            rig.keep.show(state_of(FOSTER[:count]))
        rig.keep.show(state_of(FOSTER, outcome="complete"))
        wait_for(lambda: "hock" in rig.lights()["8"])
        tab = " ".join("".join(MARKS[light] for light in wire) for wire in rig.lights().values())
    assert tab == "0010 0111 0011 1000 00XX 1111 0110 110- 0101 0000 1110 .010 1011"


def test_the_frame_is_the_datasheets_by_gpiozeros_own_decoder(mock_factory):
    wire = MockSPIDevice(11, 10, None, 8)
    with Strip(CaseKeepSettings(lamps=True, won_colour="#0080ff"), mock_factory) as strip:
        strip.draw({("A", 1): "won"})
        frame = wire.rx_word().to_bytes(len(wire.rx_buf) // 8)
    dark = "e7000000"
    assert frame.hex() == "00" * 4 + dark + "e7ff3800" + dark * 50 + "00" * 4 + "00" * 4


@pytest.mark.parametrize(
    ("wiring", "indexes"),
    [
        ({}, [0, 4, 49]),
        ({"serpentine": True}, [0, 7, 49]),
        ({"starts_at_fourth": True}, [3, 7, 50]),
        ({"serpentine": True, "starts_at_fourth": True}, [3, 4, 50]),
        ({"lamp_order": "KQJT98765432A"}, [1, 44, 48]),
    ],
)
def test_the_wiring_order_is_a_setting(wiring, indexes):
    lights = {("A", 0): "won", ("2", 0): "won", ("K", 1): "won"}
    assert lit(drawn(lights, **wiring)) == indexes


@pytest.mark.parametrize(
    ("fields", "lamp"),
    [
        ({"brightness": 0.5}, (255, 0, 0, 15)),
        ({"brightness": 0.01}, (255, 0, 0, 1)),
        ({"channel_order": "rgb"}, (0, 0, 255, 7)),
    ],
)
def test_colour_and_brightness_are_settings(fields, lamp):
    assert drawn({("A", 0): "lost"}, lost_colour="#ff0000", **fields)[0] == lamp


def test_a_case_blinks_in_its_place():
    with Rig(lamps=True) as rig:
        rig.keep.show(state_of("7K727"))
        for fourth in (["case"], [], ["case"]):
            wait_for(lambda fourth=fourth: rig.lights()["7"] == ["soda", "won", "won", *fourth])


def test_a_held_deal_flashes_every_lamp_and_still_shows_the_cards():
    with Rig(lamps=True) as rig:
        rig.keep.show(state_of("7K", alerts=["gap"]))
        wait_for(lambda: rig.lights() == {rank: ["held"] * 4 for rank in RANKS})
        wait_for(lambda: rig.lights()["K"] == ["lost"])


@pytest.mark.parametrize(
    "state", [state_of("7K727", outcome="abandoned"), state_of("7K", alerts=["broker_lost"])]
)
def test_nothing_else_blinks(state):
    assert lights_for(state, blink=True) == lights_for(state, blink=False) != {}


def test_a_closed_table_is_dark():
    assert lights_for(state_of("7K7", outcome="abandoned", mode="closed"), blink=True) == {}


def test_lamps_are_refreshed_unasked_and_go_out_at_the_stop():
    with Rig(lamps=True) as rig:
        rig.keep.show(state_of("7"))
        wait_for(lambda: rig.frames > 5 and lit(rig.lamps()) == [24])
        assert rig.keep.alive
    assert lit(rig.lamps()) == []
    assert not rig.keep.alive


def test_stalled_lamps_stall_nothing_and_then_draw_only_the_newest(monkeypatch):
    stalled, freed, draws = threading.Event(), threading.Event(), []

    def draw(_strip, lights):
        stalled.set()
        freed.wait()
        draws.append(len(lights))

    monkeypatch.setattr(Strip, "draw", draw)
    with Rig(lamps=True) as rig:
        stalled.wait()
        for count in range(1, 9):
            rig.keep.show(state_of(FOSTER[:count]))
        freed.set()
        wait_for(lambda: 8 in draws)
    assert set(draws) == {0, 8}


def test_a_fault_in_the_lamps_is_a_problem_until_it_passes(monkeypatch, caplog):
    def fail(*_):
        raise OSError("SPI transfer error -1")

    with Rig(lamps=True) as rig:
        with monkeypatch.context() as patch:
            patch.setattr(Strip, "draw", fail)
            rig.keep.show(state_of("7"))
            assert "lamps failed: SPI transfer error" in wait_for(lambda: rig.keep.problem)
        wait_for(lambda: rig.lights()["7"] == ["soda"] and rig.keep.problem is None)
    assert caplog.text.count("lamps failed") == 1
