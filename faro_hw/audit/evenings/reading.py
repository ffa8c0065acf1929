"""Reading the evenings of a log or a bundle, without replaying their deals.

Every record that is used is checked against the chain and a signature. Where a log holds an
evening's totals, the records that they cover are skipped: `audit verify` checks that they agree.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from faro_common.errors import CheckFailed, InputError
from faro_hw.audit.log.chain import Head, link
from faro_hw.audit.log.segment import LogSegment, Progress, Segment, no_progress
from faro_hw.audit.verify.breaks import Breaks
from faro_hw.audit.verify.result import Fault
from faro_hw.audit.verify.signatures import signed_tip
from faro_hw.audit.verify.verifier import decoded
from faro_hw.records.evening import BOOK_KINDS, EVENING_TYPES, fold_evening, opens_evening
from faro_hw.records.format import facts
from faro_hw.records.format.entries import Entry
from faro_hw.records.format.evening import Evening

_TYPES = "|".join(name for name in EVENING_TYPES if name != "booked")
# Found in the signed bytes, since a database's column of types is not signed.
_COUNTS = re.compile(
    rf'"record":\{{"type":"(?:{_TYPES})"|"kind":"(?:{"|".join(BOOK_KINDS)})"\}}'.encode()
)
_NO_FIGURES = (facts.DealerChanged, facts.ServiceStarted, facts.ModeSet)
_PROGRESS_EVERY = 1000


@dataclass
class LoggedEvening:
    log_id: str
    table: str
    first: int
    """The number of its first record."""
    opened: str
    totals: Evening
    closed: str | None = None
    partial: bool = False
    """It is from a bundle that holds only some of its deals, and the totals are of those."""
    last: int = 0
    """The last record that changed its figures."""
    last_time: str = ""
    last_hash: str = ""


def evenings_in(segment: Segment, progress: Progress = no_progress) -> list[LoggedEvening]:
    """Oldest first. Raises CheckFailed if a record that they rest on is not as it was signed."""
    if segment.redaction:
        raise InputError(f"{segment.path}: its names and money are left out, so it has no totals.")
    try:
        return _Reader(segment, progress).read()
    except Fault as fault:
        raise CheckFailed(f"{segment.path} does not verify. {fault}") from fault


class _Reader:
    def __init__(self, segment: Segment, progress: Progress) -> None:
        self._segment, self._progress = segment, progress
        self._log = segment if isinstance(segment, LogSegment) else None
        self._breaks = Breaks(segment, None)
        self._tip = signed_tip(segment, self._breaks)
        self._evenings: list[LoggedEvening] = []

    def read(self) -> list[LoggedEvening]:
        if self._log and self._log.loss:
            raise Fault(None, self._log.loss)
        start: tuple[int, str] | None = (self._segment.first, self._segment.previous_hash)
        while start:
            start = self._read_from(*start)
        latest = self._evenings[-1]
        latest.partial |= self._segment.last < self._tip.record and not latest.totals.closed
        return [each for each in self._evenings if each.totals.first_deal or not each.partial]

    def _read_from(self, first: int, chain_hash: str) -> tuple[int, str] | None:
        """Reads as far as a signature. Returns where to go on, with the hash before that."""
        segment, n = self._segment, first - 1
        bodies = self._log.bodies_from(first) if self._log else (row.body for row in segment.rows())
        skip: tuple[Head, int, str] | None = None
        for n, body in enumerate(bodies, start=first):
            chain_hash = link(chain_hash, body)
            if n == first or _COUNTS.search(body):
                for entry in decoded(n, body):
                    self._follow(entry, chain_hash)
                    if isinstance(entry.record, facts.EveningCarried) and not skip:
                        skip = self._way_ahead(n)
            if skip and n == skip[0].record:
                self._check(skip[0], n, chain_hash)
                return skip[1:]
            if n % _PROGRESS_EVERY == 0:
                self._progress("Adding up", n - segment.first, segment.last - segment.first + 1)
        ends = (head for head in self._last_heads() if head.mark != "checkpoint")
        self._check(next(ends, self._tip), n, chain_hash)
        return None

    def _last_heads(self) -> Iterator[Head]:
        heads = () if self._log else self._segment.heads()
        return (head for head in heads if head.record == self._segment.last)

    def _way_ahead(self, n: int) -> tuple[Head, int, str] | None:
        """The head to read on to, and the later totals of this evening to skip to from there."""
        head = self._log and self._log.head_from(n)
        found = self._log and head and self._log.totals_after(head.record)
        if not (head and found):
            return None
        target, previous_hash, body = found
        record, now = decoded(target, body)[0].record, self._evenings[-1].totals
        if not isinstance(record, facts.EveningCarried | facts.EveningClosed):
            return None
        later = record.evening
        is_same = (later.number, later.first_deal) == (now.number, now.first_deal)
        return (head, target, previous_hash) if is_same else None

    def _check(self, head: Head, n: int, chain_hash: str) -> None:
        is_signed = head.log_id == self._segment.log_id and head.is_signed_by(
            self._breaks.key_at(head.record)
        )
        if not (is_signed and (head.record, head.hash) == (n, chain_hash)):
            raise Fault(
                None,
                f"It is not as it was signed, at or before record {n}. "
                "`faro-hw audit verify` says where.",
            )

    def _follow(self, entry: Entry, record_hash: str) -> None:
        record = entry.record
        before = self._evenings[-1].totals if self._evenings else Evening()
        if isinstance(record, facts.EveningCarried | facts.EveningClosed) and not before.whole:
            # The totals would include deals that are not in the bundle.
            record = facts.DealerChanged(dealer=record.evening.dealer)
        totals = fold_evening(before, record)
        if is_new := not self._evenings or opens_evening(before, record):
            place = (self._segment.log_id, entry.table, entry.n, entry.time)
            self._evenings.append(LoggedEvening(*place, totals, partial=not totals.whole))
        evening = self._evenings[-1]
        evening.totals = totals
        if closes := totals.closed and evening.closed is None:
            evening.closed = entry.time
        changes_figures = totals is not before and not isinstance(entry.record, _NO_FIGURES)
        if is_new or closes or changes_figures:
            evening.table = entry.table
            evening.last, evening.last_time, evening.last_hash = entry.n, entry.time, record_hash
