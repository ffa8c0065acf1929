"""The buttons, the supervisor's key, the held lamp and the buzzer."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from gpiozero import OutputDevice

from faro_common.errors import InputError
from faro_hw.casekeep.contacts import POLL_S, Contacts, Presses
from faro_hw.casekeep.meanings import command_for
from faro_hw.casekeep.pins import PinFactory, claiming
from faro_hw.casekeep.settings import CaseKeepSettings
from faro_hw.casekeep.sounds import Sounds
from faro_hw.casekeep.worker import Worker
from faro_hw.records.format.commands import Command
from faro_hw.records.public import PublicAlert, PublicState

STUCK_S = 10.0
LATCHING = frozenset({"key", "mute"})
_BETWEEN_SOUNDS_S = 0.06
_IDLE_S = 0.5

Submit = Callable[[Command], object]

log = logging.getLogger(__name__)


class Panel:
    """Sounding and submitting have their own threads, so that no press is missed meanwhile."""

    def __init__(self, settings: CaseKeepSettings, pin_factory: PinFactory, submit: Submit) -> None:
        self._submit = submit
        self._commands: deque[Command] = deque()
        self._alerts: list[PublicAlert] = []
        self._sounds = Sounds(tick_s=settings.tick_ms / 1000)
        self._down_since_s: dict[str, float] = {}
        with claiming("the panel"), ExitStack() as claims:
            self._contacts = Contacts(settings, pin_factory)
            claims.callback(self._contacts.close)
            self._held_lamp = _output(settings.held_lamp_pin, pin_factory, claims)
            self._buzzer = _output(settings.buzzer_pin, pin_factory, claims)
            self._presses = Presses(self._contacts.read())
            self._claims = claims.pop_all()
        self._sounds.muted = "mute" in self._presses.closed
        self._signals = Worker("signals", self._signal)
        self._messenger = Worker("commands", self._submit_commands)
        self.workers = [self._signals, self._messenger, Worker("buttons", self._poll)]

    @property
    def problem(self) -> str | None:
        for name, since_s in self._down_since_s.items():
            if time.monotonic() - since_s > STUCK_S:
                return f"The case keep's {name.replace('_', ' ')} button is stuck down or shorted"
        return None

    def show(self, state: PublicState) -> None:
        self._alerts = state.alerts
        self._sounds.follow(state)
        self._signals.wake()

    def close(self) -> None:
        """Once the workers have stopped. The last presses still reach the table."""
        with self._claims:
            self._submit_commands()

    def _poll(self) -> float:
        pressed = self._presses.feed(self._contacts.read())
        closed, now_s = self._presses.closed, time.monotonic()
        self._down_since_s = {n: self._down_since_s.get(n, now_s) for n in closed - LATCHING}
        self._sounds.muted = "mute" in closed
        for name in pressed:
            if name == "mute":
                self._sounds.hush()
            elif name != "key":
                self._ask(name, key_turned="key" in closed)
        return POLL_S

    def _ask(self, button: str, *, key_turned: bool) -> None:
        with self._sounding_refusal():
            self._commands.append(command_for(button, self._alerts, key_turned=key_turned))
            self._messenger.wake()

    def _submit_commands(self) -> float:
        while self._commands:
            with self._sounding_refusal():
                self._submit(self._commands.popleft())
        return _IDLE_S

    @contextmanager
    def _sounding_refusal(self) -> Iterator[None]:
        try:
            yield
        except InputError as refusal:
            log.warning("A button on the case keep was refused. %s", refusal)
            self._sounds.refuse()
            self._signals.wake()

    def _signal(self) -> float:
        if self._held_lamp:
            self._held_lamp.value = any(alert.holds for alert in self._alerts)
        sound_s = self._sounds.next_s(time.monotonic())
        if not (self._buzzer and sound_s):
            return _IDLE_S
        self._buzzer.on()
        time.sleep(sound_s)
        self._buzzer.off()
        time.sleep(_BETWEEN_SOUNDS_S)
        return 0


def _output(pin: int | None, pin_factory: PinFactory, claims: ExitStack) -> OutputDevice | None:
    if pin is None:
        return None
    output = claims.enter_context(OutputDevice(pin, pin_factory=pin_factory))
    claims.callback(output.off)
    return output
