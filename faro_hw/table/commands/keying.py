"""Keying in, undoing and correcting cards."""

from faro_common.cards import Card
from faro_common.errors import InputError
from faro_hw.game.deal import PACK_SIZE
from faro_hw.records.format import facts
from faro_hw.records.format.commands import Correct
from faro_hw.records.format.values import Operator
from faro_hw.table import counting
from faro_hw.table.commands.evenings import take_over
from faro_hw.table.commands.refusals import require_play, require_supervisor
from faro_hw.table.draft import Draft
from faro_hw.table.reconcile.pairing import is_pull


def key(draft: Draft, card: Card, operator: Operator) -> None:
    state, deal = draft.state, draft.state.deal
    require_play(state)
    if deal.outcome == "short" and len(deal.counted) == PACK_SIZE - 1 and not deal.ready:
        hock = Correct(change="insert", position=PACK_SIZE, card=card, reason="hock_lifted")
        correct(draft, hock, operator)
        return
    if not state.takes_keys:
        raise InputError("The camera is reading the cards, so a keyed card would count twice.")
    if not deal.is_open:
        if deal.outcome and not deal.ready:
            raise InputError("The deal has ended. Press New Deal to start the next.")
        soda = deal.ready if deal.ready and deal.ready.card else None
        if soda and soda.gap:
            raise InputError("The soda is in doubt. Press New Deal, and answer that first.")
        take_over(draft, operator)
        counting.start(draft, soda)
    # Cards that are dealt from the hand leave an empty box as it was.
    in_use = state.sensors.face.shows != "empty" if state.sensors.face else state.sensors.in_motion
    if in_use and not state.camera_sees_window:
        draft.add(facts.FaceForgotten())
    if pull := next(filter(is_pull, draft.state.sensors.waiting), None):
        draft.mark_reconciled(pull)
    counting.key(draft, card)


def undo(draft: Draft, operator: Operator) -> None:
    state, deal = draft.state, draft.state.deal
    require_play(state)
    position = len(deal.counted)
    if not position or not (deal.is_open or (deal.outcome == "complete" and not deal.ready)):
        raise InputError("There is no card to undo.")
    last = deal.counted[-1]
    if not last.keyed:
        raise InputError("The last card was not keyed in. A supervisor can correct it.")
    undone = facts.Corrected(
        position=position, before=last.card, after=None, operator=operator.badge, reason="undo"
    )
    counting.correct(draft, undone)


def correct(draft: Draft, asked: Correct, operator: Operator) -> None:
    require_supervisor(operator, "change a counted card")
    state = draft.state
    cards, inserting = state.deal.cards, asked.change == "insert"
    if not state.deal.is_open and state.deal.outcome is None:
        raise InputError("There is no deal to correct.")
    if asked.reason == "undo":
        raise InputError("Give the reason for the correction.")
    if asked.position > len(cards) + inserting:
        raise InputError(f"There is no card {asked.position}: the deal has {len(cards)}.")
    if inserting and len(cards) == PACK_SIZE:
        raise InputError(f"The deal has {PACK_SIZE} cards already. Remove one first.")
    before = None if inserting else cards[asked.position - 1]
    after = None if asked.change == "remove" else asked.card
    if after is None and asked.change != "remove":
        raise InputError("Name the card.")
    if before == after:
        raise InputError(f"Card {asked.position} was counted as that already.")
    change = facts.Corrected(
        position=asked.position,
        before=before,
        after=after,
        operator=operator.badge,
        reason=asked.reason,
    )
    counting.correct(draft, change)
