"""The log's one writer.

Records are only ever added. An append is one transaction, on the disk before it returns, and
signs the new tip (the last record). A log whose end does not match its signed tip, or that lacks
what the kept head covers, is never written to: the next signature would make the loss look genuine.
"""

import ctypes
import logging
import os
import secrets
import shutil
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from faro_common.errors import InputError
from faro_hw.audit.log import database, folder, kept_head, keys
from faro_hw.audit.log.appending import Appender, Step, empty_tip, utc_now
from faro_hw.audit.log.chain import Head, link
from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.log.recovery import recovery_advice
from faro_hw.audit.log.restores import break_after
from faro_hw.records.evening import EVENING_TYPES, fold_evening
from faro_hw.records.fold import apply
from faro_hw.records.format import facts
from faro_hw.records.format.entries import Entry
from faro_hw.records.format.evening import Evening
from faro_hw.records.state import TableState

DEAL_BYTES = 1_500_000
LOW_SPACE_BYTES = 300 * DEAL_BYTES
_WAL_KEPT_BYTES = 16_000_000
_PICTURES_PER_STEP = 200
_HEAD_SYNC_S = 1.0
_TIME_ERROR = 5
_TIMEX_BUFFER_BYTES = 512

_logger = logging.getLogger(__name__)


class LogFailed(Exception):
    """Nothing was written. Unless the log has a `loss`, the same append may be tried again."""


class _Stamp(NamedTuple):
    inode: int
    size: int
    modified_ns: int


def clock_trusted() -> bool:
    """Whether a time service keeps the clock right. A Pi with no network starts from a guess."""
    if sys.platform != "linux":
        return False
    # With `modes` zero, adjtimex(2) changes nothing and needs no privilege.
    status: int = ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(_TIMEX_BUFFER_BYTES))
    return 0 <= status < _TIME_ERROR


class Log:
    def __init__(self, data: Path, table: str, now: Callable[[], datetime] = utc_now) -> None:
        self.loss: str | None = None
        """How the log's files were lost while it was open. Nothing is written after that."""
        self.doubt: str | None = None
        """Why the log may have lost records before it was opened."""
        self.changed_outside = threading.Event()
        """Set whenever something else has written to the log's files, or has removed one."""
        self._data, self._now = data, now
        self._path = data / folder.LOG_FILE
        self._writing = threading.Lock()
        self._head_unsynced_since_s: float | None = None
        self._stamps: dict[str, _Stamp | None] = {}
        with ExitStack() as opened, database.translate_errors(self._path):
            opened.callback(folder.lock(data).release)
            if self._is_new():
                self._create(table)
            self._key = keys.load_key(data)
            self._db = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
            opened.callback(self._db.close)
            self._db.execute("PRAGMA synchronous = FULL")
            self._db.execute(f"PRAGMA journal_size_limit = {_WAL_KEPT_BYTES}")
            self._appender = Appender(self._db, self._key, table, now)
            self._tip = self._signed_end(self._db)
            self._stamps = self._stamp_files()
            self._opened = opened.pop_all()

    def resume(self) -> TableState:
        """The state as last logged, folded from the start of the latest deal. Call it first.

        The log is changed only here, once it is known to be fit to carry on.
        """
        with self._writing, database.translate_errors(self._path):
            entries = self._latest_deal(self._db)
            with self._transaction():
                database.upgrade(self._db)
            if database.is_backup(self._db):
                self._carry_on_from_backup()
                entries = self._latest_deal(self._db)
            self._stamps = self._stamp_files()
            self._keep_head(sync=True)
            state = reduce(apply, (entry.record for entry in entries), TableState())
            return state if state.evening.whole else replace(state, evening=self._evening_so_far())

    def has_command(self, command_id: str) -> bool:
        with self._writable():
            return database.has_command(self._db, command_id)

    def append(self, steps: Sequence[Step], files: Mapping[str, bytes]) -> list[Entry]:
        """Log each record, given with the state after it, and those of `files` that they name.

        Call it with no steps too, a few times a second, so that it looks after its files.
        """
        with self._writable():
            if not steps:
                since_s = self._head_unsynced_since_s
                if since_s is not None and time.monotonic() - since_s > _HEAD_SYNC_S:
                    self._keep_head(sync=True)
                return []
            try:
                with self._transaction():
                    entries, tip = self._appender.append(self._tip, steps, files)
            finally:
                self._note_own_write()
            self._tip = tip
            # Synced later, so that a card waits for the disk only once.
            self._keep_head(sync=False)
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
            self._stamps = self._stamp_files()

    @contextmanager
    def remains(self) -> Iterator[sqlite3.Connection]:
        """After a `loss`: the connection, through which even deleted files can still be read."""
        with self._writing:
            yield self._db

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
            if self._head_unsynced_since_s is not None or self.loss:
                self._keep_head(sync=True)
            # So that the one file is the whole log, even if a reader is still open.
            self._db.executescript("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)")

    def _is_new(self) -> bool:
        """Looks without writing, since a writer would discard a damaged write-ahead file."""
        kept = kept_head.read_head(self._data)
        if not database.has_content(self._path) or (kept and kept.record == 0):
            kept_head.require_no_earlier_log(self._data)
            return True
        # SQLite would mix a crashed log's last pages into it.
        has_wal = database.has_content(self._data / folder.WAL_FILE)
        if has_wal and database.is_backup_file(self._path):
            raise database.damaged(self._path, "a backup has been copied over it")
        with closing(LogReader(self._data)) as reader, reader.snapshot() as db:
            loss = kept_head.loss_in(db, reader.log_id, kept)
            lacks_head = kept is None and reader.format > 1 and not database.is_backup(db)
            tip = database.latest_head(db, reader.log_id, "tip")
        if lacks_head and tip and kept_head.published_beyond(self._data, tip):
            loss = f"It ends at event {tip.seq}, and the table had published later ones."
        if loss:
            raise InputError(f"{self._path}: {loss} {recovery_advice(self._data)}")
        if lacks_head:
            self.doubt = (
                f"{self._data / folder.HEAD_FILE} was missing or damaged, so the table cannot tell "
                "whether the log lost its last records. Check that the latest deal is there."
            )
            _logger.warning("%s", self.doubt)
        return False

    def _create(self, table: str) -> None:
        """Each step can be repeated, and the head on record 0 says that they may have to be."""
        has_key = (self._data / folder.KEY_FILE).exists()
        key = keys.load_key(self._data) if has_key else Ed25519PrivateKey.generate()
        empty = empty_tip(secrets.token_hex(16))
        try:
            kept_head.write_head(self._data, empty.signed(key), key.public_key(), sync=True)
            self._path.touch(mode=0o600)
        except OSError as error:
            raise InputError(f"{self._data}: cannot be written ({error.strerror}).") from error
        keys.save_key(key, self._data)
        with closing(sqlite3.connect(self._path, isolation_level=None)) as db:
            if db.execute("SELECT 1 FROM sqlite_master").fetchone():
                return
            db.executescript("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; BEGIN")
            database.create_tables(db)
            database.set_identity(db, empty.log_id, keys.public_hex(key.public_key()))
            Appender(db, key, table, self._now).open_log(empty)
            db.commit()

    def _signed_end(self, db: sqlite3.Connection) -> Head:
        log_id, public_key, _ = database.identity(db, self._path)
        if keys.public_hex(self._key.public_key()) != public_key:
            raise InputError(
                f"{self._data / folder.KEY_FILE}: not the key that signed this log. "
                f"{recovery_advice(self._data)}"
            )
        tip = database.latest_head(db, log_id, "tip")
        if not (tip and tip.is_signed_by(self._key.public_key())):
            raise database.damaged(self._path, "its end is not signed")
        last = database.last_record(db)
        if (last, database.hash_of(db, last)) != (tip.record, tip.hash):
            raise database.damaged(self._path, f"it should end with record {tip.record}")
        return tip

    def _latest_deal(self, db: sqlite3.Connection) -> list[Entry]:
        first = database.start_of(db, self._tip.deal) or 1
        chain_hash, entries = database.hash_of(db, first - 1), []
        query = f"{database.SELECT_BODIES} WHERE n >= ? ORDER BY n"
        for n, body in db.execute(query, (first,)).fetchall():
            chain_hash = link(chain_hash, body)
            entries += database.parse(self._path, n, body)
        if chain_hash != self._tip.hash:
            raise database.damaged(self._path, f"a record from {first} on is not as signed")
        return entries

    def _evening_so_far(self) -> Evening:
        """A deal of format 1 does not carry the totals, so they are added up from the opening."""
        db, last = self._db, self._tip.record
        deal_start = database.start_of(db, self._tip.deal) or 1
        modes = database.rare_records(db, "mode_set", 1, deal_start, newest_first=True)
        changes = (database.parse(self._path, *row)[0] for row in modes)
        closings = (entry.deal for entry in changes if entry.record == facts.ModeSet(mode="closed"))
        # From the last deal before the opening, whose dealer a late correction counts for.
        first = database.start_of(db, next(closings, 0)) or 1
        entries = database.entries_of(db, self._path, (first, last), EVENING_TYPES)
        return reduce(fold_evening, (entry.record for entry in entries), Evening())

    def _carry_on_from_backup(self) -> None:
        """The table that it was copied from may have dealt on, so this is a restore."""
        restored = break_after(self._tip, None, self._now())
        with self._transaction():
            self._tip = self._appender.log_break(self._tip, restored)
        self._db.execute("PRAGMA journal_mode = WAL")
        _logger.warning(
            "%s is a backup, so a restore has been logged. The next deal is number %d.",
            self._path,
            restored.deal + 1,
        )

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _writable(self) -> Iterator[None]:
        # Before the lock, which whoever copies the remains may hold for long.
        if self.loss:
            raise LogFailed(self.loss)
        with self._writing:
            self._check_files()
            try:
                yield
            except sqlite3.Error as error:
                if database.is_damage(error):
                    self._lose(f"is damaged ({error})")
                raise LogFailed(f"The log cannot be written: {error}.") from error

    def _keep_head(self, *, sync: bool) -> None:
        """The records are safe already, so a failure here only leaves the kept head behind."""
        since_s = self._head_unsynced_since_s
        self._head_unsynced_since_s = time.monotonic() if sync or since_s is None else since_s
        with suppress(OSError):
            kept_head.write_head(self._data, self._tip, self._key.public_key(), sync=sync)
            if sync:
                self._head_unsynced_since_s = None

    def _stamp_files(self) -> dict[str, _Stamp | None]:
        names = (folder.LOG_FILE, folder.WAL_FILE, folder.KEY_FILE)
        return {name: _stamp(f"{self._data}/{name}") for name in names}

    def _note_own_write(self) -> None:
        """A file that was removed or cut during the write keeps its stamp, for the next check."""
        for name in (folder.LOG_FILE, folder.WAL_FILE):
            new = _stamp(f"{self._data}/{name}")
            if not _is_lost(name, self._stamps[name], new):
                self._stamps[name] = new

    def _check_files(self) -> None:
        """SQLite goes on writing to a file that has been deleted, and reports nothing."""
        old, new = self._stamps, self._stamp_files()
        changed = [name for name in old if old[name] != new[name]]
        if folder.KEY_FILE in changed:
            changed.remove(folder.KEY_FILE)
            keys.put_back(self._key, self._data)
            old[folder.KEY_FILE] = _stamp(f"{self._data}/{folder.KEY_FILE}")
        if not changed:
            return
        for name in changed:
            if _is_lost(name, old[name], new[name]):
                self._lose("has been deleted, cut short or replaced", name)
        try:
            with closing(LogReader(self._data)) as reader, reader.snapshot() as db:
                self._signed_end(db)
                self._latest_deal(db)
            # After a crash, a damaged write-ahead file would take every later record with it.
            self._db.execute("PRAGMA wal_checkpoint(RESTART)")
        except (InputError, sqlite3.Error):
            self._lose("has been damaged or overwritten", changed[0])
        self._stamps = self._stamp_files()
        self.changed_outside.set()

    def _lose(self, how: str, name: str = folder.LOG_FILE) -> None:
        self.loss = f"{self._data / name} {how}."
        self.changed_outside.set()
        raise LogFailed(self.loss)


def _stamp(path: str) -> _Stamp | None:
    """Called several times a frame, where making a Path would cost as much as the look."""
    try:
        found = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return _Stamp(found.st_ino, found.st_size, found.st_mtime_ns)


def _is_lost(name: str, old: _Stamp | None, new: _Stamp | None) -> bool:
    """The write-ahead file shrinks by itself, and a backup has none until it is written to."""
    if old is None:
        return False
    return not new or new.inode != old.inode or (name == folder.LOG_FILE and new.size < old.size)
