"""Replaying the log: each record must follow from those before it.

A signature shows who wrote a record. This shows that what they wrote is consistent.

A record is checked only against what its format version defines, under the house rules logged
with its deal. Nothing here reads `SensorState` or calls the table, so both can change freely.
A change in how a bet pays needs a new field in `HouseRules`, whose default is the old behaviour.
"""

from collections import deque
from dataclasses import dataclass, field, replace
from typing import Self

from faro_common.cards import CARD_NAMES, Card
from faro_hw.audit.verify.book import BookReplay, PlayerReplay
from faro_hw.audit.verify.result import Fault
from faro_hw.game import calls, deal
from faro_hw.game.book.entries import DealFollowed
from faro_hw.game.money import NOTHING
from faro_hw.game.settling import call_offer, turn_outcomes
from faro_hw.records.fold import apply, carried
from faro_hw.records.format import facts
from faro_hw.records.format.commands import CountBank, MoveMoney
from faro_hw.records.format.entries import Entry
from faro_hw.records.format.values import BoxReport, Sighted
from faro_hw.records.state import TableState

_OPENING_DIFFERS = "its deal opens with another operator or bet book than the records before leave."


@dataclass
class _Observations:
    """What the records themselves say of the camera and the box, with no reconciler's judgement."""

    observed: int = 0
    box_last: tuple[int, int] | None = None
    face: int | None = None
    waiting: set[int] = field(default_factory=set)
    """The sightings that are logged and not yet reconciled."""

    @classmethod
    def of(cls, carried: facts.Carried) -> Self:
        waiting = {seen.id for seen in carried.waiting if isinstance(seen, Sighted)}
        face = carried.face.id if carried.face else None
        return cls(carried.observed, carried.box_last, face, waiting)

    def follow(self, record: facts.Record) -> None:
        match record:
            case Sighted():
                self.observed = record.id
                self.waiting.add(record.id)
            case BoxReport():
                self.observed, self.box_last = record.id, (record.boot, record.number)
            case facts.Reconciled():
                self.face = max(self.waiting.intersection(record.ids), default=self.face)
                self.waiting.difference_update(record.ids)
            case facts.ObservationsLost():
                self.waiting.difference_update(record.ids)
            case facts.FaceForgotten():
                self.face = None


class Replay:
    """With `redacted`, what only a withheld record could show is not checked."""

    def __init__(self, *, redacted: bool = False) -> None:
        self.state = TableState()
        self._redacted = redacted
        self._observations = _Observations()
        self._bets = (PlayerReplay if redacted else BookReplay)(
            lambda: not self._observations.waiting
        )
        self._asked: object = None
        self._begun = self._soda_seen_earlier = False
        self._opening: deque[facts.PrivateOpening] | None = deque()
        """The records still due after a `deal_started`. None at the start of a bundle."""
        self._sighted: set[tuple[str | None, Card | None]] = set()

    def follow(self, entry: Entry) -> None:
        record = entry.record
        if self._redacted:
            record = self._bridge_withheld(record)
        try:
            why = self._error_in_opening(record) or self._error_in(record, entry.format)
            if why := why or self._bets.error_in(record, self.state, entry.format):
                raise Fault(entry.n, why)
            if isinstance(record, facts.Booked):
                record = record.model_copy(update={"entry": self._bets.accepted})
            self.state = apply(self.state, record)
        except (LookupError, ValueError, ArithmeticError, AssertionError) as error:
            raise Fault(entry.n, f"it makes no sense where it stands ({error}).") from error
        self._begun = True
        self._observations.follow(record)
        seq = self.state.seq if isinstance(record, facts.Public) else None
        if (entry.deal, entry.seq) != (self.state.deal.number, seq):
            raise Fault(entry.n, "its deal or seq does not follow from the records before it.")

    def require_nothing_due(self, n: int) -> None:
        """At the end of a transaction, every turn and payout that is due must have been logged."""
        state = self.state
        if not state.held and state.deal.outcome != "void":
            for turn in deal.turns(state.deal.cards):
                published = state.deal.turns_published[turn.number - 1 : turn.number]
                if published != ((turn.loser, turn.winner),):
                    raise Fault(n, f"by now turn {turn.number} should have been published.")
        if why := _OPENING_DIFFERS if self._opening else self._bets.missing_entry(state):
            raise Fault(n, why)

    def _error_in(self, record: facts.Record, version: int) -> str | None:
        match record:
            case Sighted():
                self._sighted.add((record.picture, record.card))
            case facts.DealStarted():
                return self._error_in_start(record.carried)
            case facts.CardCounted():
                return _error_in_card(self.state, record) or self._error_in_reading(record)
            case facts.TurnDecided():
                return _error_in_turn(self.state, record, version)
            case facts.LastTurn():
                return _error_in_last_turn(self.state, record, version)
            case facts.Corrected():
                return self._error_in_badge(record) or _error_in_correction(self.state, record)
            case facts.Commanded():
                self._asked = record.command.action
            case facts.EveningCarried() | facts.EveningClosed():
                return _error_in_totals(self.state, record)
            case facts.EveningOpened() if record.owed != self.state.book.owed:
                return "players owe another amount than it says."
            case facts.BankCounted() | facts.MoneyMoved():
                return self._error_in_bank(record)
            case facts.DealEnded():
                return _error_in_ending(self.state, record)
            case facts.AlertCleared() if all(a.seq != record.alert for a in self.state.alerts):
                return "it clears an alert that is not open."
            case facts.DealFiled() if self.state.deal.is_open:
                return "it files a deal that is still open."
            case facts.LogRestored() if record.seq < self.state.seq:
                return "it takes `seq` back to numbers that have been used."
            case facts.LogOpened() if self._begun:
                return "it opens the log a second time."
        return None

    def _error_in_start(self, logged: facts.Carried) -> str | None:
        state, sighted_before = self.state, self._sighted
        known = [logged.face, state.deal.ready, *logged.waiting]
        known += [alert.sighting for alert in logged.alerts]
        self._sighted = {(seen.picture, seen.card) for seen in known if isinstance(seen, Sighted)}
        # A bundle starts here, after its soda was sighted, and has nothing earlier to compare.
        self._soda_seen_earlier = not self._begun
        if not self._begun:
            self._opening, self._observations = None, _Observations.of(logged)
            return None
        self._opening = deque(facts.private_opening(state.operator, state.book))
        if self._redacted:
            self._opening = deque(filter(_is_a_players, self._opening))
        if state.deal.is_open:
            return "it starts a deal while the last is still open."
        if not self._sighted <= sighted_before:
            return "it carries over a sighting that was never logged."
        if _Observations.of(logged) != self._observations:
            return "it carries over other observations than the records before it leave."
        due = carried(state)
        for name in ("deal", "seq", "setup", "mode", "present", "alerts"):
            if getattr(logged, name) != getattr(due, name):
                return f"it carries over another `{name}` than the records before it leave."
        return None

    def _error_in_opening(self, record: facts.Record) -> str | None:
        is_carried = isinstance(record, facts.PrivateOpening)
        if self._opening is None:
            self._opening = None if is_carried else deque()
        elif self._opening:
            return None if record == self._opening.popleft() else _OPENING_DIFFERS
        elif is_carried:
            return _OPENING_DIFFERS
        return None

    def _bridge_withheld(self, record: facts.Record) -> facts.Record:
        """Makes up for the two things that one player's book takes from withheld records."""
        book = self.state.book
        match record:
            case facts.Booked(entry=DealFollowed(kept=1)) if not book.moments:
                # Bets were laid on a ready pack, whose soda is in `book_carried`.
                book = replace(book, cards=self.state.deal.cards[:1], moments=(1,))
                self.state = replace(self.state, book=book)
            case facts.PlayerCarried(player=player):
                # `evening_opened` is what sets this.
                return record.model_copy(update={"player": replace(player, carried_over=NOTHING)})
        return record

    def _error_in_badge(self, change: facts.Corrected) -> str | None:
        operator = self.state.operator
        if self._redacted or (operator and operator.badge == change.operator):
            return None
        return f"badge {change.operator} gave no command for that correction."

    def _error_in_bank(self, record: facts.BankCounted | facts.MoneyMoved) -> str | None:
        asked, self._asked = self._asked, None
        due: facts.Record | None = None
        if isinstance(asked, CountBank):
            due = facts.BankCounted(kind=asked.kind, checks=asked.checks, owed=self.state.book.owed)
        elif isinstance(asked, MoveMoney):
            due = facts.MoneyMoved.of(asked)
        return None if record == due else "no command calls for that count or amount."

    def _error_in_reading(self, counted: facts.CardCounted) -> str | None:
        if counted.source == "operator":
            return None if self.state.operator or self._redacted else "no operator keyed that card."
        if counted.position == 1 and self._soda_seen_earlier:
            return None
        if (counted.picture, counted.card) not in self._sighted:
            return f"the camera did not read {counted.card} in that picture."
        return None


def _is_a_players(record: facts.PrivateOpening) -> bool:
    return isinstance(record, facts.PlayerCarried)


def _error_in_totals(
    state: TableState, logged: facts.EveningCarried | facts.EveningClosed
) -> str | None:
    """A bundle that starts in the middle of an evening has nothing earlier to compare."""
    if state.evening.whole and logged.evening != state.evening:
        return "the records before it give the evening other totals."
    return None


def _error_in_card(state: TableState, counted: facts.CardCounted) -> str | None:
    position = len(state.deal.counted) + 1
    if not state.deal.is_open:
        return "it counts a card while no deal is open."
    if (counted.position, counted.role) != (position, deal.role_at(position)):
        return f"the next card is number {position}, the {deal.role_at(position)}."
    if counted.card not in CARD_NAMES or deal.repeats(state.deal.cards, counted.card):
        return f"what was left of the pack could not show {counted.card!r}."
    return None


def _error_in_turn(state: TableState, logged: facts.TurnDecided, version: int) -> str | None:
    cards = state.deal.cards
    turns = deal.turns(cards)
    if not 1 <= logged.turn <= len(turns):
        return f"the cards of turn {logged.turn} have not shown."
    turn = turns[logged.turn - 1]
    if (logged.loser, logged.winner, logged.doublet) != (turn.loser, turn.winner, turn.doublet):
        return f"as counted, on turn {turn.number} {turn.loser} lost and {turn.winner} won."
    if logged.revised != (logged.turn <= len(state.deal.turns_published)):
        return f"it misstates whether turn {logged.turn} had been published before."
    outcomes = turn_outcomes(cards, logged.turn, state.deal.rules)
    if logged.bets != facts.select_fields(facts.BETS_FIELDS[version], outcomes):
        return f"the house rules give bets another result on turn {logged.turn}."
    return None


def _error_in_last_turn(state: TableState, logged: facts.LastTurn, version: int) -> str | None:
    cards = state.deal.cards
    fields = facts.BETS_FIELDS[version]["call"]
    call = facts.select_fields(fields, call_offer(cards, state.deal.rules))
    if (list(logged.ranks), logged.call) != (calls.last_three(cards), call):
        return "the cards counted leave other ranks, or another call, for the last turn."
    return None


def _error_in_correction(state: TableState, change: facts.Corrected) -> str | None:
    cards, index = list(state.deal.cards), change.position - 1
    if not 0 <= index <= len(cards) or (change.before and cards[index:][:1] != [change.before]):
        return f"card {change.position} was not counted as {change.before!r}."
    cards[index : index + bool(change.before)] = [change.after] if change.after else []
    if not CARD_NAMES.issuperset(cards) or deal.first_repeat(cards):
        return "no pack could deal the cards as it corrects them."
    return None


def _error_in_ending(state: TableState, ending: facts.DealEnded) -> str | None:
    if not (state.deal.outcome if ending.revised else state.deal.is_open):
        return "there is no deal for it to end."
    by_count = deal.outcome_by_count(state.deal.cards)
    if ending.outcome in ("complete", "short") and ending.outcome != by_count:
        return f"a deal of {len(state.deal.counted)} cards is not {ending.outcome}."
    if list(ending.missing) != deal.missing(state.deal.cards):
        return "other cards are missing than it says."
    return None
