"""The records of the log, other than observations. Their names and fields are a stored format."""

from typing import Annotated, Any, Literal

from pydantic import Field

from faro_common.cards import Card, Rank
from faro_hw.game.book.entries import BookEntry
from faro_hw.game.deal import Outcome, Role
from faro_hw.records.format.commands import Command
from faro_hw.records.format.observations import BoxReport, Sighted
from faro_hw.records.format.values import AlertCode, Frozen, Mode, Part, Reason, Setup, Source
from faro_hw.records.state import Carried

FORMAT_VERSION = 1


class LogOpened(Frozen):
    """Always the first record."""

    type: Literal["log_opened"] = "log_opened"
    format: int = FORMAT_VERSION
    log_id: str


class PicturesPruned(Frozen):
    type: Literal["pictures_pruned"] = "pictures_pruned"
    through_deal: int


class ServiceStarted(Frozen):
    type: Literal["service_started"] = "service_started"
    setup: Setup


class SetupChanged(Frozen):
    type: Literal["setup_changed"] = "setup_changed"
    setup: Setup


class PartChanged(Frozen):
    type: Literal["part_changed"] = "part_changed"
    part: Part
    present: bool


class Commanded(Frozen):
    type: Literal["commanded"] = "commanded"
    command: Command


class ModeSet(Frozen):
    type: Literal["mode_set"] = "mode_set"
    mode: Mode


class MotionSeen(Frozen):
    type: Literal["face_stirred"] = "face_stirred"


class FaceForgotten(Frozen):
    """A card was counted out of the camera's sight, so what it last saw is gone."""

    type: Literal["face_forgotten"] = "face_forgotten"


class ObservationsLost(Frozen):
    """More came than could be kept, so neither camera nor box vouches for the stretch."""

    type: Literal["observations_lost"] = "observations_lost"
    ids: tuple[int, ...] = ()
    """Those that were logged, and wait no longer."""


class Reconciled(Frozen):
    """These observations wait no longer. The records that follow say what came of them."""

    type: Literal["reconciled"] = "reconciled"
    ids: tuple[int, ...]


class PackReady(Frozen):
    type: Literal["pack_ready"] = "pack_ready"
    top: Sighted


class BoxCleared(Frozen):
    """No pack is ready, and none is left over."""

    type: Literal["box_cleared"] = "box_cleared"


class BettingClosed(Frozen):
    type: Literal["betting_closed"] = "betting_closed"


class RankWanted(Frozen):
    type: Literal["rank_wanted"] = "rank_wanted"


class DealFiled(Frozen):
    """The book turns to the next deal, so the last one can no longer be corrected."""

    type: Literal["deal_filed"] = "deal_filed"


class Booked(Frozen):
    type: Literal["booked"] = "booked"
    entry: BookEntry


class Public(Frozen):
    """A fact that takes a seq and has an event."""


class DealStarted(Public):
    type: Literal["deal_started"] = "deal_started"
    carried: Carried
    """The state just before this record, with the rules, deck, parts and operator."""
    clock_trusted: bool


class CardCounted(Public):
    type: Literal["card"] = "card"
    position: int
    role: Role
    card: Card
    source: Source
    frame: int | None = None
    picture: str | None = None


class TurnDecided(Public):
    type: Literal["turn"] = "turn"
    turn: int
    loser: Card
    winner: Card
    doublet: bool
    bets: dict[str, Any]
    revised: bool = False


class LastTurn(Public):
    type: Literal["last_turn"] = "last_turn"
    ranks: tuple[Rank, ...]
    call: dict[str, Any] | None


class AlertRaised(Public):
    type: Literal["alert"] = "alert"
    code: AlertCode
    message: str
    holds: bool
    sighting: Sighted | None = None
    pull: int | None = None
    """The id of the pull that was too thick."""


class AlertCleared(Public):
    type: Literal["alert_cleared"] = "alert_cleared"
    code: AlertCode
    alert: int


class Corrected(Public):
    type: Literal["correction"] = "correction"
    position: int
    before: Card | None
    after: Card | None
    operator: int
    reason: Reason


class DealEnded(Public):
    type: Literal["deal_ended"] = "deal_ended"
    outcome: Outcome
    missing: tuple[Card, ...]
    revised: bool = False


Record = Annotated[
    LogOpened
    | PicturesPruned
    | ServiceStarted
    | SetupChanged
    | PartChanged
    | Commanded
    | ModeSet
    | MotionSeen
    | FaceForgotten
    | Sighted
    | BoxReport
    | ObservationsLost
    | Reconciled
    | PackReady
    | BoxCleared
    | BettingClosed
    | RankWanted
    | DealFiled
    | Booked
    | DealStarted
    | CardCounted
    | TurnDecided
    | LastTurn
    | AlertRaised
    | AlertCleared
    | Corrected
    | DealEnded,
    Field(discriminator="type"),
]


class Entry(Frozen):
    """A record in its place in the log."""

    n: int
    time: str
    """UTC, ISO 8601. A Pi's clock can jump, so order by `n`."""
    table: str
    deal: int
    """The latest deal to have started, or 0."""
    seq: int | None
    record: Record
