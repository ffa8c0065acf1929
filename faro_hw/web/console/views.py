"""The table's state as JSON for the console. It holds names, so it needs a sign-in."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from itertools import pairwise, permutations
from typing import Any

from faro_common.cards import rank_of
from faro_hw.audit.evenings.figures import figures_json
from faro_hw.game.bets import COLOURS, parse_bet
from faro_hw.game.book.entries import BetSettled, BookedBet
from faro_hw.game.book.payouts import (
    open_bet_sheet,
    payouts,
    player_sheet,
    players_shown,
    turn_payouts,
    turn_sheet,
    turns_settled,
)
from faro_hw.game.book.state import Book
from faro_hw.game.deal import TURNS, turns
from faro_hw.game.money import money_text
from faro_hw.game.settling import why_refused
from faro_hw.records.format.evening import BankCount, Evening
from faro_hw.records.format.values import Alert, Sighted
from faro_hw.records.public import PublicState
from faro_hw.records.state import REMEDIES, TableState

View = dict[str, Any]
_Part = tuple[Callable[..., object], *tuple[Any, ...]]
"""The function that makes a view, and its arguments."""

_SODA_REMEDIES = ("carry_on", "missed_cards", "name_card", "no_card")


def revision(state: TableState) -> View:
    """What a command is based on. `digest` stays the same through events that change no card."""
    holds = [alert.seq for alert in state.alerts if alert.holds]
    relevant = (
        state.deal.number,
        state.deal.is_open,
        state.deal.cards,
        len(state.deal.corrections),
        holds,
    )
    return {"seq": state.seq, "digest": hashlib.sha256(repr(relevant).encode()).hexdigest()[:16]}


def table_view(state: TableState, public: PublicState) -> View:
    return {
        "revision": revision(state),
        "mode": state.mode,
        "dealing": state.deal.is_open,
        "present": state.present,
        "by_camera": state.camera_works,
        "soda_in_doubt": bool(state.deal.ready and state.deal.ready.gap),
        "alerts": _alerts(state, public),
        "cards_waiting": _cards_waiting(state),
        "parts": _parts(state),
        "checks": [money_text(value) for value in state.rules_shown.check_values],
        "calls": _calls(state, public),
        "window": _window(state),
    }


def deal_view(state: TableState) -> View:
    return {
        "number": state.deal.number,
        "outcome": state.deal.outcome,
        "cards": _cards(state),
        "corrections": [asdict(correction) for correction in state.deal.corrections],
    }


def evening_view(evening: Evening) -> View:
    def numbers(count: BankCount | None) -> dict[str, int] | None:
        return {money_text(stack.value): stack.number for stack in count.checks} if count else None

    return figures_json(evening) | {
        "closed": evening.closed,
        "has_begun": evening.has_begun,
        "dealer": evening.dealer and evening.dealer.model_dump(include={"name", "badge"}),
        "counts": {"opening": numbers(evening.opening), "closing": numbers(evening.closing)},
    }


def book_view(book: Book) -> View:
    return payouts(book) | _totals(book, book.open_bets)


def _totals(book: Book, open_bets: Sequence[BookedBet]) -> View:
    in_hand = sum((player.balance for player in book.players), book.owed)
    return {
        "outstanding": money_text(sum((bet.stake for bet in open_bets), in_hand)),
        "owed": money_text(book.owed),
    }


def _cards(state: TableState) -> list[View]:
    return [
        {"position": position, **asdict(counted)}
        for position, counted in enumerate(state.deal.counted, start=1)
    ]


def _alerts(state: TableState, public: PublicState) -> list[View]:
    logged = {alert.seq: _alert_details(state, alert) for alert in state.alerts}
    # An alert that could not be logged cannot be answered.
    unlogged: View = {"picture": None, "earlier": [], "asks_soda": False, "remedies": []}
    return [a.model_dump() | (logged[a.seq] if a.seq else unlogged) for a in public.alerts]


def _cards_waiting(state: TableState) -> int:
    faces = (seen for seen in state.sensors.waiting if isinstance(seen, Sighted))
    return sum(face.shows != "empty" and not face.same_face for face in faces)


def _alert_details(state: TableState, alert: Alert) -> View:
    sighting = alert.sighting
    repeated = sighting.card if sighting and alert.code == "duplicate_card" else None
    remedies: tuple[str, ...] = REMEDIES[alert.code]
    asks_soda = False
    if alert.code == "gap" and not state.deal.counted and sighting and sighting.shows != "empty":
        # To carry on with a face that was not read would only raise unreadable_card.
        asks_soda, remedies = True, _SODA_REMEDIES[0 if sighting.card else 1 :]
    return {
        "picture": sighting and sighting.picture,
        "earlier": _earlier(state, repeated) if repeated else [],
        "asks_soda": asks_soda,
        "remedies": remedies,
    }


def _earlier(state: TableState, card: str) -> list[View]:
    """The counted cards that a duplicate casts doubt on: itself, or else all four of its rank."""
    of_rank = [one for one in _cards(state) if rank_of(one["card"]) == rank_of(card)]
    return [one for one in of_rank if one["card"] == card] or of_rank


def _window(state: TableState) -> View | None:
    """What the camera reads now, for practice during set-up."""
    if state.mode != "setup" or not state.sensors.face or not state.camera_sees_window:
        return None
    return state.sensors.face.model_dump(include={"shows", "card", "confidence"})


def _parts(state: TableState) -> list[View]:
    def part(name: str, words: str, well: bool = True) -> View:
        return {"name": name, "words": words, "well": well}

    def connected(name: str, well: bool) -> View:
        if name == "Camera" and well and not state.camera_works:
            return part(name, "Cannot follow the cards", False)
        return part(name, "Answering" if well else "Not answering", well)

    fitted = state.setup.parts
    sensors = [
        connected(name.title(), name in state.present)
        if name in fitted
        else part(name.title(), "Not fitted")
        for name in ("camera", "box")
    ]
    # Lamps and buttons cannot be read back, so nothing more is known of them.
    keep = [
        part(n.title(), "Fitted" if n in fitted else "Not fitted") for n in ("lamps", "buttons")
    ]
    return [*sensors, connected("Broker", state.alert("broker_lost") is None), *keep]


def _calls(state: TableState, public: PublicState) -> list[str]:
    """Every call that the house would take now."""
    if not (public.call and public.last_three):
        return []
    named = COLOURS * 2 if public.call["kind"] == "colour" else public.last_three
    calls = dict.fromkeys(f"call {' '.join(order)}" for order in permutations(named, 3))
    return [
        on
        for on in calls
        if not why_refused(parse_bet(on), state.deal.cards, TURNS, state.deal.rules)
    ]


class PayoutSteps:
    """What the dealer has to take and pay now, in the steps in which it fell due.

    A correction is a step of its own, since the dealer may or may not have paid the one before.
    What falls due while the deal is held joins the next step, since nothing is paid during a hold.
    """

    def __init__(self, state: TableState) -> None:
        """After a restart, only the latest turn and what followed it can still be unpaid."""
        self._last, self._turns = state, len(turns(state.deal.cards))
        latest = (
            index
            for index, entry in enumerate(state.book.ledger)
            if isinstance(entry, BetSettled) and entry.settlement.turn in (self._turns, None)
        )
        self._starts = [next(latest, len(state.book.ledger))]
        """Where each step begins in the book's ledger."""
        self._unpaid = self._was_correction = False
        self._steps: dict[tuple[int, int], list[View]] = {}
        """By span of the ledger, which only grows, so that each step is worked out once."""

    def update(self, state: TableState) -> list[list[View]]:
        """The steps since the latest turn began, newest first. Give it every state."""
        last, ledger, turn = self._last, state.book.ledger, len(turns(state.deal.cards))
        known = len(last.book.ledger)
        if state.deal.number != last.deal.number or len(ledger) < known:
            self._starts, self._turns, self._steps, known = [0], 0, {}, 0
        if state.book.outcome != last.book.outcome:
            self._steps = {}
        is_correction = len(state.deal.corrections) > len(last.deal.corrections)
        if turn > self._turns and not self._unpaid:
            self._starts = [known]
        elif len(ledger) > known and (is_correction or self._was_correction) and not self._unpaid:
            self._starts.append(known)
        if len(ledger) > known:
            self._was_correction = is_correction
        self._unpaid = state.held and (self._unpaid or len(ledger) > known)
        self._last, self._turns = state, max(turn, self._turns)
        self._steps = {
            (start, end): self._steps.get((start, end))
            or turn_payouts(state.book, ledger[start:end])
            for start, end in pairwise([*self._starts, len(ledger)])
            if start < end
        }
        return [*self._steps.values()][::-1]


class BookParts:
    """The book as many small keys of a stream, so that one more bet does not send them all again.

    `book` has the totals. The keys `players/N`, `open_bets/N`, `turns/N` and `due/N` are the items
    of four lists, in the order of N. static/console/api/values.js joins them.
    """

    def __init__(self, state: TableState) -> None:
        self._payout_steps = PayoutSteps(state)
        self._book: Book | None = None
        self._turns: dict[str, _Part] = {}
        self._of_book: dict[str, _Part] = {}
        self._published: dict[str, _Part] = {}

    def changes(self, state: TableState) -> dict[str, object]:
        """What to publish to a `Fanout` since the last call. Give it every state."""
        if state.book is not self._book:
            self._follow(state.book)
        oldest_first = enumerate(reversed(self._payout_steps.update(state)))
        due: dict[str, _Part] = {f"due/{index}": (list, step) for index, step in oldest_first}
        parts = self._of_book | due
        before, self._published = self._published, parts
        changes: dict[str, object] = dict.fromkeys(before.keys() - parts.keys())
        for key, part in parts.items():
            if part != before.get(key):
                changes[key] = partial(part[0], *part[1:])
        return changes

    def _follow(self, book: Book) -> None:
        last, self._book = self._book, book
        if last is None or book.ledger is not last.ledger or book.outcome != last.outcome:
            self._turns = {
                f"turns/{turn or TURNS + 1}": (turn_sheet, turn, lines, stakes, book.outcome)
                for turn, lines, stakes in turns_settled(book, book.ledger)
            }
        open_bets = book.open_bets
        players = enumerate(players_shown(book.players, open_bets))
        self._of_book = {
            "book": (dict, _totals(book, open_bets)),
            **{f"players/{index}": (player_sheet, *player) for index, player in players},
            **{f"open_bets/{bet.id}": (open_bet_sheet, bet) for bet in open_bets},
            **self._turns,
        }
