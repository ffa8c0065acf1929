"""The camera's thread, over the real live camera and a sensor that the test controls."""

import threading
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from faro_hw.table.camera import feed as camera_feed
from faro_hw.table.camera.feed import CameraFeed
from faro_hw.table.inputs import Presence, Tick
from tests.support import wait_for
from vision.capture.cameras import Frame, LiveCamera
from vision.errors import CameraLost, VisionError
from vision.sightings import MotionStarted, Sighting, Transition, Usability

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


class Pipeline:
    """Every frame gives an event, unless `fault` raises or hangs."""

    def __init__(self):
        self.fault = lambda: None
        self.events = []

    def see(self, frame):
        self.fault()
        events, self.events = self.events, []
        return [*events, MotionStarted(frame.time_s, frame.index)]


@pytest.fixture(autouse=True)
def quick_reopening(monkeypatch):
    monkeypatch.setattr(camera_feed, "REOPEN_S", 0.01)


@contextmanager
def running_feed(sensor, pipeline):
    posted = []
    feed = CameraFeed(sensor.open, pipeline, posted.append)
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
def test_a_camera_is_lost_once_and_posts_nothing_until_it_really_works(fault, caplog):
    sensor = Sensor()
    with running_feed(sensor, Pipeline()) as (feed, posted):
        sensor.fault = fault
        await_reopenings(sensor)
        assert (since_lost(posted), feed.frame, len(caplog.records)) == ([LOST], None, 1)
        sensor.fault = None
        wait_for(lambda: feed.frame)
    assert since_lost(posted)[1] == FOUND
    assert isinstance(since_lost(posted)[2], MotionStarted)


def test_opening_is_retried_after_any_error():
    sensor = Sensor()
    with running_feed(sensor, Pipeline()) as (feed, posted):
        sensor.refusal, sensor.fault = OSError("Too many open files"), "unplugged"
        await_reopenings(sensor)
        sensor.fault = None
        wait_for(lambda: FOUND in since_lost(posted))
        assert feed.alive


def test_a_pipeline_that_fails_on_every_frame_is_one_lost_camera(caplog):
    sensor, pipeline = Sensor(), Pipeline()
    with running_feed(sensor, pipeline) as (feed, posted):
        pipeline.fault = lambda: 1 / 0
        await_reopenings(sensor)
        assert since_lost(posted) == [LOST]
        assert caplog.text.count("ZeroDivisionError") == 1
        assert feed.alive


def test_a_pipeline_that_hangs_is_stuck(monkeypatch):
    pipeline, freed = Pipeline(), threading.Event()
    with running_feed(Sensor(), pipeline) as (feed, _):
        assert not feed.stuck
        monkeypatch.setattr(camera_feed, "STUCK_S", 0.1)
        pipeline.fault = freed.wait
        wait_for(lambda: feed.stuck)
        freed.set()
        wait_for(lambda: not feed.stuck)


def test_stopping_is_not_a_lost_camera():
    with running_feed(Sensor(), Pipeline()) as (feed, posted):
        pass
    assert (feed.alive, LOST in posted) == (False, False)


def causes(posted):
    return [seen.cause for seen in posted if isinstance(seen, Usability)]


def test_an_open_cause_is_posted_again_when_a_lost_camera_is_back():
    sensor, pipeline = Sensor(), Pipeline()
    pipeline.events = [Usability(0, "It is dark.")]
    with running_feed(sensor, pipeline) as (_, posted):
        sensor.fault = "unplugged"
        await_reopenings(sensor)
        sensor.fault = None
        wait_for(lambda: causes(since_lost(posted)))
    assert causes(posted) == ["It is dark."] * 2


@pytest.mark.parametrize("cause", [None, "It is dark."])
def test_the_first_sighting_ends_an_alert_from_before_the_restart_unless_it_still_holds(cause):
    pipeline = Pipeline()
    found = Sighting("empty", None, 0, 0, 0, b"", Transition.FOUND)
    pipeline.events = [Usability(0, cause), found] if cause else [found]
    with running_feed(Sensor(), pipeline) as (_, posted):
        assert causes(posted) == [cause]


@pytest.mark.parametrize("fault", [None, "unplugged"])
def test_a_released_camera_is_unusable_and_is_lost_only_if_it_does_not_come_back(fault):
    sensor = Sensor()
    with running_feed(sensor, Pipeline()) as (feed, posted):
        with feed.camera_released("It is being metered."):
            wait_for(lambda: causes(posted))
            threading.Event().wait(0.1)
            assert sensor.openings == 1
            sensor.fault = fault
        wait_for(lambda: LOST in posted or causes(posted) == ["It is being metered.", None])
    assert (LOST in posted) == bool(fault)


def test_a_files_durations_are_the_same_whenever_it_starts(monkeypatch):
    def play(uptime_s):
        frames = (Frame(None, index, index / 30) for index in range(300))
        file = SimpleNamespace(live=False, frames=lambda: frames, close=lambda: None)
        monkeypatch.setattr(camera_feed, "time", SimpleNamespace(monotonic=lambda: uptime_s))
        posted = []
        feed = CameraFeed(lambda: file, Pipeline(), posted.append, paced=False)
        feed.start()
        wait_for(lambda: feed.ended)
        times_s = [p.camera_time_s if isinstance(p, Tick) else p.time_s for p in posted[1:]]
        return [time_s - times_s[0] for time_s in times_s]

    first, *others = map(play, (7.3, 4093.123456789, 31_536_000.1))
    assert len(first) > 300
    assert others == [first, first]
