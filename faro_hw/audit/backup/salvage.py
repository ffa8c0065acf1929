"""Piecing a log together from copies of it, any of which may be damaged.

A log is taken a stretch at a time, from one signed head to the next. Each comes from the first copy
in which it is as signed, and each picture from any copy in which it has its hash.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from faro_hw.audit.log import database, folder, keys
from faro_hw.audit.log.appending import empty_tip
from faro_hw.audit.log.chain import Head, link, named_files
from faro_hw.audit.log.reader import connect
from faro_hw.audit.log.restores import restore_proofs
from faro_hw.audit.log.segment import Progress
from faro_hw.records.format import facts
from faro_hw.records.format.entries import Entry, decode

_DAMAGE = (sqlite3.Error, ValueError, TypeError, MemoryError)


@dataclass(frozen=True)
class _Stretch:
    rows: list[tuple[Entry, str, bytes]]
    heads: list[Head]
    key: Ed25519PublicKey


class Copy:
    """One database. Whatever cannot be read from it is simply not there."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.log_id: str | None = None
        self.keys: list[Ed25519PublicKey] = []
        """Those that have signed it, newest first."""
        self.tip: Head | None = None
        with suppress(*_DAMAGE):
            # SQLite then reads what there is of a file that has been cut short.
            db.execute("PRAGMA writable_schema = ON")
            self._identify()

    def has(self, head: Head) -> bool:
        with suppress(*_DAMAGE):
            return database.hash_of(self._db, head.record) == head.hash
        return False

    def has_bookings(self) -> bool:
        with suppress(*_DAMAGE):
            return bool(self._db.execute("SELECT 1 FROM records WHERE type = 'booked'").fetchone())
        return False

    def stretch(self, after: Head, signers: Sequence[Ed25519PublicKey]) -> _Stretch | None:
        """`signers` are the key that signed `after`, then those that a restore may bring in."""
        with suppress(*_DAMAGE):
            heads = list(self._heads_after(after))
            rows = self._rows(after, heads[-1].record) if heads else []
            if rows and _are_signed_as_they_stand(after, rows, heads):
                key = _signer(heads, rows[-1][0].record, signers, is_first=after.record == 0)
                return _Stretch(rows, heads, key) if key else None
        return None

    def file(self, sha256: str) -> bytes | None:
        with suppress(*_DAMAGE):
            return database.intact_file(self._db, sha256)
        return None

    def _identify(self) -> None:
        [(log_id, public_key)] = self._db.execute("SELECT id, public_key FROM log")
        self.keys.append(keys.public_from_hex(public_key))
        with suppress(*_DAMAGE):
            tip = database.latest_head(self._db, log_id, "tip")
            if tip and tip.is_signed_by(self.keys[0]):
                self.log_id, self.tip = log_id, tip
        with suppress(*_DAMAGE):
            for proof in reversed(restore_proofs(self._db, log_id)):
                restored = decode(proof.entry.encode())[0].record
                if isinstance(restored, facts.LogRestored) and restored.previous_key:
                    self.keys.append(keys.public_from_hex(restored.previous_key))
        if self.stretch(empty_tip(log_id), self.keys):
            self.log_id = log_id

    def _heads_after(self, after: Head) -> Iterator[Head]:
        """A deal's head is always followed by a checkpoint, which ends the same transaction."""
        query = f"""SELECT {database.HEAD_COLUMNS} FROM heads
                    WHERE record >= ?1 AND (record > ?1 OR mark = 'deal')
                    ORDER BY record, mark"""
        for row in self._db.execute(query, (after.record,)):
            yield (head := Head(after.log_id, *row))
            if head.mark != "deal":
                return

    def _rows(self, after: Head, last: int) -> list[tuple[Entry, str, bytes]]:
        query = f"{database.SELECT_BODIES} WHERE n BETWEEN ? AND ? ORDER BY n"
        rows, chain_hash = [], after.hash
        for _, body in self._db.execute(query, (after.record + 1, last)):
            entry = decode(body)[0]
            chain_hash = link(chain_hash, body)
            rows.append((entry, chain_hash, body))
        return rows


def copies_in(place: Path, opened: ExitStack) -> list[Copy]:
    """The log in a folder. If it has a write-ahead file, which may be another's, also without."""
    path = place / folder.LOG_FILE
    has_wal = database.has_content(place / folder.WAL_FILE)
    copies = []
    for immutable in (False, True) if has_wal else (True,):
        with suppress(*_DAMAGE):
            copies.append(Copy(opened.enter_context(closing(connect(path, immutable=immutable)))))
    return copies


@dataclass(frozen=True)
class Salvaged:
    tip: Head
    """Unsigned, and not in the database. It is on record 0 if nothing was found."""
    key: Ed25519PublicKey | None
    table: str | None
    deals_lacking_files: tuple[int, ...]


def salvage(
    db: sqlite3.Connection,
    log_id: str,
    copies: Sequence[Copy],
    first_keys: Sequence[Ed25519PublicKey],
    progress: Progress,
) -> Salvaged:
    """Fill the empty tables of `db`. The log's first head must be signed by one of `first_keys`."""
    tip, key, table = empty_tip(log_id), None, None
    known = [each for copy in copies for each in copy.keys]
    total = max((copy.tip.record for copy in copies if copy.tip), default=0)
    while stretch := _best_stretch(copies, tip, [key, *known] if key else first_keys):
        for entry, entry_hash, body in stretch.rows:
            database.insert_record(db, entry, entry_hash, body)
        key, table, end = stretch.key, stretch.rows[-1][0].table, stretch.heads[-1]
        for head in stretch.heads:
            if head.mark != "tip":
                database.insert_head(db, head)
        progress("Restoring records", end.record, max(total, end.record))
        if end.mark == "tip":
            tip = end
            break
        tip = replace(end, mark="tip", since=end.record)
    return Salvaged(tip, key, table, _salvage_files(db, tip, copies, progress))


def _best_stretch(
    copies: Sequence[Copy], after: Head, signers: Sequence[Ed25519PublicKey]
) -> _Stretch | None:
    """A tip is only where one copy ends, so the longest is taken, and only if no copy goes on."""
    ends: list[_Stretch] = []
    for copy in copies:
        if stretch := copy.stretch(after, signers):
            if stretch.heads[-1].mark == "checkpoint":
                return stretch
            ends.append(stretch)
    return max(ends, key=lambda stretch: len(stretch.rows), default=None)


def _are_signed_as_they_stand(
    after: Head, rows: Sequence[tuple[Entry, str, bytes]], heads: Sequence[Head]
) -> bool:
    hashes = {after.record: after.hash} | {entry.n: entry_hash for entry, entry_hash, _ in rows}
    closed = [entry.n - 1 for entry, _, _ in rows if isinstance(entry.record, facts.DealStarted)]
    return (
        all(hashes.get(head.record) == head.hash for head in heads)
        and [head.record for head in heads[:-1]] == closed
        and [head.since for head in heads] == [after.record, *closed]
        and heads[-1].mark != "deal"
    )


def _signer(
    heads: Sequence[Head],
    last: facts.Record,
    signers: Sequence[Ed25519PublicKey],
    *,
    is_first: bool,
) -> Ed25519PublicKey | None:
    changes_key = isinstance(last, facts.LogRestored) and last.previous_key
    allowed = signers if is_first or changes_key else signers[:1]
    key = next((key for key in allowed if heads[-1].is_signed_by(key)), None)
    return key if key and all(head.is_signed_by(key) for head in heads[:-1]) else None


def _salvage_files(
    db: sqlite3.Connection, tip: Head, copies: Sequence[Copy], progress: Progress
) -> tuple[int, ...]:
    lacking: set[int] = set()
    for n, deal, body in db.execute(f"SELECT n, deal, {database.BODY} FROM records"):
        progress("Restoring pictures", n, tip.record)
        for sha256, kind in named_files(body).items():
            is_pruned = kind == "picture" and tip.pruned and deal <= tip.pruned
            if is_pruned or database.has_file(db, sha256):
                continue
            found = (content for copy in copies if (content := copy.file(sha256)) is not None)
            if (content := next(found, None)) is None:
                lacking.add(deal)
            else:
                database.insert_file(db, sha256, content)
    return tuple(sorted(lacking))
