"""The camera's thread: frames in, sightings out to the table."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from faro_common.threads import Worker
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
_STOP_WITHIN_S = 5.0

_Result = TypeVar("_Result")
_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _MissingCamera:
    """Stands in for a camera that has not been opened yet."""

    cause: str
    live = True
    dropped = 0

    def frames(self) -> Iterator[Frame]:
        raise CameraLost(self.cause)

    def close(self) -> None:
        pass


class CameraFeed(Worker):
    """A live camera that is lost is opened again until it answers. A file plays once.

    With `wait_for_devices`, a camera that is missing at the start is treated as lost.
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
        super().__init__("pipeline", _STOP_WITHIN_S)
        try:
            self._camera = open_camera()
        except VisionError as error:
            if not wait_for_devices:
                raise
            self._camera = _MissingCamera(str(error))
        self._open_camera, self._pipeline = open_camera, pipeline
        self._post, self._paced = post, paced
        self._pipeline_lock = threading.Lock()
        self._dropped_before = 0
        self._lost = False
        self._device_lock = threading.Lock()
        self._released_for: str | None = None
        self._cause: str | None = None
        """Why cards cannot be followed, as the pictures last showed."""
        self._posted_cause: str | None = None
        self._has_posted_cause = False
        self._busy_since_s: float | None = None
        self.pace = FrameRateMonitor()
        self.frame: Frame | None = None
        self.on_frame: Callable[[Frame], None] | None = None
        self.ended = False
        """The video file has been played to its end."""

    @property
    def alive(self) -> bool:
        return super().alive or self.ended

    @property
    def stuck(self) -> bool:
        """One frame has taken too long. The table cannot notice, since frames drive its clock."""
        since_s = self._busy_since_s
        return since_s is not None and time.monotonic() - since_s > STUCK_S

    @property
    def live(self) -> bool:
        return self._camera.live

    @property
    def dropped(self) -> int:
        return self._dropped_before + self._camera.dropped

    def start(self) -> None:
        if not isinstance(self._camera, _MissingCamera):
            self._post(inputs.Presence("camera", True))
        super().start()

    def between_frames(self, work: Callable[[Pipeline], _Result]) -> _Result:
        with self._pipeline_lock:
            return work(self._pipeline)

    @contextmanager
    def camera_released(self, cause: str) -> Iterator[None]:
        """Close the live camera, and report it unusable for `cause`. It is reopened afterwards."""
        with self._device_lock:
            self._released_for = cause
            self._camera.close()
            yield

    def _interrupt(self) -> None:
        self._camera.close()

    def _run(self) -> None:
        if not self._camera.live:
            self._play_file()
            return
        while not self.stopping.is_set():
            try:
                self._read_live()
            except CameraLost as lost:
                self._report_lost(str(lost))
            except Exception as error:
                self._report_lost(
                    "A frame could not be read, so the camera is opened afresh.", error
                )
            else:
                if self._released_for is None:
                    self._report_lost("The camera has stopped giving pictures.")
                elif not self._lost:
                    self._post_cause(self.frame.time_s if self.frame else 0.0, self._released_for)
            self._reopen()

    def _report_lost(self, cause: str, error: Exception | None = None) -> None:
        self._busy_since_s = None
        if not (self._lost or self.stopping.is_set()):
            _logger.warning("%s", cause, exc_info=error)
            self._lost, self.frame, self._posted_cause = True, None, None
            self._post(inputs.Presence("camera", False))

    def _play_file(self) -> None:
        started_s = ticked_s = on_grid(time.monotonic())
        for frame in self._camera.frames():
            due_s = started_s + on_grid(frame.time_s)
            if self._paced and self.stopping.wait(due_s - time.monotonic()):
                return
            ticked_s = self._process(replace(frame, time_s=due_s), ticked_s)
        self.ended = True

    def _read_live(self) -> None:
        ticked_s = 0.0
        for count, frame in enumerate(self._camera.frames()):
            self.pace.see(frame)
            # A frozen camera reopens without error, and gives its old picture first.
            if not (self._lost and (count == 0 or frame.frozen)):
                ticked_s = self._process(frame, ticked_s)

    def _process(self, frame: Frame, ticked_s: float) -> float:
        self._busy_since_s = time.monotonic()
        with self._pipeline_lock:
            events = self._pipeline.see(frame)
            if self._lost:
                _logger.info("The camera answers again.")
                self._lost = False
                self._post(inputs.Presence("camera", True))
            self._post_events(events, frame.time_s)
            self.frame = frame
            if on_frame := self.on_frame:
                on_frame(frame)
        self._busy_since_s = None
        if frame.time_s - ticked_s < TICK_S:
            return ticked_s
        self._post(inputs.Tick(frame.time_s))
        return frame.time_s

    def _post_events(self, events: Sequence[CameraEvent], time_s: float) -> None:
        if self._posted_cause != self._cause:
            self._post_cause(time_s, self._cause)
        for event in events:
            if isinstance(event, Usability):
                self._cause = event.cause
                self._post_cause(event.time_s, event.cause)
                continue
            if isinstance(event, Sighting) and not self._has_posted_cause:
                # An alert from before a restart stays open until a sighting clears it.
                self._post_cause(event.time_s, None)
            self._post(event)

    def _post_cause(self, time_s: float, cause: str | None) -> None:
        self._posted_cause, self._has_posted_cause = cause, True
        self._post(Usability(time_s, cause))

    def _reopen(self) -> None:
        self._camera.close()
        self.pace = FrameRateMonitor()
        while not self.stopping.wait(REOPEN_S):
            if not self._device_lock.acquire(blocking=False):
                continue
            try:
                self._released_for = None
                camera = self._open_camera()
            except Exception as error:
                self._report_lost(str(error))
                continue
            else:
                self._dropped_before += self._camera.dropped
                self._camera = camera
            finally:
                self._device_lock.release()
            if self.stopping.is_set():
                camera.close()
            return
