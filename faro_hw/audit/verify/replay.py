"""Dealing the log again: each fact must be what the rules make of the facts before it.

A signature shows who wrote a record. This shows that what they wrote adds up.
"""

from faro_common.cards import PACK, RANKS, Card
from faro_hw.audit.verify.book import BookReplay
from faro_hw.audit.verify.result import Fault
from faro_hw.game import deal
from faro_hw.game.outcomes import call_offer, turn_outcomes
from faro_hw.records.fold import apply
from faro_hw.records.format import facts
from faro_hw.records.format.observations import Sighted
from faro_hw.records.state import Carried, TableState

_CARDS = frozenset(PACK + RANKS)


class Replay:
    def __init__(self) -> None:
        self.state = TableState()
        self._book = BookReplay()
        self._begun = self._soda_seen_earlier = False
        self._sighted: set[tuple[str | None, Card | None]] = set()

    def follow(self, entry: facts.Entry) -> None:
        record = entry.record
        try:
            why = self._objection(record) or self._book.objection(record, self.state)
            if why:
                raise Fault(entry.n, why)
            self.state = apply(self.state, record)
        except (LookupError, ValueError, ArithmeticError, AssertionError) as error:
            raise Fault(entry.n, f"it makes no sense where it stands ({error}).") from error
        self._begun = True
        seq = self.state.seq if isinstance(record, facts.Public) else None
        if (entry.deal, entry.seq) != (self.state.deal, seq):
            raise Fault(entry.n, "its deal or seq does not follow from the records before it.")

    def require_nothing_due(self, n: int) -> None:
        """At the end of a transaction, all that follows from its cards has been logged too."""
        state = self.state
        if not state.held and state.outcome != "void":
            for turn in deal.turns(state.cards):
                if state.turns_told[turn.number - 1 : turn.number] != ((turn.loser, turn.winner),):
                    raise Fault(n, f"by now turn {turn.number} should have been published.")
        if why := self._book.overdue(state):
            raise Fault(n, why)

    def _objection(self, record: facts.Record) -> str | None:
        match record:
            case Sighted():
                self._sighted.add((record.picture, record.card))
            case facts.DealStarted():
                return self._against_start(record.carried)
            case facts.CardCounted():
                return _against_card(self.state, record) or self._against_reading(record)
            case facts.TurnDecided():
                return _against_turn(self.state, record)
            case facts.LastTurn():
                return _against_last_turn(self.state, record)
            case facts.Corrected():
                return _against_correction(self.state, record)
            case facts.DealEnded():
                return _against_ending(self.state, record)
            case facts.AlertCleared() if all(a.seq != record.alert for a in self.state.alerts):
                return "it clears an alert that is not open."
            case facts.DealFiled() if self.state.dealing:
                return "it files a deal that is still open."
            case facts.LogOpened() if self._begun:
                return "it opens the log a second time."
        return None

    def _against_start(self, carried: Carried) -> str | None:
        known = (carried.face, self.state.ready, *carried.waiting)
        known += tuple(alert.sighting for alert in carried.alerts)
        self._sighted = {(seen.picture, seen.card) for seen in known if isinstance(seen, Sighted)}
        # A bundle starts here, after its soda was sighted, and has nothing earlier to compare.
        self._soda_seen_earlier = not self._begun
        if not self._begun:
            return None
        if self.state.dealing:
            return "it starts a deal while the last is still open."
        differing = [name for name, value in carried if value != getattr(self.state, name)]
        if differing:
            return f"it carries over another `{differing[0]}` than the records before it leave."
        return None

    def _against_reading(self, counted: facts.CardCounted) -> str | None:
        if counted.source == "operator":
            return None if self.state.operator else "no operator keyed that card."
        if counted.position == 1 and self._soda_seen_earlier:
            return None
        if (counted.picture, counted.card) not in self._sighted:
            return f"the camera did not read {counted.card} in that picture."
        return None


def _against_card(state: TableState, counted: facts.CardCounted) -> str | None:
    position = len(state.counted) + 1
    if not state.dealing:
        return "it counts a card while no deal is open."
    if (counted.position, counted.role) != (position, deal.role_at(position)):
        return f"the next card is number {position}, the {deal.role_at(position)}."
    if counted.card not in _CARDS or deal.repeats(state.cards, counted.card):
        return f"what was left of the pack could not show {counted.card!r}."
    return None


def _against_turn(state: TableState, told: facts.TurnDecided) -> str | None:
    cards = state.cards
    if not 1 <= told.turn <= (len(cards) - 1) // 2:
        return f"the cards of turn {told.turn} have not shown."
    turn = deal.Turn(told.turn, *cards[2 * told.turn - 1 : 2 * told.turn + 1])
    if (told.loser, told.winner, told.doublet) != (turn.loser, turn.winner, turn.doublet):
        return f"by the cards counted, on turn {told.turn} {turn.loser} lost and {turn.winner} won."
    if told.revised != (told.turn <= len(state.turns_told)):
        return f"it misstates whether turn {told.turn} had been published before."
    if told.bets != turn_outcomes(cards, told.turn, state.rules):
        return f"the house rules give bets another fate on turn {told.turn}."
    return None


def _against_last_turn(state: TableState, told: facts.LastTurn) -> str | None:
    seen = state.cards[: deal.CARDS_BEFORE_LAST_TURN]
    if list(told.ranks) != deal.unseen_ranks(seen) or told.call != call_offer(seen, state.rules):
        return "the cards counted leave other ranks, or another call, for the last turn."
    return None


def _against_correction(state: TableState, change: facts.Corrected) -> str | None:
    if state.operator is None or state.operator.badge != change.operator:
        return f"badge {change.operator} gave no command for that correction."
    cards, index = list(state.cards), change.position - 1
    if not 0 <= index <= len(cards) or (change.before and cards[index:][:1] != [change.before]):
        return f"card {change.position} was not counted as {change.before!r}."
    cards[index : index + bool(change.before)] = [change.after] if change.after else []
    if not _CARDS.issuperset(cards) or deal.first_repeat(cards):
        return "no pack could deal the cards as it corrects them."
    return None


def _against_ending(state: TableState, ending: facts.DealEnded) -> str | None:
    if not (state.outcome if ending.revised else state.dealing):
        return "there is no deal for it to end."
    by_count = "complete" if len(state.counted) == deal.PACK_SIZE else "short"
    if ending.outcome in ("complete", "short") and ending.outcome != by_count:
        return f"a deal of {len(state.counted)} cards is not {ending.outcome}."
    if list(ending.missing) != deal.missing(state.cards):
        return "other cards are missing than it says."
    return None
