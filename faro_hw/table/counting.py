"""Starting a deal, counting and correcting its cards, and ending it.

After each change `publish_changes` logs whatever differs between the cards and the turns published
so far, so a new card and a correction take the same path.
"""

from faro_common.cards import Card, spoken
from faro_common.errors import InputError
from faro_hw.game import calls, deal
from faro_hw.game.book.settling import settle
from faro_hw.game.settling import call_offer, turn_outcomes
from faro_hw.records.fold import carried
from faro_hw.records.format import facts
from faro_hw.records.format.entries import FORMAT_VERSION
from faro_hw.records.format.values import Sighted, Source
from faro_hw.table import alerts
from faro_hw.table.draft import Draft


def start(draft: Draft, soda: Sighted | None) -> None:
    moved = draft.state.deal.moved and draft.state.deal.ready is not None
    file_last_deal(draft)
    state = draft.state
    draft.add(facts.DealStarted(carried=carried(state), clock_trusted=draft.clock_trusted()))
    # A restart folds from that record, so what it does not carry is logged again.
    for record in facts.private_opening(state.operator, state.book):
        draft.add(record)
    draft.add(facts.EveningCarried(evening=draft.state.evening))
    if state.sensors.in_motion:
        draft.add(facts.MotionSeen())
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
    """Close the ended deal to corrections, and carry the book over to the next."""
    if draft.state.deal.outcome is not None:
        draft.add(facts.DealFiled())


def accept(draft: Draft, sighting: Sighted) -> None:
    """Count the sighting as the next card, or hold or end the deal if it cannot be one."""
    if sighting.shows == "empty":
        end(draft, "short")
    elif sighting.card is None:
        alerts.hold(draft, "unreadable_card", alerts.UNKNOWN_FACE, sighting)
    elif deal.repeats(draft.state.deal.cards, sighting.card):
        message = alerts.repeat_message(draft.state.deal.cards, sighting.card)
        alerts.hold(draft, "duplicate_card", message, sighting)
    else:
        _count(draft, sighting.card, "camera", sighting.frame, sighting.picture)


def key(draft: Draft, card: Card, picture: str | None = None) -> None:
    """Count a card that an operator has keyed in."""
    if not draft.state.deal.is_open:
        raise InputError(f"The deal has all its cards, so there is no room for the {spoken(card)}.")
    if deal.repeats(draft.state.deal.cards, card):
        raise InputError(alerts.repeat_message(draft.state.deal.cards, card))
    _count(draft, card, "operator", None, picture)


def _count(
    draft: Draft, card: Card, source: Source, frame: int | None, picture: str | None
) -> None:
    position = len(draft.state.deal.counted) + 1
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
    publish_changes(draft)


def correct(draft: Draft, correction: facts.Corrected) -> None:
    draft.add(correction)
    cards = draft.state.deal.cards
    if repeat := deal.first_repeat(cards):
        raise InputError(
            f"With that change the deal would hold the {spoken(repeat)} once too often. "
            "Remove the wrong one first."
        )
    publish_changes(draft)
    by_count = deal.outcome_by_count(cards)
    if {draft.state.deal.outcome, by_count} == {"complete", "short"}:
        draft.add(
            facts.DealEnded(outcome=by_count, missing=tuple(deal.missing(cards)), revised=True)
        )
    _settle_bets(draft, correction.position)


def end(draft: Draft, outcome: deal.Outcome) -> None:
    alerts.clear(draft, draft.state.alert("out_of_step"))
    draft.add(facts.DealEnded(outcome=outcome, missing=tuple(deal.missing(draft.state.deal.cards))))
    _settle_bets(draft)


def publish_changes(draft: Draft) -> None:
    state = draft.state
    cards = state.deal.cards
    if len(cards) != state.deal.out_of_step_at:
        alerts.clear(draft, state.alert("out_of_step"))
    if state.held:
        return
    _publish_turns(draft)
    _publish_last_three(draft)
    if state.deal.is_open and len(cards) == deal.PACK_SIZE:
        end(draft, "complete")


def _publish_turns(draft: Draft) -> None:
    cards, published = draft.state.deal.cards, draft.state.deal.turns_published
    for turn in deal.turns(cards):
        revised = turn.number <= len(published)
        if revised and published[turn.number - 1] == (turn.loser, turn.winner):
            continue
        outcomes = turn_outcomes(cards, turn.number, draft.state.deal.rules)
        draft.add(
            facts.TurnDecided(
                turn=turn.number,
                loser=turn.loser,
                winner=turn.winner,
                doublet=turn.doublet,
                bets=facts.select_fields(facts.BETS_FIELDS[FORMAT_VERSION], outcomes),
                revised=revised,
            )
        )


def _publish_last_three(draft: Draft) -> None:
    current = draft.state.deal
    if not (current.is_open and calls.last_turn_pending(current.cards)):
        return
    ranks = tuple(calls.last_three(current.cards))
    if ranks != current.last_three_published:
        fields = facts.BETS_FIELDS[FORMAT_VERSION]["call"]
        call = facts.select_fields(fields, call_offer(current.cards, current.rules))
        draft.add(facts.LastTurn(ranks=ranks, call=call))


def _settle_bets(draft: Draft, corrected_position: int | None = None) -> None:
    state = draft.state
    for entry in settle(
        state.book, state.deal.cards, state.deal.rules, state.deal.outcome, corrected_position
    ):
        draft.add(facts.Booked(entry=entry))
