"""Verification: one pass over a segment, in memory that does not grow with it.

Nothing in the segment is trusted until it has been checked, and the first fault ends the pass.
"""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from faro_common.errors import CheckFailed
from faro_hw.audit.log import database, keys
from faro_hw.audit.log.bundle import Bundle
from faro_hw.audit.log.chain import BEFORE_FIRST, link, link_digest, named_files
from faro_hw.audit.log.segment import Progress, Row, Segment, no_progress
from faro_hw.audit.verify.breaks import Breaks
from faro_hw.audit.verify.pictures import ReaderOfDeck, Rereading
from faro_hw.audit.verify.replay import Replay
from faro_hw.audit.verify.result import Fault, Verification
from faro_hw.audit.verify.signatures import Signatures
from faro_hw.audit.verify.witnesses import Checkpoints, Fingerprints
from faro_hw.records.format import facts
from faro_hw.records.format.entries import Entry, decode

_FIRST_WITH_DIGESTS = 2


@dataclass(frozen=True)
class Evidence:
    """Outside evidence to compare the log with."""

    key: Ed25519PublicKey | None = None
    checkpoints: Path | None = None
    fingerprints: Sequence[str] = ()
    reader_of_deck: ReaderOfDeck | None = None


def verify(
    segment: Segment, evidence: Evidence | None = None, progress: Progress = no_progress
) -> Verification:
    evidence = evidence or Evidence()
    trusted = keys.public_hex(evidence.key) if evidence.key else segment.public_key
    result = Verification(segment.log_id, trusted, key_given=evidence.key is not None)
    result.redaction = segment.redaction
    # A database with no name is a temporary file.
    with closing(sqlite3.connect("")) as scratch:
        try:
            _Pass(segment, evidence, result, scratch).run(progress)
        except Fault as fault:
            result.fault = fault
        except sqlite3.DatabaseError as error:
            if not database.is_damage(error):
                raise
            why = f"the file is damaged here, or in what this record needs ({error})."
            result.fault = Fault(segment.first + result.records, why)
    return result


def require_verified(segment: Segment, progress: Progress = no_progress) -> Verification:
    verdict = verify(segment, progress=progress)
    if verdict.fault:
        raise CheckFailed(f"{segment.path} does not verify. {verdict.failure()}")
    return verdict


class _Pass:
    def __init__(
        self,
        segment: Segment,
        evidence: Evidence,
        result: Verification,
        scratch: sqlite3.Connection,
    ) -> None:
        self._segment, self._result, self._scratch = segment, result, scratch
        self._fingerprints = Fingerprints(evidence.fingerprints)
        self._breaks = breaks = Breaks(segment, evidence.key)
        self._signatures = Signatures(segment, breaks)
        kept, reader = evidence.checkpoints, evidence.reader_of_deck
        self._checkpoints = Checkpoints(kept, segment, breaks, scratch) if kept else None
        self._rereading = Rereading(segment, reader) if reader else None
        self._replay = Replay(redacted=segment.redaction is not None)
        self._files_lost = False
        scratch.execute("CREATE TABLE checked (sha256 PRIMARY KEY) WITHOUT ROWID")

    def run(self, progress: Progress) -> None:
        segment, result = self._segment, self._result
        chain_hash, version = segment.previous_hash, 1
        for n, row in enumerate(segment.rows(), start=segment.first):
            if row.digest:
                version = self._follow_withheld(n, row, chain_hash, row.digest)
            else:
                version = self._follow(_linked_entries(n, row, chain_hash), row, version)
            chain_hash = row.hash
            result.records += 1
            progress("Verifying", result.records, segment.last - segment.first + 1)
        self._conclude()

    def _check_opening(self, entry: Entry) -> None:
        self._result.first_deal = entry.deal
        if entry.n > 1:
            if not isinstance(entry.record, facts.DealStarted):
                raise Fault(entry.n, "it does not start a deal, so records before it are missing.")
        elif self._segment.previous_hash != BEFORE_FIRST or entry.record != facts.LogOpened(
            format=entry.format, log_id=self._segment.log_id
        ):
            raise Fault(1, "it does not open this log.")

    def _follow(self, entries: Sequence[Entry], row: Row, version: int) -> int:
        """Returns the format, below which no later record may fall."""
        entry, before = entries[0], self._replay.state
        if not version <= entry.format <= self._segment.format:
            raise Fault(entry.n, f"a record of format {entry.format} cannot stand here.")
        if entry.n == self._segment.first:
            self._check_opening(entry)
        self._result.last_deal = entry.deal
        for each in entries:
            self._replay.follow(each)
        self._check_hash(entry.n, row.hash, isinstance(entry.record, facts.DealStarted))
        self._breaks.follow(entry, row.hash)
        for sha256, kind in named_files(row.body).items():
            self._check_file(entry, sha256, kind)
        if self._rereading:
            self._rereading.follow(entry, before)
        return entry.format

    def _follow_withheld(self, n: int, row: Row, previous_hash: str, digest: str) -> int:
        if n == self._segment.first or self._segment.format < _FIRST_WITH_DIGESTS:
            raise Fault(n, "it is withheld, and a record in its place cannot be.")
        if link_digest(previous_hash, digest) != row.hash:
            raise Fault(n, "it does not match its hash: it has been changed.")
        self._check_hash(n, row.hash, starts_deal=False)
        self._result.withheld += 1
        return _FIRST_WITH_DIGESTS

    def _check_hash(self, n: int, record_hash: str, starts_deal: bool) -> None:
        """Against the signed heads, and what others kept."""
        state = self._replay.state
        heads = self._signatures.follow(n, record_hash, state, starts_deal)
        if any(head.mark != "deal" for head in heads):
            self._replay.require_nothing_due(n)
        self._fingerprints.compare(n, state.deal.number, record_hash)
        if self._checkpoints:
            self._checkpoints.compare(n, record_hash)

    def _check_file(self, entry: Entry, sha256: str, kind: str) -> None:
        if self._was_checked(sha256):
            return
        content = self._segment.file(sha256, kind)
        if content is None:
            pruned = self._signatures.tip.pruned
            if kind == "picture" and pruned and entry.deal <= pruned:
                self._result.pruned_through = pruned
            elif self._breaks.lost_files_of(entry.deal):
                self._files_lost = True
            else:
                raise Fault(entry.n, f"its {kind} {sha256} is missing.")
        elif hashlib.sha256(content).hexdigest() != sha256:
            raise Fault(entry.n, f"its {kind} {sha256} has been changed.")
        else:
            self._scratch.execute("INSERT INTO checked VALUES (?)", (sha256,))
            self._result.files += 1

    def _was_checked(self, sha256: str) -> bool:
        found = self._scratch.execute("SELECT 1 FROM checked WHERE sha256 = ?", (sha256,))
        return found.fetchone() is not None

    def _conclude(self) -> None:
        result = self._result
        result.end = self._signatures.conclude()
        result.signatures = self._signatures.count
        result.left_open = self._replay.state.deal.is_open
        for count, name in enumerate(self._segment.file_names(), start=1):
            if count > result.files or not self._was_checked(name):
                raise Fault(None, f"No record names the file {name[:80]!r}: it has been added.")
        if damage := self._segment.damage():
            raise Fault(None, damage)
        if self._checkpoints:
            result.notes += self._checkpoints.conclude(result.first_deal, result.end)
        result.notes += self._fingerprints.conclude(self._breaks)
        files_absent = self._files_lost or result.pruned_through > 0
        result.notes += self._breaks.conclude(files_absent=files_absent)
        if isinstance(self._segment, Bundle) and self._segment.has_other_page():
            result.notes.append(
                "Its verify.html is not this release's, and no signature covers it. "
                "Use a copy from elsewhere."
            )
        if self._rereading:
            result.notes += self._rereading.conclude(self._replay.state)


def decoded(n: int, body: bytes) -> list[Entry]:
    try:
        entry, *added = decode(body)
    except ValueError as error:
        raise Fault(n, "it cannot be read as a record: it is damaged or changed.") from error
    if entry.n != n:
        raise Fault(
            n, f"record {entry.n} stands in its place: one has been removed, inserted or moved."
        )
    return [entry, *added]


def _linked_entries(n: int, row: Row, previous_hash: str) -> list[Entry]:
    entry, *added = decoded(n, row.body)
    if link(previous_hash, row.body) != row.hash:
        raise Fault(n, "it does not match its hash: it has been changed.")
    if row.columns not in (None, entry.columns()):
        raise Fault(n, "the columns that it is filed under have been changed.")
    return [entry, *added]
