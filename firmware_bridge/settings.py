"""Where the box is, and how long it may be silent."""

from pydantic import Field

from faro_common.models import Frozen

AUTO = "auto"


class BoxSettings(Frozen):
    port: str | None = Field(
        default=None,
        min_length=1,
        description='The serial port of the dealing box, or "auto" to find it on USB. '
        "Leave it out for a table with no instrumented box.",
    )
    silence_s: float = Field(
        default=1.0,
        ge=0.3,
        le=60,
        description="The box speaks ten times a second. After this long a silence it is lost.",
    )
