"""The people at a simulated table: a dealer who shuffles and deals, and two players who bet."""

import uuid
from contextlib import suppress
from decimal import Decimal
from random import Random

from faro_common.cards import PACK, RANKS, Card
from faro_common.errors import InputError
from faro_hw.game.book.requests import Buy, Join, Place
from faro_hw.records.format import commands
from faro_hw.records.format.values import Operator
from faro_hw.sim.dealer import Dealer
from faro_hw.table.loop import Table
from vision.synthetic.scene import Frames

OPERATOR = Operator(name="demo", badge=1, supervisor=True)
_SEATS = ("Seat 1", "Seat 2")
_LOSER_LIES_S = 0.3


class GameNight:
    def __init__(self, dealer: Dealer, table: Table, rng: Random, turn_s: float) -> None:
        self.dealer, self.table, self.rng, self.turn_s = dealer, table, rng, turn_s
        self.pack: list[Card] = []
        """The order of the pack that was last loaded."""

    def shuffled(self) -> list[Card]:
        return self.rng.sample(PACK, len(PACK))

    def do(self, action: commands.Action) -> None:
        """Someone at the console may have got there first, so a refusal is ignored."""
        command = commands.Command(
            id=uuid.uuid4().hex, based_on=None, operator=OPERATOR, action=action
        )
        with suppress(InputError):
            self.table.submit(command)

    def seat_players(self) -> None:
        for seat in _SEATS:
            self.do(commands.UseBook(request=Join(seat)))
            self.do(commands.UseBook(request=Buy(seat, Decimal(200))))

    def load(self, pack: list[Card]) -> Frames:
        self.pack = pack
        yield from self.dealer.load(pack)
        # The table waits for a possible pull report before it takes the pack as ready.
        while self.table.public.phase != "ready":
            yield from self.dealer.wait(0.1)

    def deal_turns(self, count: int) -> Frames:
        for _ in range(count):
            yield from self.take_bets()
            yield from self.dealer.pull()
            yield from self.dealer.wait(_LOSER_LIES_S)
            yield from self.dealer.pull()

    def deal_whole(self) -> Frames:
        yield from self.load(self.shuffled())
        yield from self.deal_turns(25)
        yield from self.take_bets()
        yield from self.dealer.pull()
        yield from self.dealer.wait(_LOSER_LIES_S)
        while self.table.state.deal.is_open:
            yield from self.dealer.wait(0.1)

    def take_bets(self) -> Frames:
        yield from self.dealer.wait(max(self.turn_s, _LOSER_LIES_S))
        while self.table.state.mode != "open":
            yield from self.dealer.wait(0.1)
        stake = Decimal(self.rng.choice((1, 5, 10)))
        bet = Place(self.rng.choice(_SEATS), self.rng.choice(RANKS), stake, self.rng.random() < 0.3)
        self.do(commands.UseBook(request=bet))
