"""The port and its thread, through pyserial and a pty."""

import os
import termios
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from faro_common.errors import InputError
from firmware_bridge import discovery
from firmware_bridge.framing import frame
from firmware_bridge.link import BoxLink
from firmware_bridge.messages import Report
from firmware_bridge.port import BoxPort
from firmware_bridge.settings import BoxSettings
from tests.firmware_bridge.pluggable import PluggableBoard, PluggableBox
from tests.support import wait_for

A_PULL = ["slit_entered", "pull"]


class Pi:
    """Notes what it is told, and logs and acknowledges only when asked."""

    def __init__(self, port, last_logged=None, silence_s=60):
        self.events, self.recording = [], []
        settings = BoxSettings(port=port, silence_s=silence_s)
        self.port = BoxPort(
            settings, last_logged, self.events.append, self.events.append, self._record
        )

    def _record(self, data, time_s):
        self.recording.append((data, time_s))

    def expect(self, *expected):
        wait_for(lambda: len(self.events) >= len(expected))
        taken = [self.events.pop(0) for _ in expected]
        assert [getattr(item, "kind", item) for item in taken] == list(expected)
        return taken


class Garbled(PluggableBoard):
    """Sends `instead` in place of its own bytes, when that is set."""

    instead = None

    def exchange(self, incoming, elapsed_ms):
        sent = super().exchange(incoming, elapsed_ms)
        return sent if self.instead is None else self.instead


@pytest.fixture
def closing():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(closing):
    def start(*arguments, **options):
        pi = Pi(*arguments, **options)
        pi.port.start()
        closing.callback(pi.port.stop)
        return pi

    return start


@pytest.fixture
def box(closing, new_board):
    return closing.enter_context(PluggableBox(new_board()))


@pytest.fixture
def plug(closing):
    def plug(instead=None, **options):
        board = Garbled(**options)
        board.instead = instead
        return closing.enter_context(PluggableBox(board))

    return plug


def on_usb(monkeypatch, *ports):
    listed = [SimpleNamespace(device=device, vid=vid, pid=pid) for device, vid, pid in ports]
    monkeypatch.setattr(discovery.list_ports, "comports", lambda: listed)


def started(pi):
    return pi.expect("booted", True)[0]


def test_every_gesture_arrives_in_order(box, start):
    pi = start(box.port)
    started(pi)
    box.open_lid()
    box.load()
    box.close_lid()
    box.pull(cards=2)
    box.enter_slit()
    box.push_back()
    box.empty()
    reports = pi.expect(
        "lid_opened", "loaded", "lid_closed", *A_PULL, "slit_entered", "pushed_back", "emptied"
    )
    assert reports[4].thickness == "two"


def test_an_unplugged_box_is_lost_and_found_again_under_a_new_boot(box, start):
    pi = start(box.port)
    before = started(pi)
    box.unplug()
    pi.expect(False)
    box.pull()
    assert pi.port.alive
    box.plug_in()
    assert started(pi).boot != before.boot


def test_a_backlog_comes_before_presence(box, start):
    pi = start(box.port)
    started(pi)
    box.unplug(keep_power=True)
    pi.expect(False)
    box.pull()
    box.plug_in()
    pi.expect(*A_PULL, True)


def test_a_restart_that_resets_the_box_counts_each_pull_once(box, start):
    pi = start(box.port)
    started(pi)
    box.pull()
    box.pull(cards=2)
    logged = pi.expect(*A_PULL, *A_PULL)[1]
    pi.port.stop()
    assert not pi.port.alive
    box.reset()
    pi = start(box.port, (logged.boot, logged.number))
    assert pi.expect(*A_PULL, "booted", True)[1].thickness == "two"
    wait_for(lambda: pi.port.heartbeat.oldest == logged.number + 1)


def test_a_silent_box_is_lost_until_it_speaks(closing, start):
    board = Garbled()
    pi = start(closing.enter_context(PluggableBox(board)).port, silence_s=0.3)
    wait_for(lambda: True in pi.events)
    board.instead = b"\xc0noise"
    wait_for(lambda: pi.events[-1] is False and pi.port.damaged_frames)
    board.instead = None
    wait_for(lambda: pi.events[-1] is True)


def test_recorded_bytes_replay_to_the_same_reports(plug, start):
    box = plug()
    pi = start(box.port)
    started(pi)
    box.pull()
    live = pi.expect(*A_PULL)
    pi.port.stop()
    link = BoxLink(None, 60)
    replayed = [item for piece in pi.recording for item in link.receive(*piece)]
    assert [item for item in replayed if isinstance(item, Report)][1:] == live


def test_auto_passes_over_other_devices_and_writes_nothing_to_them(plug, start, monkeypatch):
    other_end, other = os.openpty()
    os.set_blocking(other_end, False)
    box = plug()
    on_usb(monkeypatch, (os.ttyname(other), 0x0403, 0x6001), (box.port, 0x1A86, 0x7523))
    monkeypatch.setattr(discovery, "FIRST_FRAME_S", 2.0)
    started(start("auto"))
    with pytest.raises(BlockingIOError):
        os.read(other_end, 1)
    os.close(other)
    os.close(other_end)


def test_auto_does_not_open_what_is_not_a_nano(plug, start, monkeypatch):
    on_usb(monkeypatch, (plug().port, 0x1546, 0x01A8))
    with pytest.raises(InputError, match="No Arduino Nano is on USB"):
        start("auto")


def test_a_missing_box_is_refused_at_the_start(start, tmp_path):
    with pytest.raises(InputError, match=r"ttyUSB9 cannot be opened: there is no such port"):
        start(str(tmp_path / "ttyUSB9"))


def test_a_file_is_refused_and_left_alone(start, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("keep")
    with pytest.raises(InputError, match="does not act as a serial port"):
        start(str(notes))
    assert notes.read_text() == "keep"


def test_a_box_in_use_is_refused(plug, start):
    box = plug()
    start(box.port)
    with pytest.raises(InputError, match="another program has it open"):
        start(box.port)


def test_a_nano_without_the_firmware_is_refused(plug, start, monkeypatch):
    monkeypatch.setattr(discovery, "FIRST_FRAME_S", 0.3)
    with pytest.raises(InputError, match=r"No box answered.*faro-hw box flash"):
        start(plug(instead=b"Hello, world\r\n").port)


def test_another_protocol_is_named(plug, start):
    with pytest.raises(InputError, match=r"speaks protocol 2.*faro-hw box flash"):
        start(plug(instead=frame(b"\x02H")).port)


def test_an_uncalibrated_box_is_warned_of(plug, start, caplog):
    started(start(plug(calibrated=False).port))
    assert "faro-hw box calibrate" in caplog.text


def test_closing_the_port_leaves_dtr_up(plug, start):
    box = plug()
    with discovery.open_line(box.port) as line:
        attributes = termios.tcgetattr(line)
        attributes[2] |= termios.HUPCL
        termios.tcsetattr(line, termios.TCSANOW, attributes)
    start(box.port).port.stop()
    with discovery.open_line(box.port) as line:
        assert not termios.tcgetattr(line)[2] & termios.HUPCL


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_failing_callback_ends_the_thread_and_is_not_taken_for_an_unplug(plug):
    def full_disk(_):
        raise OSError("No space left on device")

    port = BoxPort(BoxSettings(port=plug().port), None, full_disk, lambda _: None)
    port.start()
    wait_for(lambda: not port.alive)
