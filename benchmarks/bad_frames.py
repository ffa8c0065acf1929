"""Sample deals with a stretch of spoiled frames: is a card ever lost with no alert?

    FARO_SAMPLES=FOLDER python benchmarks/bad_frames.py [--trials 100] [--faults dark noise]

Each trial spoils 0.3 to 2.5 s, starting in the first 7 s of a video. The dealer deals on.
"""

import argparse
import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from random import Random

import cv2
import numpy as np

from faro_hw.table.decide import FLAGS
from vision.capture.cameras import Frame, VideoFile
from vision.enrollment.passes import Enroller
from vision.pictures import Image
from vision.recognition.reader import EnrolledReader
from vision.settings import CameraSettings
from vision.sightings import Sighting, Transition
from vision.watcher import Watcher

VIDEOS = ("webcam-steady", "webcam-fast", "antique-steady")
FRAMES = 330
Fault = Callable[[Sequence[Frame], Random], Iterator[Frame]]


def missing(frames: Sequence[Frame], rng: Random) -> Iterator[Frame]:
    return iter(())


def repeated(frames: Sequence[Frame], rng: Random) -> Iterator[Frame]:
    """As a file or a stream shows it, with no mark on the frames."""
    return (replace(frame, image=frames[0].image) for frame in frames)


def slow(frames: Sequence[Frame], rng: Random) -> Iterator[Frame]:
    return iter(frames[:: rng.randint(3, 6)])


def _each(frames: Sequence[Frame], spoil: Callable[[Image], Image]) -> Iterator[Frame]:
    return (replace(frame, image=spoil(frame.image)) for frame in frames)


def dark(frames: Sequence[Frame], rng: Random) -> Iterator[Frame]:
    light = rng.uniform(0.02, 0.4)
    return _each(frames, lambda image: cv2.convertScaleAbs(image, alpha=light))


def flash(frames: Sequence[Frame], rng: Random) -> Iterator[Frame]:
    light, veil = rng.uniform(1.5, 5), rng.uniform(0, 120)
    return _each(frames, lambda image: cv2.convertScaleAbs(image, alpha=light, beta=veil))


def shadow(frames: Sequence[Frame], rng: Random) -> Iterator[Frame]:
    shade = np.ones(frames[0].image.shape, np.float32)
    shade[:, : round(rng.uniform(0.4, 0.6) * shade.shape[1])] = rng.uniform(0.15, 0.6)
    return _each(frames, lambda image: (image * shade).astype(np.uint8))


def noise(frames: Sequence[Frame], rng: Random) -> Iterator[Frame]:
    level, grain = rng.uniform(10, 45), np.empty(frames[0].image.shape, np.int16)
    cv2.setRNGSeed(rng.randrange(2**31))
    return _each(
        frames,
        lambda image: cv2.add(image, cv2.randn(grain, (0,) * 3, (level,) * 3), dtype=cv2.CV_8U),
    )


def blur(frames: Sequence[Frame], rng: Random) -> Iterator[Frame]:
    spread_px = rng.uniform(2, 10)
    return _each(frames, lambda image: cv2.GaussianBlur(image, (0, 0), spread_px))


def finger(frames: Sequence[Frame], rng: Random) -> Iterator[Frame]:
    """It lies right across the window, and stays there while cards are pulled."""
    height, width = frames[0].image.shape[:2]
    y, thickness_px = round(rng.uniform(0.4, 0.6) * height), rng.randint(20, 90)
    return _each(
        frames,
        lambda image: cv2.line(image.copy(), (0, y), (width, y), (120, 150, 205), thickness_px),
    )


FAULTS: dict[str, Fault] = {
    fault.__name__: fault
    for fault in (missing, repeated, slow, dark, flash, shadow, noise, blur, finger)
}


def sample(name: str) -> Path:
    return Path(os.environ["FARO_SAMPLES"]) / "deals" / name


@cache
def reader_of(pack: str) -> EnrolledReader:
    enroller = Enroller(CameraSettings())
    for frame in VideoFile(sample(f"{pack}-enroll.mp4")).frames():
        enroller.see(frame)
    return EnrolledReader(enroller.deck())


@cache
def opening_of(video: str) -> tuple[list[Frame], list[dict]]:
    frames = list(islice(VideoFile(sample(f"{video}.mp4")).frames(), FRAMES))
    return frames, json.loads(sample(f"{video}.json").read_text())["shown"]


def spoiled(seed: int, fault: Fault) -> tuple[str, Iterator[Frame]]:
    rng, video = Random(seed), VIDEOS[seed % len(VIDEOS)]
    frames, shown = opening_of(video)
    start = rng.randint(shown[1]["clear_from_frame"] + 4, FRAMES - 120)
    end = start + rng.randint(10, 75)
    return video, iter([*frames[:start], *fault(frames[start:end], rng), *frames[end : end + 45]])


def outcome(sightings: Sequence[Sighting], order: Sequence[str]) -> str:
    """What a table with no box would make of them, up to its first alert."""
    counted: list[str] = []
    for seen in sightings:
        blind, unknown = FLAGS[seen.transition].blind, seen.shows == "unknown"
        caught_the_light = unknown and seen.transition is Transition.UNMOVED
        if not counted:
            counted += [seen.card] if seen.card else []
        elif caught_the_light or (seen.card == counted[-1] and not FLAGS[seen.transition].left):
            continue
        elif blind or unknown or seen.card in counted:
            return "held"
        elif seen.card is None:
            return "ended short"
        elif seen.card != order[len(counted)]:
            return "lost" if seen.card in order[len(counted) :][:8] else "wrong"
        else:
            counted.append(seen.card)
    return "followed"


def trial(seed: int, fault: Fault) -> str:
    video, frames = spoiled(seed, fault)
    settings = CameraSettings()
    watcher = Watcher(reader_of(video.split("-")[0]), settings)
    events = [event for frame in frames for event in watcher.see(frame)]
    sightings = [event for event in events if isinstance(event, Sighting)]
    return outcome(sightings, [each["card"] for each in opening_of(video)[1]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100, help="of each fault")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--faults", nargs="+", choices=FAULTS, default=list(FAULTS))
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.trials)
    for name in options.faults:
        results = {seed: trial(seed, FAULTS[name]) for seed in seeds}
        counts = ", ".join(f"{n} {result}" for result, n in Counter(results.values()).most_common())
        bad = [seed for seed, result in results.items() if result not in ("followed", "held")]
        print(f"{name}: {counts}.", *(["Seeds:", *bad[:12]] if bad else []), flush=True)


if __name__ == "__main__":
    main()
