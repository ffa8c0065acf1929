"""What each lamp shows for a state, and where along the chain each lamp is."""

from faro_common.cards import RANKS, Rank
from faro_hw.casekeep.settings import CaseKeepSettings, Light
from faro_hw.game.deal import CARDS_OF_A_RANK
from faro_hw.records.public import PublicState

Place = tuple[Rank, int]
"""A rank, and which of its lamps from 0."""
Lights = dict[Place, Light]
"""A lamp that is left out is dark."""

PLACES: tuple[Place, ...] = tuple((rank, n) for rank in RANKS for n in range(CARDS_OF_A_RANK))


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
