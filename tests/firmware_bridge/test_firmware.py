"""What only the real firmware has: pins, a noisy ADC, a watchdog and bootloaders."""

import subprocess

import pytest

from firmware_bridge.flasher import FIRMWARE
from firmware_bridge.messages import Inputs
from tests.firmware_bridge.rig import BOOTLOADER_BAUDS, HARDWARE, INNER, OUTER, firmware_board
from tests.firmware_bridge.wired import Wired

BOTH = INNER | OUTER


@pytest.fixture
def box(program):
    return Wired(firmware_board(program))


def passage(box, *plateaus):
    """A pull with so many (ms, cards) under the lever in turn. Gives its thickness."""
    box.board.hold(5, INNER)
    for ms, cards in plateaus:
        box.board.hold(ms, BOTH, cards)
    box.board.hold(5, OUTER)
    box.board.hold(5)
    entered, pull = box.reports()
    assert (entered.kind, pull.kind) == ("slit_entered", "pull")
    return pull.thickness


def test_the_shipped_firmware_is_what_the_source_builds(program, tmp_path):
    version = subprocess.check_output([program("avr-gcc"), "-dumpversion"], text=True).strip()
    if version != "5.4.0":
        pytest.skip(f"the shipped firmware was built by avr-gcc 5.4.0, not {version}")
    subprocess.run([program("make"), "-sC", HARDWARE, "firmware", f"BUILD={tmp_path}"], check=True)
    built = (tmp_path / "box.hex").read_text()
    assert built == FIRMWARE.read_text(), "run: make -C hardware ship"


def test_a_bouncing_lever_is_not_a_second_card(box):
    assert passage(box, (6, 2.5), (40, 1), (3, 3), (10, 0), (40, 1)) == "one"


def test_lingering_does_not_hide_a_brief_overlap(box):
    assert passage(box, (2000, 1), (10, 2), (2000, 1)) == "two"


def test_a_card_left_in_the_slit_is_not_zeroed_away(box):
    assert passage(box, (70_000, 2)) == "two"


def test_a_pull_too_quick_to_measure_is_unsure(box):
    assert passage(box, (10, 1)) == "unsure"
    assert passage(box, (17, 1)) == "one"


def test_beams_that_clear_together_give_an_unsure_pull(box):
    box.board.hold(5, INNER)
    box.board.hold(40, BOTH, 1)
    box.board.hold(5)
    assert box.reports()[-1].thickness == "unsure"


def test_a_card_that_is_sawn_to_and_fro_is_one_pull(box):
    for beams in (INNER, BOTH, INNER, BOTH, OUTER, BOTH, OUTER, 0):
        box.board.hold(30, beams, 1 if beams == BOTH else 0)
    assert box.kinds() == ["slit_entered", "pull"]


def test_a_card_fed_in_from_outside_is_no_pull(box):
    for beams in (OUTER, BOTH, INNER, 0):
        box.board.hold(30, beams)
    assert box.kinds() == ["slit_entered", "pushed_back"]


def test_a_fingertip_at_the_mouth_and_a_glitch_are_nothing(box):
    box.board.hold(100, OUTER)
    box.board.hold(20)
    box.board.hold(1, INNER)
    box.board.hold(20)
    assert box.kinds() == []


def test_the_last_card_is_reported_before_the_empty_box(box):
    box.board.set_switch(Inputs.LOADED, True)
    box.board.enter_slit()
    box.board.set_switch(Inputs.LOADED, False)
    box.board.finish_pull(1)
    assert box.kinds() == ["loaded", "slit_entered", "pull", "emptied"]


def test_drift_is_zeroed_between_pulls(box):
    box.board.rest_counts += 17
    box.advance()
    pull = box.measure_pull()
    assert (pull.thickness, pull.counts) == ("one", pytest.approx(38, abs=2))


def test_a_shim_cannot_make_two_cards_measure_as_one(box):
    box.board.hold(500, cards=1)
    assert passage(box, (40, 2)) == "unsure"


def test_the_magnet_may_be_either_way_up(box):
    box.board.card_counts *= -1
    assert [box.measure_pull(cards).thickness for cards in (1, 2)] == ["one", "two"]


def test_the_watchdog_ends_a_hang_and_nothing_kept_is_lost(box):
    box.pull(2)
    box.advance(connected=False)
    box.board.hang()
    assert box.kinds(1) == ["slit_entered", "pull", "booted"]
    assert box.measure_pull().thickness == "one"


def test_two_new_boxes_do_not_share_a_boot_id(program):
    first, second = (Wired(firmware_board(program, seed=seed)).greeting[0] for seed in (1, 2))
    assert first.boot != second.boot


@pytest.mark.parametrize("bootloader", BOOTLOADER_BAUDS)
def test_kept_reports_outlast_a_real_bootloader(program, bootloader):
    box = Wired(firmware_board(program, calibrated=False, bootloader=bootloader))
    box.advance(3)
    box.pull()
    box.advance(connected=False)
    box.board.reset()
    box.advance(3, connected=False)
    assert box.kinds() == ["slit_entered", "pull", "booted"]
