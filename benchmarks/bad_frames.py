"""Sample deals with a stretch of spoiled frames: is a card ever lost with no hold?

    FARO_SAMPLES=FOLDER python -m benchmarks.bad_frames [--trials 100] [--faults dark noise]

Each trial spoils 0.3 to 2.5 s, starting anywhere from the first frame, before the pack is loaded,
to the fifth card. The dealer deals on.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from random import Random

import cv2
import numpy as np

from benchmarks.films import ENROLLED, frames_of, reader_for, samples
from benchmarks.following import follow
from vision.capture.cameras import Frame
from vision.pictures import Image

VIDEOS = (
    *("deals/webcam-steady", "deals/webcam-fast", "deals/antique-steady"),
    *("tables/mast-auto", "tables/silver-box", "tables/no-box"),
)
Spoiler = Callable[[Sequence[Frame], Random], Iterator[Frame]]


def missing(frames: Sequence[Frame], rng: Random) -> Iterator[Frame]:
    return iter(())


def repeated(frames: Sequence[Frame], rng: Random) -> Iterator[Frame]:
    """As a file or a stream shows it, with no mark on the frames."""
    return (replace(frame, image=frames[0].image) for frame in frames)


def stuck(frames: Sequence[Frame], rng: Random) -> Iterator[Frame]:
    """One frame repeated and then compressed, so that a few pixels go on changing."""
    ripples, first = np.random.default_rng(rng.randrange(2**31)), frames[0].image
    return _each(
        frames,
        lambda _: cv2.add(first, (ripples.random(first.shape, np.float32) < 0.02).view("u1")),
    )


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


def torn(frames: Sequence[Frame], rng: Random) -> Iterator[Frame]:
    """The lower rows never arrive, and the decoder paints them grey."""
    kept = round(rng.uniform(0.3, 0.7) * len(frames[0].image))
    return _each(frames, lambda image: np.vstack([image[:kept], np.full_like(image[kept:], 128)]))


FAULTS: dict[str, Spoiler] = {
    fault.__name__: fault
    for fault in (missing, repeated, stuck, slow, dark, flash, shadow, noise, blur, finger, torn)
}


@cache
def opening_of(video: str) -> tuple[list[Frame], list[dict]]:
    shown = json.loads((samples() / f"{video}.json").read_text())["shown"]
    frames = islice(frames_of(samples() / f"{video}.mp4"), shown[4]["clear_from_frame"] + 200)
    return list(frames), shown


def spoiled(seed: int, fault: Spoiler) -> tuple[str, list[Frame]]:
    """The frames end after the first pull that begins once they are sound again."""
    rng, video = Random(seed), VIDEOS[seed % len(VIDEOS)]
    frames, shown = opening_of(video)
    # With no first frame, nothing shows that any are missing.
    start = rng.randint(fault is missing, shown[4]["clear_from_frame"])
    end = start + rng.randint(10, 75)
    last = next(at for face in shown[1:] if (at := face["clear_from_frame"]) > end + 20) + 6
    return video, [*frames[:start], *fault(frames[start:end], rng), *frames[end:last]]


def trial(seed: int, fault: Spoiler) -> str:
    video, frames = spoiled(seed, fault)
    shown = opening_of(video)[1]
    order = [face["card"] for face in shown if face["clear_from_frame"] < frames[-1].index]
    followed = follow(frames, reader_for(ENROLLED.get(video)))
    if followed.cards != order[: len(followed.cards)]:
        return "lost or wrong"
    if followed.holds:
        return "held"
    return "followed" if followed.cards == order else "stopped in silence"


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
