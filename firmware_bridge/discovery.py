"""Finding and opening the box's serial port. Nothing is written to a port that is being tried."""

import errno
import termios
import time
from contextlib import ExitStack
from threading import Event

import serial
from serial.tools import list_ports

from faro_common.errors import InputError
from firmware_bridge.framing import FrameParser
from firmware_bridge.messages import BAUD, PROTOCOL_VERSION
from firmware_bridge.settings import AUTO

# An unplug raises any of these. SerialException is an OSError, and termios.error is not.
PORT_ERRORS = (OSError, termios.error)

# The USB serial chips on a Nano and its copies: FT232R, CH340 and CP2102.
NANO_USB_IDS = {(0x0403, 0x6001), (0x1A86, 0x7523), (0x10C4, 0xEA60)}

# Opening the port may reset the Nano, whose bootloader then waits for up to two seconds.
FIRST_FRAME_S = 5.0
_READ_TIMEOUT_S = 0.05

_ADVICE = {
    errno.ENOENT: "there is no such port. Check the USB cable, or give the port as auto",
    errno.EACCES: "permission is denied. Add this user to the dialout group and sign in again",
    errno.EWOULDBLOCK: "another program has it open. If the table is running, stop it first",
}

Connection = tuple[serial.Serial, bytes]
"""An open port, and the bytes read from it so far."""


def candidates(port: str) -> list[str]:
    """The ports that the box may be on."""
    if port != AUTO:
        return [port]
    found = [each.device for each in list_ports.comports() if (each.vid, each.pid) in NANO_USB_IDS]
    if not found:
        raise InputError(
            "No Arduino Nano is on USB. Check that the box's cable is in and carries data, "
            "or name its port."
        )
    return sorted(found)


def connect(port: str, cancelled: Event) -> Connection:
    """The first port on which a box sends a valid frame."""
    failures = []
    for device in candidates(port):
        try:
            with ExitStack() as on_failure:
                line = on_failure.enter_context(open_line(device))
                received = _listen(line, cancelled)
                on_failure.pop_all()
                return line, received
        except InputError as error:
            failures.append(str(error))
        except PORT_ERRORS as error:
            failures.append(f"{device} failed as it was read ({error}). Check the USB cable.")
    raise InputError(" ".join(failures))


def open_line(device: str) -> serial.Serial:
    try:
        return serial.Serial(device, BAUD, timeout=_READ_TIMEOUT_S, write_timeout=1, exclusive=True)
    except PORT_ERRORS as error:
        advice = _ADVICE.get(error.args[0], f"it does not act as a serial port ({error})")
        raise InputError(f"The box's port {device} cannot be opened: {advice}.") from error


def read_waiting(line: serial.Serial) -> bytes:
    """Whatever has come, after a short wait for the first byte."""
    return line.read(1) + line.read(line.in_waiting)


def _listen(line: serial.Serial, cancelled: Event) -> bytes:
    parser, received = FrameParser(), b""
    deadline_s = time.monotonic() + FIRST_FRAME_S
    while time.monotonic() < deadline_s and not cancelled.is_set():
        data = read_waiting(line)
        received += data
        for version, *_ in parser.feed(data):
            if version != PROTOCOL_VERSION:
                raise InputError(
                    f"The box on {line.port} speaks protocol {version}, and this program speaks "
                    f"{PROTOCOL_VERSION}. Run: faro-hw box flash"
                )
            _keep_dtr_up(line)
            return received
    raise InputError(
        f"No box answered on {line.port} in {FIRST_FRAME_S:g} s. If the port is right, "
        "the Nano needs its firmware. Run: faro-hw box flash"
    )


def _keep_dtr_up(line: serial.Serial) -> None:
    """DTR rising resets a Nano. If it stays up at close, the next open leaves the box running."""
    attributes = termios.tcgetattr(line.fileno())
    attributes[2] &= ~termios.HUPCL
    termios.tcsetattr(line.fileno(), termios.TCSANOW, attributes)
