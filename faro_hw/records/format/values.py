"""The values that records are made of, and the camera's and the box's observations.

An observation's `id` counts observations. Its `at_s` is on the table's monotonic clock, and means
nothing outside one run of the service.
"""

from typing import Annotated, Literal

from pydantic import Field

from faro_common.cards import Card
from faro_common.models import Frozen
from faro_hw.game.rules import HouseRules

Part = Literal["camera", "box", "broker"]
Source = Literal["camera", "operator"]
Mode = Literal["open", "paused", "setup", "closed"]
AlertCode = Literal[
    "duplicate_card",
    "unreadable_card",
    "gap",
    "double_pull",
    "no_pull",
    "lid_opened",
    "log_failed",
    "out_of_step",
    "camera_lost",
    "camera_unusable",
    "box_lost",
    "broker_lost",
    "name_clash",
    "log_restored",
]
Reason = Literal[
    "misread",
    "miskeyed",
    "missed_card",
    "counted_twice",
    "hock_lifted",
    "misdeal",
    "foul_pack",
    "equipment_fault",
    "suspected_cheating",
    "undo",
    "other",
]
Subject = Literal["staff", "rules", "packs", "camera"]
SignOutCause = Literal["asked", "expired", "revoked", "crowded_out"]
Remedy = Literal["name_card", "no_card", "pushed_back", "earlier_wrong", "missed_cards", "carry_on"]


PANEL_BADGE = 0
"""Of the case keep's buttons, which cannot tell who presses them."""


class Operator(Frozen):
    """Who acts. Only the badge number is ever published."""

    name: str
    badge: int
    supervisor: bool = False


class Setup(Frozen):
    """What reads the cards, and under which rules the next deal is dealt."""

    software: str = ""
    rules: HouseRules = HouseRules()
    deck: str | None = None
    """The SHA-256 of the deck file, or None for the built-in reader."""
    deck_name: str | None = None
    parts: tuple[str, ...] = ()
    """Those configured, of camera, box, lamps and buttons."""
    time_zone: str | None = None
    code_sha256: str | None = None
    models_sha256: str | None = None


class Sighted(Frozen):
    """What the camera saw in the window of the box, once it was still."""

    type: Literal["sighted"] = "sighted"
    id: int
    at_s: float
    shows: Literal["card", "unknown", "empty"]
    card: Card | None
    confidence: float
    frame: int
    picture: str
    """The SHA-256 of the JPEG."""
    blind: bool = False
    """A pull could have passed unseen since the sighting before."""
    gap: bool = False
    """A whole card may have been missed before this one, so this may not be the soda."""
    slid: bool = False
    """The previous card was seen to slide."""
    left: bool = False
    """The previous card left the box, so even an identical face is another card."""
    same_face: bool = False
    box_watched: bool = False
    """The box has answered without a break since the sighting before."""


class BoxReport(Frozen):
    type: Literal["box_report"] = "box_report"
    id: int
    at_s: float
    boot: int
    number: int
    kind: str
    thickness: Literal["one", "two", "unsure"] | None = None
    counts: int | None = None
    lasted_s: float = 0.0
    """How long before this the card entered the slit."""
    late: bool = False
    """It came from the backlog of a box that had been lost."""


Observation = Annotated[Sighted | BoxReport, Field(discriminator="type")]


class Alert(Frozen):
    seq: int
    code: AlertCode
    message: str
    holds: bool
    sighting: Sighted | None = None
    """The face in question, which has not been counted."""
