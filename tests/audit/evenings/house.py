"""A table whose checks and cash are also tracked as they would lie on it, apart from the log."""

from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial

from faro_common.cards import PACK
from faro_common.errors import InputError
from faro_hw.audit.evenings.reading import evenings_in
from faro_hw.audit.log.writer import Log
from faro_hw.game.book import requests as asks
from faro_hw.records.format import commands
from faro_hw.records.format.values import Operator
from tests.audit.tampering import segment_of
from tests.table.bench import DEALER, SUPERVISOR, TableHarness

RELIEF = Operator(name="Relief", badge=3)
PLAYERS = ("Ada", "Bo", "Cy")
CENT = Decimal("0.01")


def evenings_of(path, deals=None):
    with segment_of(path, deals) as segment:
        return evenings_in(segment)


class House(TableHarness):
    """Cards are keyed. `now` is the time of day, which the test moves."""

    def __init__(self, data, table="main", hours_later=0, **options):
        self.now = datetime(2027, 1, 4, 19, tzinfo=UTC) + timedelta(hours=hours_later)
        self.checks_owned = Decimal(5000)
        """In the bank, in players' hands and on the layout."""

        def log(data, _):
            return Log(data, table, lambda: self.now)

        super().__init__(data, **{"parts": (), "log": log, **options})

    def ask(self, *requests, operator=DEALER):
        for request in requests:
            self.do(commands.UseBook(request=request), operator)

    def seat(self, player, amount=100):
        self.ask(asks.Join(player), asks.Buy(player, Decimal(amount)))

    def key(self, cards, operator=DEALER):
        for card in cards:
            self.do(commands.Key(card=card), operator)

    def play(self, player, stake, *, wins, operator=DEALER):
        """A deal of one turn, with one bet."""
        self.do(commands.NewDeal(), operator)
        self.ask(asks.Place(player, "3" if wins else "2", Decimal(stake)), operator=operator)
        self.key("A23", operator)
        self.do(commands.EndDeal(), operator)

    def set_mode(self, mode):
        self.do(commands.SetMode(mode=mode))

    def next_evening(self):
        self.set_mode("closed")
        self.now += timedelta(days=1)
        self.set_mode("open")

    def move(self, kind, amount, **more):
        self.do(commands.MoveMoney(kind=kind, amount=amount, **more))

    def count(self, kind, worth=None, operator=DEALER):
        """By default, what is really in the bank."""
        book = self.state.book
        held = sum(max(player.balance, 0) for player in book.players)
        if worth is None:
            worth = self.checks_owned - held - sum(bet.stake for bet in book.open_bets)
        ones, cents = divmod(int(worth / CENT), 100)
        checks = [{"value": 1, "number": ones}, {"value": CENT, "number": cents}]
        self.do(commands.CountBank(kind=kind, checks=checks), operator)

    def deal_at_random(self, rng, steps):
        """Returns how often each thing was done."""
        done = Counter()
        for _ in range(steps):
            name, step = rng.choice(self._steps(rng))
            self.now += timedelta(seconds=7)
            with suppress(InputError):
                step()
                done[name] += 1
        return done

    def _steps(self, rng):
        deal, player = self.state.deal, rng.choice(PLAYERS)
        card = rng.choice([card for card in PACK if card not in deal.cards] or PACK)
        on = rng.choice(["high", "high", "A 2 3", "J Q K", "7"])
        position = rng.randint(1, len(deal.cards) or 1)
        change = rng.choice(["replace", "insert", "remove"])
        correct = commands.Correct(change=change, position=position, card=card, reason="other")
        operator = rng.choice([DEALER, RELIEF])

        def command(name, action, by=operator):
            return name, partial(self.do, action, by)

        def book(name, request):
            return command(name, commands.UseBook(request=request))

        def fill():
            self.move("fill", 200, after_count=False)
            self.checks_owned += 200

        return [
            *[command("card", commands.Key(card=card))] * 12,
            *[book("bet", asks.Place(player, on, Decimal(rng.choice([1, 5, 20]))))] * 12,
            *[command("correction", correct, SUPERVISOR)] * 2,
            *[book("buy", asks.Buy(player, Decimal(20))), book("join", asks.Join(player))] * 2,
            book("cash", rng.choice([asks.CashOut(player), asks.Leave(player)])),
            command("undo", commands.Undo()),
            command("deal", commands.NewDeal()),
            command("hand-over", commands.TakeOver()),
            rng.choice([("restart", self.restart), ("fill", fill)]),
        ]
