"""Comparing the log with what other people kept: saved checkpoints and photographed fingerprints.

They are the only defence against someone who holds the table's key.
"""

import io
import re
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from faro_common.errors import InputError
from faro_hw.audit.log.chain import HEAD_JSON, Head, fingerprint
from faro_hw.audit.log.segment import Segment, deals_text
from faro_hw.audit.verify.breaks import Breaks
from faro_hw.audit.verify.result import Fault

_MAX_LINE_CHARS, _START_BYTES = 2000, 256
# A power cut can leave a run of zero bytes, and half a character.
_BLANK = " \t\r\n\0\ufffd"
# The fingerprint's alphabet has no 0, 1 or 8, so these are misreadings of O, I and B.
_MISREAD_DIGITS = str.maketrans("018", "OIB", "- ")


class Checkpoints:
    """Saved checkpoints. There may be years of them, in any order, so SQLite sorts them."""

    def __init__(
        self, path: Path, segment: Segment, breaks: Breaks, scratch: sqlite3.Connection
    ) -> None:
        self._path, self._segment, self._breaks, self._scratch = path, segment, breaks, scratch
        self._matched = self._ignored = 0
        self._cut_line: int | None = None
        scratch.execute(
            "CREATE TABLE kept (record, hash, deal, line, lost_at, PRIMARY KEY (record, hash))"
        )
        for line, head in _read_checkpoints(path):
            if head is None:
                self._cut_line = line
            elif head.log_id != segment.log_id:
                self._ignored += 1
            else:
                self._keep(line, head)
        self._count = scratch.execute("SELECT count(*) FROM kept").fetchone()[0]
        if not self._count:
            raise Fault(
                None,
                f"No checkpoint in {path} is of this log. "
                "Either the log has been replaced, or they are another table's.",
            )
        query = "SELECT * FROM kept WHERE record >= ? AND lost_at IS NULL ORDER BY record, hash"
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

    def conclude(self, first_deal: int, end: Head) -> list[str]:
        """Checkpoints beyond the end are a fault, unless they are of deals that were not chosen."""
        whole = self._segment.first == 1 and end.mark == "tip"
        if self._next and (whole or self._next[2] <= end.deal):
            raise Fault(
                end.record + 1,
                f"it is missing, though the table published record {self._next[0]} "
                f"({self._place()}). The log has been cut short, or this is an earlier copy.",
            )
        self._require_none_lost(first_deal, end)
        note = f"{self._matched:,} of the {self._count:,} checkpoints kept of this log match it"
        if self._matched < self._count:
            note += "; the rest are of other deals"
        note += f". {self._ignored:,} of other logs were ignored." if self._ignored else "."
        if self._cut_line is None:
            return [note]
        return [note, f"The last line of {self._path}, {self._cut_line}, is cut short and unused."]

    def _keep(self, line: int, head: Head) -> None:
        if not any(map(head.is_signed_by, self._breaks.keys())):
            raise Fault(
                None,
                f"{self._path}, line {line}: the checkpoint is not signed with this log's key. "
                "Either the log has been signed anew, or that line is forged.",
            )
        lost = self._breaks.that_lost(head)
        row = (head.record, head.hash, head.deal, line, lost and lost.head.record)
        self._scratch.execute("INSERT OR IGNORE INTO kept VALUES (?, ?, ?, ?, ?)", row)

    def _require_none_lost(self, first_deal: int, end: Head) -> None:
        query = """SELECT max(record), min(deal), max(deal), max(deal BETWEEN ? AND ?)
                   FROM kept WHERE lost_at = ?"""
        for each in self._breaks.all:
            at = each.head.record
            found = self._scratch.execute(query, (first_deal, end.deal, at)).fetchone()
            last, from_deal, to_deal, is_of_these_deals = found
            if last and (is_of_these_deals or self._segment.first <= at <= end.record):
                raise Fault(
                    None,
                    f"Records {at} to {last}, of {deals_text(from_deal, to_deal)}, are missing, "
                    f"though the table published them ({self._path}). {each}, and the log goes "
                    "on from there without them. The rest of it is as signed and as published.",
                )

    def _place(self) -> str:
        return f"{self._path}, line {self._next[3]}"


class Fingerprints:
    def __init__(self, typed: Sequence[str]) -> None:
        self._sought = {_letters(text): text for text in typed}
        self._found: list[str] = []

    def compare(self, n: int, deal: int, record_hash: str) -> None:
        """Every record is tried: `audit verify` prints that of the newest, checkpoint or not."""
        if self._sought and _letters(shown := fingerprint(record_hash)) in self._sought:
            del self._sought[_letters(shown)]
            self._found.append(f"Fingerprint {shown} is record {n}, in deal {deal}.")

    def conclude(self, breaks: Breaks) -> list[str]:
        if self._sought:
            lossy = (each for each in breaks.all if each.restored.records_lost != 0)
            raise Fault(
                None,
                f"No record here has the fingerprint {', '.join(self._sought.values())}. "
                "If it is typed correctly and is of these deals, the log has been changed since."
                + "".join(f" {each}, so it may be of a lost record." for each in lossy),
            )
        return self._found


def _letters(typed: str) -> str:
    letters = typed.upper().translate(_MISREAD_DIGITS)
    if not re.fullmatch("[A-Z2-7]{16}", letters):
        raise InputError(f"{typed!r} is not a fingerprint, which is like 5BC6-UCDQ-7QQ4-3AE2.")
    return letters


def _read_checkpoints(path: Path) -> Iterator[tuple[int, Head | None]]:
    """None stands for a last line that was cut short, as a subscriber that is killed leaves it."""
    found, bad = False, 0
    for number, line in enumerate(_lines(path), start=1):
        if not line.strip(_BLANK):
            continue
        if bad:
            break
        try:
            # `mosquitto_sub -v` puts the topic first.
            yield number, HEAD_JSON.validate_json(line[line.find("{") :])
            found = True
        except ValidationError:
            bad = number
            if line.rstrip().endswith("}") or not found:
                break
    else:
        if bad:
            yield bad, None
        if found:
            return
        raise InputError(f"{path}: it holds no checkpoint. Was the subscriber running?")
    raise InputError(
        f"{path}, line {bad}: not a checkpoint. "
        "Each line is one whole payload from the `checkpoint` topic."
    )


def _lines(path: Path) -> Iterator[str]:
    # Imported late, since a running table verifies but never reads checkpoints.
    from faro_common.text import encoding_of

    try:
        with path.open("rb") as file:
            # From its start alone, since its end may be cut anywhere. A payload is ASCII.
            encoding = encoding_of(file.peek()[:_START_BYTES], path)
            text = io.TextIOWrapper(file, encoding, errors="replace")
            yield from iter(lambda: text.readline(_MAX_LINE_CHARS), "")
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error
