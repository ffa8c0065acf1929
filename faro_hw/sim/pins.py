"""A case keep on mock pins. Lamps are decoded from clock and data edges, and buttons join pins."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple, Self

from gpiozero import Device
from gpiozero.pins import SPI
from gpiozero.pins.mock import MockFactory, MockPin

from faro_common.cards import RANKS, Rank
from faro_hw.casekeep.contacts import POLLS_TO_OPEN
from faro_hw.casekeep.lights import PLACES, chain
from faro_hw.casekeep.settings import CaseKeepSettings
from faro_hw.casekeep.strip import duties

_GROUND = -1
_WORD_BITS = 32
_ZEROS_TO_SHOW = _WORD_BITS + len(PLACES) // 2
_SOUNDS_KEPT = 256
_NOTICED_WITHIN_S = 30.0


class Lamp(NamedTuple):
    red: int
    green: int
    blue: int
    current: int
    """From 0 to 31."""


class MockCaseKeep:
    """Give `factory` to a CaseKeep. It is gpiozero's default factory inside the `with`."""

    def __init__(self, settings: CaseKeepSettings) -> None:
        self.factory = _Factory(pin_class=_Pin)
        self.sounds_s: deque[float] = deque(maxlen=_SOUNDS_KEPT)
        """How long each of the buzzer's latest sounds lasted."""
        self._settings = settings
        self._joins = {name: (_GROUND, pin) for name, pin in settings.switch_pins.items()}
        self._joins |= settings.rank_pins
        self._closed: frozenset[str] = frozenset()
        self._sounding_since_s = 0.0
        self._pins = {number: self.factory.pin(number) for number in range(2, 28)}
        self._chain = _Chain(self._pins[settings.data_pin])
        if settings.lamps:
            self._pins[settings.clock_pin].on_edge = self._chain.on_clock_edge
        if settings.buttons:
            self._wire_panel()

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

    @property
    def held_lamp(self) -> bool:
        pin = self._settings.held_lamp_pin
        return pin is not None and bool(self._pins[pin].level)

    def lamps(self) -> list[Lamp]:
        """In the order of the chain."""
        return list(self._chain.shown)

    def lights(self) -> dict[Rank, list[str]]:
        """For each rank, its lit lamps by the names of their colours: "won", "case" and so on."""
        names = {tuple(duties(c).values()): name for name, c in self._settings.colours.items()}
        lights: dict[Rank, list[str]] = {rank: [] for rank in RANKS}
        for (rank, _), lamp in sorted(zip(chain(self._settings), self.lamps(), strict=True)):
            if any(lamp[:3]):
                lights[rank].append(names.get(lamp[:3], "unknown"))
        return lights

    def press(self, name: str) -> None:
        """A rank, or undo, new_deal, carry_on, void or mute. Returns once it is let go again."""
        self.hold(name)
        self.release(name)

    def hold(self, *names: str) -> None:
        """Close contacts at one instant and leave them closed. `hold("key")` turns the key."""
        self._set_contacts(self._closed.union(names), names)

    def release(self, *names: str) -> None:
        self._set_contacts(self._closed.difference(names), names)

    def _set_contacts(self, closed: frozenset[str], names: tuple[str, ...]) -> None:
        """Waits on reads of the pin and not on the clock, so a loaded machine loses no press."""
        pin = self._pins[self._joins[names[0]][1]]
        self._closed = closed
        scanned = names[0] in RANKS and not closed.isdisjoint(RANKS)
        reads_a_poll = 1 + scanned * len(self._settings.rank_row_pins)
        if pin.pull == "up":
            pin.await_reads((POLLS_TO_OPEN + 2) * reads_a_poll)

    def _wire_panel(self) -> None:
        for _, number in self._joins.values():
            self._pins[number].is_grounded = lambda number=number: self._is_grounded(number)
        if self._settings.buzzer_pin:
            self._pins[self._settings.buzzer_pin].on_edge = self._on_buzzer_edge

    def _is_grounded(self, number: int) -> bool:
        """Through any path of closed contacts, so three rank buttons make a ghost of a fourth."""
        joins = [set(self._joins[name]) for name in self._closed]
        reached = {number}
        for _ in joins:
            reached = reached.union(*(join for join in joins if join & reached))
        return _GROUND in reached or any(self._pins[pin].is_driven_low for pin in reached)

    def _on_buzzer_edge(self, high: bool) -> None:
        if high:
            self._sounding_since_s = time.monotonic()
        else:
            self.sounds_s.append(time.monotonic() - self._sounding_since_s)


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
        self.is_grounded: Callable[[], bool] | None = None
        self._reads = 0
        self._was_read = threading.Condition()
        super().__init__(factory, info)

    @property
    def is_driven_low(self) -> bool:
        return self.function == "output" and not self.level

    def await_reads(self, count: int) -> None:
        with self._was_read:
            enough = self._reads + count
            if not self._was_read.wait_for(lambda: self._reads >= enough, _NOTICED_WITHIN_S):
                raise TimeoutError(f"Nothing reads {self.info.name}")

    def drive(self, high: bool) -> bool:
        changed, self.level = high != self.level, high
        if changed and self.on_edge:
            self.on_edge(high)
        return changed

    _change_state = drive

    def _get_state(self) -> bool:
        grounded = self.is_grounded is not None and self.is_grounded()
        with self._was_read:
            self._reads += 1
            self._was_read.notify_all()
        return self.level and not grounded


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
