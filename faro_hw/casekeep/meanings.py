"""What a press asks of the table."""

import uuid
from typing import cast

from faro_common.errors import InputError
from faro_hw.records.format.commands import Action, Command, Key, NewDeal, Resolve, Undo, Void
from faro_hw.records.format.values import AlertCode, Operator, Remedy
from faro_hw.records.public import PublicAlert
from faro_hw.table.alerts import REMEDIES

PANEL_NAME = "Case keep"
PANEL_BADGE = 0


def command_for(button: str, alerts: list[PublicAlert], *, key_turned: bool) -> Command:
    """Raises InputError for a press that can mean nothing now."""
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
