"""Saving frames as a video."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import cv2

from vision.errors import VisionError
from vision.pictures import Image
from vision.synthetic.scene import FPS


def write_video(path: Path, frames: Iterable[Image], fps: float = FPS) -> None:
    """Write Motion JPEG to an .avi, or MPEG-4 to any other name."""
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
    try:
        for frame in chain([first], frames):
            writer.write(frame)
    finally:
        writer.release()
