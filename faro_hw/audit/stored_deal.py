"""One logged deal, put together from its records."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from faro_common.cards import CARD_NAMES, Card
from faro_common.errors import InputError
from faro_hw.audit.log.segment import Redaction
from faro_hw.audit.wording import staff_text
from faro_hw.game.book.entries import (
    BetAdjusted,
    BetPlaced,
    BetSettled,
    BookEntry,
    DealFollowed,
    DebtRecorded,
)
from faro_hw.game.deal import Outcome
from faro_hw.game.rules import HouseRules
from faro_hw.records.evening import opens_evening
from faro_hw.records.fold import apply
from faro_hw.records.format import facts
from faro_hw.records.format.commands import Command
from faro_hw.records.format.entries import Entry
from faro_hw.records.format.evening import Evening
from faro_hw.records.format.values import Operator, Setup, Sighted
from faro_hw.records.state import Counted, TableState


@dataclass
class StoredAlert:
    time: str
    raised: facts.AlertRaised
    cleared_time: str | None = None
    answer: Command | None = None
    """The command that cleared it. None if it is open, or cleared itself."""


@dataclass(frozen=True)
class StoredCorrection:
    time: str
    change: facts.Corrected
    operator: Operator
    picture: str | None
    """Of the card that was changed or removed."""


@dataclass
class StoredDeal:
    number: int
    table: str
    started: str
    opening: facts.DealStarted
    """Its `carried` says what read the deal: software, deck and parts."""
    state: TableState
    """As the deal was left, with every correction made."""
    redaction: Redaction | None = None
    dealers: list[Operator] = field(default_factory=list)
    """In the order in which they took it over."""
    times: list[str | None] = field(default_factory=list)
    """When the camera saw each card, or it was keyed. None for one that was missed."""
    balances: dict[str, Decimal] = field(default_factory=dict)
    """Of those who sat at it: their checks when it ended, with any later correction."""
    carried_bets: list[BetPlaced] = field(default_factory=list)
    ended: str | None = None
    alerts: list[StoredAlert] = field(default_factory=list)
    corrections: list[StoredCorrection] = field(default_factory=list)
    commands: list[tuple[str, Command]] = field(default_factory=list)
    restarts: list[tuple[str, Setup]] = field(default_factory=list)
    """Those while the deal was open. The software or the deck may differ after each."""
    bookings: list[tuple[str, BookEntry]] = field(default_factory=list)
    """From when the book moved on to this deal, so including bets placed before the first pull."""
    staff: list[Entry] = field(default_factory=list)
    """Sign-ins, hand-overs and changes, from the end of the deal before."""

    @property
    def time_zone(self) -> str | None:
        return self.opening.carried.setup.time_zone

    @property
    def counted(self) -> tuple[Counted, ...]:
        return self.state.deal.counted

    @property
    def cards(self) -> tuple[Card, ...]:
        return self.state.deal.cards

    @property
    def rules(self) -> HouseRules:
        return self.state.deal.rules

    @property
    def outcome(self) -> Outcome | None:
        return self.state.deal.outcome


@dataclass
class LeadIn:
    """What is logged under one deal, and concerns the next."""

    bookings: list[tuple[str, BookEntry]] = field(default_factory=list)
    staff: list[Entry] = field(default_factory=list)

    def add(self, entry: Entry) -> None:
        if isinstance(entry.record, facts.Booked):
            self.bookings.append((entry.time, entry.record.entry))
        elif entry.record == facts.ModeSet(mode="closed"):
            self.bookings.clear()
        elif _is_of_staff(entry):
            self.staff.append(entry)


def open_bets(carried: facts.PlayerCarried) -> list[BetPlaced]:
    """Bets placed before the first pull, for a segment that starts after they were logged."""
    return [
        BetPlaced(bet.id, bet.player, bet.stake, bet.on, bet.copper, bet.stances[-1].moment)
        for bet in carried.bets
        if bet.settlement is None
    ]


def _is_of_staff(entry: Entry) -> bool:
    """Format 1 has no such records, only those that stand in for its dealer."""
    return entry.format > 1 and staff_text(entry.record) is not None


def read_deal(entries: Iterator[Entry], following: LeadIn) -> StoredDeal | None:
    """One deal, from its records. None for those before the first deal."""
    start = next(entries)
    reading = _Reading(start, start.record) if isinstance(start.record, facts.DealStarted) else None
    for entry in entries:
        try:
            if not (reading and reading.take(entry)):
                following.add(entry)
        except LookupError as error:
            raise InputError(
                f"Record {entry.n} makes no sense where it stands. Run `faro-hw audit verify`."
            ) from error
    return reading.deal if reading else None


class _Reading:
    def __init__(self, start: Entry, opening: facts.DealStarted) -> None:
        state = apply(TableState(), opening)
        self.deal = StoredDeal(start.deal, start.table, start.time, opening, state)
        self._alerts: dict[int | None, StoredAlert] = {}
        self._sighted_at: dict[str | None, str] = {}
        self._hold_ended_at: str | None = None
        self._filed = self._reopened = False

    def take(self, entry: Entry) -> bool:
        """False for an entry that concerns the next deal."""
        deal, record = self.deal, entry.record
        self._filed |= isinstance(record, facts.DealFiled)
        if self._filed:
            return False
        self._reopened |= opens_evening(deal.state.evening, record)
        # The stakes that go back are logged just after the ending.
        is_returned = isinstance(record, facts.Booked) and isinstance(record.entry, BetSettled)
        is_live = deal.state.deal.is_open or is_returned
        taken = self._note(entry, is_live)
        deal.state = apply(deal.state, record)
        if not CARD_NAMES.issuperset(deal.cards):
            raise LookupError("no such card")
        if is_live and isinstance(record, facts.Booked | facts.PlayerCarried):
            players = deal.state.book.players
            sat = (p for p in players if p.present or p.name in deal.balances)
            deal.balances.update((player.name, player.balance) for player in sat)
        return taken

    def _note(self, entry: Entry, is_live: bool) -> bool:
        deal = self.deal
        match record := entry.record:
            case (
                facts.EveningCarried(evening=Evening(dealer=dealer))
                | facts.DealerChanged(dealer=dealer)
            ):
                if dealer and deal.state.deal.is_open and dealer not in deal.dealers[-1:]:
                    deal.dealers.append(dealer)
            case facts.PlayerCarried():
                deal.carried_bets += open_bets(record)
            case facts.Commanded() if not self._reopened:
                deal.commands.append((entry.time, record.command))
            case facts.ServiceStarted() if deal.state.deal.is_open:
                deal.restarts.append((entry.time, record.setup))
            case Sighted():
                self._sighted_at[record.picture] = entry.time
            case facts.CardCounted():
                deal.times.append(self._time_shown(record, entry.time))
            case facts.AlertRaised() if not self._reopened:
                self._alerts[entry.seq] = alert = StoredAlert(entry.time, record)
                deal.alerts.append(alert)
            case facts.AlertCleared() if record.alert in self._alerts:
                self._note_clearing(self._alerts[record.alert], entry.time)
            case facts.Corrected():
                self._note_correction(record, entry.time)
            case facts.DealEnded(revised=False):
                deal.ended = entry.time
            case facts.Booked():
                return self._note_booking(record.entry, entry.time, is_live)
        if _is_of_staff(entry):
            if not deal.state.deal.is_open:
                return False
            deal.staff.append(entry)
        return True

    def _time_shown(self, card: facts.CardCounted, counted_at: str) -> str | None:
        """A card that was dealt during a hold is counted long after it showed."""
        if card.position == 1 or card.picture:
            return self._sighted_at.get(card.picture, self.deal.started)
        return None if counted_at == self._hold_ended_at else counted_at

    def _note_clearing(self, alert: StoredAlert, time: str) -> None:
        alert.cleared_time = time
        if alert.raised.holds:
            self._hold_ended_at = time
        # The records of one transaction share their time.
        if self.deal.commands and self.deal.commands[-1][0] == time:
            alert.answer = self.deal.commands[-1][1]

    def _note_correction(self, change: facts.Corrected, time: str) -> None:
        deal, index = self.deal, change.position - 1
        operator = deal.state.operator or Operator(name="", badge=change.operator)
        picture = deal.counted[index].picture if change.before else None
        deal.corrections.append(StoredCorrection(time, change, operator, picture))
        shown_at = deal.times.pop(index) if change.before else None
        if change.after:
            deal.times.insert(index, shown_at)

    def _note_booking(self, entry: BookEntry, time: str, is_live: bool) -> bool:
        """After the deal, only its own players' dealings are its own, and only that evening."""
        deal = self.deal
        if not (is_live or isinstance(entry, DealFollowed | DebtRecorded)):
            if isinstance(entry, BetAdjusted):
                deal.balances[entry.player] = deal.balances.get(entry.player, 0) + entry.to_player
            elif self._reopened or entry.player not in deal.balances:
                return False
        deal.bookings.append((time, entry))
        return True
