"""The routes that read evenings: the list behind the chart, and each one's slip."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from faro_hw.audit.evenings.reading import LoggedEvening, evenings_in
from faro_hw.audit.evenings.totals import evening_json, totals_json
from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.log.segment import log_segment
from faro_hw.web.console.deals import PAPER_HEADERS, number_in

EVENINGS_A_PAGE = 31


class EveningRoutes:
    """An evening is named by the number of its first record. The endpoints block."""

    def __init__(self, log: LogReader) -> None:
        self._log = log
        self.routes = [Route("/evenings", self._list), Route("/evenings/{first}/slip", self._slip)]

    def _list(self, request: Request) -> Response:
        evenings = self._read()
        if before := request.query_params.get("before"):
            evenings = [each for each in evenings if each.first < number_in(before)]
        page = evenings[-EVENINGS_A_PAGE:]
        view = {
            "evenings": [evening_json(each) | {"first": each.first} for each in page],
            "total": next(iter(totals_json(page, None)), None),
            "dealers": totals_json(page, "dealer"),
            "has_older": len(evenings) > len(page),
        }
        return JSONResponse(view)

    def _slip(self, request: Request) -> Response:
        # Imported late, since it loads the templates, which are seldom needed.
        from faro_hw.audit.reports.slip import slip_html

        evenings, first = self._read(), request.path_params["first"]
        found = [each for each in evenings if first in ("latest", str(each.first))]
        if not found:
            raise HTTPException(404, "There is no such evening.")
        return HTMLResponse(slip_html(found[-1]), headers=PAPER_HEADERS)

    def _read(self) -> list[LoggedEvening]:
        with log_segment(self._log) as segment:
            return evenings_in(segment)
