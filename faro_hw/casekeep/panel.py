"""The panel: button presses become commands, and alerts drive the held lamp and the buzzer."""

import logging
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import cast

from gpiozero import OutputDevice

from faro_common.errors import InputError
from faro_hw.casekeep.buttons import POLL_S, Buttons, Debouncer
from faro_hw.casekeep.buzzer import BuzzerSchedule
from faro_hw.casekeep.pins import PinFactory, claiming
from faro_hw.casekeep.settings import CaseKeepSettings
from faro_hw.casekeep.worker import PeriodicWorker
from faro_hw.records.format.commands import Action, Command, Key, NewDeal, Resolve, Undo, Void
from faro_hw.records.format.values import PANEL_BADGE, AlertCode, Operator, Remedy
from faro_hw.records.public import PublicAlert, PublicState
from faro_hw.records.state import REMEDIES

PANEL_NAME = "Case keep"
STUCK_S = 10.0
LATCHING = frozenset({"key", "mute"})
_BETWEEN_SOUNDS_S = 0.06
_IDLE_S = 0.5

Submit = Callable[[Command], object]

log = logging.getLogger(__name__)


class Panel:
    """The buzzer and the commands have their own threads, so that polling never pauses."""

    def __init__(self, settings: CaseKeepSettings, pin_factory: PinFactory, submit: Submit) -> None:
        self._submit = submit
        self._commands: deque[Command] = deque()
        self._alerts: list[PublicAlert] = []
        self._sounds = BuzzerSchedule(tick_s=settings.tick_ms / 1000)
        self._down_since_s: dict[str, float] = {}
        with claiming("the panel"), ExitStack() as claims:
            self._buttons = Buttons(settings, pin_factory)
            claims.callback(self._buttons.close)
            self._held_lamp = _output(settings.held_lamp_pin, pin_factory, claims)
            self._buzzer = _output(settings.buzzer_pin, pin_factory, claims)
            self._debouncer = Debouncer(self._buttons.read())
            self._claims = claims.pop_all()
        self._sounds.muted = "mute" in self._debouncer.closed
        self._signals = PeriodicWorker("signals", self._signal)
        self._submitter = PeriodicWorker("commands", self._submit_commands)
        self.workers = [self._signals, self._submitter, PeriodicWorker("buttons", self._poll)]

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
        """Call it once the workers have stopped. The last presses still reach the table."""
        with self._claims:
            self._submit_commands()

    def _poll(self) -> float:
        pressed = self._debouncer.feed(self._buttons.read())
        closed, now_s = self._debouncer.closed, time.monotonic()
        self._down_since_s = {n: self._down_since_s.get(n, now_s) for n in closed - LATCHING}
        self._sounds.muted = "mute" in closed
        for name in pressed:
            if name == "mute":
                self._sounds.silence()
            elif name != "key":
                self._queue_command(name, key_turned="key" in closed)
        return POLL_S

    def _queue_command(self, button: str, *, key_turned: bool) -> None:
        with self._buzz_if_refused():
            self._commands.append(command_for(button, self._alerts, key_turned=key_turned))
            self._submitter.wake()

    def _submit_commands(self) -> float:
        while self._commands:
            with self._buzz_if_refused():
                self._submit(self._commands.popleft())
        return _IDLE_S

    @contextmanager
    def _buzz_if_refused(self) -> Iterator[None]:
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


def command_for(button: str, alerts: list[PublicAlert], *, key_turned: bool) -> Command:
    """Raises InputError for a press that has no meaning now."""
    return Command(
        id=uuid.uuid4().hex,
        based_on=None,
        operator=Operator(name=PANEL_NAME, badge=PANEL_BADGE, supervisor=key_turned),
        action=_action(button, alerts, key_turned=key_turned),
    )


def _action(button: str, alerts: list[PublicAlert], *, key_turned: bool) -> Action:
    match button:
        case "undo":
            return Undo()
        case "new_deal":
            return NewDeal()
        case "carry_on":
            return _carry_on(alerts)
        case "void" if key_turned:
            return Void(reason="other")
        case "void":
            raise InputError("Voiding takes the supervisor's key. Turn it, and press again.")
    for alert in alerts:
        if alert.holds and "name_card" in _remedies(alert):
            return Resolve(alert=alert.seq, remedy="name_card", cards=(button,))
    return Key(card=button)


def _carry_on(alerts: list[PublicAlert]) -> Resolve:
    answerable = [alert for alert in alerts if _remedies(alert)]
    if not answerable:
        raise InputError("There is no alert to carry on from.")
    # No other answer can be logged while the log has failed.
    alert = min(answerable, key=lambda alert: (alert.code != "log_failed", not alert.holds))
    offered = "carry_on" in _remedies(alert)
    return Resolve(alert=alert.seq, remedy="carry_on" if offered else "no_card")


def _remedies(alert: PublicAlert) -> tuple[Remedy, ...]:
    return REMEDIES[cast(AlertCode, alert.code)]
