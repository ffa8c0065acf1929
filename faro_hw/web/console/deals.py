"""The routes that read deals: pictures, past deals, reports, bundles, and a bet's outcome."""

from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from faro_common.errors import InputError
from faro_hw.audit.backup.exporting import export_bundle
from faro_hw.audit.deals import DealSummary, UnverifiedDeal, list_deals, load_deal
from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.log.segment import log_segment
from faro_hw.audit.redaction import redacted
from faro_hw.game.bets import parse_bet
from faro_hw.game.deal import cases, turns
from faro_hw.game.settling import explain, turn_outcomes
from faro_hw.records.state import TableState
from faro_hw.table.loop import Table
from faro_hw.web.console.views import View, book_view, deal_view

DEALS_A_PAGE = 24
_MAX_DIGITS = 9
_JPEG_START = b"\xff\xd8"
# A report or a slip is one file with its style and pictures inside, and it never runs a script.
PAPER_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "frame-ancestors 'none'"
}


class DealRoutes:
    """The endpoints block, so they are plain functions, which Starlette runs in threads."""

    def __init__(self, table: Table, log: LogReader) -> None:
        self._table = table
        self._log = log
        self.routes = [
            Route("/pictures/{sha256}", self._picture),
            Route("/deals", self._summaries),
            Route("/deals/{deal}", self._deal),
            Route("/deals/{deal}/report", self._report),
            Route("/deals/{deal}/bundle", self._bundle),
            Route("/deals/{deal}/turns/{turn}", self._turn),
        ]

    def _picture(self, request: Request) -> Response:
        picture = self._log.picture(request.path_params["sha256"])
        # The log keeps deck files under their hashes too.
        if picture is None or not picture.startswith(_JPEG_START):
            raise HTTPException(404, "The log has no such picture. It may have been pruned.")
        return Response(picture, media_type="image/jpeg")

    def _summaries(self, request: Request) -> Response:
        before = request.query_params.get("before")
        summaries = list_deals(self._log, number_in(before) if before else None, DEALS_A_PAGE)
        return JSONResponse({"deals": list(map(_summary_view, summaries))})

    def _deal(self, request: Request) -> Response:
        deal = load_deal(self._log, number_in(request.path_params["deal"]))
        view = {"deal": deal_view(deal.state), "book": book_view(deal.state.book)}
        return JSONResponse(view | {"players": list(deal.balances)})

    def _report(self, request: Request) -> Response:
        # Imported late, since it loads the templates, which are seldom needed.
        from faro_hw.audit.reports.page import report_html

        page = report_html(self._log, number_in(request.path_params["deal"]))
        return HTMLResponse(page, headers=PAPER_HEADERS)

    def _bundle(self, request: Request) -> Response:
        """With no name in it, unless `player` gives one or `whole` asks for them all."""
        number, asked = number_in(request.path_params["deal"]), request.query_params
        with log_segment(self._log, (number, number)) as whole, TemporaryDirectory() as folder:
            segment = whole if "whole" in asked else redacted(whole, asked.get("player"))
            export_bundle(segment, out := Path(folder, "bundle.zip"))
            return Response(out.read_bytes(), media_type="application/zip")

    def _turn(self, request: Request) -> Response:
        """The layout as that turn lit it and, for a bet `on`, its outcome plain and coppered."""
        state, turn = self._state_of(request), number_in(request.path_params["turn"])
        if not 1 <= turn <= len(turns(state.deal.cards)):
            raise InputError(f"Deal {state.deal.number} has no turn {turn} whose winner has shown.")
        on = request.query_params.get("on")
        view = {
            "cases": cases(state.deal.cards[: 2 * turn - 1]),
            "rules": {"odd_even": state.deal.rules.odd_even},
            "outcomes": turn_outcomes(state.deal.cards, turn, state.deal.rules),
            "verdicts": _verdicts(on, state, turn) if on else [],
        }
        return JSONResponse(view)

    def _state_of(self, request: Request) -> TableState:
        number, live = number_in(request.path_params["deal"]), self._table.state
        if live.deal.number == number and live.deal.counted:
            return live
        return load_deal(self._log, number).state


def _summary_view(deal: DealSummary | UnverifiedDeal) -> View:
    if isinstance(deal, UnverifiedDeal):
        return {"number": deal.number, "failed": True}
    return {
        "number": deal.number,
        "started": deal.started,
        "outcome": deal.outcome,
        "cards": len(deal.cards),
        "alerts": deal.alerts,
        "corrections": len(deal.corrections),
    }


def _verdicts(on: str, state: TableState, turn: int) -> list[View]:
    bet = parse_bet(on)
    return [
        {"on": bet.on, "copper": copper, "result": verdict.result, "reason": verdict.reason}
        for copper in ((False,) if bet.is_call else (False, True))
        for verdict in [explain(on, copper, state.deal.cards, turn, state.deal.rules)]
    ]


def number_in(text: str) -> int:
    if not text.isdecimal() or len(text) > _MAX_DIGITS:
        raise HTTPException(400, f"That takes a number of at most {_MAX_DIGITS} digits.")
    return int(text)
