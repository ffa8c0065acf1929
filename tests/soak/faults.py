"""The faults. Each begins on entering, and is undone on leaving; the dealer deals on meanwhile.

Where a fault might have no effect, leaving waits for the proof that it had one.
"""

import math
import signal
import socket
import threading
from contextlib import contextmanager
from functools import partial

from tests.brokers import Listener
from tests.soak.dealer import GaveUp
from tests.support import faro_hw

NO_SENSORS = "camera and box unplugged"
"""Nothing could tell a deal begun then from a cut pack, so the dealer begins none."""
_YEAR_S = 365 * 24 * 3600
_REBUILT_THREADS = ("camera", "box", "mqtt-publisher", "mqtt-subscriber", "web", "keep-lamps")
_NO_CAMERA = ("--camera", "absent.mp4")
_VITAL_THREADS = ("table", "pipeline")


def _await_alert(dealer, code):
    dealer.wait_until(lambda: dealer.read_log().alert(code), code)


def _restart(room):
    room.kill_service()
    room.start_service()


@contextmanager
def kill(dealer, rng):
    """From a timer, so that it falls anywhere in the service's work."""
    room = dealer.room
    room.memory_mb()
    timer = threading.Timer(rng.uniform(0, 0.1), room.service.kill)
    timer.start()
    yield
    timer.join()
    _restart(room)


@contextmanager
def kill_in_a_sync(dealer, rng):
    """The commit is written, and nobody has been told of it."""
    room = dealer.room
    room.machine.syncs_slowed, room.machine.sync_s = 0, math.inf
    yield
    dealer.wait_until(lambda: room.machine.syncs_slowed, "a sync")
    room.kill_service()
    room.machine.sync_s = 0
    room.start_service()


@contextmanager
def kill_on_a_full_disk(dealer, rng):
    """What the service had kept in memory for the log is lost with it."""
    with disk_full(dealer, rng):
        yield
        dealer.wait_until(lambda: dealer.room.machine.writes_refused, "a write")
        dealer.room.kill_service()
    dealer.room.start_service()


@contextmanager
def kill_while_starting(dealer, rng):
    room = dealer.room
    room.kill_service()
    yield
    room.start_service()
    before = dealer.read_log()
    dealer.wait_until(lambda: dealer.read_log() is not before, "the service's first record")
    _restart(room)


@contextmanager
def broker_down(dealer, rng):
    room = dealer.room
    room.broker.stop()
    yield
    dealer.rest(rng.uniform(120, 150))
    _await_alert(dealer, "broker_lost")
    room.broker.start()


@contextmanager
def broker_wiped(dealer, rng):
    room = dealer.room
    yield
    # The service is held still, since no broker keeps events for one who has yet to subscribe.
    room.service.send_signal(signal.SIGSTOP)
    room.await_subscriber()
    room.broker.kill()
    (room.folder / "mosquitto.db").unlink(missing_ok=True)
    room.broker.start()
    room.await_subscriber()
    room.service.send_signal(signal.SIGCONT)
    with Listener(room.broker.url) as latecomer:
        dealer.wait_until(lambda: latecomer.payloads("state"), "the state to be sent again")


@contextmanager
def camera_unplugged(dealer, rng):
    dealer.room.machine.camera_unplugged = True
    yield
    _await_alert(dealer, "camera_lost")
    dealer.room.machine.camera_unplugged = False


@contextmanager
def camera_fault(how, dealer, rng, *, brief=False):
    dealer.room.camera = how
    yield
    if not brief:
        _await_alert(dealer, "camera_lost")
    dealer.room.camera = "working"


@contextmanager
def box_unplugged(dealer, rng):
    dealer.box.unplug(keep_power=rng.random() < 0.5)
    yield
    _await_alert(dealer, "box_lost")
    dealer.box.plug_in()


@contextmanager
def hub_unplugged(dealer, rng):
    with camera_unplugged(dealer, rng), box_unplugged(dealer, rng):
        yield


@contextmanager
def disk_full(dealer, rng):
    machine = dealer.room.machine
    machine.writes_refused, machine.disk_full = 0, True
    yield
    dealer.wait_until(lambda: machine.writes_refused, "a write")
    machine.disk_full = False


@contextmanager
def slow_sync(dealer, rng):
    machine = dealer.room.machine
    machine.syncs_slowed, machine.sync_s = 0, rng.uniform(0.5, 2)
    yield
    dealer.wait_until(lambda: machine.syncs_slowed, "a sync")
    machine.sync_s = 0


@contextmanager
def calendar_jump(direction, dealer, rng):
    dealer.room.machine.calendar_offset_s = direction * rng.randint(2, 30) * _YEAR_S
    yield


@contextmanager
def thread_dies(name, dealer, rng):
    room = dealer.room
    size_before = room.output_file.stat().st_size

    def has_died():
        with room.output_file.open("rb") as output:
            output.seek(size_before)
            return f"Exception in thread {name}:".encode() in output.read()

    room.end_thread(name)
    yield
    dealer.wait_until(has_died, f"the thread {name} to die")
    if name in _VITAL_THREADS:
        dealer.wait_until(lambda: not room.running, "the service to stop")
        if room.service.returncode in (0, 2):
            raise GaveUp("The service ended with a status after which systemd leaves it stopped.")
        _restart(room)


@contextmanager
def deaf_display(dealer, rng):
    """It stays connected for as long as the service lives."""
    display = dealer.room.enter_context(socket.socket())
    display.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
    display.connect(("127.0.0.1", dealer.room.port))
    display.sendall(b"GET /stream HTTP/1.1\r\nHost: table\r\n\r\n")
    yield


@contextmanager
def second_service(dealer, rng):
    yield
    second = dealer.meanwhile(faro_hw, "run", "--config", dealer.room.settings_file, *_NO_CAMERA)
    if second.returncode != 2 or "already running" not in second.stderr:
        raise GaveUp(f"A second service was not refused: {second.stderr}")


SURVIVED = {
    "broker down for minutes": broker_down,
    "broker back with nothing retained": broker_wiped,
    "camera unplugged": camera_unplugged,
    "camera stalled": partial(camera_fault, "stalled"),
    "camera stalled briefly": partial(camera_fault, "stalled", brief=True),
    "camera repeating a frame": partial(camera_fault, "repeating"),
    "camera repeating briefly": partial(camera_fault, "repeating", brief=True),
    "box unplugged": box_unplugged,
    NO_SENSORS: hub_unplugged,
    "disk full": disk_full,
    "slow sync": slow_sync,
    "clock years ahead": partial(calendar_jump, 1),
    "clock years behind": partial(calendar_jump, -1),
    "display that never reads": deaf_display,
    "second service": second_service,
    **{f"thread {name} dies": partial(thread_dies, name) for name in _REBUILT_THREADS},
}
"""Those that the process must live through."""

FATAL = {
    "kill -9": kill,
    "kill -9 in a sync": kill_in_a_sync,
    "kill -9 on a full disk": kill_on_a_full_disk,
    "kill -9 while starting": kill_while_starting,
    **{f"thread {name} dies": partial(thread_dies, name) for name in _VITAL_THREADS},
}
