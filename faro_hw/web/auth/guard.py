"""What every request to the console passes before it is answered.

A page of another site is kept out three ways: the cookie is SameSite=Strict; a request that a
browser marks as coming from elsewhere is refused; and a body must be JSON, which no form can send.
"""

import hashlib
from collections.abc import Callable, Sequence
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from faro_common.errors import InputError
from faro_common.models import Frozen
from faro_hw.web.auth.operators import Account
from faro_hw.web.auth.sessions import SESSION_S, Sessions
from faro_hw.web.server import with_headers

Body = TypeVar("Body", bound=BaseModel)
ShortText = Annotated[str, Field(max_length=200)]

_ROOT = "/console"


class Credentials(Frozen):
    name: ShortText
    pin: ShortText = Field(repr=False)


class Guard:
    def __init__(self, sessions: Sessions, table_name: str) -> None:
        self._sessions = sessions
        # A browser shares cookies between the ports of a host, where two tables may run.
        self._cookie = f"faro-{hashlib.sha256(table_name.encode()).hexdigest()[:8]}"

    def api(self, public: Sequence[Route], private: Sequence[Route]) -> Mount:
        """Any path that is not public needs a sign-in. A refusal is sent as {"error": words}."""
        signed_in = Mount("", routes=private, middleware=[Middleware(_check, self.require_account)])
        routes = [*public, signed_in]
        app = Starlette(
            routes=[Mount("", routes=routes, middleware=[Middleware(_check, _require_own_page)])],
            exception_handlers=dict.fromkeys((HTTPException, InputError), _refusal),
        )
        no_store = Middleware(with_headers, {"Cache-Control": "no-store"})
        return Mount(f"{_ROOT}/api", app, middleware=[no_store])

    def account(self, request: Request) -> Account | None:
        return self._sessions.account(request.cookies.get(self._cookie, ""))

    def require_account(self, request: Request) -> Account:
        account = self.account(request)
        if account is None:
            raise HTTPException(401, "Sign in first.")
        return account

    async def check(self, request: Request, credentials: Credentials) -> Account:
        return await self._sessions.check(credentials.name, credentials.pin, _device(request))

    async def sign_in(self, request: Request) -> Response:
        account = await self.check(request, await read_body(request, Credentials))
        response = JSONResponse({})
        self._sessions.close(request.cookies.get(self._cookie, ""))
        token = self._sessions.open(account, _device(request))
        response.set_cookie(
            self._cookie, token, max_age=SESSION_S, path=_ROOT, httponly=True, samesite="strict"
        )
        return response

    async def sign_out(self, request: Request) -> Response:
        self._sessions.close(request.cookies.get(self._cookie, ""))
        response = JSONResponse({})
        response.delete_cookie(self._cookie, path=_ROOT)
        return response


async def read_body(request: Request, model: type[Body]) -> Body:
    try:
        return model.model_validate_json(await request.body())
    except ValidationError as error:
        # The error's own text quotes the input, which may hold a PIN.
        problem = error.errors()[0]
        if isinstance(cause := problem.get("ctx", {}).get("error"), InputError):
            raise cause from None
        place = ".".join(map(str, problem["loc"])) or "the request"
        raise HTTPException(400, f"{place}: {problem['msg']}.") from None


def _device(request: Request) -> str:
    return request.client.host if request.client else ""


def _check(app: ASGIApp, require: Callable[[Request], object]) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        require(Request(scope))
        await app(scope, receive, send)

    return serve


async def _refusal(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": str(error)}, 422)


def _require_own_page(request: Request) -> None:
    headers = request.headers
    # Browsers send Sec-Fetch-Site only to https and to this machine, but Origin with every POST.
    from_elsewhere = headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
    origin = headers.get("origin")
    if from_elsewhere or (origin and origin.partition("://")[2] != headers.get("host")):
        raise HTTPException(403, "The console takes requests only from its own page.")
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    if request.method == "POST" and media_type != "application/json":
        raise HTTPException(415, "The console takes only JSON.")
