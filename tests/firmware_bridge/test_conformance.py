"""Each scenario runs on the emulator's model and on the compiled firmware."""

import pytest

from firmware_bridge.board import NOMINAL
from firmware_bridge.framing import frame
from firmware_bridge.link import LinkStatus
from firmware_bridge.messages import CAPACITY, Acknowledge, Calibrate, Inputs, encode
from tests.firmware_bridge.wired import Wired

A_PULL = ["slit_entered", "pull"]


@pytest.fixture
def box(new_board):
    return Wired(new_board())


def kept(box):
    box.advance()
    return box.link.heartbeat.upcoming - box.link.heartbeat.oldest


def test_it_boots_with_report_one_and_then_only_sends_heartbeats(box):
    assert [(report.number, report.kind) for report in box.greeting] == [(1, "booted")]
    assert box.advance(3) == []
    assert box.link.heartbeat.calibration == NOMINAL
    assert box.link.damaged_frames == 0


@pytest.mark.parametrize(
    ("cards", "thickness"),
    [
        (0.4, "unsure"),
        (0.7, "one"),
        (1, "one"),
        (1.25, "one"),
        (1.5, "unsure"),
        (1.75, "two"),
        (3, "two"),
    ],
)
def test_thickness(box, cards, thickness):
    pull = box.measure_pull(cards)
    assert pull.thickness == thickness
    assert pull.counts == pytest.approx(cards * NOMINAL.card_counts, abs=2)


def test_a_double_leaves_no_trace_on_the_next_pull(box):
    assert [box.measure_pull(cards).thickness for cards in (1, 2, 1)] == ["one", "two", "one"]


def test_a_card_pushed_back_is_no_pull(box):
    box.board.enter_slit()
    assert box.kinds() == ["slit_entered"]
    box.board.push_back()
    (report,) = box.reports()
    assert (report.kind, report.thickness, report.counts) == ("pushed_back", None, None)


def test_the_lid_and_the_pack(box):
    box.board.set_switch(Inputs.LID_OPEN, True)
    box.board.set_switch(Inputs.LOADED, True)
    assert box.kinds() == ["lid_opened", "loaded"]
    assert box.link.heartbeat.inputs == Inputs.LID_OPEN | Inputs.LOADED
    box.board.set_switch(Inputs.LID_OPEN, False)
    box.board.set_switch(Inputs.LOADED, False)
    assert box.kinds() == ["lid_closed", "emptied"]


def test_at_power_up_an_open_lid_is_reported_and_a_pack_is_not(box):
    box.board.set_switch(Inputs.LID_OPEN, True)
    box.board.set_switch(Inputs.LOADED, True)
    box.advance()
    box.cut_power()
    assert box.kinds() == ["booted", "lid_opened"]


def test_uncalibrated_it_measures_but_is_never_sure(new_board):
    box = Wired(new_board(calibrated=False))
    one, two = box.measure_pull(1), box.measure_pull(2)
    assert (one.thickness, two.thickness) == ("unsure", "unsure")
    assert two.counts == pytest.approx(2 * one.counts, abs=4)


def test_a_thick_pack_is_calibrated_and_remembered_without_power(box):
    assert box.measure_pull(1.5).thickness == "unsure"
    box.link.calibrate(Calibrate(57, NOMINAL.rest_counts))
    box.advance()
    box.cut_power()
    box.advance()
    assert [box.measure_pull(cards).thickness for cards in (1.5, 3)] == ["one", "two"]


def test_a_lever_far_from_its_calibrated_rest_vouches_for_no_single_card(box):
    box.link.calibrate(Calibrate(NOMINAL.card_counts, NOMINAL.rest_counts - 25))
    box.advance()
    assert [box.measure_pull(cards).thickness for cards in (1, 2)] == ["unsure", "two"]


def test_reports_are_kept_until_logged_and_delivered_once(box):
    box.logging = False
    box.pull()
    entered, pull = box.reports(2)
    assert kept(box) == 2
    box.log(entered)
    assert kept(box) == 1
    box.log(pull)
    assert kept(box) == 0


def test_a_restarted_pi_gets_what_it_had_not_logged_and_then_the_box(box):
    box.logging = False
    box.pull(2)
    entered, pull = box.reports()
    box.last_logged = (entered.boot, entered.number)
    box.restart_pi()
    again, presence = box.advance()
    assert (again.number, again.thickness, presence) == (pull.number, "two", LinkStatus.UP)


def test_a_backlog_is_dated_when_it_happened(box):
    box.pull()
    pulled_s = box.now_s
    assert box.advance(5, connected=False) == [LinkStatus.DOWN]
    _, pull, presence = box.advance()
    assert pull.time_s == pytest.approx(pulled_s, abs=0.1)
    assert presence == LinkStatus.UP


def test_kept_reports_outlast_the_reset_that_opening_the_port_causes(box):
    box.pull(2)
    box.advance(connected=False)
    box.board.reset()
    box.restart_pi()
    reports = box.reports()
    assert [(r.number, r.kind) for r in reports] == [
        (2, "slit_entered"),
        (3, "pull"),
        (4, "booted"),
    ]
    assert {report.boot for report in reports} == {box.greeting[0].boot}


def test_a_reset_in_mid_pull_still_measures_the_pull(box):
    box.board.enter_slit()
    box.board.reset()
    box.board.finish_pull(2)
    reports = box.reports()
    assert [report.kind for report in reports] == ["slit_entered", "booted", *A_PULL]
    assert reports[-1].thickness == "two"


def test_a_loss_of_power_begins_a_new_boot(box):
    box.pull()
    box.advance(connected=False)
    box.cut_power()
    (booted,) = box.reports()
    assert (booted.kind, booted.number) == ("booted", 1)
    assert booted.boot != box.greeting[0].boot


def test_a_whole_deal_is_kept_while_the_pi_is_away(box):
    for _ in range(51):
        box.pull()
    box.advance(connected=False)
    assert box.kinds(2) == A_PULL * 51


def test_a_full_buffer_is_reported_and_the_lid_is_not_forgotten(box):
    for _ in range(CAPACITY):
        box.pull()
    box.board.set_switch(Inputs.LID_OPEN, True)
    box.advance(connected=False)
    reports = box.reports(2)
    room = (A_PULL * CAPACITY)[: CAPACITY - 1]
    assert [report.kind for report in reports] == [*room, "overflow", "lid_opened"]
    assert [report.number for report in reports] == list(range(2, CAPACITY + 3))
    assert box.measure_pull().thickness == "one"


def test_reports_taken_by_another_program_leave_a_mark(box):
    table_logged = box.last_logged
    box.measure_pull()
    box.last_logged = table_logged
    box.restart_pi()
    assert [(report.number, report.kind) for report in box.reports()] == [(3, "overflow")]
    assert box.measure_pull().number == 5


def test_only_a_valid_acknowledgement_of_a_real_report_is_obeyed(box):
    box.logging = False
    pull = box.measure_pull()
    right = encode(Acknowledge(pull.boot, pull.number))
    fields = pull.boot.to_bytes(4, "little") + pull.number.to_bytes(4, "little")
    for wrong in (
        encode(Acknowledge(pull.boot ^ 1, pull.number)),
        encode(Acknowledge(pull.boot, pull.number + 1)),
        encode(Acknowledge(pull.boot, 0)),
        right[:-2] + bytes([right[-2] ^ 1]) + right[-1:],
        frame(b"\x02A" + fields),
        frame(b"\x01A" + fields + b"\0"),
        bytes(range(256)) * 2,
    ):
        box.board.exchange(wrong, 200)
        assert kept(box) == 2
    box.board.exchange(right, 20)
    assert kept(box) == 0


def test_bytes_that_need_escaping_pass_both_ways(box):
    awkward = Calibrate(0xC0DB, 0xDCDB)
    box.link.calibrate(awkward)
    box.advance()
    assert box.link.heartbeat.calibration == awkward
