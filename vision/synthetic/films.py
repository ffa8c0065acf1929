"""Whole deals by a dealer of uneven pace, and saving frames as a video."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

import cv2

from vision.errors import VisionError
from vision.pictures import Image
from vision.synthetic.rng import Rng
from vision.synthetic.scene import FPS, DealerStyle, Frames, Scene
from vision.synthetic.stage import Stage

RATES = (30, 30, 20, 15)


def random_scene(
    faces: Mapping[str, Image], seed: int, harshness: float = 0.6, rates: Sequence[int] = RATES
) -> Scene:
    rng = Rng(seed)
    stage = Stage.random(seed, harshness)
    return Scene(faces, stage, seed, DealerStyle.random(rng), rng.pick(rates))


def whole_deal(scene: Scene, cards: Sequence[str], seed: int, mishaps: float = 0.1) -> Frames:
    """From the empty table to the gathering of the piles. `mishaps` is the chance at each card."""
    rng = Rng(seed)

    def lasting(least_s: float, most_s: float) -> int:
        return max(1, round(rng.uniform(least_s, most_s) * scene.fps))

    pull_s = rng.uniform(0.15, 0.4)
    yield from scene.rest(lasting(0.6, 1))
    yield from (scene.carry_in if rng.chance(0.6) else scene.load)(cards, lasting(0.5, 1))
    yield from scene.rest(lasting(0.8, 1.2))
    for place in range(len(cards)):
        mishap = rng.pick(["palm", "finger", "push", "stop", "knock", "light"])
        mishap = mishap if rng.chance(mishaps) else ""
        if mishap == "palm":
            yield from chain(scene.cover(lasting(0.2, 1)), scene.rest(lasting(0.2, 0.4)))
        elif mishap == "finger":
            yield from scene.finger(lasting(0.3, 1), (rng.uniform(0.2, 0.8), rng.uniform(0.4, 0.9)))
        elif mishap == "push":
            yield from scene.push_back(lasting(0.3, 0.6), rng.uniform(0.1, 0.5))
            yield from scene.rest(lasting(0.2, 0.4))
        elif mishap == "knock":
            room = 0.03 * min(scene.stage.optics.size_px)
            dx, dy = rng.uniform(-room, room, 2).tolist()
            yield from chain(scene.nudge(dx, dy, rng.uniform(-3, 3)), scene.rest(lasting(0.3, 0.5)))
        elif mishap == "light":
            blue, green, red = (rng.uniform(170, 255) * rng.uniform(0.85, 1, 3)).tolist()
            yield from scene.relight((blue, green, red), lasting(0.1, 0.6))
        pause = (rng.uniform(0.2, 0.8), lasting(0.3, 1)) if mishap == "stop" else (0, 0)
        yield from scene.reach(lasting(0.08, 0.15))
        yield from scene.pull(lasting(pull_s, 1.3 * pull_s), pause=pause)
        yield from scene.rest(lasting(0.55, 0.75) if place % 2 else lasting(0.35, 0.5))
    yield from chain(scene.rest(lasting(0.5, 1)), scene.gather(), scene.rest(lasting(0.5, 0.8)))


def write_video(path: Path, frames: Iterable[Image], fps: float = FPS) -> int:
    """Write Motion JPEG to an .avi, or MPEG-4 to any other name. Returns the number of frames."""
    frames = iter(frames)
    first = next(frames, None)
    if first is None:
        raise ValueError("A video needs at least one frame.")
    codec = cv2.VideoWriter.fourcc(*("MJPG" if Path(path).suffix.lower() == ".avi" else "mp4v"))
    writer = cv2.VideoWriter(str(path), codec, fps, (first.shape[1], first.shape[0]))
    if not writer.isOpened():
        raise VisionError(
            f"Cannot write the video {path}. Give an .mp4 or .avi file in a folder that exists."
        )
    count = 0
    try:
        for frame in chain([first], frames):
            writer.write(frame)
            count += 1
    finally:
        writer.release()
    return count
