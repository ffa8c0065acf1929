"""A segment is a range of whole deals, from a log or a bundle, to verify, show or export."""

import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, Protocol

from faro_common.errors import CheckFailed, InputError
from faro_common.models import Frozen
from faro_hw.audit.log import database, kept_head
from faro_hw.audit.log.chain import BEFORE_FIRST, Head
from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.log.recovery import recovery_advice
from faro_hw.audit.log.restores import RestoreProof, restore_proofs
from faro_hw.records.format.entries import Entry

_MAX_ROWID = 2**63 - 1


Progress = Callable[[str, int, int], None]
"""Given what is being done, how many are done, and how many there are. It must be cheap."""


def no_progress(doing: str, done: int, total: int) -> None:
    """The default `Progress`, which reports nothing."""


class Row(NamedTuple):
    hash: str
    body: bytes
    columns: tuple[object, ...] | None = None
    """In a database, the columns that repeat the record's n, deal, seq and type."""
    digest: str | None = None
    """In place of the body, if the record is withheld."""


class Redaction(Frozen):
    """The records that name people are withheld, except those of this player."""

    player: str | None


class Segment(Protocol):
    """What a file claims to hold. Nothing here has been checked."""

    path: Path
    log_id: str
    public_key: str
    format: int
    """The newest format that it may hold."""
    first: int
    last: int
    previous_hash: str
    tip: Head | None
    """The head on the log's newest record, which may lie beyond the segment."""
    redaction: Redaction | None

    def rows(self) -> Iterator[Row]: ...

    def entries(self, types: Collection[str] = ()) -> Iterator[Entry]:
        """All of them, or at least the records of these types."""

    def heads(self) -> Iterator[Head]:
        """In the order of their records."""

    def file(self, sha256: str, kind: str) -> bytes | None: ...

    def file_names(self) -> Iterator[str]:
        """The stored files that must each be named by a record of the segment."""

    def restores(self) -> list[RestoreProof]:
        """Every restore of the log, within the segment or not, oldest first."""

    def damage(self) -> str | None:
        """What is wrong that no record shows."""


class LogSegment:
    """`kept` is the head from outside the database, read before `db` began its snapshot."""

    def __init__(
        self, path: Path, db: sqlite3.Connection, deals: tuple[int, int] | None, kept: Head | None
    ) -> None:
        self.path = path
        self.log_id, self.public_key, self.format = database.identity(db, path)
        self._db, self._whole = db, deals is None
        self.redaction: Redaction | None = None
        self.tip = database.latest_head(db, self.log_id, "tip")
        self.first, self.last, self.previous_hash = 1, database.last_record(db), BEFORE_FIRST
        loss = kept_head.loss_in(db, self.log_id, kept)
        self.loss = loss and f"{loss} {recovery_advice(path.parent)}"
        # For a whole log, rows inserted before the first or after the last are read too.
        self._bounds = (-_MAX_ROWID - 1, _MAX_ROWID)
        if deals:
            self._narrow(*deals)
        if kept and kept.log_id == self.log_id and self.last < database.last_record(db):
            self.loss = None

    def rows(self) -> Iterator[Row]:
        query = f"""SELECT hash, {database.BODY}, n, deal, seq, type FROM records
                    WHERE n BETWEEN ? AND ? ORDER BY n"""
        return (Row(str(row[0]), row[1], row[2:]) for row in self._db.execute(query, self._bounds))

    def entries(self, types: Collection[str] = ()) -> Iterator[Entry]:
        return database.entries_of(self._db, self.path, self._bounds, types)

    def heads(self) -> Iterator[Head]:
        query = f"""SELECT {database.HEAD_COLUMNS} FROM heads
                    WHERE record BETWEEN ? AND ? ORDER BY record, mark"""
        return (Head(self.log_id, *row) for row in self._db.execute(query, self._bounds))

    def file(self, sha256: str, kind: str) -> bytes | None:
        return database.stored_file(self._db, sha256)

    def file_names(self) -> Iterator[str]:
        if self._whole:
            yield from (str(name) for (name,) in self._db.execute("SELECT sha256 FROM files"))

    def restores(self) -> list[RestoreProof]:
        # Format 1 has none, and no index to find that out with.
        return restore_proofs(self._db, self.log_id) if self.format > 1 else []

    def damage(self) -> str | None:
        if self.loss or not self._whole:
            return self.loss
        # The indexes are not signed, yet the table finds its events and commands through them.
        (found,) = self._db.execute("PRAGMA integrity_check(1)").fetchone()
        return None if found == "ok" else f"The file is damaged ({found.splitlines()[-1]})."

    def bodies_from(self, n: int) -> Iterator[bytes]:
        query = f"SELECT {database.BODY} FROM records WHERE n BETWEEN ? AND ? ORDER BY n"
        return map(itemgetter(0), self._db.execute(query, (n, self._bounds[1])))

    def head_from(self, n: int) -> Head | None:
        return database.head_from(self._db, self.log_id, n)

    def totals_after(self, n: int) -> tuple[int, str, bytes] | None:
        """The next closing, or else the latest totals: its number, the hash before it, its body."""
        closings = database.rare_records(self._db, "evening_closed", n + 1, self.last)
        found = next(closings, None) or next(
            database.rare_records(self._db, "evening_carried", n + 1, self.last, newest_first=True),
            None,
        )
        return found and (found[0], database.hash_of(self._db, found[0] - 1), found[1])

    def lead_in(self, deal: int) -> None:
        """Begin with the deal before, under which bets laid before the first pull are logged."""
        before = database.deals_before(self._db, deal, 1)
        self.first = (database.start_of(self._db, before[0]) if before else None) or 1
        self.previous_hash = database.hash_of(self._db, self.first - 1)
        self._bounds = (self.first, self.last)

    def _narrow(self, first_deal: int, last_deal: int) -> None:
        latest = database.latest_deal(self._db)
        for deal in (last_deal, first_deal):
            if deal > latest and self.loss:
                raise CheckFailed(f"{self.path}: there is no deal {deal}. {self.loss}")
            if not 0 <= deal <= latest or last_deal == 0:
                raise no_such_deal(self.path, deal, 1, latest)
        if first_deal:
            self.first = database.start_from(self._db, first_deal) or self.last + 1
            self.previous_hash = database.hash_of(self._db, self.first - 1)
        self.last = (database.start_from(self._db, last_deal + 1) or self.last + 1) - 1
        if self.first > self.last:
            if not any(proof.head.deal < first_deal for proof in self.restores()):
                raise database.damaged(self.path, f"the start of deal {first_deal} is missing")
            raise InputError(
                f"{self.path}: there is no deal {first_deal}. The log was restored, and that "
                "deal was lost or its number skipped. `faro-hw audit verify` says which."
            )
        self._bounds = (self.first, self.last)


@contextmanager
def log_segment(reader: LogReader, deals: tuple[int, int] | None = None) -> Iterator[LogSegment]:
    """The whole log, or from one deal through another. Deal 0 is what came before the first."""
    kept = kept_head.read_head(reader.path.parent)
    with reader.snapshot() as db:
        yield LogSegment(reader.path, db, deals, kept)


def no_such_deal(path: Path, deal: int, first: int, last: int) -> InputError:
    return InputError(f"{path}: there is no deal {deal}. It holds {deals_text(first, last)}.")


def deals_text(first: int, last: int) -> str:
    if last < max(first, 1):
        return "no deal"
    return f"deal {last}" if last == max(first, 1) else f"deals {max(first, 1)} to {last}"
