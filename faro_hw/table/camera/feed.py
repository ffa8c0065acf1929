"""The camera's thread: frames in, sightings out to the table."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from faro_hw.table import inputs
from faro_hw.table.loop import TICK_S
from vision.capture.cameras import Camera, Frame
from vision.capture.frame_rate import FrameRateMonitor
from vision.capture.timestamps import on_grid
from vision.errors import CameraLost, VisionError
from vision.pipeline import Pipeline
from vision.sightings import CameraEvent, Sighting, Usability

REOPEN_S = 1.0
STUCK_S = 20.0

_Result = TypeVar("_Result")
_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Missing:
    """In the place of a camera that has not answered yet."""

    cause: str
    live = True
    dropped = 0

    def frames(self) -> Iterator[Frame]:
        raise CameraLost(self.cause)

    def close(self) -> None:
        pass


class CameraFeed:
    """A live camera that is lost is opened again until it answers. A file plays once.

    A `wait_for_devices` feed takes a camera that is missing at the start for a lost one.
    """

    def __init__(
        self,
        open_camera: Callable[[], Camera],
        pipeline: Pipeline,
        post: Callable[[inputs.Input], None],
        *,
        paced: bool = True,
        wait_for_devices: bool = False,
    ) -> None:
        try:
            self._camera = open_camera()
        except VisionError as error:
            if not wait_for_devices:
                raise
            self._camera = _Missing(str(error))
        self._open_camera, self._pipeline = open_camera, pipeline
        self._post, self._paced = post, paced
        self._turn_at_pipeline = threading.Lock()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="pipeline", daemon=True)
        self._dropped_before = 0
        self._lost = False
        self._turn_at_device = threading.Lock()
        self._lent_for: str | None = None
        self._cause: str | None = None
        """Why cards cannot be followed, as the pictures last showed."""
        self._cause_at_table: str | None = None
        self._has_judged = False
        self._looking_since_s: float | None = None
        self.pace = FrameRateMonitor()
        self.frame: Frame | None = None
        self.tap: Callable[[Frame], None] | None = None
        self.ended = False
        """The video file has been played to its end."""

    @property
    def alive(self) -> bool:
        return self._thread.is_alive() or self.ended

    @property
    def stuck(self) -> bool:
        """The table's clock stands still with this thread, so the table cannot notice by itself."""
        since_s = self._looking_since_s
        return since_s is not None and time.monotonic() - since_s > STUCK_S

    @property
    def live(self) -> bool:
        return self._camera.live

    @property
    def dropped(self) -> int:
        return self._dropped_before + self._camera.dropped

    def start(self) -> None:
        if not isinstance(self._camera, _Missing):
            self._post(inputs.Presence("camera", True))
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._camera.close()
        if self._thread.is_alive():
            self._thread.join(timeout=5)

    def between_frames(self, work: Callable[[Pipeline], _Result]) -> _Result:
        with self._turn_at_pipeline:
            return work(self._pipeline)

    @contextmanager
    def camera_lent(self, cause: str) -> Iterator[None]:
        """The live camera is closed meanwhile, and unusable for `cause`. Then it is opened anew."""
        with self._turn_at_device:
            self._lent_for = cause
            self._camera.close()
            yield

    def _run(self) -> None:
        if not self._camera.live:
            self._play_file()
            return
        while not self._stopping.is_set():
            try:
                self._follow_live()
            except CameraLost as lost:
                self._lose(str(lost))
            except Exception as error:
                self._lose("A frame could not be read, so the camera is opened afresh.", error)
            else:
                if self._lent_for is None:
                    self._lose("The camera has stopped giving pictures.")
                elif not self._lost:
                    self._tell_cause(self.frame.time_s if self.frame else 0.0, self._lent_for)
            self._reopen()

    def _lose(self, cause: str, error: Exception | None = None) -> None:
        self._looking_since_s = None
        if not (self._lost or self._stopping.is_set()):
            _logger.warning("%s", cause, exc_info=error)
            self._lost, self.frame, self._cause_at_table = True, None, None
            self._post(inputs.Presence("camera", False))

    def _play_file(self) -> None:
        started_s = ticked_s = on_grid(time.monotonic())
        for frame in self._camera.frames():
            due_s = started_s + on_grid(frame.time_s)
            if self._paced and self._stopping.wait(due_s - time.monotonic()):
                return
            ticked_s = self._see(replace(frame, time_s=due_s), ticked_s)
        self.ended = True

    def _follow_live(self) -> None:
        ticked_s = 0.0
        for count, frame in enumerate(self._camera.frames()):
            self.pace.see(frame)
            # A camera that repeats one picture opens as well as ever, with that old picture.
            if not (self._lost and (count == 0 or frame.frozen)):
                ticked_s = self._see(frame, ticked_s)

    def _see(self, frame: Frame, ticked_s: float) -> float:
        self._looking_since_s = time.monotonic()
        with self._turn_at_pipeline:
            news = self._pipeline.see(frame)
            if self._lost:
                _logger.info("The camera answers again.")
                self._lost = False
                self._post(inputs.Presence("camera", True))
            self._tell(news, frame.time_s)
            self.frame = frame
            if tap := self.tap:
                tap(frame)
        self._looking_since_s = None
        if frame.time_s - ticked_s < TICK_S:
            return ticked_s
        self._post(inputs.Tick(frame.time_s))
        return frame.time_s

    def _tell(self, news: Sequence[CameraEvent], time_s: float) -> None:
        if self._cause_at_table != self._cause:
            self._tell_cause(time_s, self._cause)
        for seen in news:
            if isinstance(seen, Usability):
                self._cause = seen.cause
                self._tell_cause(seen.time_s, seen.cause)
                continue
            if isinstance(seen, Sighting) and not self._has_judged:
                # An alert from before a restart stands until the pictures show that it is over.
                self._tell_cause(seen.time_s, None)
            self._post(seen)

    def _tell_cause(self, time_s: float, cause: str | None) -> None:
        self._cause_at_table, self._has_judged = cause, True
        self._post(Usability(time_s, cause))

    def _reopen(self) -> None:
        self._camera.close()
        self.pace = FrameRateMonitor()
        while not self._stopping.wait(REOPEN_S):
            if not self._turn_at_device.acquire(blocking=False):
                continue
            try:
                self._lent_for = None
                camera = self._open_camera()
            except Exception as error:
                self._lose(str(error))
                continue
            else:
                self._dropped_before += self._camera.dropped
                self._camera = camera
            finally:
                self._turn_at_device.release()
            if self._stopping.is_set():
                camera.close()
            return
