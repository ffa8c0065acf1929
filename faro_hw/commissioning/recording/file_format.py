"""The recording: a signature, a version, and then chunks in the order that the table received them.

A chunk is its kind (1 byte), its time in seconds since the start (a double), its payload's length
and CRC-32 (4 bytes each), all little-endian, and then the payload. There is no index, so a file
that a crash has cut short plays up to the cut.
"""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from faro_common.errors import InputError

SIGNATURE = b"faro-hw recording\n"
VERSION = 1
FILE_HEADER = SIGNATURE + bytes([VERSION])
MAX_BYTES = 2_000_000_000
FRAME_HEADER = struct.Struct("<Q?")
"""The frame's index, and whether it was frozen."""

_CHUNK_HEADER = struct.Struct("<BdII")
_MAX_PAYLOAD_BYTES = 40 * 2**20


class Kind(IntEnum):
    SETTINGS = 1
    """JSON, keyed like "camera.blind_s". Always first."""
    DECK = 2
    """The deck file, or nothing for the built-in reader. Always second."""
    FRAME = 3
    """FRAME_HEADER and a JPEG."""
    CAMERA_LOST = 4
    """The cause, as text."""
    BOX_OPENED = 5
    """JSON: the boot and number of the last report in the log, or null."""
    BOX_BYTES = 6
    BOX_LOST = 7


@dataclass(frozen=True)
class Chunk:
    kind: Kind
    time_s: float
    payload: bytes = b""

    def to_bytes(self) -> bytes:
        header = _CHUNK_HEADER.pack(
            self.kind, self.time_s, len(self.payload), zlib.crc32(self.payload)
        )
        return header + self.payload


class Truncated(InputError):
    """The file ends inside a chunk, as it does when the recording was killed."""


def read_chunks(path: Path) -> Iterator[Chunk]:
    try:
        with path.open("rb") as file:
            _check_header(path, file.read(len(FILE_HEADER)))
            while header := file.read(_CHUNK_HEADER.size):
                place = f"{path}: at byte {file.tell() - len(header)} the recording"
                if len(header) < _CHUNK_HEADER.size:
                    raise Truncated(f"{place} is cut short.")
                kind, time_s, length, crc = _CHUNK_HEADER.unpack(header)
                is_valid = kind in list(Kind) and length <= _MAX_PAYLOAD_BYTES and abs(time_s) < 1e7
                payload = file.read(length) if is_valid else b""
                if is_valid and len(payload) < length:
                    raise Truncated(f"{place} is cut short.")
                if not is_valid or zlib.crc32(payload) != crc:
                    raise InputError(f"{place} is damaged. Copy it again.")
                yield Chunk(Kind(kind), time_s, payload)
    except OSError as error:
        raise InputError(f"{path}: the recording cannot be read ({error.strerror}).") from error


def _check_header(path: Path, header: bytes) -> None:
    if header[:-1] != SIGNATURE:
        raise InputError(
            f"{path}: not a recording made by `faro-hw record`. A video goes with --camera."
        )
    if header[-1] != VERSION:
        raise InputError(
            f"{path}: a recording in format {header[-1]}, and this faro-hw reads format "
            f"{VERSION}. Upgrade it."
        )
