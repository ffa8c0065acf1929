"""Reading and debouncing the buttons.

They are polled. A matrix has to be scanned in any case, and lgpio's callbacks share one
unguarded thread and drop any press that is shorter than their debounce time.
"""

from collections.abc import Set
from contextlib import ExitStack

from gpiozero import InputDevice

from faro_common.cards import RANKS
from faro_hw.casekeep.pins import PinFactory, claiming
from faro_hw.casekeep.settings import CaseKeepSettings

POLL_S = 0.01
POLLS_TO_CLOSE = 2
POLLS_TO_OPEN = 4


class Buttons:
    """A button's name is its rank, or a key of the settings' `switch_pins`."""

    def __init__(self, settings: CaseKeepSettings, pin_factory: PinFactory) -> None:
        self._switch_pins = settings.switch_pins
        self._rank_at = {crossing: rank for rank, crossing in settings.rank_pins.items()}
        self._rows, self._columns = settings.rank_row_pins, settings.rank_column_pins
        with claiming("the buttons"), ExitStack() as claims:
            self._inputs = {
                pin: claims.enter_context(InputDevice(pin, pull_up=True, pin_factory=pin_factory))
                for pin in (*self._switch_pins.values(), *self._rows, *self._columns)
            }
            self._ground(*self._rows)
            self._claims = claims.pop_all()

    def close(self) -> None:
        self._claims.close()

    def read(self) -> set[str]:
        closed = {name for name, pin in self._switch_pins.items() if self._inputs[pin].is_active}
        # Every row rests at ground, so the columns alone tell whether a scan is needed.
        if columns := [pin for pin in self._columns if self._inputs[pin].is_active]:
            closed |= self._scan(columns)
        return closed

    def _scan(self, columns: list[int]) -> set[str]:
        crossings = []
        try:
            for row in self._rows:
                self._ground(row)
                crossings += [(row, pin) for pin in columns if self._inputs[pin].is_active]
        finally:
            self._ground(*self._rows)
        return {self._rank_at[crossing] for crossing in crossings if crossing in self._rank_at}

    def _ground(self, *rows: int) -> None:
        """The other rows are inputs, never driven high, or two buttons would short a pin."""
        for row in self._rows:
            pin = self._inputs[row].pin
            if row in rows:
                pin.output_with_state(False)
            else:
                pin.input_with_pull("up")


class Debouncer:
    """Turns readings into presses, ignoring bounce, noise and two ranks pressed at once."""

    def __init__(self, closed_at_start: Set[str]) -> None:
        self.closed = set(closed_at_start)
        self._polls_differing: dict[str, int] = {}

    def feed(self, reading: Set[str]) -> list[str]:
        self._polls_differing = {
            name: self._polls_differing.get(name, 0) + 1 for name in self.closed ^ set(reading)
        }
        changed = {
            name
            for name, polls in self._polls_differing.items()
            if polls >= (POLLS_TO_OPEN if name in self.closed else POLLS_TO_CLOSE)
        }
        for name in changed:
            del self._polls_differing[name]
        self.closed ^= changed
        # With two ranks down, either may be the mistake. With three, the matrix ghosts a fourth.
        one_rank = len(set(reading).intersection(RANKS)) == 1
        return sorted(name for name in changed & self.closed if one_rank or name not in RANKS)
