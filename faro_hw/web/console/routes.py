"""The dealer's console: its page, and the routes and the stream behind it."""

import threading
from collections.abc import Callable
from dataclasses import asdict
from functools import partial

from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from faro_common.errors import InputError
from faro_common.models import Frozen
from faro_hw.audit.log.reader import LogReader
from faro_hw.game.layout import PLACEMENTS
from faro_hw.records.format.commands import FOR_DEALERS, Action, Command
from faro_hw.records.public import PublicState
from faro_hw.records.state import TableState
from faro_hw.table.camera.setup import CameraSetup
from faro_hw.table.commands.refusals import Stale
from faro_hw.table.loop import Table
from faro_hw.web.admission import mark_signed_in
from faro_hw.web.auth.guard import Credentials, Guard, read_body
from faro_hw.web.auth.operators import Account, Operators
from faro_hw.web.auth.sessions import Sessions
from faro_hw.web.console.deals import DealRoutes
from faro_hw.web.console.evenings import EveningRoutes
from faro_hw.web.console.setup import ChangesBy, SetupRoutes
from faro_hw.web.console.views import BookParts, deal_view, evening_view, revision, table_view
from faro_hw.web.server import STATIC
from faro_hw.web.streams import Fanout


class Console:
    """Follows the table from the moment it is made. `setup` is None if there is no camera.

    `backup_status` gives a sentence, and whether it needs the owner's attention. It may block.
    """

    def __init__(
        self,
        table: Table,
        log_reader: LogReader,
        operators: Operators,
        sessions: Sessions,
        changes_by: ChangesBy,
        warning: Callable[[], str | None],
        setup: CameraSetup | None,
        backup_status: Callable[[], tuple[str, bool]],
    ) -> None:
        self._table, self._warning, self._backup_status = table, warning, backup_status
        self._operators = operators
        self._guard = guard = Guard(sessions, table.name)
        self._fanout = Fanout()
        self._book_parts = BookParts(table.state)
        self._show_lock = threading.RLock()
        public = [
            Route("/session", self._session),
            Route("/sign-in", guard.sign_in, methods=["POST"]),
            Route("/sign-out", guard.sign_out, methods=["POST"]),
        ]
        private = [
            Route("/stream", self._stream),
            Route("/backup", self._backup),
            Route("/commands", partial(submit_command, guard, table), methods=["POST"]),
            *DealRoutes(table, log_reader).routes,
            *EveningRoutes(log_reader).routes,
            *SetupRoutes(setup, guard, changes_by).routes,
        ]
        api = guard.api(public, private)
        api.app = self._marking_sessions(api.app)
        self.routes: list[BaseRoute] = [Route("/console", _page), api]
        self._fanout.publish({"placements": [asdict(place) for place in PLACEMENTS]})
        # Held throughout, so that the first state cannot overwrite a later one.
        with self._show_lock:
            self.stop = table.watch(self._show)
            self._show(table.state, table.public)

    def _show(self, state: TableState, public: PublicState) -> None:
        with self._show_lock:
            views: dict[str, object] = {
                "shown": lambda: public.model_dump(mode="json", exclude={"chances"}),
                "table": lambda: table_view(state, public),
                "deal": lambda: deal_view(state),
                "evening": lambda: evening_view(state.evening),
            }
            self._fanout.publish(views | self._book_parts.changes(state))

    async def _session(self, request: Request) -> Response:
        session: dict[str, object] = {"table": self._table.name}
        if account := self._guard.account(request):
            operator = account.model_dump(include={"name", "badge", "roles"})
            return JSONResponse(session | {"operator": operator, "warning": self._warning()})
        return JSONResponse(session | {"has_operators": bool(self._operators.accounts())})

    async def _backup(self, request: Request) -> Response:
        try:
            words, needs_attention = await run_in_threadpool(self._backup_status)
        except OSError as error:
            raise InputError(f"{error.strerror or error}.") from error
        return JSONResponse({"words": words, "needs_attention": needs_attention})

    async def _stream(self, request: Request) -> Response:
        return self._fanout.response(allowed=partial(self._is_signed_in, request))

    def _marking_sessions(self, app: ASGIApp) -> ASGIApp:
        """Middleware, so that no flood from a console's own address can take its connections."""

        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            request = Request(scope)
            if self._is_signed_in(request):
                mark_signed_in(scope, request.headers["cookie"])
            await app(scope, receive, send)

        return serve

    def _is_signed_in(self, request: Request) -> bool:
        try:
            return self._guard.account(request) is not None
        except InputError:  # The operators' file is unreadable, as the page will be told.
            return False


async def _page(request: Request) -> Response:
    return FileResponse(STATIC / "console" / "index.html")


class _CommandBody(Frozen):
    id: str = Field(pattern=r"^[ -~]{1,64}$")
    """Printable ASCII, since SQLite would cut it at a NUL and miss a retry."""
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
    # The table decides what needs a supervisor, since that applies to the buttons too.
    if isinstance(body.action, FOR_DEALERS) and "dealer" not in account.roles:
        raise HTTPException(403, f"That takes a dealer, and {account.name} is only a supervisor.")
    return account
