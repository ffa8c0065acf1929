"""Reading the log, from any thread or process, while the table goes on writing it."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from faro_common.errors import InputError
from faro_hw.audit.log import database, folder, kept_head
from faro_hw.audit.log.chain import Head, fingerprint, link
from faro_hw.records.format import facts
from faro_hw.records.format.entries import Entry
from faro_hw.records.format.values import Subject
from faro_hw.records.public import event_of


class LogReader:
    def __init__(self, data: Path) -> None:
        self.path = data / folder.LOG_FILE
        self._lock = threading.Lock()
        self._checkpoint: dict[str, Any] = {}
        with ExitStack() as opened, database.translate_errors(self.path):
            self._db = opened.enter_context(closing(connect(self.path)))
            self.log_id, self.public_key, self.format = database.identity(self._db, self.path)
            opened.pop_all()

    def events_after(self, seq: int, limit: int) -> list[dict[str, Any]]:
        query = f"""SELECT n, {database.BODY}, (SELECT hash FROM records WHERE n = this.n - 1), hash
                    FROM records AS this WHERE seq > ? ORDER BY seq LIMIT ?"""
        with self._shared_connection() as db:
            rows = db.execute(query, (seq, limit)).fetchall()
        events = []
        for n, body, previous_hash, stored_hash in rows:
            entry = database.parse(self.path, n, body)[0]
            if link(str(previous_hash), body) != stored_hash:
                raise database.damaged(self.path, f"record {n} does not match its hash")
            events.append(event_of(entry))
        return [event for event in events if event]

    def last_entry(self) -> Entry:
        query = f"{database.SELECT_BODIES} ORDER BY n DESC LIMIT 1"
        with self._shared_connection() as db:
            row = db.execute(query).fetchone() or (1, b"")
        return database.parse(self.path, *row)[0]

    def checkpoint(self) -> dict[str, Any] | None:
        """The payload of the `checkpoint` topic, or None before the first checkpoint."""
        with self._shared_connection() as db:
            head = database.latest_head(db, self.log_id, "checkpoint")
            if head and head.record != self._checkpoint.get("record"):
                self._checkpoint = head.payload() | self._deal_end(db, head)
        return self._checkpoint or None

    def last_settings(self, subject: Subject) -> dict[str, str]:
        """As last logged. A damaged record is passed over, so that a table can start."""
        with self._shared_connection() as db:
            last = database.last_record(db)
            for row in database.rare_records(db, "settings_changed", 1, last, newest_first=True):
                with suppress(InputError):
                    record = database.parse(self.path, *row)[0].record
                    if isinstance(record, facts.SettingsChanged) and record.subject == subject:
                        return record.after
        return {}

    def picture(self, sha256: str) -> bytes | None:
        """A picture or a deck file. None if there never was one, or it is pruned or damaged."""
        with self._shared_connection() as db:
            return database.intact_file(db, sha256)

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """The log as it stands, on a connection of its own so that long reads block nobody."""
        with database.translate_errors(self.path), closing(connect(self.path)) as db:
            db.execute("BEGIN")
            yield db

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _deal_end(self, db: sqlite3.Connection, head: Head) -> dict[str, Any]:
        """The first checkpoint that covers the deal's ending and all of its corrections."""
        bounds = (database.start_of(db, head.deal) or 1, head.record)
        end = None
        for entry in database.entries_of(db, self.path, bounds, ("deal_ended", "correction")):
            if isinstance(entry.record, facts.Corrected):
                # Undoing a keyed hock opens the deal again.
                end = entry.n if end and entry.record.reason != "undo" else None
            elif isinstance(entry.record, facts.DealEnded):
                end = entry.n
        first = database.head_from(db, self.log_id, end) if end else None
        if first is None:
            return {}
        shown = fingerprint(first.hash)
        return {"end_record": first.record, "end_seq": first.seq, "end_fingerprint": shown}

    @contextmanager
    def _shared_connection(self) -> Iterator[sqlite3.Connection]:
        with self._lock, database.translate_errors(self.path):
            yield self._db


def connect(path: Path, *, immutable: bool = False) -> sqlite3.Connection:
    """Read-only, so that a damaged log stays as it was found. `immutable` ignores the WAL file."""
    if not (database.has_content(path) and os.access(path, os.R_OK)):
        if not database.has_content(path):
            kept_head.require_no_earlier_log(path.parent)
        raise InputError(
            f"{path.parent}: no log here that this user may read. "
            f"Give --data the table's data folder, which holds {path.name}."
        )
    # To read a WAL file SQLite makes two more beside it, which read-only media do not allow.
    at_rest = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    uri = f"{path.resolve().as_uri()}?mode=ro&immutable={int(at_rest or immutable)}"
    db = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
    # So that verification can name the record whose text is damaged.
    db.text_factory = lambda text: text.decode(errors="replace")
    return db
