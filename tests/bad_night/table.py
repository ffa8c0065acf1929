"""A table with every kind of file in its data folder, and a service to run on it in a process."""

import logging
import multiprocessing
import os
import shutil
import signal
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from decimal import Decimal
from uuid import uuid4

import numpy as np

from faro_common.cards import PACK
from faro_common.errors import InputError
from faro_hw.audit.backup.copying import backup
from faro_hw.game.book import requests
from faro_hw.records.format import commands
from faro_hw.service.app import Service
from faro_hw.table.camera.controls import SavedControls
from faro_hw.table.camera.packs import Packs
from faro_hw.web.auth.operators import Operators
from tests.scenarios.settings import settings
from tests.support import wait_for
from tests.table.bench import EMPTY, SUPERVISOR, TableHarness, shuffled
from vision.enrollment.deck import Deck
from vision.settings import CameraControls, CameraSettings

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload([__name__])


def do(service, action):
    command = commands.Command(id=uuid4().hex, based_on=None, operator=SUPERVISOR, action=action)
    return service.table.submit(command)


def buy(amount):
    return commands.UseBook(request=requests.Buy("Ada", Decimal(amount)))


def make_table(folder, seed):
    """Leaves `data` as kill -9 would, a deal past its backup, and `older` from before that."""
    work = folder / "work"
    work.mkdir(parents=True)
    (folder / "table.toml").write_text(f"# Table {seed}\n")

    def add_small_files(n):
        Operators(work).add(f"Dealer {seed} {n}", "1234", ["dealer"])
        deck = Deck.of({"AS": np.full((280, 200, 3), 40 * seed + n, np.uint8)})
        Packs(work).choose(Packs(work).add(f"Pack {n}", deck))
        SavedControls(work, CameraSettings(source="0")).save(CameraControls(shutter_us=seed + n))

    def picture(face, frame):
        return f"{seed} {face} {frame}".encode() * 100

    add_small_files(1)
    with TableHarness(work, picture=picture) as bench:
        bench.do(commands.UseBook(request=requests.Join("Ada")))
        bench.do(buy(200))
        bench.deal([*shuffled(seed)[:7], EMPTY])
    with Service(settings(work), settings_file=folder / "table.toml"):
        wait_for((work / "published.json").exists)
    with TableHarness(work, picture=picture) as bench:
        bench.deal([*shuffled(seed + 1)[:5], EMPTY])
        backup(work, work / "backup")
        shutil.copytree(work, folder / "older")
        add_small_files(2)
        bench.deal([*shuffled(seed + 2)[:5], EMPTY])
        backup(work, work / "backup")
        bench.do(buy(300))
        bench.deal([*shuffled(seed + 3)[:5], EMPTY])
        shutil.copytree(work, folder / "data")
    return folder


@dataclass
class Night:
    """What the service has told people, and the last state that it acknowledged."""

    said: list[str]
    started: bool = False
    state: object = None


@contextmanager
def running(data, *, kill):
    """The block runs between two spells of play. The table is then closed, or killed."""
    ours, theirs = _PROCESSES.Pipe()
    process = _PROCESSES.Process(target=_serve, args=(data, theirs, kill))
    process.start()
    theirs.close()
    night = Night([])
    try:
        _listen(ours, night)
        yield night
        # A table whose shared-memory file is cut short dies of SIGBUS. If it has not yet read
        # the message, the pipe is broken or reset, and does not simply end.
        with suppress(EOFError, ConnectionError):
            ours.send("go on")
            _listen(ours, night)
    finally:
        process.kill()
        process.join()


def _listen(pipe, night):
    while (message := pipe.recv()) != "waiting":
        if isinstance(message, str):
            night.said.append(message)
        else:
            night.started, night.state = True, message


def _serve(data, pipe, kill):
    lock = threading.Lock()

    def tell(message):
        with lock:
            pipe.send(message)

    handler = logging.Handler(logging.WARNING)
    handler.emit = lambda record: tell(record.getMessage())
    logging.getLogger().addHandler(handler)

    def play(service, *actions):
        for action in actions:
            try:
                tell(do(service, action))
            except InputError as refusal:
                tell(str(refusal))
        service._check_data_at_s = 0
        service.supervise()

    with Service(settings(data)) as service:
        keys = [commands.Key(card=card) for card in PACK[:9]]
        play(service, commands.NewDeal(), *keys[:5], buy(7))
        tell("waiting")
        pipe.recv()
        play(service, *keys[5:], buy(11))
        if kill:
            os.kill(os.getpid(), signal.SIGKILL)
        play(service, commands.SetMode(mode="closed"))
    try:
        service.require_nothing_lost()
    except InputError as error:
        tell(str(error))
