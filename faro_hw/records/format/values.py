"""Small values that records, commands and the state share."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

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
Remedy = Literal["name_card", "no_card", "pushed_back", "earlier_wrong", "missed_cards", "carry_on"]

REMEDIES: dict[AlertCode, tuple[Remedy, ...]] = {
    "duplicate_card": ("name_card", "no_card", "pushed_back", "earlier_wrong"),
    "unreadable_card": ("name_card", "no_card", "pushed_back"),
    "gap": ("missed_cards", "carry_on", "name_card", "no_card", "pushed_back"),
    "double_pull": ("missed_cards", "carry_on"),
    "no_pull": ("carry_on", "name_card", "no_card", "pushed_back"),
    "lid_opened": ("carry_on",),
    "log_failed": ("carry_on",),
    "out_of_step": ("carry_on",),
    # These clear themselves when the part works again.
    "camera_lost": (),
    "camera_unusable": (),
    "box_lost": (),
    "broker_lost": (),
}


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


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
