"""What can be asked of the bet book. Bets are given in the notation of `parse_bet`."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from faro_common.errors import InputError


class Refused(InputError):
    """The book will not do it. The message says why, and nothing has changed."""


@dataclass(frozen=True)
class Join:
    player: str
    kind: Literal["join"] = "join"


@dataclass(frozen=True)
class Buy:
    """Money paid in. It goes first against a debt."""

    player: str
    amount: Decimal
    kind: Literal["buy"] = "buy"


@dataclass(frozen=True)
class CashOut:
    """Without an amount, all the checks in hand."""

    player: str
    amount: Decimal | None = None
    kind: Literal["cash_out"] = "cash_out"


@dataclass(frozen=True)
class Leave:
    """Takes back the player's open bets and cashes out everything."""

    player: str
    kind: Literal["leave"] = "leave"


@dataclass(frozen=True)
class Place:
    player: str
    on: str
    stake: Decimal
    copper: bool = False
    kind: Literal["place"] = "place"


@dataclass(frozen=True)
class Move:
    """The copper, if there is one, moves with the stake."""

    bet: int
    on: str
    kind: Literal["move"] = "move"


@dataclass(frozen=True)
class Copper:
    """Put the copper on, or take it off."""

    bet: int
    copper: bool = True
    kind: Literal["copper"] = "copper"


@dataclass(frozen=True)
class TakeBack:
    bet: int
    kind: Literal["take_back"] = "take_back"


Request = Join | Buy | CashOut | Leave | Place | Move | Copper | TakeBack
