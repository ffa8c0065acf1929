"""Whether a live camera keeps up. Many slow down by themselves as the room darkens."""

from vision.capture.cameras import Frame

LEAST_FPS = 12
TOO_SLOW = (
    f"At under {LEAST_FPS}, a pull can pass unseen. Add light, since a camera slows down in the "
    "dark, or set a smaller width and height under [camera]."
)
_OVER_S = 10.0


def fresh_fps(first: Frame, last: Frame, frozen: int) -> float:
    """New pictures a second, given how many frames after the first were repeats."""
    fresh = last.index - first.index - frozen
    return fresh / (last.time_s - first.time_s) if fresh else 0.0


class Pace:
    def __init__(self) -> None:
        self.warning: str | None = None
        self._first: Frame | None = None
        self._frozen = 0

    def see(self, frame: Frame) -> None:
        first = self._first = self._first or frame
        self._frozen += frame.frozen
        if frame.time_s - first.time_s < _OVER_S:
            return
        fps = fresh_fps(first, frame, self._frozen)
        rate = f"The camera gives {int(fps)} new pictures a second."
        self.warning = f"{rate} {TOO_SLOW}" if fps < LEAST_FPS else None
        self._first, self._frozen = frame, 0
