"""Turning records into rows of the database: numbered, chained and signed."""

import secrets
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from faro_hw.audit.log import database
from faro_hw.audit.log.chain import BEFORE_FIRST, CHECKPOINTED, Head, Mark, link, named_files
from faro_hw.records.format import facts
from faro_hw.records.format.entries import FORMAT_VERSION, Entry
from faro_hw.records.state import DealState, TableState

Step = tuple[facts.Record, TableState]


def utc_now() -> datetime:
    return datetime.now(UTC)


def empty_tip(log_id: str) -> Head:
    return Head(log_id, "tip", 0, BEFORE_FIRST, deal=0, seq=0, since=0, pruned=0)


class Appender:
    """Each method takes the log's tip and returns the new one. The caller owns the transaction."""

    def __init__(
        self,
        db: sqlite3.Connection,
        key: Ed25519PrivateKey,
        table: str,
        now: Callable[[], datetime] = utc_now,
    ) -> None:
        self._db, self._key, self._table, self._now = db, key, table, now

    def open_log(self, empty: Head) -> Head:
        opened = facts.LogOpened(format=FORMAT_VERSION, log_id=empty.log_id)
        return self.append(empty, [(opened, TableState())], {})[1]

    def log_break(self, tip: Head, restored: facts.LogRestored) -> Head:
        after = TableState(seq=restored.seq, deal=DealState(number=tip.deal))
        return self.append(tip, [(restored, after)], {})[1]

    def append(
        self, tip: Head, steps: Sequence[Step], files: Mapping[str, bytes]
    ) -> tuple[list[Entry], Head]:
        self._db.execute("DELETE FROM heads WHERE record = ? AND mark = 'tip'", (tip.record,))
        time = self._now().isoformat(timespec="milliseconds").replace("+00:00", "Z")
        entries = []
        for record, state in steps:
            if isinstance(record, facts.DealStarted):
                self._sign(tip, "deal")
                tip = replace(tip, since=tip.record)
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
            self._sign(tip, "checkpoint")
            tip = replace(tip, since=tip.record)
        return entries, self._sign(tip, "tip")

    def _insert(self, entry: Entry, previous_hash: str, files: Mapping[str, bytes]) -> str:
        body = entry.model_dump_json().encode()
        entry_hash = link(previous_hash, body)
        database.insert_record(self._db, entry, entry_hash, body)
        for sha256 in named_files(body).keys() & files.keys():
            database.insert_file(self._db, sha256, files[sha256])
        return entry_hash

    def _sign(self, tip: Head, mark: Mark) -> Head:
        head = replace(tip, mark=mark).signed(self._key)
        database.insert_head(self._db, head)
        return head
