"""States for a display to show, and a display server on a real broker to show them."""

import json
import random
import re
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx

from faro_common.cards import PACK
from faro_hw.mqtt.settings import MqttSettings
from faro_hw.records.public import public_state
from faro_hw.records.state import Counted, DealState, TableState
from faro_hw.web.display.relay import Display
from faro_hw.web.server import WebServer
from faro_hw.web.settings import WebSettings
from tests.brokers import Listener
from tests.support import FOSTER

# R. F. Foster, Foster's Complete Hoyle (1914), p. 532, from ace to king.
FOSTERS_TAB = "0010 0111 0011 1000 00X 1111 0110 110- 0101 0000 1110 .010 1011"
FINGERPRINT = "5BC6-UCDQ-7QQ4-3AE2"
RUN_ID = "first run"


def _with_suits(ranks):
    pack = random.Random(1).sample(PACK, len(PACK))
    by_rank = {rank: [card for card in pack if card[0] == rank] for rank in ranks}
    return [by_rank[rank].pop() for rank in ranks]


DEAL = _with_suits(FOSTER)


def state_after(cards, **changes):
    """The payload of `state` once these cards of deal 12 are out. Its `seq` is their number."""
    counted = tuple(Counted(card=card, source="camera") for card in cards)
    outcome = changes.pop("outcome", "complete" if len(cards) == len(PACK) else None)
    of_deal = {name: changes.pop(name) for name in list(changes) if name in vars(DealState())}
    deal = DealState(
        **{"number": 12, "is_open": not outcome} | of_deal, counted=counted, outcome=outcome
    )
    state = TableState(**{"seq": len(cards)} | changes, deal=deal)
    return changed(public_state(state, "main").model_dump_json(), run_id=RUN_ID)


def changed(payload, **fields):
    return json.dumps(json.loads(payload) | fields)


def checkpoint_at(seq, deal=12, run_id=RUN_ID):
    head = {"deal": deal, "end_seq": seq, "end_record": 2741, "end_fingerprint": FINGERPRINT}
    return json.dumps(head | {"run_id": run_id})


def tab_of(page):
    return " ".join(page.locator("[data-rank] .tab").all_inner_texts())


class Tables(Listener):
    """Stands in for tables. Each has a heartbeat from when it is announced until `fall_silent`."""

    def __init__(self, url, **options):
        super().__init__(url, None, **options)
        self._beats = {}
        self._lock, self._leaving = threading.Lock(), threading.Event()
        self._heart = threading.Thread(target=self._beat)

    def __enter__(self):
        super().__enter__()
        self._heart.start()
        return self

    def __exit__(self, *_):
        self._leaving.set()
        self._heart.join()
        super().__exit__()

    def announce(self, state, table="main"):
        """Publish as a table does when it connects."""
        with self._lock:
            self.publish(f"faro/v1/{table}/state", state, retain=True)
            self.publish(f"faro/v1/{table}/status", "online", retain=True)
            self._beats[table] = changed(state, heartbeat=True)

    def fall_silent(self):
        with self._lock:
            self._beats.clear()

    def _beat(self):
        while not self._leaving.wait(0.1):
            with self._lock:
                for table, state in self._beats.items():
                    self.client.publish(f"faro/v1/{table}/state", state)


@contextmanager
def serving(routes, http="127.0.0.1:0"):
    server = WebServer(WebSettings(http=http), routes)
    server.start()
    try:
        yield server
    finally:
        server.stop()


@contextmanager
def following(broker_url, table=None):
    display = Display(MqttSettings(), broker_url, table)
    display.start()
    try:
        yield display
    finally:
        display.stop()


@contextmanager
def messages(url):
    """The messages of an event stream, heartbeats included."""
    with httpx.stream("GET", url, timeout=60) as answer:
        yield (json.loads(line.removeprefix("data:")) for line in answer.iter_lines() if line)


@contextmanager
def display_command(*flags):
    """`faro-hw display` in a process of its own, and its address. It must end quietly and well."""
    command = [sys.executable, "-m", "faro_hw", "display", "--http", "127.0.0.1:0", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            yield process, re.search(r"http://[\d.:]+", process.stderr.readline())[0]
        finally:
            process.send_signal(signal.SIGCONT)
            process.terminate()
            printed, logged = process.communicate()
            # For pytest to show, should the test fail.
            print(process.returncode, logged)
    assert (process.returncode, printed) == (0, ""), logged
