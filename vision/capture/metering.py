"""Finding the exposure, focus and white balance that suit a card, so that they can be fixed.

Left to itself a camera meters the whole picture, so a dark box overexposes the card. Many cameras
misreport what they chose, so every value is tried, and judged by the picture that it gives.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from vision.capture.cameras import LiveCamera
from vision.capture.feeds import ExposureRange
from vision.capture.orientation import orient
from vision.capture.rpicam import RpicamFeed
from vision.capture.usb import UsbFeed
from vision.errors import VisionError
from vision.pictures import portrait, straighten
from vision.settings import CameraControls, CameraSettings, Corners, kind_of_source

_WHITE, _MIN_WHITE, _MAX_WHITE = 210, 130, 240
"""Levels of the card's paper: the target, which leaves room for glare, and the limits."""
_NEAR_ENOUGH = 12
_SHUTTER_STEP = 1.25
_FIXED_SETTLES_S, _AUTOMATIC_SETTLES_S = 0.6, 3.0
_MIN_SHARPNESS_KEPT = 0.8
_MAX_TINT_CHANGE = 0.06
_FOCUS = {"usb_focus", "lens_position"}
_WHITE_BALANCE = {"usb_white_balance_k", "awb_gains"}


@dataclass(frozen=True)
class _Measure:
    """Measurements of the card in one picture."""

    white: float
    sharpness: float
    tint: tuple[float, ...]
    """The share of blue, green and red."""


def can_meter(source: str) -> bool:
    return kind_of_source(source) in ("usb", "rpicam")


def meter(settings: CameraSettings, card: Corners) -> CameraControls:
    """Opens the camera once for each trial. A control that `settings` fixes is left as it is."""
    if not (settings.source and can_meter(settings.source)):
        raise VisionError("Only a USB camera or rpicam can be metered.")
    exposure = _find_exposure(settings, card)
    exposed = settings.with_controls(exposure)
    with _opened(exposed) as (feed, camera):
        automatic = _measure(camera, exposed, card, _AUTOMATIC_SETTLES_S)
        choices = feed.automatic_choices()
    fixed = _try(exposed.with_controls(choices), card, _AUTOMATIC_SETTLES_S / 2)
    keep: set[str] = set()
    if fixed.sharpness >= _MIN_SHARPNESS_KEPT * automatic.sharpness:
        keep |= _FOCUS
    if np.abs(np.subtract(fixed.tint, automatic.tint)).sum() <= _MAX_TINT_CHANGE:
        keep |= _WHITE_BALANCE
    found = exposure.fixed() | {n: v for n, v in choices.fixed().items() if n in keep}
    found = {name: value for name, value in found.items() if getattr(settings, name) is None}
    if not found:
        raise VisionError(
            "Nothing is left to fix: the camera has no such controls, or the settings fix them."
        )
    return CameraControls(**found)


def _find_exposure(settings: CameraSettings, card: Corners) -> CameraControls:
    with _opened(settings) as (feed, _):
        limits = feed.exposure_range()
    if limits is None:
        return CameraControls()
    steps = _exposures(limits, settings)
    whites: dict[int, float] = {}
    low, high = 0, len(steps) - 1
    while low <= high:
        middle = (low + high) // 2
        trial = settings.with_controls(steps[middle])
        white = whites[middle] = _try(trial, card, _FIXED_SETTLES_S).white
        if abs(white - _WHITE) <= _NEAR_ENOUGH:
            break
        low, high = (middle + 1, high) if white < _WHITE else (low, middle - 1)
    usable = [step for step, white in whites.items() if _MIN_WHITE <= white <= _MAX_WHITE]
    if usable:
        return steps[min(usable, key=lambda step: abs(whites[step] - _WHITE))]
    if max(whites.values()) < _MIN_WHITE:
        raise VisionError("The card is too dark at every exposure. Add light, and meter again.")
    raise VisionError(
        "No exposure shows the card well without burning it out. Dim the lamp, or move it so "
        "that the card does not mirror it, and meter again."
    )


def _exposures(limits: ExposureRange, settings: CameraSettings) -> list[CameraControls]:
    """From dark to bright. Gain rises before the shutter passes one flicker of a mains lamp.

    A whole number of flickers gives no bands, and a single one blurs a sliding card least.
    """
    gains = limits.gains or [CameraControls()]
    if settings.shutter_us is not None:
        return gains
    flicker_us = settings.flicker_us or 10_000
    longest_us = max(min(limits.longest_us, round(1e6 / settings.fps)), limits.shortest_us)
    usual_us = max(min(flicker_us, longest_us), limits.shortest_us)
    shutters_us = [usual_us]
    while (shorter_us := round(shutters_us[0] / _SHUTTER_STEP)) >= limits.shortest_us:
        shutters_us.insert(0, shorter_us)
    pairs = [(shutter_us, gains[0]) for shutter_us in shutters_us]
    pairs += [(usual_us, gain) for gain in gains[1:]]
    pairs += [(us, gains[-1]) for us in range(2 * usual_us, longest_us + 1, usual_us)]
    return [gain.model_copy(update={"shutter_us": us}) for us, gain in pairs]


@contextmanager
def _opened(settings: CameraSettings) -> Iterator[tuple[UsbFeed | RpicamFeed, LiveCamera]]:
    source = (settings.source or "").strip()
    with TemporaryDirectory(prefix="faro-meter-") as folder:
        feed: UsbFeed | RpicamFeed
        if kind_of_source(source) == "rpicam":
            feed = RpicamFeed(settings, Path(folder, "metadata.txt"))
        else:
            feed = UsbFeed(source, settings)
        with closing(LiveCamera(feed, settings.stall_s)) as camera:
            yield feed, camera


def _try(settings: CameraSettings, card: Corners, settle_s: float) -> _Measure:
    with _opened(settings) as (_, camera):
        return _measure(camera, settings, card, settle_s)


def _measure(
    camera: LiveCamera, settings: CameraSettings, card: Corners, settle_s: float
) -> _Measure:
    # A camera's own control loops take one step a frame.
    frame = next(frame for frame in camera.frames() if frame.index >= settle_s * settings.fps)
    face = straighten(orient(frame.image, settings), portrait(card))
    # The rim may be the box's lip.
    face = cv2.GaussianBlur(face[15:-15, 15:-15], (3, 3), 0).astype(np.float32)
    brightest = face.max(axis=2)
    white = max(float(np.percentile(brightest, 95)), 1.0)
    paper = face[brightest >= np.percentile(brightest, 75)].mean(axis=0) + 1
    edges = cv2.Laplacian(face.mean(axis=2), cv2.CV_32F)
    return _Measure(white, float(edges.std()) / white, tuple(paper / paper.sum()))
