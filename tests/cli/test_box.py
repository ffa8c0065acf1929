import os
import signal
import subprocess
import sys
import termios
from contextlib import contextmanager

import pytest

from faro_common.errors import InputError
from firmware_bridge import flasher
from firmware_bridge.session import Session
from tests.cli.in_process import call_main
from tests.firmware_bridge.pluggable import PluggableBoard, PluggableBox
from tests.firmware_bridge.rig import BOOTLOADER_BAUDS, firmware_board
from tests.support import faro_hw, wait_for


@contextmanager
def running(*arguments):
    command = [sys.executable, "-u", "-m", "faro_hw", "box", *arguments]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(process, words):
    assert any(words in line for line in process.stdout), f"it ended without saying {words!r}"


def test_live_readings():
    with PluggableBox() as box, running("--port", box.port) as process:
        read_until(process, "The box answers.")
        box.pull(cards=2)
        read_until(process, "pull: TWO CARDS, 76 counts")
        box.unplug()
        read_until(process, "The box is lost.")
        box.open_lid()
        box.plug_in()
        read_until(process, "The box answers.")
        box.pull()
        read_until(process, "pull: one card")
        process.send_signal(signal.SIGINT)
        read_until(process, "Lid       open")
        assert process.wait() == 0


def test_calibrating_the_real_firmware_for_a_thick_pack(program):
    with PluggableBox(firmware_board(program, calibrated=False)) as box:
        box.pull(cards=3)  # Before the command, so no part of the calibration.
        with running("--port", box.port, "calibrate") as process:
            read_until(process, "pull 10 cards")
            for _ in range(10):
                box.pull(cards=1.5)
            read_until(process, "Stored in the box: one card is 5")
            assert process.wait() == 0
        with Session(box.port) as session:
            session.skip_backlog()
            box.pull(cards=1.5)
            assert wait_for(lambda: getattr(session.next_event(), "thickness", None)) == "one"


def test_a_double_among_the_calibration_pulls_changes_nothing():
    with PluggableBox(PluggableBoard(calibrated=False)) as box:
        with running("calibrate", "--port", box.port) as process:
            read_until(process, "pull 10 cards")
            for cards in [1] * 9 + [2]:
                box.pull(cards)
            read_until(process, "The pulls disagree")
            assert process.wait() == 2
        with Session(box.port) as session:
            assert wait_for(lambda: session.port.heartbeat).card_counts == 0


class BlankNano:
    """A pty has no DTR line and no baud rate, so this stands in for both. Until avrdude is done,
    the chip's time passes only as it is spoken to, and a slow machine cannot time it out."""

    def __init__(self, board, baud):
        self.port = None
        self._board, self._speed = board, getattr(termios, f"B{baud}")
        self._done = False
        # avrdude discards the answers to its first two greetings, if they come soon enough.
        self._bytes_to_miss = 4
        board.wait(450)  # The bootloader blinks.

    def set_power(self, on):
        self._board.set_power(on)

    def exchange(self, incoming, elapsed_ms):
        if self._done:
            return self._board.exchange(incoming, elapsed_ms)
        if not incoming or self._line_speed() != self._speed:
            return b""
        missed = min(self._bytes_to_miss, len(incoming))
        self._bytes_to_miss -= missed
        self._done = incoming == b"Q "  # STK500's "leave programming mode"
        return self._board.exchange(incoming[missed:], 40)

    def _line_speed(self):
        line = os.open(self.port, os.O_RDONLY | os.O_NOCTTY)
        try:
            return termios.tcgetattr(line)[5]
        finally:
            os.close(line)


@pytest.mark.slow
@pytest.mark.parametrize("bootloader", ["optiboot", "old"])
def test_avrdude_flashes_a_blank_nano_through_its_real_bootloader(program, bootloader):
    program("avrdude")
    board = firmware_board(program, calibrated=False, bootloader=bootloader, flashed=False)
    nano = BlankNano(board, BOOTLOADER_BAUDS[bootloader])
    with PluggableBox(nano) as box:
        nano.port = box.port
        done = faro_hw("box", "flash", "--port", box.port)
    assert (done.returncode, done.stdout) == (
        0,
        f"The firmware is on {box.port}, and the box answers.\n",
    ), done.stderr


def test_a_box_in_use_is_not_flashed(program):
    program("avrdude")
    with PluggableBox() as box, Session(box.port):
        done = call_main("box", "flash", "--port", box.port)
    assert done.returncode == 2
    assert "another program has it open" in done.stderr


def test_flashing_never_chooses_between_boards(monkeypatch):
    monkeypatch.setattr(flasher, "candidates", lambda _: ["first", "second"])
    with pytest.raises(InputError, match="Several boards could be the box: first, second"):
        flasher.only_nano("auto")


def test_without_avrdude_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    done = call_main("box", "flash", "--port", tmp_path / "port")
    assert done.returncode == 2
    assert "apt install avrdude" in done.stderr


@pytest.mark.parametrize("command", [(), ("calibrate",)])
def test_a_missing_box(tmp_path, command):
    done = call_main("box", *command, "--port", tmp_path / "port")
    assert done.returncode == 2
    assert "there is no such port" in done.stderr
