"""The facts of the bet book, as the log keeps them.

An entry carries every amount that it moves, so applying it needs neither cards nor rules.
A `moment` is a time within a deal, counted in cards shown (see `Book.moments`).
"""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from faro_common.cards import Card
from faro_hw.game.deal import Outcome
from faro_hw.game.money import NOTHING


@dataclass(frozen=True)
class Settlement:
    """How a bet ended. `net` is the player's gain; `turn` is None if no turn decided it."""

    result: Literal["won", "lost", "half", "push", "returned"]
    turn: int | None
    net: Decimal
    reason: str


@dataclass(frozen=True)
class Player:
    """`balance` is the checks in hand, without open stakes. Below zero it is a debt."""

    name: str
    balance: Decimal = NOTHING
    present: bool = True
    carried_over: Decimal = NOTHING
    """The balance with which they began the evening."""


@dataclass(frozen=True)
class BetPosition:
    """What a bet was on, from a moment until it was next moved or coppered."""

    on: str
    copper: bool
    moment: int


@dataclass(frozen=True)
class BookedBet:
    """`stances` are its positions, oldest first. It left the layout at the moment `lifted_at`."""

    id: int
    player: str
    stake: Decimal
    stances: tuple[BetPosition, ...]
    settlement: Settlement | None = None
    lifted_at: int | None = None
    taken_back: bool = False

    @property
    def on(self) -> str:
        return self.stances[-1].on

    @property
    def copper(self) -> bool:
        return self.stances[-1].copper


@dataclass(frozen=True)
class PlayerJoined:
    player: str
    kind: Literal["player_joined"] = "player_joined"


@dataclass(frozen=True)
class ChecksBought:
    player: str
    amount: Decimal
    kind: Literal["checks_bought"] = "checks_bought"


@dataclass(frozen=True)
class CashedOut:
    player: str
    amount: Decimal
    kind: Literal["cashed_out"] = "cashed_out"


@dataclass(frozen=True)
class PlayerLeft:
    player: str
    kind: Literal["player_left"] = "player_left"


@dataclass(frozen=True)
class BetPlaced:
    bet: int
    player: str
    stake: Decimal
    on: str
    copper: bool
    moment: int
    kind: Literal["bet_placed"] = "bet_placed"


@dataclass(frozen=True)
class BetChanged:
    """The bet was moved, or its copper put on or taken off."""

    bet: int
    player: str
    on: str
    copper: bool
    moment: int
    kind: Literal["bet_changed"] = "bet_changed"


@dataclass(frozen=True)
class BetTakenBack:
    bet: int
    player: str
    stake: Decimal
    moment: int
    kind: Literal["bet_taken_back"] = "bet_taken_back"


@dataclass(frozen=True)
class BetSettled:
    """`to_player` includes whatever goes back of the stake. `lifted_at` is as in `BookedBet`."""

    bet: int
    player: str
    on: str
    copper: bool
    settlement: Settlement
    to_player: Decimal
    to_bank: Decimal
    lifted_at: int | None
    kind: Literal["bet_settled"] = "bet_settled"


@dataclass(frozen=True)
class BetAdjusted:
    """A correction changed a bet's result. None, before or after, is a bet open on the layout."""

    bet: int
    player: str
    on: str
    copper: bool
    before: Settlement | None
    after: Settlement | None
    to_player: Decimal
    to_bank: Decimal
    lifted_at: int | None
    kind: Literal["bet_adjusted"] = "bet_adjusted"


@dataclass(frozen=True)
class DebtRecorded:
    """All that the player now owes. It moves nothing: the balance is already below zero."""

    player: str
    owes: Decimal
    kind: Literal["debt_recorded"] = "debt_recorded"


@dataclass(frozen=True)
class DealFollowed:
    """The deal changed. The book keeps its first `kept` cards and moments, and appends these."""

    kept: int
    cards: tuple[Card, ...]
    moments: tuple[int, ...]
    outcome: Outcome | None
    kind: Literal["deal_followed"] = "deal_followed"


BookEntry = (
    PlayerJoined
    | ChecksBought
    | CashedOut
    | PlayerLeft
    | BetPlaced
    | BetChanged
    | BetTakenBack
    | BetSettled
    | BetAdjusted
    | DebtRecorded
    | DealFollowed
)
