"""Why a command is refused. A refused command changes nothing and is not logged."""

from faro_common.errors import InputError
from faro_hw.records.format.values import Operator
from faro_hw.records.state import TableState

_NOT_IN_PLAY = {
    "held": "The deal is held. Answer the alert first, or have a supervisor void the deal.",
    "paused": "The table is paused. Resume it first.",
    "setup": "The table is being set up. Finish that first.",
    "closed": "The table is closed. Open it first.",
}


class Stale(InputError):
    """The table has moved on since the operator last saw it."""


def require_supervisor(operator: Operator, action: str) -> None:
    if not operator.supervisor:
        raise InputError(f"It takes a supervisor to {action}.")


def require_play(state: TableState) -> None:
    if state.phase in _NOT_IN_PLAY:
        raise InputError(_NOT_IN_PLAY[state.phase])


def require_between_turns(state: TableState) -> None:
    if state.held:
        raise InputError(_NOT_IN_PLAY["held"])
    loser_shows = len(state.deal.counted) % 2 == 0 and bool(state.deal.counted)
    if loser_shows or state.sensors.waiting or state.sensors.ranks_wanted:
        raise InputError("A turn is under way. Finish it, or have a supervisor void the deal.")
