"""The compiled firmware under simavr, with its pins and ADC driven from outside."""

import atexit
import ctypes
import functools
import random
import re
import shutil
import subprocess
import tempfile
import weakref
from pathlib import Path

from firmware_bridge.board import NOMINAL
from firmware_bridge.flasher import FIRMWARE
from firmware_bridge.messages import Inputs, encode
from tests.firmware_bridge.pluggable import PluggableBox

HARDWARE = Path(__file__).parents[2] / "hardware"
PINS = {
    name: int(number)
    for name, number in re.findall(
        r"#define (\w+) (\d+)", (HARDWARE / "firmware/pins.h").read_text()
    )
}
INNER, OUTER = Inputs.INNER_BEAM_COVERED, Inputs.OUTER_BEAM_COVERED
_ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr/bootloaders")
BOOTLOADER_BAUDS = {"optiboot": 115200, "old": 57600}
RAM_BYTES = 2048
NOISE_COUNTS = 1.0


@functools.cache
def _build_folder():
    folder = tempfile.mkdtemp(prefix="faro-rig-")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def _bootloader_image(name):
    if name == "old":
        return _ARDUINO / "atmega/ATmegaBOOT_168_atmega328.hex"
    # Debian's own build of Optiboot runs past the end of the flash, so this one starts lower.
    flags = (
        "-mmcu=atmega328p -Os -fno-inline-small-functions -fno-split-wide-types -nostartfiles "
        "-DF_CPU=16000000L -DLED_START_FLASHES=3 -DBAUD_RATE=115200 -w "
        "-Wl,--section-start=.text=0x7c00"
    )
    elf, image = _build_folder() / "optiboot.elf", _build_folder() / "optiboot.hex"
    source = _ARDUINO / "optiboot/optiboot.c"
    subprocess.run(["avr-gcc", *flags.split(), source, "-o", elf], check=True)
    subprocess.run(["avr-objcopy", "-j", ".text", "-O", "ihex", elf, image], check=True)
    return image


@functools.cache
def _library():
    built, source = _build_folder() / "rig.so", Path(__file__).with_suffix(".c")
    subprocess.run(["gcc", "-O2", "-shared", "-fPIC", source, "-lsimavr", "-o", built], check=True)
    library = ctypes.CDLL(str(built))
    library.rig_new.restype = ctypes.c_void_p
    return library


def firmware_box(program):
    """The firmware on a pty. `program` is the fixture."""
    return PluggableBox(firmware_board(program))


def firmware_board(program, **options):
    program("gcc")
    # These are packages, not programs, so asking for one skips the test or fails it.
    if not Path("/usr/include/simavr").is_dir():
        program("libsimavr-dev")
    if options.get("bootloader"):
        program("avr-gcc" if _ARDUINO.is_dir() else "arduino-core-avr")
    return FirmwareBoard(**options)


class FirmwareBoard:
    def __init__(self, calibrated=True, bootloader=None, flashed=True, seed=0):
        self.card_counts = NOMINAL.card_counts
        self.rest_counts = NOMINAL.rest_counts
        self._random = random.Random(seed)
        self._inputs = Inputs(0)
        self._cards = 0
        self._powered = False
        self._c = _library()
        self._rig = ctypes.c_void_p(self._c.rig_new())
        self._buffer = ctypes.create_string_buffer(65536)
        weakref.finalize(self, self._c.rig_free, self._rig)
        if flashed:
            self._c.rig_load(self._rig, bytes(FIRMWARE))
        if bootloader:
            self._c.rig_load(self._rig, bytes(_bootloader_image(bootloader)))
        self.set_power(True)
        if calibrated:
            self.exchange(encode(NOMINAL), 60)

    def exchange(self, incoming, elapsed_ms):
        if self._powered:
            self._c.rig_write(self._rig, incoming, len(incoming))
        self.wait(elapsed_ms)
        return ctypes.string_at(self._buffer, self._c.rig_read(self._rig, self._buffer))

    def wait(self, ms):
        """The lever's reading is drawn afresh each millisecond."""
        high = {
            "PIN_INNER_BEAM": INNER in self._inputs,
            "PIN_OUTER_BEAM": OUTER in self._inputs,
            "PIN_LID": Inputs.LID_OPEN in self._inputs,
            "PIN_PACK": Inputs.LOADED not in self._inputs,
        }
        pins = sum(level << PINS[name] for name, level in high.items())
        for _ in range(ms if self._powered else 0):
            counts = self.rest_counts + self._cards * self.card_counts
            counts = self._random.gauss(counts + 0.5, NOISE_COUNTS)
            self._c.rig_sense(self._rig, pins, round(counts * 5000 / 1023))
            assert self._c.rig_run(self._rig, 1), "the firmware crashed"

    def hold(self, ms, beams=0, cards=0):
        """For so long, these beams are covered and so many cards are under the lever."""
        self._inputs = self._inputs & ~(INNER | OUTER) | beams
        self._cards = cards
        self.wait(ms)

    def enter_slit(self):
        self.hold(8, INNER)

    def finish_pull(self, cards):
        self.leave_slit(cards)
        self.wait(15)

    def leave_slit(self, cards):
        self.hold(3, INNER, cards)
        self.hold(30, INNER | OUTER, cards)
        self.hold(3, OUTER, cards)
        self.hold(3, OUTER)
        self.hold(0)

    def push_back(self):
        self.hold(20, INNER | OUTER, 1)
        self.hold(6, INNER)
        self.hold(15)

    def set_switch(self, switch, on):
        self._inputs = self._inputs | switch if on else self._inputs & ~switch
        self.wait(50 if switch == Inputs.LID_OPEN else 250)

    def reset(self):
        self._c.rig_reset(self._rig)
        self.wait(30)

    def set_power(self, on):
        was_on, self._powered = self._powered, on
        if on and not was_on:
            self._c.rig_fill_ram(self._rig, self._random.randbytes(RAM_BYTES), RAM_BYTES)
            self.reset()

    def hang(self):
        self._c.rig_hang(self._rig)
