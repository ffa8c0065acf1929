"""An operator's answer to an alert."""

from faro_common.cards import Card, rank_of, spoken
from faro_common.errors import InputError
from faro_hw.records.format import facts
from faro_hw.records.format.commands import Resolve
from faro_hw.records.format.values import Alert, Operator, Sighted
from faro_hw.records.state import REMEDIES, TableState
from faro_hw.table import alerts, counting
from faro_hw.table.commands.refusals import Stale, require_supervisor
from faro_hw.table.draft import Draft


def resolve(draft: Draft, answer: Resolve, operator: Operator) -> None:
    alert = _chosen_alert(draft.state, answer)
    sighting = alert.sighting
    if answer.remedy == "earlier_wrong":
        require_supervisor(operator, "change a counted card")
        counting.correct(draft, _earlier_corrected(draft.state, alert, answer, operator))
    alerts.clear(draft, alert)
    counting.publish_changes(draft)
    match answer.remedy:
        case "name_card":
            shown = sighting if sighting and sighting.shows != "empty" else None
            counting.key(draft, _one_card(answer), shown.picture if shown else None)
            if shown is None:
                _continue_with(draft, sighting)
        case "missed_cards":
            if not answer.cards:
                raise InputError("Key in the missed cards, in the order in which they were dealt.")
            for card in answer.cards:
                counting.key(draft, card)
            # The dealer may well have keyed in the card that shows, too.
            if sighting is None or sighting.card != answer.cards[-1]:
                _continue_with(draft, sighting)
        case "carry_on" | "earlier_wrong":
            _continue_with(draft, sighting)
        case "pushed_back" if draft.state.deal.is_open:
            draft.add(facts.BettingClosed())


def _continue_with(draft: Draft, sighting: Sighted | None) -> None:
    if sighting is None:
        return
    if draft.state.deal.is_open:
        counting.accept(draft, sighting)
    elif sighting.shows == "empty":
        draft.add(facts.BoxCleared())
    else:
        draft.add(facts.PackReady(top=sighting))


def _chosen_alert(state: TableState, answer: Resolve) -> Alert:
    if answer.alert is None:
        answerable = [alert for alert in state.alerts if REMEDIES[alert.code]]
        if not answerable:
            raise InputError("There is no alert to answer.")
        alert = max(answerable, key=lambda alert: alert.holds)
    elif named := [alert for alert in state.alerts if alert.seq == answer.alert]:
        alert = named[0]
    else:
        raise Stale("That alert has already been answered.")
    remedies = REMEDIES[alert.code]
    if answer.remedy not in remedies:
        instead = f"Choose from {', '.join(remedies)}." if remedies else "It clears by itself."
        raise InputError(f"{answer.remedy} is no answer to {alert.code}. {instead}")
    return alert


def _one_card(answer: Resolve) -> Card:
    if len(answer.cards) != 1:
        raise InputError("Name one card.")
    return answer.cards[0]


def _earlier_corrected(
    state: TableState, alert: Alert, answer: Resolve, operator: Operator
) -> facts.Corrected:
    assert alert.sighting and alert.sighting.card, "only a card that was read can be a duplicate"
    shown, cards = alert.sighting.card, state.deal.cards
    position = answer.position or (cards.index(shown) + 1 if shown in cards else None)
    if position is None or position > len(cards) or rank_of(cards[position - 1]) != rank_of(shown):
        raise InputError(f"Say which earlier {spoken(rank_of(shown))} was wrong.")
    earlier = state.deal.counted[position - 1]
    if _one_card(answer) == earlier.card:
        raise InputError(f"Card {position} was counted as that. Say what it really was.")
    return facts.Corrected(
        position=position,
        before=earlier.card,
        after=_one_card(answer),
        operator=operator.badge,
        reason="misread" if earlier.source == "camera" else "miskeyed",
    )
