"""What each lamp shows for a state, and the driver of the APA102 or SK9822 chain."""

import math
import warnings

from gpiozero import SPIDevice, SPISoftwareFallback

from faro_common.cards import RANKS, Rank
from faro_common.errors import InputError
from faro_hw.casekeep.pins import PinFactory, claiming
from faro_hw.casekeep.settings import CaseKeepSettings, Light
from faro_hw.game.deal import CARDS_OF_A_RANK
from faro_hw.records.public import PublicState

Place = tuple[Rank, int]
"""A rank, and which of its lamps from 0."""
Lights = dict[Place, Light]
"""A lamp that is left out is dark."""

PLACES: tuple[Place, ...] = tuple((rank, n) for rank in RANKS for n in range(CARDS_OF_A_RANK))

_START = bytes(4)
_LAMP_MARK = 0xE0
_FULL_CURRENT = 31
# An SK9822 shows its colour after 32 more zeros, and each lamp delays the data by half a clock.
_END = bytes(4 + math.ceil(len(PLACES) / 2 / 8))
_GAMMA = 2.2


def lights_for(state: PublicState, *, blink: bool) -> Lights:
    """A steady lamp is always a card that is out. Whatever else is shown, is shown by blinking."""
    if state.phase == "held" and blink:
        return dict.fromkeys(PLACES, "held")
    lights: Lights = {}
    if state.phase == "closed":
        return lights
    for rank, beads in state.beads.items():
        lights |= {(rank, n): bead for n, bead in enumerate(beads)}
        if blink and not state.outcome and len(beads) == CARDS_OF_A_RANK - 1:
            lights[rank, len(beads)] = "case"
    return lights


def chain(settings: CaseKeepSettings) -> list[Place]:
    """The lamps in the order that the data reaches them."""
    places = []
    for wire, rank in enumerate(settings.lamp_order):
        backwards = settings.starts_at_fourth != (settings.serpentine and wire % 2 == 1)
        places += sorted(((rank, n) for n in range(CARDS_OF_A_RANK)), reverse=backwards)
    return places


def duty_cycles(colour: str) -> dict[str, int]:
    """Gamma correction: a lamp's light is linear in its duty cycle, and a screen's is not."""
    levels = bytes.fromhex(colour.removeprefix("#"))
    return {
        channel: round(255 * (level / 255) ** _GAMMA)
        for channel, level in zip("rgb", levels, strict=True)
    }


class Strip(SPIDevice):  # type: ignore[misc]
    def __init__(self, settings: CaseKeepSettings, pin_factory: PinFactory) -> None:
        current = _LAMP_MARK | max(1, int(settings.brightness * _FULL_CURRENT))
        self._chain = chain(settings)
        self._words: dict[Light | None, bytes] = {None: bytes([current, 0, 0, 0])}
        for light, colour in settings.colours.items():
            levels = (duty_cycles(colour)[channel] for channel in settings.channel_order)
            self._words[light] = bytes([current, *levels])
        with claiming("the lamps"), warnings.catch_warnings():
            warnings.simplefilter("error", SPISoftwareFallback)
            try:
                super().__init__(
                    clock_pin=settings.clock_pin,
                    mosi_pin=settings.data_pin,
                    miso_pin=None,
                    select_pin=settings.select_pin,
                    pin_factory=pin_factory,
                )
            except SPISoftwareFallback as fallback:
                raise InputError(
                    f"The lamps' SPI port cannot be opened ({fallback.__context__}). Turn it on "
                    "with `sudo raspi-config nonint do_spi 0`, and put this user in the spi group."
                ) from None

    def draw(self, lights: Lights) -> None:
        words = b"".join(self._words[lights.get(place)] for place in self._chain)
        self._spi.write(list(_START + words + _END))
