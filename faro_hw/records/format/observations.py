"""What the camera and the box reported. Each waits in the state until it is reconciled.

`id` counts observations. `at_s` is on the table's monotonic clock, so it orders and times
observations within one run of the service and means nothing outside it.
"""

from typing import Annotated, Literal

from pydantic import Field

from faro_common.cards import Card
from faro_hw.records.format.values import Frozen


class Sighted(Frozen):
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
    """More than a hand was in the way: another face may have lain there, so this may be no soda."""
    slid: bool = False
    left: bool = False
    """The face before went all the way out, so even the same face is another card."""
    same_face: bool = False
    box_watched: bool = False
    """The box has answered without a break since the sighting before."""


class BoxReport(Frozen):
    type: Literal["felt"] = "felt"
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
