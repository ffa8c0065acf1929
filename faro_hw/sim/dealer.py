"""A simulated dealer, whose hands move both the picture and the box."""

import threading
import time
from collections.abc import Iterator, Sequence

from firmware_bridge.emulator import BoxEmulator
from vision.capture.cameras import Frame
from vision.synthetic.scene import FPS, Frames, Scene


class Dealer:
    """Like the scene's, these methods do nothing until their frames are taken."""

    def __init__(self, scene: Scene, box: BoxEmulator) -> None:
        self.scene, self.box = scene, box

    def wait(self, seconds: float) -> Frames:
        yield from self.scene.rest(round(seconds * FPS))

    def load(self, cards: Sequence[str]) -> Frames:
        self.box.open_lid()
        yield from self.scene.load(cards, frames=24)
        self.box.load()
        self.box.close_lid()

    def lift_out(self) -> Frames:
        self.box.open_lid()
        yield from self.scene.lift_out(frames=24)
        self.box.empty()
        self.box.close_lid()
        yield from self.wait(1)

    def pull(self, count: int = 1) -> Frames:
        self.box.enter_slit()
        yield from self.scene.pull(count=count)
        self.box.finish_pull(count)
        if not self.scene.cards:
            self.box.empty()


class PlayedCamera:
    """A live camera that shows these pictures, at the camera's pace or as near it as it can."""

    live = True
    dropped = 0

    def __init__(self, pictures: Frames) -> None:
        self._pictures = enumerate(pictures)
        self._closed = threading.Event()

    def frames(self) -> Iterator[Frame]:
        due_s = time.monotonic()
        for index, picture in self._pictures:
            due_s = max(due_s + 1 / FPS, time.monotonic())
            if self._closed.wait(due_s - time.monotonic()):
                return
            yield Frame(picture, index, time.monotonic())

    def close(self) -> None:
        self._closed.set()
