"""The whole service, with the compiled firmware under simavr as its box."""

import json
import subprocess
import sys
from contextlib import closing, contextmanager
from itertools import chain
from random import Random

import pytest

from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.log.segment import log_segment
from faro_hw.audit.verify.verifier import verify
from faro_hw.records.format.commands import Resolve
from faro_hw.service.app import Devices, Service
from faro_hw.service.settings import load_settings
from faro_hw.sim.dealer import Dealer, PlayedCamera
from faro_hw.sim.game_night import GameNight
from tests.firmware_bridge.rig import firmware_box
from tests.support import faro_hw, wait_for
from tests.table.bench import shuffled
from vision.synthetic.films import write_video
from vision.synthetic.packs.pack import draw_pack
from vision.synthetic.scene import Scene

FACES = shuffled()
CROOKED_PULL = 19
STACKED = [*FACES[:CROOKED_PULL], FACES[-1], *FACES[CROOKED_PULL:]]
"""The 53rd card leaves under the 19th, and never shows."""
CARDS_PULLED = [2 if pull == CROOKED_PULL else 1 for pull in range(1, len(FACES))]


class CrookedDeal:
    """The dealer waits for the table at each step, so a slow machine changes nothing."""

    def __init__(self, box, deck, data):
        self.dealer = Dealer(Scene(draw_pack()), box)
        self.events, self.holds, self.over = [], [], False
        settings = {
            "data": data,
            "deck": deck,
            "camera.source": "drawn",
            "box.port": box.port,
            "mqtt.embedded_port": 0,
            "web.http": "127.0.0.1:0",
            # The simulated chip shares a processor with all the rest.
            "box.silence_s": 60,
            "timing.pull_wait_s": 30,
            "timing.face_wait_s": 30,
        }
        pictures = self._pictures()
        devices = Devices(open_camera=lambda *_: PlayedCamera(pictures))
        self.service = Service(load_settings(None, settings), devices, self.events.append)

    def _pictures(self):
        table = self.service.table
        night = GameNight(self.dealer, table, Random(0), turn_s=0)
        yield from self._until(lambda: table.state.sensors.face and "box" in table.state.present)
        yield from night.load(STACKED)
        for pull, cards in enumerate(CARDS_PULLED, 1):
            yield from self.dealer.pull(cards)
            yield from self._until(
                lambda n=pull: table.state.held or len(table.state.deal.cards) > n
            )
            if table.state.held:
                self.holds.append((pull, table.public))
                night.do(Resolve(remedy="carry_on"))
                yield from self._until(lambda n=pull: len(table.state.deal.cards) > n)
        self.over = True
        yield from self._until(lambda: False)

    def _until(self, condition):
        while not condition():
            yield from self.dealer.scene.rest(1)


def fields_of(events, kind, field):
    return [event[field] for event in events if event["type"] == kind]


@pytest.mark.slow
def test_the_53rd_card_is_caught_on_the_pull_that_hides_it(program, drawn, tmp_path):
    with firmware_box(program) as box:
        deal = CrookedDeal(box, drawn.deck, tmp_path)
        with deal.service:
            wait_for(lambda: deal.over, timeout_s=300)

    ((pull, shown),) = deal.holds
    assert (pull, shown.cards) == (CROOKED_PULL, FACES[:CROOKED_PULL])
    assert fields_of(deal.events, "alert", "code") == ["double_pull"]
    assert fields_of(deal.events, "card", "card") == FACES
    with closing(LogReader(tmp_path)) as log, log_segment(log) as segment:
        assert verify(segment).fault is None


@pytest.mark.slow
def test_the_same_deal_passes_a_camera_alone(drawn, tmp_path):
    scene = Scene(draw_pack())
    pulls = (chain(scene.pull(count=cards), scene.rest(6)) for cards in CARDS_PULLED)
    start = chain(scene.rest(10), scene.load(STACKED, frames=24), scene.rest(10))
    write_video(tmp_path / "deal.mp4", chain(start, chain.from_iterable(pulls)))
    flags = ("--deck", drawn.deck, "--data", tmp_path / "data", "--http", "127.0.0.1:0")
    done = faro_hw("run", "--camera", tmp_path / "deal.mp4", "--fast", "--json", *flags)
    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert fields_of(events, "card", "card") == FACES, done.stderr
    assert fields_of(events, "alert", "code") == []
    assert fields_of(events, "deal_ended", "outcome") == ["complete"]


@contextmanager
def until_killed(box, data):
    flags = ["--box", box.port, "--data", data, "--http", "127.0.0.1:0"]
    command = [sys.executable, "-m", "faro_hw", "run", *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as table:
        try:
            assert any(line.startswith(b"MQTT") for line in table.stderr)
            yield
        finally:
            table.kill()


def logged_reports(data):
    with closing(LogReader(data)) as log, log.snapshot() as db:
        rows = db.execute("SELECT body FROM records ORDER BY n").fetchall()
    records = (json.loads(body)["record"] for (body,) in rows)
    return [record for record in records if record["type"] == "box_report"]


@pytest.mark.slow
def test_each_pull_is_logged_once_across_kills_resets_and_breaks(program, tmp_path):
    rng, pulled = Random(1), []

    def pull(times):
        for _ in range(times):
            pulled.append(rng.choice(("one", "one", "two")))
            box.pull(2 if pulled[-1] == "two" else 1)

    def logged_pulls():
        return [each["thickness"] for each in logged_reports(tmp_path) if each["kind"] == "pull"]

    with firmware_box(program) as box:
        for _ in range(2):
            with until_killed(box, tmp_path):
                pull(3)
                box.unplug(keep_power=True)
                pull(3)
                box.plug_in()
                wait_for(lambda: len(logged_pulls()) >= len(pulled))
                pull(3)
            pull(3)
            box.reset()
        with until_killed(box, tmp_path):
            wait_for(lambda: len(logged_pulls()) >= len(pulled))

    assert logged_pulls() == pulled
    numbers = [report["number"] for report in logged_reports(tmp_path)]
    assert numbers == list(range(1, len(numbers) + 1))
