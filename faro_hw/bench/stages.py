"""Processor time for each stage of following a video, with start-up left out."""

import resource
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from faro_hw.bench.harness import scratch_settings, supervise_until
from faro_hw.service.app import Devices, Service
from vision.capture.cameras import Frame, VideoFile
from vision.pictures import Image
from vision.pipeline import Pipeline
from vision.recognition.loading import load_reader
from vision.recognition.reader import Reader
from vision.settings import CameraSettings
from vision.sightings import Reading


@dataclass(frozen=True)
class Stages:
    """Each time is the median of the rounds, and includes the stages before it."""

    frames: int
    cards: int
    decode_s: float
    watch_s: float
    service_s: float
    read_ms: float
    """The median for one face."""
    peak_mb: int
    """Of this process when the service has run once. Later rounds would inflate it."""


class _TimedReader:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.times_s: list[float] = []

    def read(self, face: Image) -> Reading:
        began_s = time.process_time()
        reading = self._reader.read(face)
        self.times_s.append(time.process_time() - began_s)
        return reading


class _TimedVideo(VideoFile):
    began_s = 0.0

    def frames(self) -> Iterator[Frame]:
        self.began_s = time.process_time()
        yield from super().frames()


def time_stages(video: Path, deck: Path | None, disk: Path, rounds: int) -> Stages:
    serving = [_serve(video, deck, disk)]
    peak_mb = round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    reader = _TimedReader(load_reader(deck))
    decoding, watching = [], []
    for _ in range(rounds):
        decoding.append(_play(video, lambda frame: None))
        watching.append(_play(video, Pipeline(reader, CameraSettings()).see))
        if len(serving) < rounds:
            serving.append(_serve(video, deck, disk))
    return Stages(
        frames=decoding[0][1],
        cards=serving[0][1],
        decode_s=median(seconds for seconds, _ in decoding),
        watch_s=median(seconds for seconds, _ in watching),
        service_s=median(seconds for seconds, _ in serving),
        read_ms=1000 * median(reader.times_s or [0]),
        peak_mb=peak_mb,
    )


def _play(video: Path, see: Callable[[Frame], object]) -> tuple[float, int]:
    """The time, and how many frames."""
    with closing(_TimedVideo(video)) as file:
        for frame in file.frames():
            see(frame)
        return time.process_time() - file.began_s, frame.index + 1


def _serve(video: Path, deck: Path | None, disk: Path) -> tuple[float, int]:
    """The time, until all is logged and published and the service has stopped; and the cards."""
    file = _TimedVideo(video)
    with (
        scratch_settings(video, deck, disk) as settings,
        Service(settings, Devices(open_camera=lambda *_: file), paced=False) as service,
    ):
        supervise_until(service, lambda: service.finished)
    return time.process_time() - file.began_s, len(service.table.state.deal.counted)
