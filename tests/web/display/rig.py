"""States for a display to show, and a display server on a real broker to show them."""

import json
import random
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx

from faro_common.cards import PACK
from faro_hw.mqtt.settings import MqttSettings
from faro_hw.records.public import public_state
from faro_hw.records.state import Counted, DealState, TableState
from faro_hw.web.display.relay import Display
from faro_hw.web.server import WebServer
from faro_hw.web.settings import WebSettings
from tests.support import FOSTER

# R. F. Foster, Foster's Complete Hoyle (1914), p. 532, from ace to king.
FOSTERS_TAB = "0010 0111 0011 1000 00X 1111 0110 110- 0101 0000 1110 .010 1011"
FINGERPRINT = "5BC6-UCDQ-7QQ4-3AE2"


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
    return public_state(state, "main").model_dump_json()


def checkpoint_at(seq, deal=12):
    return json.dumps({"deal": deal, "seq": seq, "record": 2741, "fingerprint": FINGERPRINT})


def tab_of(page):
    return " ".join(page.locator("[data-rank] .tab").all_inner_texts())


def announce(client, state, table="main"):
    """Publish as a table does when it connects."""
    client.publish(f"faro/v1/{table}/state", state, retain=True)
    client.publish(f"faro/v1/{table}/status", "online", retain=True)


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
