"""The driver of a chain of APA102 or SK9822 lamps."""

import math
import warnings

from gpiozero import SPIDevice, SPISoftwareFallback

from faro_common.errors import InputError
from faro_hw.casekeep.lights import PLACES, Lights, chain
from faro_hw.casekeep.pins import PinFactory, claiming
from faro_hw.casekeep.settings import CaseKeepSettings, Light

_START = bytes(4)
_LAMP_MARK = 0xE0
_FULL_CURRENT = 31
# An SK9822 shows its colour after 32 more zeros, and each lamp holds the data up by half a clock.
_END = bytes(4 + math.ceil(len(PLACES) / 2 / 8))
_GAMMA = 2.2


def duties(colour: str) -> dict[str, int]:
    """A lamp's light goes with its duty, so a colour as a screen shows it is first made linear."""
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
            levels = (duties(colour)[channel] for channel in settings.channel_order)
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
