"""A whole case keep on mock pins: the demo's lamps, with buttons that join pins, and a buzzer."""

import threading
import time
from collections import Counter
from functools import partial

from faro_common.cards import RANKS
from faro_hw.casekeep.buttons import POLLS_TO_OPEN
from faro_hw.sim.lamps import MockLamps

_GROUND = -1
_READ_WITHIN_S = 30.0


class MockCaseKeep(MockLamps):
    def __init__(self, settings):
        super().__init__(settings)
        self.sounds_s = []
        """How long each of the buzzer's sounds lasted."""
        self._joins = {name: (_GROUND, pin) for name, pin in settings.switch_pins.items()}
        self._joins |= settings.rank_pins
        self._closed = frozenset()
        self._sounding_since_s = 0.0
        self._pins = {number: self.factory.pin(number) for number in range(2, 28)}
        self._reads, self._was_read = Counter(), threading.Condition()
        if settings.buttons:
            for _, number in self._joins.values():
                self._pins[number]._get_state = partial(self._read, number)
            if settings.buzzer_pin:
                self._pins[settings.buzzer_pin].on_edge = self._on_buzzer_edge

    @property
    def held_lamp(self):
        return bool(self._pins[self._settings.held_lamp_pin].level)

    def press(self, name):
        """A rank, or undo, new_deal, carry_on, void or mute. Returns once it is let go again."""
        self.hold(name)
        self.release(name)

    def hold(self, *names):
        """Close contacts at one instant and leave them closed. `hold("key")` turns the key."""
        self._set_contacts(self._closed.union(names), names)

    def release(self, *names):
        self._set_contacts(self._closed.difference(names), names)

    def _set_contacts(self, closed, names):
        """Waits on reads of the pin and not on the clock, so a loaded machine loses no press."""
        number = self._joins[names[0]][1]
        self._closed = closed
        scanned = names[0] in RANKS and not closed.isdisjoint(RANKS)
        reads_a_poll = 1 + scanned * len(self._settings.rank_row_pins)
        if self._pins[number].pull != "up":
            return
        with self._was_read:
            enough = self._reads[number] + (POLLS_TO_OPEN + 2) * reads_a_poll
            if not self._was_read.wait_for(lambda: self._reads[number] >= enough, _READ_WITHIN_S):
                raise TimeoutError(f"Nothing reads GPIO{number}")

    def _read(self, number):
        grounded = self._is_grounded(number)
        with self._was_read:
            self._reads[number] += 1
            self._was_read.notify_all()
        return self._pins[number].level and not grounded

    def _is_grounded(self, number):
        """Through any path of closed contacts, so three rank buttons make a ghost of a fourth."""
        joins = [set(self._joins[name]) for name in self._closed]
        reached = {number}
        for _ in joins:
            reached = reached.union(*(join for join in joins if join & reached))
        return _GROUND in reached or any(
            self._pins[pin].function == "output" and not self._pins[pin].level for pin in reached
        )

    def _on_buzzer_edge(self, high):
        if high:
            self._sounding_since_s = time.monotonic()
        else:
            self.sounds_s.append(time.monotonic() - self._sounding_since_s)
