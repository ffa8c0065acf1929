"""The dealer's console: its page, and the routes and the stream behind it."""

import threading
from collections.abc import Callable
from dataclasses import asdict
from functools import partial

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route

from faro_common.errors import InputError
from faro_hw.audit.log.reader import LogReader
from faro_hw.game.book.state import Book
from faro_hw.game.layout import PLACEMENTS
from faro_hw.records.public import PublicState
from faro_hw.records.state import TableState
from faro_hw.table.camera.setup import CameraSetup
from faro_hw.table.loop import Table
from faro_hw.web.auth.guard import Guard
from faro_hw.web.auth.operators import Operators
from faro_hw.web.auth.sessions import Sessions
from faro_hw.web.console.commands import submit_command
from faro_hw.web.console.deals import DealRoutes
from faro_hw.web.console.payouts import PayoutSteps
from faro_hw.web.console.setup import SetupRoutes
from faro_hw.web.console.views import book_view, deal_view, table_view
from faro_hw.web.server import STATIC
from faro_hw.web.streams import Fanout


class Console:
    """Follows the table from the moment it is made. `setup` is None if there is no camera."""

    def __init__(
        self,
        table: Table,
        log_reader: LogReader,
        operators: Operators,
        warning: Callable[[], str | None],
        setup: CameraSetup | None,
    ) -> None:
        self._table, self._warning = table, warning
        self._operators = operators
        self._guard = guard = Guard(Sessions(operators), table.name)
        self._fanout = Fanout()
        self._book_shown: Book | None = None
        self._payout_steps = PayoutSteps(table.state)
        self._show_lock = threading.RLock()
        public = [
            Route("/session", self._session),
            Route("/sign-in", guard.sign_in, methods=["POST"]),
            Route("/sign-out", guard.sign_out, methods=["POST"]),
        ]
        private = [
            Route("/stream", self._stream),
            Route("/commands", partial(submit_command, guard, table), methods=["POST"]),
            *DealRoutes(table, log_reader).routes,
            *SetupRoutes(setup).routes,
        ]
        self.routes: list[BaseRoute] = [Route("/console", _page), guard.api(public, private)]
        self._fanout.publish({"placements": [asdict(place) for place in PLACEMENTS]})
        # Held throughout, so that the first state cannot overwrite a later one.
        with self._show_lock:
            self._stop_watching = table.watch(self._show)
            self._show(table.state, table.public)

    def stop(self) -> None:
        self._stop_watching()

    def _show(self, state: TableState, public: PublicState) -> None:
        with self._show_lock:
            views: dict[str, object] = {
                "shown": lambda: public.model_dump(mode="json", exclude={"chances"}),
                "table": lambda: table_view(state, public),
                "deal": lambda: deal_view(state),
                "due": self._payout_steps.update(state),
            }
            if state.book is not self._book_shown:
                views["book"], self._book_shown = lambda: book_view(state.book), state.book
            self._fanout.publish(views)

    async def _session(self, request: Request) -> Response:
        session: dict[str, object] = {"table": self._table.name}
        if account := self._guard.account(request):
            operator = account.model_dump(include={"name", "badge", "roles"})
            return JSONResponse(session | {"operator": operator, "warning": self._warning()})
        return JSONResponse(session | {"has_operators": bool(self._operators.accounts())})

    async def _stream(self, request: Request) -> Response:
        def signed_in() -> bool:
            try:
                return self._guard.account(request) is not None
            except InputError:  # The operators' file is unreadable, as the page will be told.
                return False

        return self._fanout.response(allowed=signed_in)


async def _page(request: Request) -> Response:
    return FileResponse(STATIC / "console" / "index.html")
