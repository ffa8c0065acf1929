"""The routes of the set-up view. Each waits for a turn at the camera, so none runs on the loop."""

from dataclasses import asdict
from typing import Annotated, Literal, assert_never

from pydantic import Field, RootModel
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from faro_hw.records.format.commands import TypedCard
from faro_hw.records.format.values import Frozen
from faro_hw.table.camera.setup import CameraSetup, Progress
from faro_hw.web.auth.guard import Answer, Guard, ShortText, in_thread, read_body
from faro_hw.web.console.views import View
from vision.settings import Corners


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


class Setup:
    def __init__(self, workbench: CameraSetup | None) -> None:
        self._workbench = workbench

    def routes(self, guard: Guard) -> list[Route]:
        return [
            guard.route("GET", "setup", in_thread(self._status)),
            guard.route("GET", "setup/picture", in_thread(self._picture)),
            guard.route("GET", "setup/doubts/{place}", in_thread(self._doubted_face)),
            guard.route("POST", "setup/changes", self._change),
        ]

    @property
    def _bench(self) -> CameraSetup:
        if self._workbench is None:
            raise HTTPException(404, "This table has no camera.")
        return self._workbench

    def _status(self, request: Request) -> Answer:
        bench = self._workbench
        if bench is None:
            return {"camera": None}
        progress, metered = bench.progress(), bench.metered()
        return {
            "camera": asdict(bench.sight()),
            "metering": metered and {"fixed": bool(metered.fixed()), "words": metered.summary()},
            "packs": bench.packs.names(),
            "in_use": bench.pack_in_use,
            "enrolling": progress and _progress_view(progress),
        }

    def _picture(self, request: Request) -> Answer:
        return Response(self._bench.picture(), media_type="image/jpeg")

    def _doubted_face(self, request: Request) -> Answer:
        progress = self._bench.progress()
        for doubt in progress.doubts if progress else ():
            if str(doubt.place) == request.path_params["place"]:
                return Response(doubt.picture, media_type="image/jpeg")
        raise HTTPException(404, "That face is not in doubt.")

    async def _change(self, request: Request) -> Answer:
        change = (await read_body(request, _Body)).root
        return await run_in_threadpool(_make, self._bench, change)


def _make(bench: CameraSetup, change: _Change) -> View:
    match change:
        case _SetCorners():
            bench.set_corners(change.corners)
        case _ChoosePack():
            bench.choose_pack(change.name)
        case _RemovePack():
            bench.remove_pack(change.name)
        case _Enroll():
            bench.start_enrolling(change.name, shuffled=change.shuffled)
        case _NameDoubt():
            bench.name_doubt(change.place, change.card)
        case _Step(do="take_back"):
            bench.take_back()
        case _Step(do="cancel"):
            bench.cancel_enrolling()
        case _Step(do="meter"):
            bench.meter()
        case _Step(do="forget_metering"):
            bench.forget_metering()
        case _Step():
            return {"missing": bench.finish_enrolling().missing}
        case _:
            assert_never(change)
    return {}


def _progress_view(progress: Progress) -> View:
    return asdict(progress) | {"doubts": [doubt.place for doubt in progress.doubts]}
