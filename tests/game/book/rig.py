"""The bet book without a table. Every entry goes through JSON, as it does through the log."""

from decimal import Decimal
from functools import reduce

from pydantic import TypeAdapter

from faro_hw.game.book.entries import BookEntry
from faro_hw.game.book.granting import grant, require_room
from faro_hw.game.book.requests import Buy, Join, Place, Request
from faro_hw.game.book.settling import settle
from faro_hw.game.book.state import Book, carry_over, fold
from faro_hw.game.rules import HouseRules

BOOK, ENTRY, REQUEST = TypeAdapter(Book), TypeAdapter(BookEntry), TypeAdapter(Request)


class BookedTable:
    """Ann has bought 100 in checks."""

    def __init__(self, cards="Q", rules=None):
        self.rules = rules or HouseRules()
        self.book = Book()
        self.new_deal(cards)
        self.ask(Join("Ann"))
        self.ask(Buy("Ann", Decimal(100)))

    def new_deal(self, cards):
        self.book = carry_over(self.book)
        self.opening, self.log = BOOK.dump_json(self.book), []
        self.cards, self.outcome = cards.split() if isinstance(cards, str) else list(cards), None

    def restart(self):
        entries = map(ENTRY.validate_json, self.log)
        return reduce(fold, entries, BOOK.validate_json(self.opening))

    def balance(self, name="Ann"):
        return str(self.book.player(name).balance)

    def ask(self, request):
        request = REQUEST.validate_json(REQUEST.dump_json(request))
        betting_open = len(self.cards) % 2 == 1 and not self.outcome
        entries = grant(self.book, request, self.cards, self.rules, betting_open, self.outcome)
        require_room(self.book, entries)
        return self._enter(entries)

    def bet(self, on, stake="10", copper=False, player="Ann"):
        return self.ask(Place(player, on, Decimal(stake), copper))[-1].bet

    def deal(self, cards):
        for card in cards.split() if isinstance(cards, str) else cards:
            self.cards.append(card)
            self._settle()

    def replace(self, position, card):
        self.cards[position - 1] = card
        return self._settle(position)

    def insert(self, position, card):
        self.cards.insert(position - 1, card)
        return self._settle(position)

    def remove(self, position):
        del self.cards[position - 1]
        return self._settle(position)

    def undo(self):
        return self.remove(len(self.cards))

    def end(self, outcome):
        self.outcome = outcome
        return self._settle()

    def _settle(self, position=None):
        if len(self.cards) == 52:
            self.outcome = "complete"
        elif self.outcome == "complete":
            self.outcome = "short"
        entries = self._enter(settle(self.book, self.cards, self.rules, self.outcome, position))
        assert settle(self.book, self.cards, self.rules, self.outcome, position) == ()
        return entries

    def _enter(self, entries):
        self.log += map(ENTRY.dump_json, entries)
        self.book = reduce(fold, entries, self.book)
        return entries
