"""The routes of the set-up view. Each waits for the camera's thread, so none runs on the loop."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import asdict
from typing import Annotated, Literal, assert_never

from pydantic import Field, RootModel
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from faro_common.models import Frozen
from faro_hw.records.format.commands import TypedCard
from faro_hw.records.format.values import Operator
from faro_hw.table.camera.setup import CameraSetup
from faro_hw.web.auth.guard import Guard, ShortText, read_body
from faro_hw.web.console.views import View
from vision.settings import Corners

ChangesBy = Callable[[Operator], AbstractContextManager[None]]
"""Whatever changes inside it is logged in that operator's name."""


class _SetCorners(Frozen):
    do: Literal["set_corners"]
    corners: Corners | None


class _ChoosePack(Frozen):
    do: Literal["choose_pack"]
    name: ShortText | None


class _RemovePack(Frozen):
    do: Literal["remove_pack"]
    name: ShortText


class _Enroll(Frozen):
    do: Literal["enroll"]
    name: ShortText
    shuffled: bool = False


class _NameDoubt(Frozen):
    do: Literal["name_doubt"]
    place: int
    card: TypedCard | None


class _Step(Frozen):
    do: Literal["take_back", "finish", "cancel", "meter", "forget_metering"]


_Change = _SetCorners | _ChoosePack | _RemovePack | _Enroll | _NameDoubt | _Step
_Body = RootModel[Annotated[_Change, Field(discriminator="do")]]


class SetupRoutes:
    def __init__(self, setup: CameraSetup | None, guard: Guard, changes_by: ChangesBy) -> None:
        self._setup, self._guard, self._changes_by = setup, guard, changes_by
        self.routes = [
            Route("/setup", self._status),
            Route("/setup/picture", self._picture),
            Route("/setup/doubts/{place}", self._doubted_face),
            Route("/setup/changes", self._change, methods=["POST"]),
        ]

    def _require_camera(self) -> CameraSetup:
        if self._setup is None:
            raise HTTPException(404, "This table has no camera.")
        return self._setup

    def _status(self, request: Request) -> Response:
        return JSONResponse(_setup_view(self._setup) if self._setup else {"camera": None})

    def _picture(self, request: Request) -> Response:
        return Response(self._require_camera().picture(), media_type="image/jpeg")

    def _doubted_face(self, request: Request) -> Response:
        progress = self._require_camera().progress()
        for doubt in progress.doubts if progress else ():
            if str(doubt.place) == request.path_params["place"]:
                return Response(doubt.picture, media_type="image/jpeg")
        raise HTTPException(404, "That face is not in doubt.")

    async def _change(self, request: Request) -> Response:
        change = (await read_body(request, _Body)).root
        setup, operator = self._require_camera(), self._guard.require_account(request).operator

        def apply() -> View:
            with self._changes_by(operator):
                return _apply(setup, change)

        return JSONResponse(await run_in_threadpool(apply))


def _apply(setup: CameraSetup, change: _Change) -> View:
    match change:
        case _SetCorners():
            setup.set_corners(change.corners)
        case _ChoosePack():
            setup.choose_pack(change.name)
        case _RemovePack():
            setup.remove_pack(change.name)
        case _Enroll():
            setup.start_enrolling(change.name, shuffled=change.shuffled)
        case _NameDoubt():
            setup.name_doubt(change.place, change.card)
        case _Step(do="take_back"):
            setup.take_back()
        case _Step(do="cancel"):
            setup.cancel_enrolling()
        case _Step(do="meter"):
            setup.meter()
        case _Step(do="forget_metering"):
            setup.forget_metering()
        case _Step():
            return {"missing": setup.finish_enrolling().missing}
        case _:
            assert_never(change)
    return {}


def _setup_view(setup: CameraSetup) -> View:
    progress, metered = setup.progress(), setup.metered()
    return {
        "camera": asdict(setup.status()),
        "metering": metered and {"fixed": bool(metered.fixed()), "words": metered.summary()},
        "packs": setup.packs.names(),
        "in_use": setup.pack_in_use,
        "enrolling": progress and asdict(progress) | {"doubts": [d.place for d in progress.doubts]},
    }
