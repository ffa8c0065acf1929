"""Frames from a USB camera, a Pi ribbon camera, a stream or a video file.

A file gives every frame, as fast as it is asked. A live camera is drained by its own thread and
gives only its newest frame, so that a slow reader never sees the past.
"""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from vision.capture.feeds import Feed, RpicamFeed, open_file, open_stream, open_usb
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
    """A live camera sent the same picture again, so it says nothing about the present."""


class Camera(Protocol):
    @property
    def live(self) -> bool: ...

    @property
    def dropped(self) -> int: ...

    def frames(self) -> Iterator[Frame]: ...

    def close(self) -> None:
        """Ends `frames`. Any thread may call it, and more than once."""


def open_camera(source: str, settings: CameraSettings) -> Camera:
    source = source.strip()
    kind = kind_of_source(source)
    if kind == "rpicam":
        return LiveCamera(RpicamFeed(settings), settings.stall_s)
    if kind == "usb":
        return LiveCamera(open_usb(source, settings), settings.stall_s)
    if kind == "stream":
        return LiveCamera(open_stream(source, settings), settings.stall_s)
    return VideoFile(Path(source).expanduser())


class VideoFile:
    live = False
    dropped = 0

    def __init__(self, path: Path) -> None:
        self._capture = open_file(path)
        self._lock = threading.Lock()
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        self._period_s = 1 / fps if fps > 0 else 1 / 30
        self._next = self._read(None)
        self._after = self._next and self._read(self._next)
        if self._after is None:
            fault = (
                "is one picture, not a video. Read a picture with `faro-hw read`."
                if self._next
                else "holds no picture that can be decoded. Record it again."
            )
            self.close()
            raise VisionError(f"{path} {fault}")

    def frames(self) -> Iterator[Frame]:
        while (frame := self._next) is not None:
            self._next, self._after = self._after or self._read(frame), None
            yield frame

    def close(self) -> None:
        with self._lock:
            self._capture.release()
            self._next = self._after = None

    def _read(self, before: Frame | None) -> Frame | None:
        with self._lock:
            found, image = self._capture.read()
            time_s = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if not found:
            return None
        if before is None:
            return Frame(image, 0, max(time_s, 0.0))
        # A raw stream saved to a file has no timestamps.
        if time_s <= before.time_s:
            time_s = before.time_s + self._period_s
        return Frame(image, before.index + 1, time_s)


class LiveCamera:
    live = True

    def __init__(self, feed: Feed, stall_s: float) -> None:
        self.dropped = 0
        self._feed = feed
        self._stall_s = stall_s
        self._changed = threading.Condition()
        self._newest: Frame | None = None
        self._failure: str | None = None
        self._closed = False
        self._thread = threading.Thread(target=self._drain, name="camera", daemon=True)
        self._thread.start()
        with self._changed:
            self._changed.wait_for(self._has_news, _FIRST_FRAME_S)
            started, failure = self._newest is not None, self._failure
        if not started:
            self.close()
            raise VisionError(failure or f"{feed.name} opened but gives no picture. {feed.remedy}")

    def frames(self) -> Iterator[Frame]:
        while True:
            with self._changed:
                self._changed.wait_for(self._has_news, self._stall_s)
                frame, self._newest = self._newest, None
            if self._closed:
                return
            if frame is None:
                stalled = f"{self._feed.name} has given no picture for {self._stall_s:g} s."
                raise CameraLost(self._failure or f"{stalled} {self._feed.remedy}")
            yield frame

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._feed.interrupt()
        # A stalled driver may hold the thread for longer. It releases the device when it can.
        self._thread.join(timeout=1.0)

    def _has_news(self) -> bool:
        return self._newest is not None or self._failure is not None or self._closed

    def _drain(self) -> None:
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
        while not self._closed:
            image = self._feed.read()
            now_s = time.monotonic()
            frame = Frame(image, index, now_s, fresh is not None and _same(image, fresh.image))
            if fresh is None or not frame.frozen:
                fresh = frame
            elif now_s - fresh.time_s > self._stall_s:
                raise CameraLost(
                    f"{self._feed.name} has repeated one picture for {self._stall_s:g} s. "
                    + self._feed.remedy
                )
            with self._changed:
                self.dropped += self._newest is not None
                self._newest = frame
                self._changed.notify_all()
            index += 1


def _same(image: Image, other: Image) -> bool:
    # Sensor noise nearly always shows in the middle row, which spares comparing the rest.
    middle = len(image) // 2
    return (
        image.shape == other.shape
        and np.array_equal(image[middle], other[middle])
        and np.array_equal(image, other)
    )
