"""The table's state, which is the fold of the log."""

from typing import Literal

from faro_common.cards import Card
from faro_hw.game.book.state import Book
from faro_hw.game.deal import PACK_SIZE, Outcome
from faro_hw.game.rules import HouseRules
from faro_hw.records.format.observations import Observation, Sighted
from faro_hw.records.format.values import (
    AlertCode,
    Frozen,
    Mode,
    Operator,
    Part,
    Reason,
    Setup,
    Source,
)


class Alert(Frozen):
    seq: int
    code: AlertCode
    message: str
    holds: bool
    sighting: Sighted | None = None
    """The face in question, which has not been counted."""


class Counted(Frozen):
    card: Card
    source: Source
    picture: str | None = None
    keyed: bool = False
    """An operator counted it, as opposed to a supervisor's correcting it, so it can be undone."""


class Correction(Frozen):
    seq: int
    position: int
    before: Card | None
    after: Card | None
    reason: Reason


class Carried(Frozen):
    """All that outlives a deal. Each deal opens with a copy, so a restart folds only from there."""

    deal: int = 0
    seq: int = 0
    setup: Setup = Setup()
    mode: Mode = "open"
    book: Book = Book()
    alerts: tuple[Alert, ...] = ()
    present: tuple[Part, ...] = ()
    operator: Operator | None = None
    """Whoever gave the last command since the service started."""
    command_ids: tuple[str, ...] = ()

    observed: int = 0
    waiting: tuple[Observation, ...] = ()
    face: Sighted | None = None
    """The window as last reconciled. None when the table does not know what it shows."""
    face_since_s: float | None = None
    """When this run of the service first saw that face."""
    stirred: bool = False
    blind: bool = False
    """The next sighting follows a restart, or a camera that was lost or unusable."""
    box_unbroken: bool = False
    box_last: tuple[int, int] | None = None
    """The boot id and number of the last report logged."""
    in_slit_since_s: float | None = None


class TableState(Carried):
    dealing: bool = False
    counted: tuple[Counted, ...] = ()
    """The open deal, or the last one for as long as it can be corrected."""
    rules: HouseRules = HouseRules()
    """Those that `counted` is dealt under."""
    outcome: Outcome | None = None
    corrections: tuple[Correction, ...] = ()
    turns_told: tuple[tuple[Card, Card] | None, ...] = ()
    """Each turn as last published. None where a correction has since withdrawn it."""
    last_three_told: tuple[str, ...] = ()
    ready: Sighted | None = None
    """The top of a freshly loaded pack. Its `gap` says that it may not be the soda."""
    spent: bool = False
    """What is left of an ended deal's pack may still be in the box."""
    moved: bool = False
    """The soda or the last winner has started to move."""
    ranks_wanted: int = 0
    """Pulls that the box felt with no camera to read them."""
    unfelt: int = 0
    """Cards counted while the box was lost, whose pulls its backlog may still bring."""
    doubled: tuple[int, ...] = ()
    """The ids of the pulls that have raised double_pull."""
    out_of_step_at: int = 0

    @property
    def cards(self) -> tuple[Card, ...]:
        return tuple(counted.card for counted in self.counted)

    @property
    def cards_shown(self) -> tuple[Card, ...]:
        """What the case keep shows: a ready pack's soda takes the place of the last deal."""
        if self.ready is None:
            return self.cards
        return (self.ready.card,) if self.ready.card else ()

    @property
    def rules_shown(self) -> HouseRules:
        last_deal_shows = self.outcome is not None and self.ready is None
        return self.rules if self.dealing or last_deal_shows else self.setup.rules

    @property
    def held(self) -> bool:
        return any(alert.holds for alert in self.alerts)

    @property
    def camera_works(self) -> bool:
        return "camera" in self.present and self.alert("camera_unusable") is None

    @property
    def camera_sees_window(self) -> bool:
        return self.camera_works and not (self.blind or self.stirred)

    @property
    def takes_keys(self) -> bool:
        """False while the camera is counting, since a keyed card would then count twice."""
        if any(isinstance(seen, Sighted) for seen in self.waiting):
            return False
        return not (self.camera_sees_window and self.face and self.face.card)

    @property
    def betting_open(self) -> bool:
        # Anything unreconciled may be a card that someone has seen.
        doubt = self.held or self.waiting or self.stirred or self.moved or self.ranks_wanted
        if doubt or self.mode != "open":
            return False
        count = len(self.counted)
        return not self.dealing or count == 0 or (count % 2 == 1 and count < PACK_SIZE - 1)

    @property
    def phase(
        self,
    ) -> Literal["idle", "ready", "dealing", "held", "ended", "paused", "setup", "closed"]:
        if self.held:
            return "held"
        if self.mode != "open":
            return self.mode
        if self.dealing:
            return "dealing"
        if self.ready:
            return "ready"
        return "ended" if self.outcome else "idle"

    def alert(self, code: AlertCode) -> Alert | None:
        return next((alert for alert in self.alerts if alert.code == code), None)

    def carried(self) -> Carried:
        return Carried(**{name: getattr(self, name) for name in Carried.model_fields})
