"""Public events. A field that is not named here never leaves the log."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from faro_common.cards import Card, Rank
from faro_hw.game.deal import Outcome, Role
from faro_hw.records.format.entries import Entry
from faro_hw.records.format.values import AlertCode, Reason, Source


class _Event(BaseModel):
    seq: int
    time: str
    table: str
    deal: int


class DealStartedEvent(_Event):
    type: Literal["deal_started"]


class CardEvent(_Event):
    type: Literal["card"]
    position: int
    role: Role
    card: Card
    source: Source
    frame: int | None = None


class TurnEvent(_Event):
    type: Literal["turn"]
    turn: int
    loser: Card
    winner: Card
    doublet: bool
    bets: dict[str, Any]
    revised: bool = False


class LastTurnEvent(_Event):
    type: Literal["last_turn"]
    ranks: list[Rank]
    call: dict[str, Any] | None


class AlertEvent(_Event):
    type: Literal["alert"]
    code: AlertCode
    message: str
    holds: bool


class AlertClearedEvent(_Event):
    type: Literal["alert_cleared"]
    code: AlertCode
    alert: int


class CorrectionEvent(_Event):
    type: Literal["correction"]
    position: int
    before: Card | None
    after: Card | None
    operator: int
    reason: Reason


class DealEndedEvent(_Event):
    type: Literal["deal_ended"]
    outcome: Outcome
    missing: list[Card]
    revised: bool = False


EVENT: TypeAdapter[_Event] = TypeAdapter(
    Annotated[
        DealStartedEvent
        | CardEvent
        | TurnEvent
        | LastTurnEvent
        | AlertEvent
        | AlertClearedEvent
        | CorrectionEvent
        | DealEndedEvent,
        Field(discriminator="type"),
    ]
)


def event_of(entry: Entry) -> dict[str, Any] | None:
    """The entry's event, ready for JSON, or None if the record is private."""
    if entry.seq is None:
        return None
    event = EVENT.validate_python(dict(entry) | dict(entry.record))
    return event.model_dump(mode="json", exclude_defaults=True)
