"""The table's own web server, with the display's relay, as one part."""

from collections.abc import Sequence

from starlette.routing import BaseRoute

from faro_hw.web.display.relay import Display
from faro_hw.web.server import WebServer
from faro_hw.web.settings import WebSettings


class Pages:
    def __init__(
        self, settings: WebSettings, display: Display, routes: Sequence[BaseRoute] = ()
    ) -> None:
        self._display = display
        self._server = WebServer(settings, [*display.routes, *routes])

    @property
    def url(self) -> str:
        return self._server.url

    @property
    def alive(self) -> bool:
        return self._server.alive and self._display.alive

    def start(self) -> None:
        self._server.start()
        self._display.start()

    def stop(self) -> None:
        self._display.stop()
        self._server.stop()
