"""Checks of the box, the lamps and the buttons."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing

from faro_common.cards import RANKS
from faro_hw.casekeep.buttons import POLL_S, Buttons, Debouncer
from faro_hw.casekeep.lamps import PLACES, Lights, Strip
from faro_hw.casekeep.panel import LATCHING
from faro_hw.casekeep.pins import PinFactory
from faro_hw.casekeep.settings import CaseKeepSettings
from faro_hw.commissioning.doctor.findings import Finding, Person
from faro_hw.game.deal import CARDS_OF_A_RANK
from firmware_bridge.messages import Heartbeat, Inputs
from firmware_bridge.port import BoxPort
from firmware_bridge.settings import BoxSettings

PRESS_WITHIN_S = 15.0
_LISTEN_S = 1.0
# The first frame is often joined part way through.
_MAX_DAMAGED_FRAMES = 1


def check_box(settings: BoxSettings) -> Finding:
    """Nothing is acknowledged, so the box keeps its reports for the table."""
    port = BoxPort(settings, None, lambda report: None, lambda present: None)
    port.start()
    try:
        time.sleep(_LISTEN_S)
        heartbeat = port.heartbeat
    finally:
        port.stop()
    if heartbeat is None or port.damaged_frames > _MAX_DAMAGED_FRAMES:
        cause = f"{port.damaged_frames} frames came damaged" if heartbeat else "It fell silent"
        return Finding("FAILED", f"{cause}. Try a shorter USB cable, away from the lamps' wires.")
    if faults := _faults_of(heartbeat):
        return Finding("FAILED", " ".join(faults))
    pack = "a pack" if heartbeat.inputs & Inputs.LOADED else "no pack"
    return Finding("ok", f"Shut, with {pack} in it. One card is {heartbeat.card_counts} counts.")


def _faults_of(heartbeat: Heartbeat) -> list[str]:
    faults = []
    drift_counts = abs(heartbeat.rest_counts - heartbeat.calibrated_rest_counts)
    if not heartbeat.card_counts:
        faults.append("It is not calibrated. Run `faro-hw box calibrate`.")
    elif 2 * drift_counts > heartbeat.card_counts:
        faults.append(
            f"The lever rests {drift_counts} counts from where it was calibrated, so every pull "
            "would be unsure. See that it swings freely, and run `faro-hw box calibrate`."
        )
    if heartbeat.inputs & (Inputs.INNER_BEAM_COVERED | Inputs.OUTER_BEAM_COVERED):
        faults.append("A beam at the slit is covered. Clear the slit, or check the beam's wires.")
    if heartbeat.inputs & Inputs.LID_OPEN:
        faults.append("The lid is open. Shut it, or check its switch.")
    return faults


def check_lamps(
    settings: CaseKeepSettings, pin_factory: Callable[[], PinFactory], person: Person | None
) -> Finding:
    with closing(pin_factory()) as factory, Strip(settings, factory) as strip:
        try:
            for lights, expected in _patterns(settings):
                strip.draw(lights)
                if person and not person.agrees(expected):
                    return Finding("FAILED", f"This was not so: {expected}")
        finally:
            strip.draw({})
    if person is None:
        return Finding("warning", "Patterns were sent. To see them, run doctor in a terminal.")
    return Finding("ok", "Every pattern showed as it should.")


def _patterns(settings: CaseKeepSettings) -> Iterator[tuple[Lights, str]]:
    yield (
        dict.fromkeys(PLACES, "soda"),
        "All 52 lamps are lit alike. If not, check the joint before the first that differs.",
    )
    yield (
        {(rank, 0): "lost" for rank in RANKS},
        f"The first lamp of each rank shows {settings.lost_colour} (red, unless you changed it). "
        "If it is the fourth, see serpentine and starts_at_fourth; for the colour, channel_order.",
    )
    yield (
        {(rank, n): "won" for i, rank in enumerate(RANKS) for n in range(i % CARDS_OF_A_RANK + 1)},
        f"From the ace up, the ranks show 1, 2, 3, 4, 1, 2… lamps in {settings.won_colour} "
        "(sky blue, unless you changed it). If not, see lamp_order.",
    )


def check_buttons(
    settings: CaseKeepSettings, pin_factory: Callable[[], PinFactory], person: Person | None
) -> Finding:
    with closing(pin_factory()) as factory, closing(Buttons(settings, factory)) as buttons:
        if stuck := sorted(buttons.read() - LATCHING):
            return Finding(
                "FAILED",
                f"Down, with nobody pressing: {', '.join(stuck)}. Look for a stuck button, one "
                "wired to its normally closed contact, or a wire that touches ground.",
            )
        if person is None:
            return Finding("warning", "None is stuck. To try each, run doctor in a terminal.")
        return _try_each(buttons, [*settings.rank_pins, *settings.switch_pins], person)


def _try_each(buttons: Buttons, names: list[str], person: Person) -> Finding:
    debouncer = Debouncer(buttons.read())
    for name in names:
        label = "10" if name == "T" else name.replace("_", " ")
        person.tell(f"Turn {label} off, and then on." if name in LATCHING else f"Press {label}.")
        pressed = _next_presses(buttons, debouncer)
        if pressed != [name]:
            cause = f"it acts as {', '.join(pressed)}" if pressed else "nothing came"
            return Finding(
                "FAILED",
                f"For {label}, {cause}. Check its wires against the pins and button_order under "
                "[case_keep]. A button that is not fitted has its pin set to false.",
            )
    return Finding("ok", f"All {len(names)} answer as they should.")


def _next_presses(buttons: Buttons, debouncer: Debouncer) -> list[str]:
    deadline_s = time.monotonic() + PRESS_WITHIN_S
    while not (pressed := debouncer.feed(buttons.read())) and time.monotonic() < deadline_s:
        time.sleep(POLL_S)
    return pressed
