"""The service's process: what `faro-hw run --wait-for-devices` does, on the soak's machine.

Each line on standard input names a thread, which then dies.
"""

import ctypes
import logging
import os
import sys
import threading
import time
from functools import partial
from pathlib import Path

from faro_hw.cli.common.runner import TableRunner
from faro_hw.service.app import Devices
from faro_hw.service.settings import load_settings
from faro_hw.sim.lamps import MockLamps
from firmware_bridge.port import BoxPort
from tests.soak.machine import Machine, Wakeup
from vision.capture.cameras import LiveCamera
from vision.errors import CameraLost, VisionError

_TIME_TO_DIE_S = 3


class Sensor:
    name, remedy = "The soak's camera", "Plug it in."

    def __init__(self, machine, shown):
        if machine.camera_unplugged:
            raise VisionError(f"{self.name} cannot be opened.")
        self._machine, self._shown = machine, shown
        self._last = machine.frames_shown
        self._interrupted = False

    def read(self):
        while not (self._machine.camera_unplugged or self._interrupted):
            if self._machine.frames_shown != self._last:
                self._last = self._machine.frames_shown
                return self._machine.picture.copy()
            self._shown.wait()
        raise CameraLost(f"{self.name} stopped giving pictures.")

    def interrupt(self):
        self._interrupted = True

    release = interrupt


class AcknowledgingCamera(LiveCamera):
    """Tells the dealer when a frame has been looked at."""

    def __init__(self, machine, shown, looked, _source, settings):
        super().__init__(Sensor(machine, shown), settings.stall_s)
        self._machine, self._looked = machine, looked

    def frames(self):
        self._machine.watching = True
        try:
            for frame in super().frames():
                yield frame
                self._machine.looked_at_s = frame.time_s
                self._looked.notify()
        finally:
            self._machine.watching = False


class Death(BaseException):
    """No `except Exception` saves a thread from this."""


def end_threads():
    for name in open(sys.stdin.fileno(), closefd=False):  # noqa: SIM115
        for thread in threading.enumerate():
            # Again until it dies, since asyncio catches whatever is raised within a callback.
            while thread.name == name.strip() and thread.is_alive():
                ident, error = ctypes.c_ulong(thread.ident), ctypes.py_object(Death)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, error)
                thread.join(_TIME_TO_DIE_S)


def main(settings_file, shown, looked):
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    machine = Machine.at(Path(os.environ["SOAK_MACHINE"]))
    time.monotonic = lambda: machine.now_s
    threading.Thread(target=end_threads, daemon=True).start()

    def on_bytes(_, now_s):
        machine.box_heard_s = now_s
        looked.notify()

    settings = load_settings(settings_file)
    with MockLamps(settings.case_keep) as pins:
        devices = Devices(
            partial(AcknowledgingCamera, machine, shown, looked),
            lambda: pins.factory,
            partial(BoxPort, on_bytes=on_bytes),
        )
        TableRunner().run_table(settings, devices, wait_for_devices=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Wakeup(int(sys.argv[2])), Wakeup(int(sys.argv[3])))
