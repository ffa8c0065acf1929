"""The case keep's lamps on mock pins, decoded from the clock and data edges."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

from gpiozero import Device
from gpiozero.pins import SPI
from gpiozero.pins.mock import MockFactory, MockPin

from faro_common.cards import RANKS, Rank
from faro_hw.casekeep.lamps import PLACES, chain, duty_cycles
from faro_hw.casekeep.settings import CaseKeepSettings

_WORD_BITS = 32
_ZEROS_TO_SHOW = _WORD_BITS + len(PLACES) // 2


class Lamp(NamedTuple):
    red: int
    green: int
    blue: int
    current: int
    """From 0 to 31."""


class MockLamps:
    """Give `factory` to a CaseKeep. It is gpiozero's default factory inside the `with`."""

    def __init__(self, settings: CaseKeepSettings) -> None:
        self.factory = _Factory(pin_class=_Pin)
        self._settings = settings
        self._chain = _Chain(self.factory.pin(settings.data_pin))
        self.factory.pin(settings.clock_pin).on_edge = self._chain.on_clock_edge

    def __enter__(self) -> Self:
        self._default_factory, Device.pin_factory = Device.pin_factory, self.factory
        return self

    def __exit__(self, *_: object) -> None:
        Device.pin_factory = self._default_factory
        self.factory.close()

    @property
    def frames(self) -> int:
        """How many whole frames the lamps have shown."""
        return self._chain.frames

    def lamps(self) -> list[Lamp]:
        """In the order of the chain."""
        return list(self._chain.shown)

    def lights(self) -> dict[Rank, list[str]]:
        """For each rank, its lit lamps by the names of their colours: "won", "case" and so on."""
        names = {tuple(duty_cycles(c).values()): name for name, c in self._settings.colours.items()}
        lights: dict[Rank, list[str]] = {rank: [] for rank in RANKS}
        for (rank, _), lamp in sorted(zip(chain(self._settings), self.lamps(), strict=True)):
            if any(lamp[:3]):
                lights[rank].append(names.get(lamp[:3], "unknown"))
        return lights


class _Chain:
    """52 lamps, as strict as the stricter of the APA102 and the SK9822 on each point."""

    def __init__(self, data: "_Pin") -> None:
        self._data = data
        self.shown = [Lamp(0, 0, 0, 0)] * len(PLACES)
        self.frames = 0
        self._taken: list[Lamp] | None = None
        self._word = self._zeros = 0

    def on_clock_edge(self, rising: bool) -> None:
        if not rising:
            return
        if self._word or self._data.level:
            self._zeros = 0
            self._word = self._word << 1 | self._data.level
            if self._word >> (_WORD_BITS - 1):
                self._take(*self._word.to_bytes(4))
                self._word = 0
            return
        self._zeros += 1
        if self._zeros == _ZEROS_TO_SHOW and self._taken:
            self.shown = (self._taken + self.shown[len(self._taken) :])[: len(PLACES)]
            self.frames += 1
            self._taken = None
        if self._zeros >= _WORD_BITS and not self._taken:
            self._taken = []

    def _take(self, head: int, blue: int, green: int, red: int) -> None:
        if self._taken is not None and head >> 5 == 0b111:
            self._taken.append(Lamp(red, green, blue, head & 0b11111))
        else:
            self._taken = None


class _Pin(MockPin):  # type: ignore[misc]
    """It keeps no history, which would grow by 4,000 entries a frame."""

    def __init__(self, factory: Any, info: Any) -> None:
        self.level = False
        self.on_edge: Callable[[bool], object] | None = None
        super().__init__(factory, info)

    def drive(self, high: bool) -> bool:
        changed, self.level = high != self.level, high
        if changed and self.on_edge:
            self.on_edge(high)
        return changed

    _change_state = drive

    def _get_state(self) -> bool:
        return self.level


class _SpiPort(SPI):  # type: ignore[misc]
    """The Pi's SPI peripheral in mode 0. It makes the edges far faster than gpiozero's software."""

    def __init__(self, *, clock_pin: str, mosi_pin: str, pin_factory: Any, **_: Any) -> None:
        super().__init__(pin_factory=pin_factory)
        pin_factory.reserve_pins(self, clock_pin, mosi_pin)
        self._clock, self._data = pin_factory.pin(clock_pin), pin_factory.pin(mosi_pin)

    def close(self) -> None:
        self.pin_factory.release_all(self)

    def transfer(self, data: list[int]) -> list[int]:
        clock, line = self._clock.drive, self._data.drive
        for bit in "".join(f"{byte:08b}" for byte in data):
            line(bit == "1")
            clock(True)
            clock(False)
        return [0] * len(data)


class _Factory(MockFactory):  # type: ignore[misc]
    def _get_spi_class(self, shared: bool, hardware: bool) -> Any:
        return _SpiPort if hardware else super()._get_spi_class(shared, hardware)
