"""Decoding a video file, which may be damaged or cut short.

Times only rise, and frames that do not decode leave a hole in the times and the indices.
"""

import logging
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2

from vision.capture.feeds import silence_opencv
from vision.capture.timestamps import on_grid
from vision.errors import VisionError
from vision.pictures import Image

_USUAL_FPS = 30
_REORDER_FRAMES = 16
"""The most that H.264 holds back, so damage shows in the times up to this many frames later."""
_MAX_FAILURES_IN_A_ROW = 20_000
_MIN_SHORTFALL_S = 0.25

_logger = logging.getLogger(__name__)


class _Decoded(NamedTuple):
    image: Image
    time_s: float
    near_damage: bool


def decode(path: Path) -> Generator[tuple[Image, int, float], None, None]:
    """Each picture, with its index and time. Damage and an early end are logged, with the place."""
    capture = _open(path)
    try:
        fps = capture.get(cv2.CAP_PROP_FPS)
        period_s = 1 / (fps if fps > 0 else _USUAL_FPS)
        promised = max(0, round(capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        index, last_s, in_damage = -1, 0.0, False
        pictures = _without_late_frames(_pictures(capture, promised))
        for image, time_s, near_damage in _with_rising_times(pictures, period_s):
            if near_damage and not in_damage:
                _logger.warning(
                    "%s is damaged near %.1f s (frame %d). What cannot be decoded is skipped.",
                    *(path, last_s, index + 1),
                )
            index += max(1, round((time_s - last_s) / period_s)) if near_damage else 1
            last_s, in_damage = time_s, near_damage
            yield image, index, on_grid(time_s)
        if index > 0 and (promised - 1) * period_s - last_s > _MIN_SHORTFALL_S:
            _logger.warning(
                "%s ends at %.1f s (frame %d), though it says that it lasts %.1f s. "
                "It may be cut short, or unreadable from there on.",
                *(path, last_s, index, promised * period_s),
            )
    finally:
        capture.release()


def _open(path: Path) -> cv2.VideoCapture:
    silence_opencv()
    if not path.is_file():
        raise VisionError(
            f"There is no camera or video file at {path}. Give a USB camera's number (0), "
            "/dev/video0, rpicam, a stream URL or a video file."
        )
    # More decoding threads cost a tenth more processor time, and gain almost none on the clock.
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    if not capture.isOpened():
        raise VisionError(
            f"{path} cannot be read as a video. It may be cut short, or another kind of file."
        )
    return capture


def _pictures(capture: cv2.VideoCapture, promised: int) -> Iterator[_Decoded]:
    """OpenCV reports a bad frame as it does the end, so it is asked for every frame promised."""
    decoded = failures = sound_from = 0
    smeared = False
    while failures < min(max(promised - decoded, _REORDER_FRAMES), _MAX_FAILURES_IN_A_ROW):
        found, image = capture.read()
        if not found:
            failures, smeared = failures + 1, decoded > 0
            continue
        decoded, failures = decoded + 1, 0
        if smeared:
            # Until a key frame, each picture is built on a lost one and may show an old card.
            if capture.get(cv2.CAP_PROP_FRAME_TYPE) != ord("I"):
                continue
            smeared, sound_from = False, decoded + _REORDER_FRAMES
        time_s = max(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, 0.0)
        yield _Decoded(image, time_s, near_damage=decoded < sound_from)


def _without_late_frames(pictures: Iterator[_Decoded]) -> Iterator[_Decoded]:
    """After damage a decoder may give a few old frames among the new."""
    last_s = 0.0
    behind: list[_Decoded] = []
    for picture in pictures:
        if picture.time_s >= last_s:
            behind = []
        elif len(behind) < _REORDER_FRAMES:
            behind.append(picture)
            continue
        yield from (*behind, picture)
        last_s, behind = picture.time_s, []
    yield from (picture for picture in behind if not picture.near_damage)


def _with_rising_times(pictures: Iterator[_Decoded], period_s: float) -> Iterator[_Decoded]:
    """Times start again where two files were joined, and a raw stream has none."""
    last_s, offset_s = None, 0.0
    for picture in pictures:
        if last_s is not None and picture.time_s <= last_s:
            offset_s += last_s - picture.time_s + period_s
        last_s = picture.time_s
        yield picture._replace(time_s=picture.time_s + offset_s)
