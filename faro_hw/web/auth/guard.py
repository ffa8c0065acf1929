"""What every request to the console passes before it is answered.

A page of another site is kept out three ways: the cookie is SameSite=Strict; a request that a
browser marks as coming from elsewhere is refused; and a body must be JSON, which no form can send.
"""

import hashlib
from collections.abc import Awaitable, Callable
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from faro_common.errors import InputError
from faro_hw.records.format.values import Frozen
from faro_hw.web.auth.operators import Account
from faro_hw.web.auth.sessions import SESSION_S, SignIn
from vision.errors import VisionError

Method = Literal["GET", "POST"]
Answer = Response | dict[str, object]
Handler = Callable[[Request], Awaitable[Answer]]
Body = TypeVar("Body", bound=BaseModel)
ShortText = Annotated[str, Field(max_length=200)]

_ROOT = "/console"


class Credentials(Frozen):
    name: ShortText
    pin: ShortText = Field(repr=False)


class Guard:
    def __init__(self, sign_in: SignIn, table_name: str) -> None:
        self._sign_in = sign_in
        # A browser shares cookies between the ports of a host, where two tables may run.
        self._cookie = f"faro-{hashlib.sha256(table_name.encode()).hexdigest()[:8]}"

    def open_route(self, method: Method, path: str, handler: Handler) -> Route:
        """A route that needs no sign-in. A refusal is answered as {"error": words}."""

        async def endpoint(request: Request) -> Response:
            response = await _answered(request, handler)
            response.headers["Cache-Control"] = "no-store"
            return response

        return Route(f"{_ROOT}/api/{path}", endpoint, methods=[method])

    def route(self, method: Method, path: str, handler: Handler) -> Route:
        async def once_signed_in(request: Request) -> Answer:
            self.require_account(request)
            return await handler(request)

        return self.open_route(method, path, once_signed_in)

    def account(self, request: Request) -> Account | None:
        return self._sign_in.account(request.cookies.get(self._cookie, ""))

    def require_account(self, request: Request) -> Account:
        account = self.account(request)
        if account is None:
            raise HTTPException(401, "Sign in first.")
        return account

    async def check(self, request: Request, credentials: Credentials) -> Account:
        device = request.client.host if request.client else ""
        return await self._sign_in.check(credentials.name, credentials.pin, device)

    async def sign_in(self, request: Request) -> Response:
        account = await self.check(request, await read_body(request, Credentials))
        response = JSONResponse({})
        token = self._sign_in.open(account)
        response.set_cookie(
            self._cookie, token, max_age=SESSION_S, path=_ROOT, httponly=True, samesite="strict"
        )
        return response

    async def sign_out(self, request: Request) -> Response:
        self._sign_in.close(request.cookies.get(self._cookie, ""))
        response = JSONResponse({})
        response.delete_cookie(self._cookie, path=_ROOT)
        return response


def in_thread(handler: Callable[[Request], Answer]) -> Handler:
    """For a handler that blocks, and would hold up every display."""
    return lambda request: run_in_threadpool(handler, request)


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


async def _answered(request: Request, handler: Handler) -> Response:
    try:
        _require_own_page(request)
        answer = await handler(request)
    except HTTPException as refusal:
        return JSONResponse({"error": refusal.detail}, refusal.status_code, refusal.headers)
    except (InputError, VisionError) as refusal:
        return JSONResponse({"error": str(refusal)}, 422)
    return answer if isinstance(answer, Response) else JSONResponse(answer)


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
