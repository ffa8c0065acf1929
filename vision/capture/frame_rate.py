"""Whether enough new pictures are looked at, and if not, which part is slow."""

from vision.capture.cameras import Frame

MIN_FPS = 12
_OVER_S = 10.0


class FrameRate:
    """Counts the frames that were handled after `first`."""

    def __init__(self, first: Frame) -> None:
        self._first = self._last = first
        self._handled = self._fresh = 0

    def add(self, frame: Frame) -> None:
        self._last = frame
        self._handled += 1
        self._fresh += not frame.frozen

    @property
    def elapsed_s(self) -> float:
        return self._last.time_s - self._first.time_s

    @property
    def handled_fps(self) -> float:
        return self._fresh / self.elapsed_s if self._fresh else 0.0

    @property
    def camera_fps(self) -> float:
        """Dropped frames are taken to be new as often as handled ones were."""
        captured = self._last.index - self._first.index
        return self.handled_fps * captured / self._handled if self._handled else 0.0

    @property
    def camera_is_slow(self) -> bool:
        return self.camera_fps < MIN_FPS

    @property
    def warning(self) -> str | None:
        if self.handled_fps >= MIN_FPS:
            return None
        risk = f"At under {MIN_FPS}, a pull can pass unseen."
        smaller = "set a smaller width and height under [camera]."
        if self.camera_is_slow:
            return (
                f"The camera gives {int(self.camera_fps)} new pictures a second. {risk} "
                f"Add light, since a camera slows down in the dark, or {smaller}"
            )
        return (
            f"This computer looks at {int(self.handled_fps)} of the camera's "
            f"{self.camera_fps:.0f} pictures a second. {risk} "
            f"Stop other programs, check that it is not overheating, or {smaller}"
        )


class FrameRateMonitor:
    """Keeps the frame rate's warning, if any, for the last ten seconds."""

    def __init__(self) -> None:
        self.warning: str | None = None
        self._rate: FrameRate | None = None

    def see(self, frame: Frame) -> None:
        if self._rate is None:
            self._rate = FrameRate(frame)
            return
        self._rate.add(frame)
        if self._rate.elapsed_s >= _OVER_S:
            self.warning, self._rate = self._rate.warning, FrameRate(frame)
