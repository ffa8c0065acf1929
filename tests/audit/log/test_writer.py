import hashlib
import resource
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from faro_common.errors import InputError
from faro_hw.audit.log import database, writer
from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.log.writer import Log, LogFailed
from faro_hw.records.fold import apply
from faro_hw.records.format import facts
from faro_hw.records.format.evening import Evening
from faro_hw.records.format.values import Sighted
from faro_hw.records.state import TableState
from tests.audit.evening import deal_evening
from tests.audit.tampering import entries_of, sql, verify_path
from tests.table.bench import TableHarness, restarted, shuffled

PICTURE = bytes(range(256)) * 70
SHA256 = hashlib.sha256(PICTURE).hexdigest()
SIGHTED = Sighted(id=1, at_s=1, shows="card", card="AS", confidence=1, frame=0, picture=SHA256)
STEP = (SIGHTED, apply(TableState(), SIGHTED))

ENDLESS_DEALING_SCRIPT = """
import pathlib, sys
from tests.table.bench import TableHarness, EMPTY, shuffled
bench = TableHarness(pathlib.Path(sys.argv[1]))
while True:
    for face in [*shuffled()[:6], EMPTY]:
        bench.pull(face)
        print(bench.entries[-1].n, flush=True)
"""


@contextmanager
def files_cannot_grow():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_restart_resumes_from_the_state_that_was_logged(tmp_path):
    bench = deal_evening(tmp_path)
    with closing(Log(tmp_path, "main")) as log:
        assert restarted(log.resume()) == restarted(bench.state)
    assert entries_of(tmp_path)[1:] == bench.entries


def test_a_restart_reads_nothing_before_the_latest_deal(evening):
    sql(evening, "UPDATE records SET body = 'nonsense' WHERE deal < 3")
    with closing(Log(evening, "main")) as log:
        assert len(log.resume().deal.cards) == 4


def test_a_new_log_opens_with_its_id_and_a_key_that_only_its_owner_can_read(tmp_path):
    Log(tmp_path / "new" / "data", "main").close()
    with closing(LogReader(tmp_path / "new" / "data")) as reader:
        (entry,) = entries_of(reader.path.parent)
        assert entry.record == facts.LogOpened(log_id=reader.log_id, format=2)
        assert reader.checkpoint() is None
    assert (tmp_path / "new/data/signing.key").stat().st_mode & 0o777 == 0o600


def test_a_second_writer_is_refused_until_the_first_has_closed(tmp_path):
    with closing(Log(tmp_path, "main")), pytest.raises(InputError, match="already running"):
        Log(tmp_path, "main")
    Log(tmp_path, "main").close()


def test_another_thread_can_write_and_close(tmp_path):
    log = Log(tmp_path, "main")
    with ThreadPoolExecutor(1) as thread:
        (entry,) = thread.submit(log.append, [STEP], {SHA256: PICTURE}).result()
        thread.submit(log.close).result()
    assert (entry.n, entry.deal, entry.seq) == (2, 0, None)
    Log(tmp_path, "main").close()


def test_an_append_that_the_disk_refuses_changes_nothing_and_can_be_repeated(tmp_path):
    with closing(Log(tmp_path, "main")) as log:
        for _ in range(2):
            with pytest.raises(LogFailed), files_cannot_grow():
                log.append([STEP], {SHA256: PICTURE})
        assert log.resume() == TableState(evening=Evening(whole=True))
        assert [entry.n for entry in log.append([STEP], {SHA256: PICTURE})] == [2]
    verdict = verify_path(tmp_path)
    assert (verdict.fault, verdict.records, verdict.files) == (None, 2, 1)


@pytest.mark.parametrize("pulls", [3, 11])
def test_what_was_logged_before_a_kill_is_there_and_verifies(tmp_path, pulls, request):
    command = [sys.executable, "-c", ENDLESS_DEALING_SCRIPT, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=request.config.rootpath) as child:
        logged = [int(child.stdout.readline()) for _ in range(pulls)]
        child.kill()
    verdict = verify_path(tmp_path)
    assert verdict.fault is None and verdict.records >= logged[-1]
    with closing(Log(tmp_path, "main")) as log:
        assert log.resume().seq == verdict.end.seq


def test_sqlite_itself_refuses_to_change_a_record(evening):
    with closing(sqlite3.connect(evening / "log.sqlite3")) as db:
        for statement in ("UPDATE records SET deal = 9", "DELETE FROM records"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                db.execute(statement)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 3", "newer faro-hw"),
        ("PRAGMA application_id = 7", "not a faro-hw log"),
        ("DROP TABLE heads", "damaged"),
        ("DELETE FROM records WHERE n = (SELECT max(n) FROM records)", r"Record \d+ is missing"),
        ("DELETE FROM heads WHERE mark = 'tip'", "end is not signed"),
        ("UPDATE heads SET record = record - 1 WHERE mark = 'tip'", "end is not signed"),
        ("UPDATE records SET body = body || ' ' WHERE deal = 3 AND type = 'turn'", "not as signed"),
    ],
)
def test_a_log_that_is_not_as_it_was_left_is_not_written_to(evening, statement, message):
    sql(evening, statement)
    for _ in range(2):  # The second time shows that the lock was let go.
        with pytest.raises(InputError, match=message), closing(Log(evening, "main")) as log:
            log.resume()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("log.sqlite3", lambda content: b"a letter\n" * 99, "not a faro-hw log"),
        ("log.sqlite3", lambda content: content[:9000], "damaged"),
        ("signing.key", lambda content: content[:40], "key is damaged"),
    ],
)
def test_a_damaged_file_is_refused_and_left_alone(evening, name, damage, message):
    damaged = damage((evening / name).read_bytes())
    (evening / name).write_bytes(damaged)
    with pytest.raises(InputError, match=message):
        Log(evening, "main")
    assert (evening / name).read_bytes() == damaged


def test_a_missing_or_foreign_key_is_refused(evening, small_log):
    (evening / "signing.key").unlink()
    with pytest.raises(InputError, match=r"signing.key: cannot be read.*audit restore"):
        Log(evening, "main")
    shutil.copy(small_log / "signing.key", evening)
    with pytest.raises(InputError, match="not the key that signed this log"):
        Log(evening, "main")


def test_a_file_cannot_be_the_data_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be the data folder"):
        Log(tmp_path / "file", "main")


def test_the_clock_may_jump_years_either_way(tmp_path):
    years = iter([2026, 1970, 2099])
    with closing(Log(tmp_path, "main", lambda: datetime(next(years), 1, 2, tzinfo=UTC))) as log:
        times = [log.append([STEP], {SHA256: PICTURE})[0].time for _ in range(2)]
    assert times == ["1970-01-02T00:00:00.000Z", "2099-01-02T00:00:00.000Z"]
    assert verify_path(tmp_path).fault is None


@pytest.mark.parametrize(("status", "trusted"), [(0, True), (1, True), (5, False), (-1, False)])
def test_the_clock_is_trusted_only_when_the_kernel_says_so(monkeypatch, status, trusted):
    assert writer.clock_trusted() in (True, False)
    monkeypatch.setattr(writer.ctypes, "CDLL", lambda _: SimpleNamespace(adjtimex=lambda _: status))
    assert writer.clock_trusted() is trusted


def test_a_warning_comes_before_the_disk_fills(tmp_path, monkeypatch):
    with closing(Log(tmp_path, "main")) as log:
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**9))
        assert log.space_warning() is None
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=150 * 10**6))
        assert "about 100 more deals" in log.space_warning()


def test_a_deal_with_the_largest_pictures_takes_at_most_one_and_a_half_megabytes(tmp_path):
    def picture(face, frame):
        return str(frame).encode().ljust(20_000)

    with TableHarness(tmp_path, parts=("camera", "box"), picture=picture) as bench:
        bench.deal(shuffled())
    assert 52 * 20_000 < sum(file.stat().st_size for file in tmp_path.iterdir()) <= 1_500_000


def test_a_reader_follows_the_running_table(tmp_path):
    cards = shuffled()
    with TableHarness(tmp_path) as bench, closing(LogReader(tmp_path)) as reader:
        bench.deal(cards[:3])
        after_turn = reader.checkpoint()
        bench.pull(cards[3])
        assert reader.checkpoint() == after_turn
        assert after_turn["seq"] == bench.events_of("turn")[0]["seq"]
        bench.pull(cards[4])
        assert reader.checkpoint()["record"] == bench.entries[-1].n

        assert reader.events_after(0, 100) == bench.events
        with ThreadPoolExecutor(1) as thread:
            assert thread.submit(reader.events_after, 2, 3).result() == bench.events[2:5]
        assert reader.picture(bench.state.deal.counted[0].picture).startswith(cards[0].encode())
        assert reader.picture(SHA256) is None


def test_reading_a_folder_with_no_log_makes_none(tmp_path):
    with pytest.raises(InputError, match="no log here"):
        LogReader(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_closed_log_is_whole_in_its_one_file(tmp_path):
    (tmp_path / "copy").mkdir()
    with TableHarness(tmp_path) as bench, closing(LogReader(tmp_path)):
        bench.deal(shuffled()[:3])
        bench.close()
        shutil.copy(tmp_path / "log.sqlite3", tmp_path / "copy")
    assert entries_of(tmp_path / "copy")[1:] == bench.entries


def test_looking_up_a_command_reads_no_other_record(evening):
    with closing(sqlite3.connect(evening / "log.sqlite3")) as db:
        asked = []
        db.set_trace_callback(asked.append)
        assert not database.has_command(db, "never sent")
        (plan,) = db.execute(f"EXPLAIN QUERY PLAN {asked[0]}")
    assert plan[-1].startswith("SEARCH") and "INDEX commands" in plan[-1]
