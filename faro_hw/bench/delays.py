"""How long a card takes to reach a subscriber and the lamps, at the camera's own pace."""

import json
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from faro_hw.bench.harness import DrawnDeal, scratch_settings, supervise_until
from faro_hw.casekeep.settings import CaseKeepSettings
from faro_hw.mqtt.subscriber import Subscriber
from faro_hw.service.app import Devices, Service
from faro_hw.sim.dealer import PlayedCamera
from faro_hw.sim.lamps import MockLamps
from vision.capture.cameras import Frame, VideoFile

_LAMP_POLL_S = 0.002


@dataclass(frozen=True)
class Spread:
    median_ms: float
    p99_ms: float

    @classmethod
    def of(cls, times_s: Sequence[float]) -> Self:
        return cls(*(1000 * np.percentile(times_s or [0], [50, 99])).round(1).tolist())


@dataclass(frozen=True)
class Delays:
    """The soda is left out, since it is published only at the first pull."""

    cards: int
    settled_to_subscriber: Spread
    clear_to_subscriber: Spread
    clear_to_lamps: Spread


class _StampingCamera(PlayedCamera):
    def __init__(self, video: VideoFile) -> None:
        super().__init__(frame.image for frame in video.frames())
        self.times_s: list[float] = []
        self.played = threading.Event()

    def frames(self) -> Iterator[Frame]:
        for frame in super().frames():
            self.times_s.append(frame.time_s)
            yield frame
        self.played.set()
        self._closed.wait()


def time_delays(deal: DrawnDeal, disk: Path, rounds: int) -> Delays:
    settled, clear = [], []
    for _ in range(rounds):
        heard, frame_times_s = _hear_cards(deal, disk)
        for position, frame, heard_s in heard:
            settled.append(heard_s - frame_times_s[frame])
            clear.append(heard_s - frame_times_s[deal.clear_from_frame[position - 1]])
    # Mock pins are slow Python, so they get a run of their own.
    lamps = _time_lamps(deal, disk)
    return Delays(len(settled), Spread.of(settled), Spread.of(clear), Spread.of(lamps))


def _hear_cards(deal: DrawnDeal, disk: Path) -> tuple[list[tuple[int, int, float]], list[float]]:
    heard = []

    def on_message(_table: str, leaf: str, payload: bytes) -> None:
        now_s = time.monotonic()
        if leaf == "event" and (event := json.loads(payload)).get("role") not in (None, "soda"):
            heard.append((event["position"], event["frame"], now_s))

    with ExitStack() as running:
        camera = _StampingCamera(running.enter_context(closing(VideoFile(deal.video))))
        settings = running.enter_context(scratch_settings(deal.video, deal.deck, disk))
        service = running.enter_context(Service(settings, Devices(lambda *_: camera)))
        subscriber = Subscriber(settings.mqtt, service.broker_url, None, on_message, lambda _: None)
        subscriber.start()
        running.callback(subscriber.stop)
        supervise_until(service, camera.played.is_set)
    return heard, camera.times_s


def _time_lamps(deal: DrawnDeal, disk: Path) -> list[float]:
    keep = CaseKeepSettings(lamps=True)
    lit_at_s: dict[int, float] = {}
    with ExitStack() as running:
        camera = _StampingCamera(running.enter_context(closing(VideoFile(deal.video))))
        settings = running.enter_context(scratch_settings(deal.video, deal.deck, disk))
        pins = running.enter_context(MockLamps(keep))
        devices = Devices(lambda *_: camera, lambda: pins.factory)
        running.enter_context(Service(settings.model_copy(update={"case_keep": keep}), devices))
        frames_seen = 0
        while not camera.played.wait(_LAMP_POLL_S):
            if pins.frames != frames_seen:
                frames_seen, now_s = pins.frames, time.monotonic()
                lit = sum(light != "case" for wire in pins.lights().values() for light in wire)
                lit_at_s.setdefault(lit, now_s)
    clear_s = [camera.times_s[frame] for frame in deal.clear_from_frame]
    return [at_s - clear_s[lit - 1] for lit, at_s in lit_at_s.items() if lit > 1]
