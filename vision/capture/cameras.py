"""Frames from a USB camera, a Pi ribbon camera, a stream or a video file.

A file gives every frame, as fast as it is asked. A live camera is drained by its own thread and
gives only its newest frame, so that a slow reader never sees the past.
"""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Protocol

import numpy as np

from faro_common.threads import Worker
from vision.capture.feeds import Feed, open_stream
from vision.capture.orientation import orient
from vision.capture.rpicam import RpicamFeed
from vision.capture.timestamps import on_grid
from vision.capture.usb import UsbFeed
from vision.capture.video_files import decode
from vision.errors import CameraLost, VisionError
from vision.pictures import Image
from vision.settings import CameraSettings, kind_of_source

# Sensors and streams take a few seconds to give their first picture.
_FIRST_FRAME_S = 10.0


@dataclass(frozen=True, eq=False)
class Frame:
    image: Image
    index: int
    time_s: float
    """time.monotonic() at capture, or a file's own timestamp."""
    frozen: bool = False
    """A live camera repeats the last picture delivered, which says nothing about the present."""


class Camera(Protocol):
    @property
    def live(self) -> bool: ...

    @property
    def dropped(self) -> int: ...

    def frames(self) -> Iterator[Frame]: ...

    def close(self) -> None:
        """Ends `frames`. Any thread may call it, and more than once."""


def open_camera(source: str, settings: CameraSettings) -> Camera:
    camera = _open(source.strip(), settings)
    return _Oriented(camera, settings) if settings.mirror or settings.rotate else camera


def _open(source: str, settings: CameraSettings) -> Camera:
    kind = kind_of_source(source)
    if kind == "rpicam":
        return LiveCamera(RpicamFeed(settings), settings.stall_s)
    if kind == "usb":
        return LiveCamera(UsbFeed(source, settings), settings.stall_s)
    if kind == "stream":
        return LiveCamera(open_stream(source, settings), settings.stall_s)
    return VideoFile(Path(source).expanduser())


class _Oriented:
    def __init__(self, camera: Camera, settings: CameraSettings) -> None:
        self._camera, self._settings = camera, settings
        self.live = camera.live

    @property
    def dropped(self) -> int:
        return self._camera.dropped

    def frames(self) -> Iterator[Frame]:
        for frame in self._camera.frames():
            yield replace(frame, image=orient(frame.image, self._settings))

    def close(self) -> None:
        self._camera.close()


class VideoFile:
    live = False
    dropped = 0

    def __init__(self, path: Path) -> None:
        self._decoded = decode(path)
        self._lock = threading.Lock()
        self._ahead = list(islice(self._decoded, 2))
        if len(self._ahead) < 2:
            fault = (
                "is one picture, not a video. Read a picture with `faro-hw read`."
                if self._ahead
                else "holds no picture that can be decoded. Record it again."
            )
            raise VisionError(f"{path} {fault}")

    def frames(self) -> Iterator[Frame]:
        while True:
            with self._lock:
                decoded = self._ahead.pop(0) if self._ahead else next(self._decoded, None)
            if decoded is None:
                return
            yield Frame(*decoded)

    def close(self) -> None:
        with self._lock:
            self._ahead = []
            self._decoded.close()


class LiveCamera(Worker):
    live = True

    def __init__(self, feed: Feed, stall_s: float) -> None:
        # A stalled driver may hold the thread for longer. It releases the device when it can.
        super().__init__("camera", stop_within_s=1.0)
        self.dropped = 0
        self._feed = feed
        self._stall_s = stall_s
        self._changed = threading.Condition()
        self._newest: Frame | None = None
        """Timed when its picture first came, which for a repeat is before `_captured_s`."""
        self._captured_s = 0.0
        self._failure: str | None = None
        self.start()
        with self._changed:
            self._changed.wait_for(self._has_update, _FIRST_FRAME_S)
            started, failure = self._newest is not None, self._failure
        if not started:
            self.close()
            raise VisionError(failure or f"{feed.name} opened but gives no picture. {feed.remedy}")

    def frames(self) -> Iterator[Frame]:
        delivered: Image | None = None
        while True:
            with self._changed:
                self._changed.wait_for(self._has_update, self._stall_s)
                frame, self._newest, captured_s = self._newest, None, self._captured_s
            if self.stopping.is_set():
                return
            if frame is None:
                stalled = f"{self._feed.name} has given no picture for {self._stall_s:g} s."
                raise CameraLost(self._failure or f"{stalled} {self._feed.remedy}")
            if delivered is not None and _same(frame.image, delivered):
                yield replace(frame, time_s=captured_s, frozen=True)
            else:
                delivered = frame.image
                yield frame

    def close(self) -> None:
        self.stop()

    def _interrupt(self) -> None:
        with self._changed:
            self._changed.notify_all()
        self._feed.interrupt()

    def _has_update(self) -> bool:
        return self._newest is not None or self._failure is not None or self.stopping.is_set()

    def _run(self) -> None:
        try:
            self._pass_on_frames()
        except CameraLost as lost:
            with self._changed:
                self._failure = str(lost)
                self._changed.notify_all()
        finally:
            self._feed.release()

    def _pass_on_frames(self) -> None:
        fresh: Frame | None = None
        index = 0
        while not self.stopping.is_set():
            image = self._feed.read()
            now_s = on_grid(time.monotonic())
            if fresh is None or not _same(image, fresh.image):
                fresh = Frame(image, index, now_s)
            elif now_s - fresh.time_s > self._stall_s:
                raise CameraLost(
                    f"{self._feed.name} has repeated one picture for {self._stall_s:g} s. "
                    + self._feed.remedy
                )
            with self._changed:
                self.dropped += self._newest is not None
                self._newest, self._captured_s = replace(fresh, index=index), now_s
                self._changed.notify_all()
            index += 1


def _same(image: Image, other: Image) -> bool:
    # Sensor noise nearly always shows in the middle row, so the rest need seldom be compared.
    middle = len(image) // 2
    return image is other or (
        image.shape == other.shape
        and np.array_equal(image[middle], other[middle])
        and np.array_equal(image, other)
    )
