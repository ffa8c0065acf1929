"""The dealer's console: its page, and the routes and the stream behind it."""

import threading
from collections.abc import Callable
from dataclasses import asdict

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Route

from faro_common.errors import InputError
from faro_hw.audit.log.reader import LogReader
from faro_hw.game.book.state import Book
from faro_hw.game.layout import PLACEMENTS
from faro_hw.records.public import PublicState
from faro_hw.records.state import TableState
from faro_hw.table.camera.setup import CameraSetup
from faro_hw.table.loop import Table
from faro_hw.web.auth.guard import Answer, Guard
from faro_hw.web.auth.operators import Operators
from faro_hw.web.auth.sessions import SignIn
from faro_hw.web.console.commands import command_route
from faro_hw.web.console.deals import Deals
from faro_hw.web.console.dues import Dues
from faro_hw.web.console.setup import Setup
from faro_hw.web.console.views import book_view, deal_view, table_view
from faro_hw.web.server import STATIC
from faro_hw.web.streams import Fanout


class Console:
    """Follows the table from the moment it is made. Without a workbench there is no set-up."""

    def __init__(
        self,
        table: Table,
        log_reader: LogReader,
        operators: Operators,
        warning: Callable[[], str | None],
        workbench: CameraSetup | None,
    ) -> None:
        self._table, self._warning = table, warning
        self._operators = operators
        self._guard = guard = Guard(SignIn(operators), table.name)
        self._fanout = Fanout()
        self._book_shown: Book | None = None
        self._dues = Dues(table.state)
        self._showing = threading.RLock()
        self.routes: list[BaseRoute] = [
            Route("/console", _page),
            guard.open_route("GET", "session", self._session),
            guard.open_route("POST", "sign-in", guard.sign_in),
            guard.open_route("POST", "sign-out", guard.sign_out),
            guard.route("GET", "stream", self._stream),
            command_route(guard, table),
            *Deals(table, log_reader).routes(guard),
            *Setup(workbench).routes(guard),
        ]
        self._fanout.publish({"placements": [asdict(place) for place in PLACEMENTS]})
        # Held throughout, so that the first state cannot overwrite a later one.
        with self._showing:
            self._stop_watching = table.watch(self._show)
            self._show(table.state, table.public)

    def stop(self) -> None:
        self._stop_watching()

    def _show(self, state: TableState, public: PublicState) -> None:
        with self._showing:
            views: dict[str, object] = {
                "shown": lambda: public.model_dump(mode="json", exclude={"chances"}),
                "table": lambda: table_view(state, public),
                "deal": lambda: deal_view(state),
                "due": self._dues.follow(state),
            }
            if state.book is not self._book_shown:
                views["book"], self._book_shown = lambda: book_view(state.book), state.book
            self._fanout.publish(views)

    async def _session(self, request: Request) -> Answer:
        account = self._guard.account(request)
        if account is None:
            return {"table": self._table.name, "has_operators": bool(self._operators.accounts())}
        operator = account.model_dump(include={"name", "badge", "roles"})
        return {"table": self._table.name, "operator": operator, "warning": self._warning()}

    async def _stream(self, request: Request) -> Answer:
        def signed_in() -> bool:
            try:
                return self._guard.account(request) is not None
            except InputError:  # The operators' file is unreadable, as the page will be told.
                return False

        return self._fanout.response(allowed=signed_in)


async def _page(request: Request) -> Response:
    return FileResponse(STATIC / "console" / "index.html")
