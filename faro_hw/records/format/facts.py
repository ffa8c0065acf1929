"""The records of the log, other than observations. Their names and fields are a stored format."""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from faro_common.cards import RANKS, Card, Rank
from faro_common.models import Frozen
from faro_hw.game.book.entries import BookedBet, BookEntry, Player
from faro_hw.game.book.state import Book
from faro_hw.game.deal import Outcome, Role
from faro_hw.records.format import values
from faro_hw.records.format.commands import Command, MoveMoney
from faro_hw.records.format.evening import CountKind, Evening, MovementKind, Stack
from faro_hw.records.format.values import Operator, Setup, Sighted


class LogOpened(Frozen):
    """Always the first record."""

    type: Literal["log_opened"] = "log_opened"
    format: int
    log_id: str


class PicturesPruned(Frozen):
    type: Literal["pictures_pruned"] = "pictures_pruned"
    through_deal: int


class LogRestored(Frozen):
    """The log was rebuilt from a backup, or from what was left of it. Records may be missing."""

    type: Literal["log_restored"] = "log_restored"
    seq: int
    deal: int
    """With `seq`, the last numbers that the missing records can have used."""
    records_lost: int | None
    """None if that is not known."""
    previous_key: str | None = None
    """The key that signed all before this record, if it was lost and a new one signs from here."""
    deals_lacking_files: tuple[int, ...] = ()
    """Their records are whole, but a picture or a deck file that they name was lost."""


class ServiceStarted(Frozen):
    type: Literal["service_started"] = "service_started"
    setup: Setup


class SetupChanged(Frozen):
    type: Literal["setup_changed"] = "setup_changed"
    setup: Setup


class PartChanged(Frozen):
    type: Literal["part_changed"] = "part_changed"
    part: values.Part
    present: bool


class Commanded(Frozen):
    type: Literal["commanded"] = "commanded"
    command: Command


class ModeSet(Frozen):
    type: Literal["mode_set"] = "mode_set"
    mode: values.Mode


class EveningOpened(Frozen):
    """Follows the `mode_set` that opens a closed table. `owed` is what players owe the bank."""

    type: Literal["evening_opened"] = "evening_opened"
    number: int
    owed: Decimal


class EveningCarried(Frozen):
    """The totals as a deal starts, repeated so that the log can be read from there."""

    type: Literal["evening_carried"] = "evening_carried"
    evening: Evening


class EveningClosed(Frozen):
    type: Literal["evening_closed"] = "evening_closed"
    evening: Evening


class BankCounted(Frozen):
    type: Literal["bank_counted"] = "bank_counted"
    kind: CountKind
    checks: tuple[Stack, ...]
    owed: Decimal


class MoneyMoved(Frozen):
    """An amount below zero takes back one that was entered in error."""

    type: Literal["money_moved"] = "money_moved"
    kind: MovementKind
    amount: Decimal
    after_count: bool = False

    @classmethod
    def of(cls, move: MoveMoney) -> Self:
        amount = -move.amount if move.reverse else move.amount
        return cls(kind=move.kind, amount=amount, after_count=bool(move.after_count))


class DealerChanged(Frozen):
    type: Literal["dealer_changed"] = "dealer_changed"
    dealer: Operator | None


class SignedIn(Frozen):
    type: Literal["signed_in"] = "signed_in"
    operator: Operator
    device: str


class SignedOut(Frozen):
    type: Literal["signed_out"] = "signed_out"
    operator: Operator
    cause: values.SignOutCause


class LockedOut(Frozen):
    """With no operator it is the device that must wait. What was typed is never logged."""

    type: Literal["locked_out"] = "locked_out"
    operator: Operator | None
    device: str
    wait_s: int


class SettingsChanged(Frozen):
    """Each side has the whole subject. `operator` is None unless the console made the change."""

    type: Literal["settings_changed"] = "settings_changed"
    subject: values.Subject
    operator: Operator | None
    before: dict[str, str]
    after: dict[str, str]


class MotionSeen(Frozen):
    """The card in the window started to move."""

    type: Literal["motion_seen"] = "motion_seen"


class FaceForgotten(Frozen):
    """A card was counted out of the camera's sight, so its last sighting is out of date."""

    type: Literal["face_forgotten"] = "face_forgotten"


class ObservationsLost(Frozen):
    """Observations were dropped, so neither the camera nor the box covers that period."""

    type: Literal["observations_lost"] = "observations_lost"
    ids: tuple[int, ...] = ()
    """Those that had been logged, and are now removed from the queue."""


class Reconciled(Frozen):
    """These observations leave the queue. The records that follow are their effects."""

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
    """The box reported a pull that no camera read, so the card must be keyed in."""

    type: Literal["rank_wanted"] = "rank_wanted"


class DealFiled(Frozen):
    """The book moves on to the next deal, so the last one can no longer be corrected."""

    type: Literal["deal_filed"] = "deal_filed"


class Booked(Frozen):
    type: Literal["booked"] = "booked"
    entry: Annotated[BookEntry, Field(discriminator="kind")]


class OperatorCarried(Frozen):
    """Whoever gave the last command before the deal started."""

    type: Literal["operator_carried"] = "operator_carried"
    operator: Operator


class BookCarried(Frozen):
    """The book as the deal starts, without its players. `Book` says what each field means."""

    type: Literal["book_carried"] = "book_carried"
    bank: Decimal
    cash: Decimal
    next_bet_id: int
    cards: tuple[Card, ...]
    moments: tuple[int, ...]


class PlayerCarried(Frozen):
    """One for each player, so that no record holds two players' data."""

    type: Literal["player_carried"] = "player_carried"
    player: Player
    bets: tuple[BookedBet, ...]


PrivateOpening = OperatorCarried | BookCarried | PlayerCarried


def private_opening(operator: Operator | None, book: Book) -> list[PrivateOpening]:
    """The records that follow a `deal_started`, with the names and money that it leaves out."""
    records: list[PrivateOpening] = [OperatorCarried(operator=operator)] if operator else []
    if book != Book():
        totals = {name: getattr(book, name) for name in BookCarried.model_fields.keys() - {"type"}}
        records.append(BookCarried(**totals))
    for player in book.players:
        bets = tuple(bet for bet in book.bets if bet.player == player.name)
        records.append(PlayerCarried(player=player, bets=bets))
    return records


class Carried(Frozen):
    """What earlier records established, repeated so that the log can be read from this deal on."""

    deal: int
    seq: int
    setup: Setup
    mode: values.Mode
    present: tuple[values.Part, ...]
    alerts: tuple[values.Alert, ...]
    observed: int
    """The id of the latest observation."""
    waiting: tuple[values.Observation, ...]
    """The observations that have not been reconciled yet."""
    face: Sighted | None
    """The last sighting that was reconciled."""
    box_last: tuple[int, int] | None
    """The boot id and number of the box's latest report."""


class Public(Frozen):
    """A fact that takes a seq and has an event."""


class DealStarted(Public):
    type: Literal["deal_started"] = "deal_started"
    carried: Carried
    clock_trusted: bool


class CardCounted(Public):
    type: Literal["card"] = "card"
    position: int
    role: Role
    card: Card
    source: values.Source
    frame: int | None = None
    picture: str | None = None


_Fields = dict[str, Any]
_RESULTS: _Fields = dict.fromkeys(("plain", "coppered"))
_BETS_1: _Fields = {
    "ranks": dict.fromkeys(RANKS, _RESULTS),
    "both_covered": None,
    **dict.fromkeys(("high", "odd", "even"), _RESULTS),
    "call": dict.fromkeys(("kind", "odds", "loser", "winner")),
}
BETS_FIELDS = {1: _BETS_1, 2: _BETS_1}
"""By format version, the fields of a turn's `bets`. `LastTurn.call` uses those of "call"."""


def select_fields(fields: _Fields | None, derived: Any) -> Any:
    """`derived` with only the listed fields, so that a new one is neither logged nor verified."""
    if fields is None or derived is None:
        return derived
    return {
        name: select_fields(fields[name], value)
        for name, value in derived.items()
        if name in fields
    }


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
    code: values.AlertCode
    message: str
    holds: bool
    sighting: Sighted | None = None
    pull: int | None = None
    """The id of the pull that was too thick."""


class AlertCleared(Public):
    type: Literal["alert_cleared"] = "alert_cleared"
    code: values.AlertCode
    alert: int


class Corrected(Public):
    type: Literal["correction"] = "correction"
    position: int
    before: Card | None
    after: Card | None
    operator: int
    reason: values.Reason


class DealEnded(Public):
    type: Literal["deal_ended"] = "deal_ended"
    outcome: Outcome
    missing: tuple[Card, ...]
    revised: bool = False


Record = Annotated[
    LogOpened
    | PicturesPruned
    | LogRestored
    | ServiceStarted
    | SetupChanged
    | PartChanged
    | Commanded
    | ModeSet
    | EveningOpened
    | EveningCarried
    | EveningClosed
    | BankCounted
    | MoneyMoved
    | DealerChanged
    | SignedIn
    | SignedOut
    | LockedOut
    | SettingsChanged
    | MotionSeen
    | FaceForgotten
    | Sighted
    | values.BoxReport
    | ObservationsLost
    | Reconciled
    | PackReady
    | BoxCleared
    | BettingClosed
    | RankWanted
    | DealFiled
    | Booked
    | OperatorCarried
    | BookCarried
    | PlayerCarried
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
