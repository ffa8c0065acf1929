"""What is wired to which pin, and how the lamps look. Pins have their BCM (GPIO) numbers."""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from faro_common.cards import RANKS
from faro_common.errors import InputError
from faro_common.models import Frozen

MAX_BRIGHTNESS = 0.5
SPI0_DATA_AND_CLOCK = (10, 11)
SPI0_SELECT_PINS = (8, 7)
_SPI0_OTHER_PINS = (7, 8, 9)

Light = Literal["soda", "lost", "won", "doublet", "hock", "case", "held"]


def _check_pin(number: int) -> int:
    if not 2 <= number <= 27:
        raise InputError(
            f"{number} is not a usable pin. Give its GPIO (BCM) number, from 2 to 27, "
            "and not its place on the header."
        )
    return number


def _read_colour(text: str) -> str:
    digits = text.strip().removeprefix("#").lower()
    if not re.fullmatch("[0-9a-f]{6}", digits) or max(bytes.fromhex(digits)) < 0x40:
        raise InputError(
            f"{text[:20]!r} is not a colour that a lamp can show. Write it like #ff8000, "
            "with red, green or blue at 40 or more."
        )
    return f"#{digits}"


def _read_rank_order(text: str) -> str:
    order = re.sub(r"[\s,]", "", text.upper()).replace("10", "T")
    if sorted(order) != sorted(RANKS):
        raise InputError(
            f"{text[:60]!r} does not name each of the 13 ranks once. "
            "Write them like A 2 3 4 5 6 7 8 9 10 J Q K."
        )
    return order


def _false_is_absent(value: Any) -> Any:
    """TOML has no null."""
    return None if value is False else value


Pin = Annotated[int, AfterValidator(_check_pin)]
OptionalPin = Annotated[Pin | None, BeforeValidator(_false_is_absent)]
Colour = Annotated[str, AfterValidator(_read_colour)]
RankOrder = Annotated[str, AfterValidator(_read_rank_order)]


class CaseKeepSettings(Frozen):
    lamps: bool = Field(default=False, description="52 APA102 or SK9822 lamps are wired")
    data_pin: Pin = Field(default=10, description="The lamps' data")
    clock_pin: Pin = Field(
        default=11, description="The lamps' clock. Any pair but 10 and 11 is driven in software"
    )
    select_pin: Pin = Field(
        default=8, description="SPI needs a select pin, though nothing is wired to it"
    )
    lamp_order: RankOrder = Field(
        default="".join(RANKS), description="The ranks in the order that the chain reaches them"
    )
    serpentine: bool = Field(
        default=False, description="The chain runs back along every second rank"
    )
    starts_at_fourth: bool = Field(
        default=False, description="The chain begins at the fourth lamp of its first rank"
    )
    channel_order: Literal["bgr", "brg", "gbr", "grb", "rbg", "rgb"] = Field(
        default="bgr", description="The order in which the lamps take their colours"
    )
    brightness: float = Field(
        default=0.25,
        gt=0,
        le=MAX_BRIGHTNESS,
        description=f"A share of full current, at most {MAX_BRIGHTNESS} to spare the supply",
    )
    soda_colour: Colour = Field(default="#ffffff", description="The soda's lamp")
    lost_colour: Colour = Field(default="#e00000", description="A loser's lamp")
    won_colour: Colour = Field(default="#00b0ff", description="A winner's lamp")
    doublet_colour: Colour = Field(default="#ffc800", description="Both lamps of a doublet")
    hock_colour: Colour = Field(default="#5000d0", description="The hock's lamp")
    case_colour: Colour = Field(
        default="#608060", description="Blinks in the place of a rank's last card"
    )
    held_colour: Colour = Field(
        default="#ff6000", description="Flashes on every lamp while the deal is held"
    )

    buttons: bool = Field(
        default=False,
        description="The panel is wired: any of the buttons, key, held lamp and buzzer below",
    )
    rank_row_pins: tuple[Pin, ...] = Field(
        default=(5, 6, 13, 19), description="The rows of the rank buttons' matrix, or [] for none"
    )
    rank_column_pins: tuple[Pin, ...] = Field(
        default=(12, 16, 20, 21), description="Its columns, or [] for none"
    )
    button_order: RankOrder = Field(
        default="".join(RANKS), description="The ranks as they lie in the matrix, row by row"
    )
    undo_pin: OptionalPin = Field(default=17, description="The undo button, or false")
    new_deal_pin: OptionalPin = Field(default=27, description="The new deal button, or false")
    carry_on_pin: OptionalPin = Field(default=22, description="The carry on button, or false")
    void_pin: OptionalPin = Field(default=23, description="The void button, or false")
    key_pin: OptionalPin = Field(default=24, description="The supervisor's key switch, or false")
    mute_pin: OptionalPin = Field(default=26, description="The mute button or switch, or false")
    held_lamp_pin: OptionalPin = Field(default=25, description="The held lamp, or false")
    buzzer_pin: OptionalPin = Field(default=18, description="An active buzzer, or false")
    tick_ms: int = Field(
        default=8, ge=0, le=100, description="The buzzer's tick for each counted card. 0 for none"
    )

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(part for part in ("lamps", "buttons") if getattr(self, part))

    @property
    def colours(self) -> dict[Light, str]:
        return {light: getattr(self, f"{light}_colour") for light in get_args(Light)}

    @property
    def switch_pins(self) -> dict[str, int]:
        """The contacts that close from a pin of their own to ground."""
        names = ("undo", "new_deal", "carry_on", "void", "key", "mute")
        return {name: pin for name in names if (pin := getattr(self, f"{name}_pin"))}

    @property
    def rank_pins(self) -> dict[str, tuple[int, int]]:
        """The row and column that each rank's button joins."""
        crossings = [(row, pin) for row in self.rank_row_pins for pin in self.rank_column_pins]
        return dict(zip(self.button_order, crossings, strict=False))

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        rows, columns = len(self.rank_row_pins), len(self.rank_column_pins)
        if (rows or columns) and rows * columns < len(RANKS):
            raise InputError(
                f"{rows} rank_row_pins and {columns} rank_column_pins cannot carry 13 rank "
                "buttons. Give more pins, or set both to [] if there are no rank buttons."
            )
        _refuse_clash([(f"{light}_colour", c) for light, c in self.colours.items()], "the colour")
        _refuse_clash(self._pins_in_use(), "GPIO")
        return self

    def _pins_in_use(self) -> list[tuple[str, int]]:
        uses = []
        if self.lamps:
            uses += [("data_pin", self.data_pin), ("clock_pin", self.clock_pin)]
            on_spi0 = (self.data_pin, self.clock_pin) == SPI0_DATA_AND_CLOCK
            if on_spi0 and self.select_pin in SPI0_SELECT_PINS:
                uses += [("the lamps' SPI port", pin) for pin in _SPI0_OTHER_PINS]
            else:
                uses += [("select_pin", self.select_pin)]
        if self.buttons:
            outputs = {"held_lamp": self.held_lamp_pin, "buzzer": self.buzzer_pin}
            uses += [(f"{name}_pin", p) for name, p in (self.switch_pins | outputs).items() if p]
            uses += [("rank_row_pins", pin) for pin in self.rank_row_pins]
            uses += [("rank_column_pins", pin) for pin in self.rank_column_pins]
        return uses


def _refuse_clash(uses: list[tuple[str, int]] | list[tuple[str, str]], what: str) -> None:
    users: dict[int | str, str] = {}
    for user, value in uses:
        if value in users:
            raise InputError(f"{users[value]} and {user} both use {what} {value}. Change one.")
        users[value] = user
