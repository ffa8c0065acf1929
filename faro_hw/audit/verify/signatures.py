"""Checking the signed heads."""

from faro_hw.audit.log.chain import Head
from faro_hw.audit.log.segment import Segment
from faro_hw.audit.verify.breaks import Breaks
from faro_hw.audit.verify.result import Fault
from faro_hw.records.state import TableState


def signed_tip(segment: Segment, breaks: Breaks) -> Head:
    if segment.tip is None or segment.tip.mark != "tip":
        raise Fault(None, "The signature on the log's end is missing: it may be cut short.")
    if not segment.tip.is_signed_by(breaks.key):
        raise Fault(None, "The signature on the log's end is not good for the log's key.")
    return segment.tip


class Signatures:
    """Checks that the heads are genuine, that none is missing, and that they cover it all."""

    def __init__(self, segment: Segment, breaks: Breaks) -> None:
        self.tip, self.count = signed_tip(segment, breaks), 0
        self._segment, self._breaks = segment, breaks
        self._heads = segment.heads()
        self._next = next(self._heads, None)
        self._latest: Head | None = None
        self._n = self._signed_through = segment.first - 1

    def follow(self, n: int, record_hash: str, after: TableState, starts_deal: bool) -> list[Head]:
        """The heads on this record, checked."""
        if starts_deal and n > self._segment.first and not self._ends_with("deal"):
            raise Fault(n - 1, "the signature that closes its deal is missing.")
        if self._ends_with("tip"):
            raise Fault(n, "it comes after the log's signed end: it has been added.")
        self._n = n
        heads = []
        while (head := self._next) and head.record == n:
            self._check(head, (record_hash, after.deal.number, after.seq))
            heads.append(head)
            self._latest, self._signed_through = head, n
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
        key = self._breaks.key_at(head.record)
        if head.log_id != self._segment.log_id or not head.is_signed_by(key):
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
