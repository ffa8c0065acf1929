"""Checking the signed heads, and comparing the log with the copies that other people kept.

The copies are checkpoints from the broker and photographed fingerprints. They are the only
defence against someone who holds the table's key.
"""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import ValidationError

from faro_common.errors import InputError
from faro_hw.audit.log.chain import HEAD_JSON, Head, fingerprint
from faro_hw.audit.log.segment import Segment
from faro_hw.audit.verify.result import Fault
from faro_hw.records.format import facts
from faro_hw.records.format.entries import Entry

_MAX_LINE_CHARS = 2000
# The fingerprint's alphabet has no 0, 1 or 8, so these are misreadings of O, I and B.
_MISREAD_DIGITS = str.maketrans("018", "OIB", "- ")


class Signatures:
    """Checks that the heads are genuine, that none is missing, and that they cover it all."""

    def __init__(self, segment: Segment, key: Ed25519PublicKey) -> None:
        if segment.tip is None or segment.tip.mark != "tip":
            raise Fault(None, "The signature on the log's end is missing: it may be cut short.")
        if not segment.tip.is_signed_by(key):
            raise Fault(None, "The signature on the log's end is not good for the log's key.")
        self.tip, self.count = segment.tip, 0
        self._segment, self._key = segment, key
        self._heads = segment.heads()
        self._next = next(self._heads, None)
        self._latest: Head | None = None
        self._n = self._signed_through = segment.first - 1

    def follow(self, entry: Entry, record_hash: str, seq: int) -> list[Head]:
        """The heads on this record, checked."""
        starts_next = isinstance(entry.record, facts.DealStarted) and entry.n > self._segment.first
        if starts_next and not self._ends_with("deal"):
            raise Fault(entry.n - 1, "the signature that closes its deal is missing.")
        if self._ends_with("tip"):
            raise Fault(entry.n, "it comes after the log's signed end: it has been added.")
        self._n = entry.n
        heads = []
        while (head := self._next) and head.record == entry.n:
            self._check(head, (record_hash, entry.deal, seq))
            heads.append(head)
            self._latest, self._signed_through = head, entry.n
            self._next = next(self._heads, None)
        return heads

    def conclude(self) -> Head:
        """The head that the segment ends at."""
        if self._n < max(self._segment.last, self._segment.first) or (
            self._next and self._next.mark == "tip"
        ):
            raise self._cut_short()
        if self._next:
            raise Fault(None, f"A signature on record {self._next.record!r} is out of place.")
        if self._signed_through < self._n or self._latest is None:
            raise Fault(self._signed_through + 1, "no signature covers it.")
        if not (self._ends_with("deal") or self._latest == self.tip):
            raise self._cut_short()
        if self._n > self._segment.last:
            raise Fault(self._segment.last + 1, "it comes after the stated end.")
        return self._latest

    def _check(self, head: Head, actual: tuple[str, int, int]) -> None:
        if head.log_id != self._segment.log_id or not head.is_signed_by(self._key):
            raise Fault(head.record, "the signature on it is not good for the log's key.")
        if head.since != self._signed_through:
            raise Fault(head.record, "a signature before the one on it is missing or repeated.")
        if (head.hash, head.deal, head.seq) != actual:
            raise Fault(
                min(head.since + 1, head.record),
                f"from here to record {head.record} the log is not what was signed: "
                "a record has been changed, and the hashes worked out anew.",
            )
        self.count += 1

    def _ends_with(self, mark: str) -> bool:
        latest = self._latest
        return latest is not None and (latest.record, latest.mark) == (self._n, mark)

    def _cut_short(self) -> Fault:
        return Fault(self._n + 1, "it is missing: the log has been cut short.")


class Checkpoints:
    """Saved checkpoints. There may be years of them, in any order, so SQLite sorts them."""

    def __init__(
        self, path: Path, segment: Segment, key: Ed25519PublicKey, scratch: sqlite3.Connection
    ) -> None:
        self._path, self._segment, self._matched, self._ignored = path, segment, 0, 0
        scratch.execute("CREATE TABLE kept (record, hash, deal, line, PRIMARY KEY (record, hash))")
        for line, head in _read_checkpoints(path):
            if head.log_id != segment.log_id:
                self._ignored += 1
            elif head.is_signed_by(key):
                row = (head.record, head.hash, head.deal, line)
                scratch.execute("INSERT OR IGNORE INTO kept VALUES (?, ?, ?, ?)", row)
            else:
                raise Fault(
                    None,
                    f"{path}, line {line}: the checkpoint is not signed with this log's key. "
                    "Either the log has been signed anew, or that line is forged.",
                )
        self._count = scratch.execute("SELECT count(*) FROM kept").fetchone()[0]
        if not self._count:
            raise Fault(
                None,
                f"No checkpoint in {path} is of this log. "
                "Either the log has been replaced, or they are another table's.",
            )
        query = "SELECT * FROM kept WHERE record >= ? ORDER BY record, hash"
        self._kept = scratch.execute(query, (segment.first - 1,))
        self._next = self._kept.fetchone()
        self.compare(segment.first - 1, segment.previous_hash)

    def compare(self, n: int, record_hash: str) -> None:
        while self._next and self._next[0] == n:
            if self._next[1] != record_hash:
                raise Fault(
                    n,
                    f"it is not what the table published at the time ({self._place()}). "
                    "The log has been rewritten, here or earlier, by someone who holds the key.",
                )
            self._matched += 1
            self._next = self._kept.fetchone()

    def conclude(self, end: Head) -> str:
        """Checkpoints beyond the end are a fault, unless they are of deals that were not chosen."""
        whole = self._segment.first == 1 and end.mark == "tip"
        if self._next and (whole or self._next[2] <= end.deal):
            raise Fault(
                end.record + 1,
                f"it is missing, though the table published record {self._next[0]} "
                f"({self._place()}). The log has been cut short, or this is an earlier copy.",
            )
        note = f"{self._matched:,} of the {self._count:,} checkpoints kept of this log match it"
        if self._matched < self._count:
            note += "; the rest are of other deals"
        return note + (f". {self._ignored:,} of other logs were ignored." if self._ignored else ".")

    def _place(self) -> str:
        return f"{self._path}, line {self._next[3]}"


class Fingerprints:
    def __init__(self, typed: Sequence[str]) -> None:
        self._sought = {_letters(text): text for text in typed}
        self._found: list[str] = []

    def compare(self, entry: Entry, record_hash: str) -> None:
        """Every record is tried: `audit verify` prints that of the newest, checkpoint or not."""
        if self._sought and _letters(shown := fingerprint(record_hash)) in self._sought:
            del self._sought[_letters(shown)]
            self._found.append(f"Fingerprint {shown} is record {entry.n}, in deal {entry.deal}.")

    def conclude(self) -> list[str]:
        if self._sought:
            raise Fault(
                None,
                f"No record here has the fingerprint {', '.join(self._sought.values())}. "
                "If it is typed correctly and is of these deals, the log has been changed since.",
            )
        return self._found


def _letters(typed: str) -> str:
    letters = typed.upper().translate(_MISREAD_DIGITS)
    if not re.fullmatch("[A-Z2-7]{16}", letters):
        raise InputError(f"{typed!r} is not a fingerprint, which is like 5BC6-UCDQ-7QQ4-3AE2.")
    return letters


def _read_checkpoints(path: Path) -> Iterator[tuple[int, Head]]:
    number, found = 0, False
    try:
        with path.open(encoding="utf-8-sig") as file:
            while line := file.readline(_MAX_LINE_CHARS):
                number += 1
                if line.strip():
                    found = True
                    # `mosquitto_sub -v` puts the topic first.
                    yield number, HEAD_JSON.validate_json(line[line.find("{") :])
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text. Save it again as UTF-8.") from error
    except ValidationError as error:
        raise InputError(
            f"{path}, line {number}: not a checkpoint. "
            "Each line is one whole payload from the `checkpoint` topic."
        ) from error
    if not found:
        raise InputError(f"{path}: it holds no checkpoint. Was the subscriber running?")
