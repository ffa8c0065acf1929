"""Carrying out an operator's command."""

from typing import assert_never

from faro_common.errors import InputError
from faro_hw.game.book.granting import grant, require_room
from faro_hw.game.book.requests import Place, Request
from faro_hw.records.format import commands, facts
from faro_hw.records.format.values import Mode, Operator, Sighted
from faro_hw.records.state import TableState
from faro_hw.table import alerts, counting
from faro_hw.table.commands import evenings, keying, refusals
from faro_hw.table.commands.resolving import resolve
from faro_hw.table.draft import Draft
from faro_hw.table.reconcile import between_deals

_WHATEVER_THE_CARDS = (commands.TakeOver, commands.CountBank, commands.MoveMoney)


def carry_out(draft: Draft, command: commands.Command) -> None:
    is_stale = command.based_on not in (None, draft.state.seq)
    if is_stale and not isinstance(command.action, _WHATEVER_THE_CARDS):
        raise refusals.Stale("The table has moved on since that was pressed. Look again.")
    draft.add(facts.Commanded(command=command))
    if isinstance(command.action, commands.FOR_DEALERS) and draft.state.evening.dealer is None:
        evenings.take_over(draft, command.operator)
    match action := command.action:
        case commands.Key():
            keying.key(draft, action.card, command.operator)
        case commands.Undo():
            keying.undo(draft, command.operator)
        case commands.Correct():
            keying.correct(draft, action, command.operator)
        case commands.Resolve():
            resolve(draft, action, command.operator)
        case commands.NewDeal():
            _new_deal(draft, command.operator)
        case commands.EndDeal():
            _abandon(draft)
        case commands.Void():
            _void(draft, command.operator)
        case commands.SetMode():
            _set_mode(draft, action.mode)
        case commands.TakeOver():
            evenings.take_over(draft, command.operator)
        case commands.CountBank():
            evenings.count_bank(draft, action, command.operator)
        case commands.MoveMoney():
            evenings.move_money(draft, action)
        case commands.UseBook():
            _use_book(draft, action.request)
        case _:
            assert_never(action)


def _new_deal(draft: Draft, operator: Operator) -> None:
    state = draft.state
    refusals.require_play(state)
    face = _card_in_window(state)
    if state.deal.is_open:
        if not state.deal.counted:
            raise InputError("A new deal has been started already, and waits for its soda.")
        _abandon(draft)
    evenings.take_over(draft, operator)
    if state.deal.is_open:
        # The camera still sees the old pack. It will notice the new one.
        if face is None:
            counting.start(draft, None)
    elif soda := between_deals.soda_in_window(state):
        counting.start(draft, soda)
    elif face is None:
        counting.start(draft, None)
    elif state.deal.outcome == "complete":
        raise InputError("The last hock is still in the window. Load the new pack first.")
    else:
        counting.start(draft, face)


def _abandon(draft: Draft) -> None:
    if not draft.state.deal.is_open:
        raise InputError("There is no deal to end.")
    refusals.require_between_turns(draft.state)
    counting.end(draft, "abandoned")


def _void(draft: Draft, operator: Operator) -> None:
    refusals.require_supervisor(operator, "void a deal")
    if not draft.state.deal.is_open:
        raise InputError("There is no deal to void.")
    for alert in draft.state.alerts:
        if alert.holds:
            alerts.clear(draft, alert)
    counting.end(draft, "void")


def _set_mode(draft: Draft, mode: Mode) -> None:
    state = draft.state
    if mode == state.mode:
        return
    if mode == "setup" and state.deal.is_open:
        raise InputError("Set-up is for between deals. End the deal first.")
    if mode == "closed" and state.deal.is_open:
        _abandon(draft)
    evenings.enter_mode(draft, mode)
    if mode in ("setup", "closed"):
        between_deals.clear_box(draft)
    elif state.mode in ("setup", "closed") and (top := _card_in_window(state)):
        draft.add(facts.PackReady(top=top))


def _card_in_window(state: TableState) -> Sighted | None:
    face = state.sensors.face if state.camera_sees_window else None
    return face if face and face.shows != "empty" else None


def _use_book(draft: Draft, request: Request) -> None:
    if isinstance(request, Place) and draft.state.deal.ready:
        counting.file_last_deal(draft)
    state = draft.state
    cards, rules = state.cards_shown, state.rules_shown
    entries = grant(state.book, request, cards, rules, state.betting_open, state.deal.outcome)
    require_room(state.book, entries)
    evenings.require_open_for(state, request)
    for entry in entries:
        draft.add(facts.Booked(entry=entry))
