"""The camera's settings. Importing them loads no OpenCV."""

from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, field_validator

from faro_common.models import Frozen

Point = tuple[float, float]
Corners = tuple[Point, Point, Point, Point]
"""The window's corners in pixels, in order around it."""

_MIN_WINDOW_AREA_PX = 400


def encloses_window(corners: Corners) -> bool:
    """Whether the corners go round a convex shape that is large enough to show a card."""
    turns = []
    for index, (x, y) in enumerate(corners):
        (x1, y1), (x2, y2) = corners[index - 1], corners[index - 2]
        turns.append((x1 - x2) * (y - y1) - (y1 - y2) * (x - x1))
    return all(turn >= _MIN_WINDOW_AREA_PX for turn in turns) or all(
        turn <= -_MIN_WINDOW_AREA_PX for turn in turns
    )


def kind_of_source(source: str) -> Literal["rpicam", "usb", "stream", "file"]:
    source = source.strip()
    if source.lower() == "rpicam":
        return "rpicam"
    if source.isdecimal() or source.startswith(("/dev/video", "/dev/v4l/")):
        return "usb"
    return "stream" if "://" in source else "file"


class CameraControls(Frozen, allow_inf_nan=False):
    """The settings that metering finds. One that is None is left to the camera."""

    shutter_us: int | None = None
    gain: float | None = None
    awb_gains: tuple[float, float] | None = None
    lens_position: float | None = None
    usb_gain: int | None = None
    usb_white_balance_k: int | None = None
    usb_focus: int | None = None

    def fixed(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)

    def summary(self) -> str:
        values = self.model_dump(mode="json", exclude_none=True)
        listed = ", ".join(f"{name} = {value}" for name, value in values.items())
        return f"Metered: {listed}." if listed else "Not metered."


class CameraSettings(Frozen, allow_inf_nan=False):
    source: str | None = Field(
        default=None,
        description="A USB camera (0 or /dev/video0), rpicam, a stream URL or a video file.",
    )
    width: int = Field(default=640, ge=160, le=4096, description="Picture width to ask for.")
    height: int = Field(default=480, ge=120, le=4096, description="Picture height to ask for.")
    fps: float = Field(default=30, ge=5, le=240, description="Frames a second to ask for.")
    mirror: bool = Field(default=False, description="Swap the picture's left and right.")
    rotate: Literal[0, 90, 180, 270] = Field(
        default=0, description="Then turn it clockwise by 0, 90, 180 or 270 degrees."
    )
    mains_hz: Literal[50, 60] | None = Field(
        default=None, description="The mains frequency, 50 or 60, against bands from lamps."
    )
    shutter_us: int | None = Field(
        default=None, gt=0, le=1_000_000, description="A fixed exposure, in microseconds."
    )
    gain: float | None = Field(default=None, gt=0, description="rpicam only: a fixed gain.")
    awb_gains: tuple[PositiveFloat, PositiveFloat] | None = Field(
        default=None, description="rpicam only: fixed red and blue white-balance gains."
    )
    lens_position: float | None = Field(
        default=None, ge=0, description="rpicam only: a fixed focus, as 1 / distance in metres."
    )
    usb_gain: int | None = Field(
        default=None, ge=0, le=65535, description="USB only: a fixed gain, in the camera's units."
    )
    usb_white_balance_k: int | None = Field(
        default=None, ge=0, le=65535, description="USB only: a fixed white balance, in kelvin."
    )
    usb_focus: int | None = Field(
        default=None, ge=0, le=65535, description="USB only: a fixed focus, in the camera's units."
    )
    stall_s: float = Field(
        default=2.0, gt=0, description="A live camera with no new picture for this long is lost."
    )
    corners: Corners | None = Field(
        default=None,
        description="Four [x, y] corners, in order, at which to start looking for the pack.",
    )
    blind_s: float = Field(
        default=0.4, gt=0, description="Longer than this unseen, a pull may have been missed."
    )
    unknown_s: float = Field(
        default=0.2, gt=0, description="How long an unread face or the empty box must lie clear."
    )

    @property
    def flicker_us(self) -> int | None:
        """A lamp flickers twice in each cycle of the mains."""
        return self.mains_hz and round(1e6 / (2 * self.mains_hz))

    def with_controls(self, controls: CameraControls) -> Self:
        """These settings, with each unset control taken from `controls`."""
        unset = {n: value for n, value in controls.fixed().items() if getattr(self, n) is None}
        return self.model_copy(update=unset)

    @field_validator("source", mode="before")
    @classmethod
    def _number_as_text(cls, source: object) -> object:
        return str(source) if type(source) is int else source

    @field_validator("corners")
    @classmethod
    def _go_round_a_window(cls, corners: Corners | None) -> Corners | None:
        if corners is not None and not encloses_window(corners):
            raise ValueError("give the four corners in order around the window")
        return corners
