"""The log's one writer.

Records are only ever added. An append is one transaction, on the disk before it returns, and
signs the new tip (the last record). A log whose end does not match its signed tip is never
written to, since the next signature would make the damage look genuine.
"""

import ctypes
import secrets
import shutil
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import reduce
from pathlib import Path

import filelock
import platformdirs
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from faro_common.errors import InputError
from faro_hw.audit.log import database, keys
from faro_hw.audit.log.chain import BEFORE_FIRST, CHECKPOINTED, Head, Mark, link, named_files
from faro_hw.records.fold import apply
from faro_hw.records.format import facts
from faro_hw.records.format.entries import FORMAT_VERSION, Entry
from faro_hw.records.state import TableState

DEAL_BYTES = 1_500_000
LOW_SPACE_BYTES = 300 * DEAL_BYTES
_WAL_KEPT_BYTES = 16_000_000
_PICTURES_PER_STEP = 200
_TIME_ERROR = 5
_TIMEX_BUFFER_BYTES = 512

Step = tuple[facts.Record, TableState]


class LogFailed(Exception):
    """Nothing was written, and the same append may be tried again."""


class LogInUse(InputError):
    """Another writer has the log."""


def default_data() -> Path:
    return platformdirs.user_data_path("faro-hw")


def clock_trusted() -> bool:
    """Whether a time service keeps the clock right. A Pi with no network starts from a guess."""
    if sys.platform != "linux":
        return False
    # With `modes` zero, adjtimex(2) changes nothing and needs no privilege.
    status: int = ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(_TIMEX_BUFFER_BYTES))
    return 0 <= status < _TIME_ERROR


def _utc_now() -> datetime:
    return datetime.now(UTC)


class Log:
    def __init__(self, data: Path, table: str, now: Callable[[], datetime] = _utc_now) -> None:
        self._data, self._table, self._now = data, table, now
        self._path = data / database.LOG_FILE
        self._writing = threading.Lock()
        with ExitStack() as opened, database.translate_errors(self._path):
            opened.callback(_lock(data).release)
            self._db = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
            opened.callback(self._db.close)
            self._db.execute("PRAGMA synchronous = FULL")
            if self._db.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
                self._create()
            self._tip = self._open()
            self._opened = opened.pop_all()

    def resume(self) -> TableState:
        """The state as last logged, folded from the start of the latest deal. Call it first.

        A log of an older format is upgraded only here, once it is known to be fit to carry on.
        """
        with self._writing, database.translate_errors(self._path):
            first = database.start_of(self._db, self._tip.deal) or 1
            chain_hash = database.hash_of(self._db, first - 1)
            query = f"{database.SELECT_BODIES} WHERE n >= ? ORDER BY n"
            rows = self._db.execute(query, (first,)).fetchall()
        entries = []
        for n, body in rows:
            decoded = database.parse(self._path, n, body)
            chain_hash = link(chain_hash, body, decoded[0].format)
            entries += decoded
        if chain_hash != self._tip.hash:
            raise database.damaged(self._path, f"a record from {first} on is not as signed")
        with self._writing, database.translate_errors(self._path), self._transaction():
            database.upgrade(self._db)
        return reduce(apply, (entry.record for entry in entries), TableState())

    def has_command(self, command_id: str) -> bool:
        with self._writing, _as_log_failed():
            return database.has_command(self._db, command_id)

    def append(self, steps: Sequence[Step], files: Mapping[str, bytes]) -> list[Entry]:
        """Log each record, given with the state after it, and those of `files` that they name."""
        if not steps:
            return []
        with self._writing:
            with _as_log_failed(), self._transaction():
                entries, tip = self._write(self._tip, steps, files)
            self._tip = tip
        return entries

    def drop_pictures(self, pictures: Sequence[str]) -> None:
        """Delete pictures that the log says are pruned, and give their space back to the disk."""
        with self._writing, database.translate_errors(self._path):
            # In small steps, since the disk may be nearly full and each step needs room.
            for start in range(0, len(pictures), _PICTURES_PER_STEP):
                with self._transaction():
                    step = zip(pictures[start : start + _PICTURES_PER_STEP])
                    self._db.executemany("DELETE FROM files WHERE sha256 = ?", step)
                self._db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint")

    def space_warning(self) -> str | None:
        try:
            free_bytes = shutil.disk_usage(self._data).free
        except OSError as error:
            return f"The log's disk does not answer ({error.strerror})."
        if free_bytes >= LOW_SPACE_BYTES:
            return None
        return (
            f"The log's disk has room for about {free_bytes // DEAL_BYTES} more deals. "
            "After closing, free some with `faro-hw audit prune`."
        )

    def close(self) -> None:
        with self._writing, self._opened, suppress(sqlite3.Error):
            # So that the one file is the whole log, even if a reader is still open.
            self._db.executescript("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)")

    def _create(self) -> None:
        if not (self._data / keys.KEY_FILE).exists():
            keys.save_key(Ed25519PrivateKey.generate(), self._data)
        self._key = keys.load_key(self._data)
        log_id = secrets.token_hex(16)
        empty = Head(log_id, "tip", 0, BEFORE_FIRST, deal=0, seq=0, since=0, pruned=0)
        self._db.execute("PRAGMA auto_vacuum = INCREMENTAL")
        self._db.execute("PRAGMA journal_mode = WAL")
        with self._transaction():
            for statement in database.SCHEMA:
                self._db.execute(statement)
            database.upgrade(self._db)
            public_key = keys.public_hex(self._key.public_key())
            self._db.execute("INSERT INTO log VALUES (?, ?)", (log_id, public_key))
            self._write(
                empty, [(facts.LogOpened(format=FORMAT_VERSION, log_id=log_id), TableState())], {}
            )

    def _open(self) -> Head:
        log_id, public_key, _ = database.identity(self._db, self._path)
        self._key = keys.load_key(self._data)
        if keys.public_hex(self._key.public_key()) != public_key:
            raise InputError(
                f"{self._data / keys.KEY_FILE}: not the key that signed this log. "
                "Put that key back, or start a new log in another data folder."
            )
        tip = database.latest_head(self._db, log_id, "tip")
        last = self._db.execute("SELECT n, hash FROM records ORDER BY n DESC LIMIT 1").fetchone()
        if not (tip and tip.is_signed_by(self._key.public_key())):
            raise database.damaged(self._path, "its end is not signed")
        if last != (tip.record, tip.hash):
            raise database.damaged(self._path, f"it should end with record {tip.record}")
        # A restored backup is not yet in WAL mode.
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute(f"PRAGMA journal_size_limit = {_WAL_KEPT_BYTES}")
        return tip

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def _write(
        self, tip: Head, steps: Sequence[Step], files: Mapping[str, bytes]
    ) -> tuple[list[Entry], Head]:
        self._db.execute("DELETE FROM heads WHERE record = ? AND mark = 'tip'", (tip.record,))
        time = self._now().isoformat(timespec="milliseconds").replace("+00:00", "Z")
        entries = []
        for record, state in steps:
            if isinstance(record, facts.DealStarted):
                tip = self._sign(tip, "deal")
            is_public = isinstance(record, facts.Public)
            entry = Entry(
                format=FORMAT_VERSION,
                n=tip.record + 1,
                time=time,
                table=self._table,
                deal=state.deal.number,
                seq=state.seq if is_public else None,
                salt=None if is_public else secrets.token_hex(16),
                record=record,
            )
            entry_hash = self._insert(entry, tip.hash, files)
            tip = replace(
                tip, record=entry.n, hash=entry_hash, deal=state.deal.number, seq=state.seq
            )
            if isinstance(record, facts.PicturesPruned):
                tip = replace(tip, pruned=record.through_deal)
            entries.append(entry)
        if any(isinstance(record, CHECKPOINTED) for record, _ in steps):
            tip = self._sign(tip, "checkpoint")
        self._sign(tip, "tip")
        return entries, tip

    def _insert(self, entry: Entry, previous_hash: str, files: Mapping[str, bytes]) -> str:
        text = entry.model_dump_json()
        body = text.encode()
        entry_hash = link(previous_hash, body, entry.format)
        row = (*entry.columns(), entry_hash, text)
        self._db.execute("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)", row)
        for sha256 in named_files(body).keys() & files.keys():
            self._db.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", (sha256, files[sha256]))
        return entry_hash

    def _sign(self, tip: Head, mark: Mark) -> Head:
        """Store a head on the tip's record, and return the tip that follows that head."""
        head = replace(tip, mark=mark).signed(self._key)
        query = f"INSERT INTO heads ({database.HEAD_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self._db.execute(query, tuple(vars(head).values())[1:])
        return replace(tip, since=tip.record)


@contextmanager
def _as_log_failed() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise LogFailed(f"The log cannot be written: {error}.") from error


def _lock(data: Path) -> filelock.BaseFileLock:
    lock = filelock.FileLock(data / database.LOCK_FILE, thread_local=False)
    try:
        data.mkdir(mode=0o750, parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except filelock.Timeout as error:
        raise LogInUse(
            f"{data}: another faro-hw is already running on this data folder. "
            "Stop it, or give this table a folder of its own with --data."
        ) from error
    except OSError as error:
        raise InputError(f"{data}: cannot be the data folder ({error.strerror}).") from error
    return lock
