"""Checks of the wiring, for commissioning. The table must not be running."""

from collections.abc import Iterator
from contextlib import closing

from faro_common.cards import RANKS
from faro_hw.casekeep.contacts import Contacts
from faro_hw.casekeep.lights import PLACES, Lights
from faro_hw.casekeep.panel import LATCHING
from faro_hw.casekeep.pins import PinFactory
from faro_hw.casekeep.settings import CaseKeepSettings
from faro_hw.casekeep.strip import Strip
from faro_hw.game.deal import CARDS_OF_A_RANK


def lamp_test(settings: CaseKeepSettings, pin_factory: PinFactory) -> Iterator[str]:
    """Draws one pattern after another, yielding what should be seen while each is lit."""
    with Strip(settings, pin_factory) as strip:
        try:
            for lights, expected in _patterns(settings):
                strip.draw(lights)
                yield expected
        finally:
            strip.draw({})


def stuck_buttons(settings: CaseKeepSettings, pin_factory: PinFactory) -> list[str]:
    """The buttons that are down now. With nobody at the panel, those are stuck or shorted."""
    with closing(Contacts(settings, pin_factory)) as contacts:
        return sorted(contacts.read() - LATCHING)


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
