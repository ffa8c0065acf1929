"""What an operator can ask of the table."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from faro_common.cards import parse_card
from faro_common.models import Frozen
from faro_hw.game.book.requests import Request
from faro_hw.game.deal import PACK_SIZE
from faro_hw.game.settings import Amount
from faro_hw.records.format.evening import CountKind, MovementKind, Stack
from faro_hw.records.format.values import Mode, Operator, Reason, Remedy

TypedCard = Annotated[str, Field(max_length=8), AfterValidator(parse_card)]
Position = Annotated[int, Field(ge=1, le=PACK_SIZE)]


class Key(Frozen):
    """Count the next card by hand."""

    do: Literal["key"] = "key"
    card: TypedCard


class Undo(Frozen):
    """Take back the last card, if it was keyed."""

    do: Literal["undo"] = "undo"


class NewDeal(Frozen):
    """Start a deal, first ending the open one if it is between turns."""

    do: Literal["new_deal"] = "new_deal"


class EndDeal(Frozen):
    do: Literal["end_deal"] = "end_deal"


class Void(Frozen):
    """Needs a supervisor."""

    do: Literal["void"] = "void"
    reason: Reason


class Resolve(Frozen):
    """Answer an alert. `earlier_wrong` needs a supervisor."""

    do: Literal["resolve"] = "resolve"
    alert: int | None = None
    """The alert's seq. None means the first that holds the deal, else the first answerable one."""
    remedy: Remedy
    cards: tuple[TypedCard, ...] = Field(default=(), max_length=PACK_SIZE)
    """The named card, the missed cards in order, or what the earlier card really was."""
    position: Position | None = None
    """Which earlier card was wrong, when several could be meant."""


class Correct(Frozen):
    """Change the counted cards. Needs a supervisor."""

    do: Literal["correct"] = "correct"
    change: Literal["replace", "insert", "remove"]
    position: Position
    card: TypedCard | None = None
    reason: Reason


class SetMode(Frozen):
    """Pause a deal, enter set-up, close the table, or return to `open` from any of them."""

    do: Literal["set_mode"] = "set_mode"
    mode: Mode


class TakeOver(Frozen):
    """Become the dealer."""

    do: Literal["take_over"] = "take_over"


class CountBank(Frozen):
    do: Literal["count_bank"] = "count_bank"
    kind: CountKind
    checks: tuple[Stack, ...] = Field(min_length=1, max_length=24)


class MoveMoney(Frozen):
    """Record a fill, a credit, or cash that is not in the bet book."""

    do: Literal["move_money"] = "move_money"
    kind: MovementKind
    amount: Amount
    reverse: bool = False
    """Take back an amount that was entered in error."""
    after_count: bool | None = None
    """Once there is a closing count, it must say whether the checks moved after that."""


class UseBook(Frozen):
    do: Literal["book"] = "book"
    request: Request


Action = Annotated[
    Key
    | Undo
    | NewDeal
    | EndDeal
    | Void
    | Resolve
    | Correct
    | SetMode
    | TakeOver
    | CountBank
    | MoveMoney
    | UseBook,
    Field(discriminator="do"),
]

FOR_DEALERS = (Key, Undo, NewDeal, EndDeal, TakeOver, UseBook)


class Command(Frozen):
    id: str = Field(min_length=1, max_length=64)
    """A command whose id is in the log is not carried out again."""
    based_on: int | None
    """The seq of the state that the operator saw. None from a button, which sees no state."""
    operator: Operator
    action: Action
