"""The camera's thread, over the real live camera and a sensor that the test works."""

import threading
from contextlib import contextmanager
from itertools import count

import numpy as np
import pytest

from faro_hw.table import camera_feed
from faro_hw.table.camera_feed import CameraFeed
from faro_hw.table.inputs import Presence
from tests.support import wait_for
from vision.capture.cameras import LiveCamera
from vision.errors import CameraLost, VisionError
from vision.sightings import MotionStarted

FOUND, LOST = Presence("camera", True), Presence("camera", False)


class Sensor:
    name, remedy = "The camera", "Plug it in."

    def __init__(self):
        self.fault = None
        self.refusal = VisionError("It cannot be opened.")
        self.openings = 0
        self._noise = count()

    def open(self):
        self.openings += 1
        if self.fault == "unplugged":
            raise self.refusal
        return LiveCamera(self, stall_s=0.05 if self.fault else 1)

    def read(self):
        threading.Event().wait(0.005)
        if self.fault == "unplugged":
            raise CameraLost("It was unplugged.")
        return np.full((2, 2, 3), 0 if self.fault else next(self._noise) % 255 + 1, np.uint8)

    def interrupt(self):
        pass

    release = interrupt


class Watcher:
    """Every frame is news, unless `trouble` raises or hangs."""

    def __init__(self):
        self.trouble = lambda: None

    def see(self, frame):
        self.trouble()
        return [MotionStarted(frame.time_s, frame.index)]


@pytest.fixture(autouse=True)
def hurry(monkeypatch):
    monkeypatch.setattr(camera_feed, "REOPEN_S", 0.01)


@contextmanager
def following(sensor, watcher):
    posted = []
    feed = CameraFeed(sensor.open, watcher, posted.append)
    feed.start()
    try:
        wait_for(lambda: feed.frame)
        yield feed, posted
    finally:
        feed.stop()


def since_lost(posted):
    return posted[posted.index(LOST) :]


def await_reopenings(sensor):
    before = sensor.openings
    wait_for(lambda: sensor.openings > before + 2)


@pytest.mark.parametrize("fault", ["unplugged", "repeating"])
def test_a_camera_is_lost_once_and_says_nothing_until_it_really_works(fault, caplog):
    sensor = Sensor()
    with following(sensor, Watcher()) as (feed, posted):
        sensor.fault = fault
        await_reopenings(sensor)
        assert (since_lost(posted), feed.frame, len(caplog.records)) == ([LOST], None, 1)
        sensor.fault = None
        wait_for(lambda: feed.frame)
    assert since_lost(posted)[1] == FOUND
    assert isinstance(since_lost(posted)[2], MotionStarted)


def test_any_error_in_opening_is_waited_out():
    sensor = Sensor()
    with following(sensor, Watcher()) as (feed, posted):
        sensor.refusal, sensor.fault = OSError("Too many open files"), "unplugged"
        await_reopenings(sensor)
        sensor.fault = None
        wait_for(lambda: FOUND in since_lost(posted))
        assert feed.alive


def test_a_watcher_that_fails_on_every_frame_is_one_lost_camera(caplog):
    sensor, watcher = Sensor(), Watcher()
    with following(sensor, watcher) as (feed, posted):
        watcher.trouble = lambda: 1 / 0
        await_reopenings(sensor)
        assert since_lost(posted) == [LOST]
        assert caplog.text.count("ZeroDivisionError") == 1
        assert feed.alive


def test_a_watcher_that_hangs_is_stuck(monkeypatch):
    watcher, freed = Watcher(), threading.Event()
    with following(Sensor(), watcher) as (feed, _):
        assert not feed.stuck
        monkeypatch.setattr(camera_feed, "STUCK_S", 0.1)
        watcher.trouble = freed.wait
        wait_for(lambda: feed.stuck)
        freed.set()
        wait_for(lambda: not feed.stuck)


def test_stopping_is_not_a_lost_camera():
    with following(Sensor(), Watcher()) as (feed, posted):
        pass
    assert (feed.alive, LOST in posted) == (False, False)
