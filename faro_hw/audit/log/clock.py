"""Whether the time of day can be believed. A Pi with no network starts from a guess."""

import ctypes
import sys

_TIME_ERROR = 5
_ROOM_FOR_TIMEX_BYTES = 512


def clock_trusted() -> bool:
    """Whether the kernel says that a time service is keeping the clock right."""
    if sys.platform != "linux":
        return False
    # With `modes` zero, adjtimex(2) changes nothing and needs no privilege.
    status: int = ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(_ROOM_FOR_TIMEX_BYTES))
    return 0 <= status < _TIME_ERROR
