"""Starting a deal, counting and correcting its cards, and ending it.

Turns are never decided one by one. After each change `catch_up` publishes the difference between
the cards and what has been told, so a new card and a correction take the same path.
"""

from faro_common.cards import Card, spoken
from faro_common.errors import InputError
from faro_hw.game import deal
from faro_hw.game.book.settling import settle
from faro_hw.game.outcomes import call_offer, turn_outcomes
from faro_hw.records.format import facts
from faro_hw.records.format.observations import Sighted
from faro_hw.records.format.values import Source
from faro_hw.table import alerts
from faro_hw.table.draft import Draft


def start(draft: Draft, soda: Sighted | None) -> None:
    moved = draft.state.moved and draft.state.ready is not None
    file_last_deal(draft)
    carried = draft.state.carried()
    draft.add(facts.DealStarted(carried=carried, clock_trusted=draft.clock_trusted()))
    if moved:
        draft.add(facts.BettingClosed())
    if soda is not None:
        accept_soda(draft, soda)


def accept_soda(draft: Draft, soda: Sighted) -> None:
    if soda.gap:
        alerts.hold_gap(draft, soda)
    else:
        accept(draft, soda)


def file_last_deal(draft: Draft) -> None:
    if draft.state.outcome is not None:
        draft.add(facts.DealFiled())


def accept(draft: Draft, sighting: Sighted) -> None:
    """Take the sighting as the deal's next face."""
    if sighting.shows == "empty":
        end(draft, "short")
    elif sighting.card is None:
        alerts.hold(draft, "unreadable_card", alerts.UNKNOWN_FACE, sighting)
    elif deal.repeats(draft.state.cards, sighting.card):
        alerts.hold_duplicate(draft, sighting, sighting.card)
    else:
        _count(draft, sighting.card, "camera", sighting.frame, sighting.picture)


def key(draft: Draft, card: Card, picture: str | None = None) -> None:
    """Count a card on an operator's word."""
    if not draft.state.dealing:
        raise InputError(f"The deal has all its cards, so there is no room for the {spoken(card)}.")
    if deal.repeats(draft.state.cards, card):
        raise InputError(alerts.repeat_message(draft.state.cards, card))
    _count(draft, card, "operator", None, picture)


def _count(
    draft: Draft, card: Card, source: Source, frame: int | None, picture: str | None
) -> None:
    position = len(draft.state.counted) + 1
    draft.add(
        facts.CardCounted(
            position=position,
            role=deal.role_at(position),
            card=card,
            source=source,
            frame=frame,
            picture=picture,
        )
    )
    _settle_bets(draft)
    catch_up(draft)


def correct(draft: Draft, correction: facts.Corrected) -> None:
    draft.add(correction)
    cards = draft.state.cards
    if repeat := deal.first_repeat(cards):
        raise InputError(
            f"With that change the deal would hold the {spoken(repeat)} once too often. "
            "Remove the wrong one first."
        )
    catch_up(draft)
    by_count: deal.Outcome = "complete" if len(cards) == deal.PACK_SIZE else "short"
    if {draft.state.outcome, by_count} == {"complete", "short"}:
        draft.add(
            facts.DealEnded(outcome=by_count, missing=tuple(deal.missing(cards)), revised=True)
        )
    _settle_bets(draft, correction.position)


def end(draft: Draft, outcome: deal.Outcome) -> None:
    alerts.clear(draft, draft.state.alert("out_of_step"))
    draft.add(facts.DealEnded(outcome=outcome, missing=tuple(deal.missing(draft.state.cards))))
    _settle_bets(draft)


def catch_up(draft: Draft) -> None:
    state = draft.state
    cards = state.cards
    if len(cards) != state.out_of_step_at:
        alerts.clear(draft, state.alert("out_of_step"))
    if state.held:
        return
    _tell_turns(draft)
    _tell_last_three(draft)
    if state.dealing and len(cards) == deal.PACK_SIZE:
        end(draft, "complete")


def _tell_turns(draft: Draft) -> None:
    cards, told = draft.state.cards, draft.state.turns_told
    for turn in deal.turns(cards):
        revised = turn.number <= len(told)
        if revised and told[turn.number - 1] == (turn.loser, turn.winner):
            continue
        draft.add(
            facts.TurnDecided(
                turn=turn.number,
                loser=turn.loser,
                winner=turn.winner,
                doublet=turn.doublet,
                bets=turn_outcomes(cards, turn.number, draft.state.rules),
                revised=revised,
            )
        )


def _tell_last_three(draft: Draft) -> None:
    state = draft.state
    if not state.dealing or len(state.counted) - deal.CARDS_BEFORE_LAST_TURN not in (0, 1):
        return
    seen = state.cards[: deal.CARDS_BEFORE_LAST_TURN]
    ranks = tuple(deal.unseen_ranks(seen))
    if ranks != state.last_three_told:
        draft.add(facts.LastTurn(ranks=ranks, call=call_offer(seen, state.rules)))


def _settle_bets(draft: Draft, corrected_position: int | None = None) -> None:
    state = draft.state
    for entry in settle(state.book, state.cards, state.rules, state.outcome, corrected_position):
        draft.add(facts.Booked(entry=entry))
