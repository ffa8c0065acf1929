"""Passing the console's commands to the table, in the name of the operator responsible."""

from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from faro_hw.records.format.commands import Action, Command, EndDeal, Key, NewDeal, Undo, UseBook
from faro_hw.records.format.values import Frozen
from faro_hw.table.commands.refusals import Stale
from faro_hw.table.loop import Table
from faro_hw.web.auth.guard import Credentials, Guard, read_body
from faro_hw.web.auth.operators import Account
from faro_hw.web.console.views import revision

# The table decides what needs a supervisor, since that applies to the buttons too.
_FOR_DEALERS = (Key, Undo, NewDeal, EndDeal, UseBook)


class _CommandBody(Frozen):
    id: str = Field(min_length=1, max_length=64)
    based_on: int
    action: Action
    approval: Credentials | None = None
    """A supervisor who approves this one command, which is then logged in their name."""


async def submit_command(guard: Guard, table: Table, request: Request) -> Response:
    body = await read_body(request, _CommandBody)
    operator = (await _authorize(guard, request, body)).operator
    command = Command(id=body.id, based_on=body.based_on, operator=operator, action=body.action)
    try:
        state = await run_in_threadpool(table.submit, command)
    except Stale as stale:
        return JSONResponse({"error": str(stale), **revision(table.state)}, 409)
    if state.last_command_id != body.id:
        # A retry, which another command has since followed. The page must not build on that one.
        return JSONResponse({"seq": body.based_on, "digest": None})
    return JSONResponse(revision(state))


async def _authorize(guard: Guard, request: Request, body: _CommandBody) -> Account:
    if body.approval is None:
        account = guard.require_account(request)
    else:
        account = await guard.check(request, body.approval)
        if "supervisor" not in account.roles:
            raise HTTPException(403, f"{account.name} is not a supervisor.")
    if isinstance(body.action, _FOR_DEALERS) and "dealer" not in account.roles:
        raise HTTPException(403, f"That takes a dealer, and {account.name} is only a supervisor.")
    return account
