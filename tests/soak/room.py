"""All that is around the service: its process, camera, box, broker and console, and the clock."""

import json
import os
import re
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from faro_hw.web.auth.operators import Operators
from firmware_bridge.board import HEARTBEAT_MS
from tests.brokers import Listener, Mosquitto
from tests.firmware_bridge.pluggable import PluggableBoard, PluggableBox
from tests.soak.machine import Machine, Wakeup, preloading
from tests.support import free_port, wait_for
from vision.capture.timestamps import on_grid
from vision.enrollment.deck import Deck
from vision.synthetic.scene import FPS

_DEALER = {"name": "dealer", "pin": "604213"}
_LONGEST_LOOK_S = 0.5
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
_SETTINGS = """
data = "data"
deck = "drawn.deck"
camera.source = "0"
case_keep.lamps = true
box.port = "{box}"
mqtt.broker = "{broker}"
web.http = "127.0.0.1:{port}"
"""


class Board(PluggableBoard):
    """The box's board, on the machine's clock."""

    def __init__(self, machine):
        super().__init__()
        self._machine, self._stepped_ms = machine, round(machine.now_s * 1000)

    def exchange(self, incoming, _elapsed_ms):
        before_ms, self._stepped_ms = self._stepped_ms, round(self._machine.now_s * 1000)
        return super().exchange(incoming, self._stepped_ms - before_ms)


class Box(PluggableBox):
    def catch_up(self):
        with self._locked_board():
            pass


class Room(ExitStack):
    def __init__(self, folder, faces, mosquitto, compiler):
        super().__init__()
        self.folder, self.data, self.port = folder, folder / "data", free_port()
        self.settings_file, self.output_file = folder / "faro-hw.toml", folder / "service.log"
        self.camera = "working"
        """Or stalled, or repeating."""
        self.peak_mb = 0.0
        self.machine = Machine.at(folder / "machine")
        self.machine.now_s = 1000.0
        self._shown, self._looked = Wakeup(), Wakeup()
        for wakeup in (self._shown, self._looked):
            self.callback(os.close, wakeup.descriptor)
        self._environment = os.environ | _ONE_THREAD | preloading(folder, compiler)
        Deck.of(faces).save(folder / "drawn.deck")
        self.data.mkdir()
        Operators(self.data).add(*_DEALER.values(), ("dealer", "supervisor"))
        self.box = self.enter_context(Box(Board(self.machine)))
        self.broker = self.enter_context(Mosquitto(mosquitto, folder, persistent=True))
        self.subscriber = self.enter_context(Listener(self.broker.url, session="soak"))
        self.web = self.enter_context(
            httpx.Client(
                base_url=f"http://127.0.0.1:{self.port}",
                headers={"Connection": "close"},
                timeout=30,
                trust_env=False,
            )
        )
        places = {"box": self.box.port, "broker": self.broker.url, "port": self.port}
        self.settings_file.write_text(_SETTINGS.format(**places))
        self.start_service()
        self.callback(self.kill_service)

    def start_service(self):
        wakeups = (self._shown.descriptor, self._looked.descriptor)
        command = [
            sys.executable,
            "-m",
            "tests.soak.service",
            self.settings_file,
            *map(str, wakeups),
        ]
        with self.output_file.open("a") as output:
            self.service = subprocess.Popen(
                command,
                cwd=Path(__file__).parents[2],
                env=self._environment,
                pass_fds=wakeups,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                bufsize=0,
            )

    @property
    def running(self):
        return self.service.poll() is None

    def kill_service(self):
        self.memory_mb()
        self.service.kill()
        self.service.wait()
        self.service.stdin.close()
        self.machine.watching = False

    def note(self, words):
        with self.output_file.open("a") as output:
            print(f"--- {self.machine.now_s:.2f} s: {words}", file=output)

    def end_thread(self, name):
        with suppress(BrokenPipeError):
            self.service.stdin.write(f"{name}\n".encode())

    def memory_mb(self):
        """What is resident now. Asking also brings `peak_mb` up to date."""
        status = Path(f"/proc/{self.service.pid}/status").read_text() if self.running else ""
        sizes = {name: int(kb) * 1024 / 1e6 for name, kb in re.findall(r"(Vm\w+):\s+(\d+)", status)}
        self.peak_mb = max(self.peak_mb, sizes.get("VmHWM", 0))
        return sizes.get("VmRSS", 0)

    def await_subscriber(self):
        """Until it is subscribed, and has had all that the broker holds for it."""
        mark = uuid.uuid4().hex.encode()

        def heard_its_own_mark():
            self.subscriber.client.publish("faro/v1/soak/mark", mark, qos=1)
            return mark in self.subscriber.payloads("mark")

        wait_for(heard_its_own_mark)

    def show(self, picture, period_s=1 / FPS):
        """One frame's time passes, once the service has taken in the frame before."""
        machine, deadline_s = self.machine, time.monotonic() + _LONGEST_LOOK_S
        if machine.watching and self.camera != "stalled":
            while self._is_behind() and time.monotonic() < deadline_s and self.running:
                self._looked.wait()
        else:
            time.sleep(1 / FPS)
        machine.now_s += period_s
        self.box.catch_up()
        if self.camera == "working":
            machine.picture[:] = picture
        if self.camera != "stalled":
            machine.frames_shown += 1
            self._shown.notify()

    def _is_behind(self):
        machine = self.machine
        box_is_due = self.box.plugged_in and machine.now_s - machine.box_heard_s > (
            1.5 * HEARTBEAT_MS / 1000
        )
        return machine.watching and (machine.looked_at_s < on_grid(machine.now_s) or box_is_due)

    def command(self, seq, action):
        """The refusal, or None if it was carried out."""
        order = {"id": uuid.uuid4().hex, "based_on": seq, "action": action}
        try:
            answer = self.web.post("/console/api/commands", json=order)
            if answer.status_code == 401:
                self.web.post("/console/api/sign-in", json=_DEALER)
                answer = self.web.post("/console/api/commands", json=order)
        except httpx.TransportError as error:
            return repr(error)
        return None if answer.is_success else answer.text

    def displayed(self):
        """What a browser that opens the display receives first."""
        with suppress(httpx.TransportError), self.web.stream("GET", "/stream", timeout=2) as stream:
            return json.loads(next(stream.iter_lines(), "{}").removeprefix("data: "))
        return {}
