"""Finding past deals in a log or a bundle. Whoever passes in a segment must have verified it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby

from faro_common.cards import Card
from faro_hw.audit.log.database import deals_before, latest_deal
from faro_hw.audit.log.kept_head import read_head
from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.log.segment import (
    LogSegment,
    Progress,
    Segment,
    log_segment,
    no_progress,
    no_such_deal,
)
from faro_hw.audit.stored_deal import LeadIn, StoredCorrection, StoredDeal, read_deal
from faro_hw.audit.verify.verifier import require_verified, verify
from faro_hw.game.deal import Outcome
from faro_hw.records.format.entries import Entry
from faro_hw.records.format.values import Operator

_SUMMARY_TYPES = (
    "deal_started",
    "operator_carried",
    "evening_carried",
    "dealer_changed",
    "commanded",
    "card",
    "alert",
    "correction",
    "deal_ended",
)


@dataclass(frozen=True)
class DealSummary:
    """What can be known of a deal from `_SUMMARY_TYPES` alone, which are quick to read."""

    number: int
    started: str
    clock_trusted: bool
    time_zone: str | None
    dealer: Operator | None
    """The first, if it was handed over."""
    outcome: Outcome | None
    cards: tuple[Card, ...]
    alerts: int
    corrections: tuple[StoredCorrection, ...]


@dataclass(frozen=True)
class UnverifiedDeal:
    number: int
    why: str


def load_deal(reader: LogReader, number: int) -> StoredDeal:
    """Raises CheckFailed if it does not verify. A fault in the deal before does not count."""
    with log_segment(reader, (number, number)) as segment:
        segment.lead_in(number)
        if not verify(segment).fault:
            return deal_in(segment, number)
    with log_segment(reader, (number, number)) as segment:
        require_verified(segment)
        return deal_in(segment, number)


def list_deals(
    reader: LogReader, before: int | None = None, limit: int = 50, progress: Progress = no_progress
) -> list[DealSummary | UnverifiedDeal]:
    """Newest first. For the next page, give the last one's number as `before`."""
    kept = read_head(reader.path.parent)
    listed: list[DealSummary | UnverifiedDeal] = []
    with reader.snapshot() as db:
        numbers = deals_before(db, latest_deal(db) + 1 if before is None else before, limit)
        if not numbers and before is None:
            require_verified(LogSegment(reader.path, db, None, kept))
        for done, number in enumerate(numbers):
            progress("Verifying", done, len(numbers))
            segment = LogSegment(reader.path, db, (number, number), kept)
            fault = verify(segment).fault
            listed += [UnverifiedDeal(number, str(fault))] if fault else summaries(segment)
    return listed


def deal_in(segment: Segment, number: int) -> StoredDeal:
    lead_in: LeadIn | None = None
    numbers: list[int] = []
    for deal, entries in groupby(segment.entries(), key=lambda entry: entry.deal):
        numbers.append(deal)
        if deal < number:
            lead_in = LeadIn()
            read_deal(entries, lead_in)
        elif deal == number and (stored := read_deal(entries, LeadIn())):
            if lead_in is None:
                bets = sorted(stored.carried_bets, key=lambda placed: placed.bet)
                lead_in = LeadIn([(stored.started, bet) for bet in bets])
            stored.bookings[:0], stored.staff[:0] = lead_in.bookings, lead_in.staff
            stored.redaction = segment.redaction
            return stored
    raise no_such_deal(segment.path, number, min(numbers, default=0), max(numbers, default=0))


def with_progress(
    doing: str, segment: Segment, types: Collection[str], progress: Progress
) -> Iterator[Entry]:
    for entry in segment.entries(types):
        progress(doing, entry.n - segment.first + 1, segment.last - segment.first + 1)
        yield entry


def summaries(segment: Segment, progress: Progress = no_progress) -> Iterator[DealSummary]:
    entries_read = with_progress("Reading deals", segment, _SUMMARY_TYPES, progress)
    for _, entries in groupby(entries_read, key=lambda entry: entry.deal):
        if deal := read_deal(entries, LeadIn()):
            yield DealSummary(
                number=deal.number,
                started=deal.started,
                clock_trusted=deal.opening.clock_trusted,
                time_zone=deal.time_zone,
                dealer=next(iter(deal.dealers), None),
                outcome=deal.outcome,
                cards=deal.cards,
                alerts=len(deal.alerts),
                corrections=tuple(deal.corrections),
            )
