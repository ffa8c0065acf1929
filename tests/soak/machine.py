"""The memory that the soak shares with the service's process: its clock, disk and camera.

The clock moves only when the dealer moves it, a frame at a time, and he waits for the service to
process each. So it runs as fast as the service can, and a loaded machine only slows it down.
"""

import ctypes
import mmap
import os
import select
import subprocess
from pathlib import Path

import numpy as np

from vision.synthetic.stage import Stage

STAGE = Stage().sized(480, 360)
_SHAPE = (*reversed(STAGE.optics.size_px), 3)


class Machine(ctypes.Structure):
    _fields_ = (
        ("now_s", ctypes.c_double),
        ("sync_s", ctypes.c_double),
        ("calendar_offset_s", ctypes.c_longlong),
        ("disk_full", ctypes.c_longlong),
        ("writes_refused", ctypes.c_longlong),
        ("syncs_slowed", ctypes.c_longlong),
        ("box_heard_s", ctypes.c_double),
        ("frames_shown", ctypes.c_longlong),
        ("looked_at_s", ctypes.c_double),
        ("camera_unplugged", ctypes.c_bool),
        ("watching", ctypes.c_bool),
        ("pixels", ctypes.c_uint8 * int(np.prod(_SHAPE))),
    )

    @classmethod
    def at(cls, path):
        with path.open("a+b") as file:
            file.truncate(ctypes.sizeof(cls))
            return cls.from_buffer(mmap.mmap(file.fileno(), 0))

    @property
    def picture(self):
        return np.frombuffer(self.pixels, np.uint8).reshape(_SHAPE)


def preloading(folder, compiler):
    """The environment that puts a process on the machine which is kept in this folder."""
    source, library = Path(__file__).with_suffix(".c"), folder / "machine.so"
    subprocess.run([compiler, "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return {"LD_PRELOAD": str(library), "SOAK_MACHINE": str(folder / "machine")}


class Wakeup:
    """Wakes the other process, which then looks at the machine."""

    def __init__(self, descriptor=None):
        self.descriptor = descriptor or os.eventfd(0, os.EFD_NONBLOCK)

    def notify(self):
        os.eventfd_write(self.descriptor, 1)

    def wait(self):
        if select.select([self.descriptor], [], [], 0.02)[0]:
            os.eventfd_read(self.descriptor)
