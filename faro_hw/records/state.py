"""The table's working state, which is the fold of the log. It is never stored itself."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from faro_common.cards import Card
from faro_hw.game.book.state import Book
from faro_hw.game.deal import PACK_SIZE, Outcome
from faro_hw.game.rules import HouseRules
from faro_hw.records.format import values
from faro_hw.records.format.evening import Evening
from faro_hw.records.format.facts import LogRestored
from faro_hw.records.format.values import Alert, AlertCode, Setup, Sighted

REMEDIES: dict[AlertCode, tuple[values.Remedy, ...]] = {
    "duplicate_card": ("name_card", "no_card", "pushed_back", "earlier_wrong"),
    "unreadable_card": ("name_card", "no_card", "pushed_back"),
    "gap": ("missed_cards", "carry_on", "name_card", "no_card", "pushed_back"),
    "double_pull": ("missed_cards", "carry_on"),
    "no_pull": ("carry_on", "name_card", "no_card", "pushed_back"),
    "lid_opened": ("carry_on",),
    "log_failed": ("carry_on",),
    "log_restored": ("carry_on",),
    "out_of_step": ("carry_on",),
    # These clear themselves when the part works again.
    "camera_lost": (),
    "camera_unusable": (),
    "box_lost": (),
    "broker_lost": (),
    "name_clash": (),
}
"""The answers that each alert accepts."""

Phase = Literal["idle", "ready", "dealing", "held", "ended", "paused", "setup", "closed"]


@dataclass(frozen=True)
class Counted:
    card: Card
    source: values.Source
    picture: str | None = None
    keyed: bool = False
    """It was keyed in, and not read or set by a correction, so it can be undone."""


@dataclass(frozen=True)
class Correction:
    seq: int
    position: int
    before: Card | None
    after: Card | None
    reason: values.Reason


@dataclass(frozen=True)
class SensorState:
    """What the reconciler knows of the camera and the box. Verification never reads it."""

    last_id: int = 0
    """Of the latest observation."""
    waiting: tuple[values.Observation, ...] = ()
    """Logged, and not yet reconciled."""
    face: Sighted | None = None
    """The last reconciled sighting. None when the table does not know what the window shows."""
    face_since_s: float | None = None
    """When this run of the service first saw that face."""
    in_motion: bool = False
    """The camera has seen motion in the window, and no face since."""
    blind: bool = False
    """The next sighting follows a restart, or a camera that was lost or unusable."""
    box_unbroken: bool = False
    """The box has answered without a break since the last sighting."""
    box_last: tuple[int, int] | None = None
    """The boot id and number of the last report logged."""
    in_slit_since_s: float | None = None
    ranks_wanted: int = 0
    """Pulls that the box reported with no camera to read them."""
    unreported_pulls: int = 0
    """Cards counted while the box was lost, whose pulls its backlog may still bring."""
    double_pulls: tuple[int, ...] = ()
    """The ids of the pulls that have raised double_pull."""

    @property
    def waiting_sightings(self) -> list[Sighted]:
        return [seen for seen in self.waiting if isinstance(seen, Sighted)]


@dataclass(frozen=True)
class DealState:
    """The open deal, or the last one for as long as it can be corrected, and the next pack."""

    number: int = 0
    is_open: bool = False
    rules: HouseRules = field(default_factory=HouseRules)
    counted: tuple[Counted, ...] = ()
    outcome: Outcome | None = None
    corrections: tuple[Correction, ...] = ()
    turns_published: tuple[tuple[Card, Card] | None, ...] = ()
    """Each turn as last published. None where a correction has since withdrawn it."""
    last_three_published: tuple[str, ...] = ()
    out_of_step_at: int = 0
    """How many cards were counted when out_of_step was last raised."""
    top_card: Literal["still", "may_have_moved", "moved"] = "still"
    """Whether the soda or the last winner has started to move, which closes betting."""
    ready: Sighted | None = None
    """The top of a freshly loaded pack. Its `gap` says that it may not be the soda."""
    leftovers: bool = False
    """What is left of an ended deal's pack may still be in the box."""

    @cached_property
    def cards(self) -> tuple[Card, ...]:
        return tuple(counted.card for counted in self.counted)

    @property
    def pile_tops(self) -> tuple[Card, ...]:
        """The last two cards to have left the box."""
        return self.cards[-3:-1]

    @property
    def moved(self) -> bool:
        return self.top_card != "still"


@dataclass(frozen=True)
class TableState:
    seq: int = 0
    setup: Setup = field(default_factory=Setup)
    mode: values.Mode = "open"
    present: tuple[values.Part, ...] = ()
    alerts: tuple[Alert, ...] = ()
    operator: values.Operator | None = None
    """Whoever gave the last command since the service started."""
    last_command_id: str | None = None
    sensors: SensorState = SensorState()
    deal: DealState = DealState()
    book: Book = field(default_factory=Book)
    evening: Evening = field(default_factory=Evening)
    last_deal_lost: int = 0
    """The highest number that a deal lost in a restore can have had."""
    restored: LogRestored | None = None
    """A restore that the service has not started on yet."""

    @property
    def cards_shown(self) -> tuple[Card, ...]:
        """What the case keep shows: a ready pack's soda takes the place of the last deal."""
        if self.deal.ready is None:
            return self.deal.cards
        return (self.deal.ready.card,) if self.deal.ready.card else ()

    @property
    def rules_shown(self) -> HouseRules:
        last_deal_shows = self.deal.outcome is not None and self.deal.ready is None
        return self.deal.rules if self.deal.is_open or last_deal_shows else self.setup.rules

    @property
    def held(self) -> bool:
        return any(alert.holds for alert in self.alerts)

    @property
    def camera_works(self) -> bool:
        return "camera" in self.present and self.alert("camera_unusable") is None

    @property
    def camera_sees_window(self) -> bool:
        return self.camera_works and not (self.sensors.blind or self.sensors.in_motion)

    @property
    def takes_keys(self) -> bool:
        """False while the camera is counting, since a keyed card would then count twice."""
        face = self.sensors.face
        reading = self.camera_sees_window and face and face.card
        return not (reading or self.sensors.waiting_sightings)

    @property
    def betting_allowed(self) -> bool:
        """By the rules of the game alone. Verification checks every bet against this."""
        if self.held or self.mode != "open" or self.deal.top_card == "moved":
            return False
        count = len(self.deal.counted)
        return not self.deal.is_open or count == 0 or (count % 2 == 1 and count < PACK_SIZE - 1)

    @property
    def betting_open(self) -> bool:
        """Stricter than `betting_allowed`: a waiting observation may be a card already seen."""
        sensors = self.sensors
        doubt = sensors.waiting or sensors.in_motion or sensors.ranks_wanted or self.deal.moved
        return self.betting_allowed and not doubt

    @property
    def phase(self) -> Phase:
        if self.held:
            return "held"
        if self.mode != "open":
            return self.mode
        if self.deal.is_open:
            return "dealing"
        if self.deal.ready:
            return "ready"
        return "ended" if self.deal.outcome else "idle"

    def alert(self, code: AlertCode) -> Alert | None:
        return next((alert for alert in self.alerts if alert.code == code), None)
