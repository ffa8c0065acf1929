"""Frames on the wire: a payload and its CRC-32, escaped and delimited as in SLIP.

A damaged frame is dropped, and the next is unaffected. The parser never holds more than
one frame's worth of bytes, whatever it is fed.
"""

import zlib

MAX_PAYLOAD_BYTES = 32

_END = b"\xc0"
_ESCAPE = b"\xdb"
_ESCAPED_END = b"\xdb\xdc"
_ESCAPED_ESCAPE = b"\xdb\xdd"
_CRC_BYTES = 4
_MAX_ESCAPED_BYTES = 2 * (MAX_PAYLOAD_BYTES + _CRC_BYTES)


def frame(payload: bytes) -> bytes:
    body = payload + _crc(payload)
    return _END + body.replace(_ESCAPE, _ESCAPED_ESCAPE).replace(_END, _ESCAPED_END) + _END


class FrameParser:
    def __init__(self) -> None:
        self.damaged = 0
        """How many frames have been dropped."""
        self._unfinished = b""

    def feed(self, data: bytes) -> list[bytes]:
        """The payloads of the valid frames that these bytes complete."""
        *finished, unfinished = (self._unfinished + data).split(_END)
        # One byte past the limit is kept, so that an overlong frame stays overlong.
        self._unfinished = unfinished[: _MAX_ESCAPED_BYTES + 1]
        payloads = [_checked(escaped) for escaped in finished if escaped]
        self.damaged += payloads.count(None)
        return [payload for payload in payloads if payload is not None]


def _checked(escaped: bytes) -> bytes | None:
    body = escaped.replace(_ESCAPED_END, _END).replace(_ESCAPED_ESCAPE, _ESCAPE)
    payload, crc = body[:-_CRC_BYTES], body[-_CRC_BYTES:]
    return payload if 0 < len(payload) <= MAX_PAYLOAD_BYTES and crc == _crc(payload) else None


def _crc(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(_CRC_BYTES, "little")
