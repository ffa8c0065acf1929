"""Times that can be added and subtracted without rounding.

The monotonic clock starts anywhere. Added to a file's times it would round each differently on
every run, and a duration that lies on a threshold would fall on either side of it.
"""

_STEPS_PER_S = 2**20
"""About a microsecond. A float holds every multiple of it for 270 years."""


def on_grid(time_s: float) -> float:
    return round(time_s * _STEPS_PER_S) / _STEPS_PER_S
