"""Passing the console's commands to the table, in the name of whoever answers for them."""

from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from faro_hw.records.format.commands import Action, Command, EndDeal, Key, NewDeal, Undo, UseBook
from faro_hw.records.format.values import Frozen
from faro_hw.table.commands.refusals import Stale
from faro_hw.table.loop import Table
from faro_hw.web.auth.guard import Answer, Credentials, Guard, read_body
from faro_hw.web.auth.operators import Account
from faro_hw.web.console.views import revision

# What takes a supervisor is for the table to say, since the buttons are bound by it too.
_FOR_DEALERS = (Key, Undo, NewDeal, EndDeal, UseBook)


class _Order(Frozen):
    id: str = Field(min_length=1, max_length=64)
    based_on: int
    action: Action
    approval: Credentials | None = None
    """A supervisor who steps up for this one command, which is then logged in their name."""


def command_route(guard: Guard, table: Table) -> Route:
    async def carry_out(request: Request) -> Answer:
        order = await read_body(request, _Order)
        account = await _answerable(guard, request, order)
        command = Command(
            id=order.id, based_on=order.based_on, operator=account.operator, action=order.action
        )
        try:
            state = await run_in_threadpool(table.submit, command)
        except Stale as stale:
            return JSONResponse({"error": str(stale), **revision(table.state)}, 409)
        if state.last_command_id != order.id:
            # It was sent again, and another has followed it. The page must not build on that.
            return {"seq": order.based_on, "basis": None}
        return revision(state)

    return guard.route("POST", "commands", carry_out)


async def _answerable(guard: Guard, request: Request, order: _Order) -> Account:
    if order.approval is None:
        account = guard.require_account(request)
    else:
        account = await guard.check(request, order.approval)
        if "supervisor" not in account.roles:
            raise HTTPException(403, f"{account.name} is not a supervisor.")
    if isinstance(order.action, _FOR_DEALERS) and "dealer" not in account.roles:
        raise HTTPException(403, f"That takes a dealer, and {account.name} is only a supervisor.")
    return account
