"""Putting the firmware on the Nano, through its bootloader and avrdude."""

import logging
import shutil
import subprocess
from pathlib import Path

from faro_common.errors import InputError
from firmware_bridge.discovery import candidates, open_line

log = logging.getLogger(__name__)

FIRMWARE = Path(__file__).with_name("box.hex")

# Optiboot, then the older bootloader that many Nanos still come with.
_BOOTLOADER_BAUDS = (115200, 57600)
_AVRDUDE_TIMEOUT_S = 120


def only_nano(port: str) -> str:
    """Flashing erases a board, so with several to choose from it never guesses."""
    devices = candidates(port)
    if len(devices) > 1:
        raise InputError(
            f"Several boards could be the box: {', '.join(devices)}. "
            "Unplug the others, or name its port with --port."
        )
    return devices[0]


def flash(device: str) -> None:
    """avrdude reads the firmware back to verify it. The calibration is left as it was."""
    avrdude = shutil.which("avrdude")
    if avrdude is None:
        raise InputError("avrdude is not installed. Run: sudo apt install avrdude")
    # avrdude takes no lock, and would write to a box that the table is using.
    open_line(device).close()
    errors = ""
    for baud in _BOOTLOADER_BAUDS:
        log.info("Flashing %s at %d baud.", device, baud)
        error = _run_avrdude(avrdude, device, baud)
        if error is None:
            return
        errors += f"\n\nAt {baud} baud, avrdude said:\n{error}"
    raise InputError(
        f"avrdude could not flash {device}. Check that it is a Nano with an ATmega328P, and that "
        f"nothing is wired to its RST, RX or TX pins.{errors}"
    )


def _run_avrdude(avrdude: str, device: str, baud: int) -> str | None:
    """What went wrong, if anything did."""
    # The file is named from its own folder, since a colon in a path would split the -U option.
    command = [avrdude, "-q", "-p", "atmega328p", "-c", "arduino", "-x", "attempts=2", "-D"]
    command += ["-P", str(Path(device).absolute()), "-b", str(baud)]
    command += ["-U", f"flash:w:{FIRMWARE.name}:i"]
    try:
        done = subprocess.run(
            command, cwd=FIRMWARE.parent, capture_output=True, text=True, timeout=_AVRDUDE_TIMEOUT_S
        )
    except subprocess.TimeoutExpired:
        return f"nothing, for {_AVRDUDE_TIMEOUT_S} s"
    return done.stderr.strip() if done.returncode else None
