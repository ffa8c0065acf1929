"""The table's thread, on a real log."""

import threading
import time
from contextlib import closing

import pytest

from faro_common.errors import InputError
from faro_hw.audit.log.writer import Log, LogFailed
from faro_hw.records.format.commands import Command, EndDeal, Key
from faro_hw.records.format.values import Setup
from faro_hw.table import committer, inputs, loop
from faro_hw.table.loop import Table
from faro_hw.table.settings import TimingSettings
from firmware_bridge.messages import Report
from tests.support import wait_for
from tests.table.bench import DEALER, shuffled
from vision.sightings import Sighting, Transition

PACK = shuffled()


class FaultyLog(Log):
    def fault(self):
        pass

    def append(self, steps, files):
        if steps:
            self.fault()
        return super().append(steps, files)


@pytest.fixture
def log(tmp_path):
    with closing(FaultyLog(tmp_path, "main")) as opened:
        yield opened


@pytest.fixture
def logged():
    return []


@pytest.fixture
def table(log, logged):
    running = Table("main", log, TimingSettings(), logged.extend)
    running.start()
    running.submit(inputs.Started(Setup()))
    logged.clear()
    yield running
    running.stop()


def command(action):
    return Command(id=repr(action), based_on=None, operator=DEALER, action=action)


def key(card):
    return command(Key(card=card))


def test_nothing_is_shown_or_acknowledged_until_the_disk_has_it(table, log, logged):
    shown, writing, written = [], threading.Event(), threading.Event()
    table.watch(lambda _, public: shown.append(public.cards))
    log.fault = lambda: (writing.set(), written.wait())
    for card in PACK[:3]:
        table.post(key(card))
    wait_for(writing.is_set)
    seen_meanwhile = (shown[:], logged[:], table.public.cards)
    written.set()
    table.stop()
    assert seen_meanwhile == ([], [], [])
    assert shown == [PACK[:1], PACK[:2], PACK[:3]]


def test_a_refusal_goes_to_whoever_asked_and_logs_nothing(table, logged):
    with pytest.raises(InputError, match="no deal to end"):
        table.submit(command(EndDeal()))
    assert logged == []
    assert table.submit(key(PACK[0])).deal.cards == (PACK[0],)


def test_a_view_that_fails_stops_neither_the_deal_nor_the_next_view(table):
    shown = []
    table.watch(lambda *_: 1 / 0)
    table.watch(lambda _, public: shown.append(public.cards))
    table.submit(key(PACK[0]))
    assert (shown, table.alive) == ([PACK[:1]], True)


def test_a_new_view_can_be_shown_a_table_that_is_at_rest(table):
    table.submit(key(PACK[0]))
    shown = []
    table.watch(lambda _, public: shown.append(public.cards))
    table.show_again()
    wait_for(lambda: shown)
    table.submit(inputs.Tick())
    assert shown == [PACK[:1]]


def test_a_log_failure_is_shown_at_once_and_the_write_is_retried(table, log, logged, monkeypatch):
    def fail():
        raise LogFailed("The disk is full.")

    monkeypatch.setattr(committer, "RETRY_S", 0)
    table.submit(key(PACK[0]))
    logged.clear()
    log.fault = fail
    table.submit(Report(7, 1, "pull", "one", 38, time.monotonic()))
    assert [(a.code, a.seq) for a in table.public.alerts] == [("log_failed", None)]
    assert (table.public.phase, logged) == ("held", [])
    del log.fault
    wait_for(lambda: table.state.sensors.box_last == (7, 1))
    assert table.state.alert("log_failed").holds


def test_timeouts_follow_the_time_of_processed_frames(table):
    long_ago_s = time.monotonic() - 1000
    table.post(inputs.Presence("camera", True))
    table.post(inputs.Presence("box", True))
    table.post(Sighting("card", PACK[0], 0.99, long_ago_s, 0, b"picture", Transition.FOUND))
    table.post(inputs.Tick(long_ago_s + 1))
    table.post(Report(7, 1, "pull", "one", 38, long_ago_s + 1))
    state = table.submit(inputs.Tick())
    assert (state.deal.is_open, state.held) == (True, False)
    assert table.submit(inputs.Tick(long_ago_s + 5)).alert("unreadable_card")


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_dead_table_thread_blocks_no_caller(table, log):
    log.fault = lambda: 1 / 0
    table.post(key(PACK[0]))
    wait_for(lambda: not table.alive)
    for _ in range(loop._QUEUE_LIMIT + 1):
        table.post(inputs.Tick())
    with pytest.raises(InputError, match="does not answer"):
        table.submit(key(PACK[1]))
