"""Opening and closing an evening, counting the bank, and saying who deals."""

from faro_common.errors import InputError
from faro_hw.game.book.granting import take_back
from faro_hw.game.book.requests import Buy, Join, Request
from faro_hw.game.money import money_text
from faro_hw.records.evening import opens_evening
from faro_hw.records.format import facts
from faro_hw.records.format.commands import CountBank, MoveMoney
from faro_hw.records.format.values import PANEL_BADGE, Mode, Operator
from faro_hw.records.state import TableState
from faro_hw.table.commands.refusals import require_supervisor
from faro_hw.table.draft import Draft


def enter_mode(draft: Draft, mode: Mode) -> None:
    """No deal may be open if this closes the table."""
    before, change = draft.state.evening, facts.ModeSet(mode=mode)
    if opens_evening(before, change):
        # So that no correction tonight can change last night's result.
        draft.add(facts.DealFiled())
        draft.add(change)
        draft.add(facts.EveningOpened(number=before.number + 1, owed=draft.state.book.owed))
        return
    draft.add(change)
    if mode == "closed":
        for entry in take_back(draft.state.book, draft.state.book.open_bets):
            draft.add(facts.Booked(entry=entry))
        if not before.closed:
            draft.add(facts.EveningClosed(evening=draft.state.evening))


def take_over(draft: Draft, operator: Operator) -> None:
    dealer = draft.state.evening.dealer
    if operator.badge not in (PANEL_BADGE, dealer and dealer.badge):
        draft.add(facts.DealerChanged(dealer=operator))


def count_bank(draft: Draft, count: CountBank, operator: Operator) -> None:
    evening = draft.state.evening
    if len({stack.value for stack in count.checks}) < len(count.checks):
        raise InputError("Give each value of check once.")
    if count.kind == "closing" and not evening.closed:
        raise InputError("Close the table before the closing count.")
    if count.kind == "opening" and evening.has_begun:
        require_supervisor(operator, "give the opening count after a deal, a fill or cash")
    draft.add(facts.BankCounted(kind=count.kind, checks=count.checks, owed=draft.state.book.owed))


def move_money(draft: Draft, move: MoveMoney) -> None:
    entered = getattr(draft.state.evening, move.kind)
    if draft.state.evening.closing and move.after_count is None:
        raise InputError("Say whether that was before the closing count, or after it.")
    if move.reverse and move.amount > entered:
        raise InputError(f"Only {money_text(entered)} of that has been entered this evening.")
    draft.add(facts.MoneyMoved.of(move))


def require_open_for(state: TableState, request: Request) -> None:
    """After closing, players may still cash out or pay a debt. New money is the next evening's."""
    if not (state.evening.closed and isinstance(request, Join | Buy)):
        return
    player = state.book.player(request.player)
    if not (isinstance(request, Buy) and player and request.amount <= -player.balance):
        raise InputError("The table is closed. Open it first.")
