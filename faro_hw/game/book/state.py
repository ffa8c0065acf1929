"""The bet book, and `fold`, which applies one entry to it.

Money is conserved: `cash` always equals the players' balances, the open stakes and `bank`.
Folding decides nothing, so a later change to the rules cannot alter an old deal.
"""

from bisect import bisect_right
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, assert_never

from faro_common.cards import Card
from faro_hw.game.book import entries
from faro_hw.game.book.entries import BetPosition, BookedBet, Player, Settlement
from faro_hw.game.deal import Outcome
from faro_hw.game.money import NOTHING

TAKEN_BACK = Settlement("returned", None, NOTHING, "The player took the bet back.")


@dataclass(frozen=True)
class Book:
    """`bank` is what the bank has won, and `cash` what was paid in less what was paid out.

    The fields from `bets` on belong to one deal. `moments` says when each of `cards` showed:
    1, 2, 3... A card keeps its moment when a correction shifts it. After an undo the moment
    remains, and the next card keyed in reuses it.
    """

    players: tuple[Player, ...] = ()
    bank: Decimal = NOTHING
    cash: Decimal = NOTHING
    next_bet_id: int = 1
    bets: tuple[BookedBet, ...] = ()
    ledger: tuple[entries.BetSettled | entries.BetAdjusted, ...] = ()
    cards: tuple[Card, ...] = ()
    moments: tuple[int, ...] = ()
    outcome: Outcome | None = None

    @property
    def open_bets(self) -> tuple[BookedBet, ...]:
        return tuple(bet for bet in self.bets if bet.settlement is None)

    @property
    def owed(self) -> Decimal:
        return sum((-player.balance for player in self.players if player.balance < 0), NOTHING)

    @property
    def last_turn_begun(self) -> int:
        """Undone turns count, except a single undone loser, which is treated as a keying error."""
        return max(len(self.cards), len(self.moments) - 1) // 2

    def first_turn_after(self, moment: int) -> int:
        """The first turn with no card shown by that moment: a bet made then counts from it."""
        return bisect_right(self.moments, moment) // 2 + 1

    def player(self, name: str) -> Player | None:
        return next((p for p in self.players if p.name.casefold() == name.casefold()), None)


def fold(book: Book, entry: entries.BookEntry) -> Book:
    match entry:
        case entries.PlayerJoined():
            if book.player(entry.player) is None:
                return replace(book, players=(*book.players, Player(entry.player)))
            return _set_present(book, entry.player, present=True)
        case entries.PlayerLeft():
            return _set_present(book, entry.player, present=False)
        case entries.ChecksBought():
            return _credit(replace(book, cash=book.cash + entry.amount), entry.player, entry.amount)
        case entries.CashedOut():
            book = replace(book, cash=book.cash - entry.amount)
            return _credit(book, entry.player, -entry.amount)
        case entries.BetPlaced():
            position = BetPosition(entry.on, entry.copper, entry.moment)
            bet = BookedBet(entry.bet, entry.player, entry.stake, (position,))
            book = replace(book, bets=(*book.bets, bet), next_bet_id=entry.bet + 1)
            return _credit(book, entry.player, -entry.stake)
        case entries.BetChanged():
            # A position that was replaced before another card showed is dropped.
            earlier = (s for bet in book.bets if bet.id == entry.bet for s in bet.stances)
            kept = (position for position in earlier if position.moment < entry.moment)
            position = BetPosition(entry.on, entry.copper, entry.moment)
            return _update_bet(book, entry.bet, stances=(*kept, position))
        case entries.BetTakenBack():
            book = _update_bet(
                book, entry.bet, settlement=TAKEN_BACK, lifted_at=entry.moment, taken_back=True
            )
            return _credit(book, entry.player, entry.stake)
        case entries.BetSettled() | entries.BetAdjusted():
            settlement = entry.settlement if isinstance(entry, entries.BetSettled) else entry.after
            book = _update_bet(book, entry.bet, settlement=settlement, lifted_at=entry.lifted_at)
            book = replace(book, bank=book.bank + entry.to_bank, ledger=(*book.ledger, entry))
            return _credit(book, entry.player, entry.to_player)
        case entries.DebtRecorded():
            return book
        case entries.DealFollowed():
            return replace(
                book,
                cards=book.cards[: entry.kept] + entry.cards,
                moments=book.moments[: entry.kept] + entry.moments,
                outcome=entry.outcome,
            )
        case _:
            assert_never(entry)


def carry_over(book: Book) -> Book:
    """The book for a new deal, in which any open bet stands from the first turn.

    After this the old deal cannot be settled again. Someone who has left is remembered only
    while they owe or are owed.
    """
    return Book(
        players=tuple(player for player in book.players if player.present or player.balance),
        bank=book.bank,
        cash=book.cash,
        next_bet_id=book.next_bet_id,
        bets=tuple(
            BookedBet(bet.id, bet.player, bet.stake, (BetPosition(bet.on, bet.copper, moment=1),))
            for bet in book.open_bets
        ),
    )


def mark_carried_over(book: Book) -> Book:
    """The book for a new evening."""
    return replace(book, players=tuple(replace(p, carried_over=p.balance) for p in book.players))


def _set_present(book: Book, name: str, *, present: bool) -> Book:
    players = (replace(p, present=present) if p.name == name else p for p in book.players)
    return replace(book, players=tuple(players))


def _credit(book: Book, name: str, amount: Decimal) -> Book:
    players = (
        replace(p, balance=p.balance + amount) if p.name == name else p for p in book.players
    )
    return replace(book, players=tuple(players))


def _update_bet(book: Book, bet_id: int, **changes: Any) -> Book:
    bets = (replace(bet, **changes) if bet.id == bet_id else bet for bet in book.bets)
    return replace(book, bets=tuple(bets))
