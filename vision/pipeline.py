"""Frames to sightings: health, locate, observe, track, recognize."""

from collections.abc import Collection

from vision.capture.cameras import Frame
from vision.capture.health import HealthMonitor
from vision.diagnosis.advice import advise
from vision.diagnosis.usability import UsabilityMonitor
from vision.errors import VisionError
from vision.locating.search import Locator
from vision.pictures import portrait
from vision.recognition.reader import Reader
from vision.settings import CameraSettings, Corners, encloses_window
from vision.sightings import CameraEvent
from vision.tracking.observer import NOTHING_SEEN
from vision.tracking.selection.pack_finder import PackFinder


class Pipeline:
    """One thread at a time may use it. `pile_tops` are cards known to lie on the table already."""

    def __init__(
        self, reader: Reader, settings: CameraSettings, pile_tops: Collection[str] = ()
    ) -> None:
        self._reader, self._settings = reader, settings
        self._locator, self._health = Locator(), HealthMonitor()
        self._usability = UsabilityMonitor()
        self._frame: Frame | None = None
        self.set_corners(settings.corners, pile_tops)

    @property
    def reader(self) -> Reader:
        return self._reader

    @reader.setter
    def reader(self, reader: Reader) -> None:
        self._reader = reader
        if lead := self._finder.lead:
            lead.change_reader()

    @property
    def corners(self) -> Corners | None:
        """The pack's top card or the box's window, as last seen. None until it is found."""
        lead = self._finder.lead
        if lead is None:
            return self._given
        a, b, c, d = ((x, y) for x, y in lead.observer.region.quad.tolist())
        return a, b, c, d

    @property
    def clearest_picture(self) -> bytes | None:
        """The clearest JPEG of the last sighted face. An unknown face's can improve as it lies."""
        lead = self._finder.lead
        return lead.settled.picture if lead and lead.settled else None

    def set_corners(self, corners: Corners | None, pile_tops: Collection[str] = ()) -> None:
        """Says where to start looking for the pack, or with None has it found again."""
        if corners is not None and not encloses_window(corners):
            raise VisionError("Those corners enclose no window. Give them in order around it.")
        self._given = corners
        quad = None if corners is None else portrait(corners)
        self._finder = PackFinder(self._settings, self._locator, quad, pile_tops)

    def advice(self) -> list[str]:
        """What to put right in the latest pictures, the most important first."""
        if self._frame is None:
            return []
        lead = self._finder.lead
        window = lead.observer.region.quad if lead else None
        seen = lead.seen if lead else NOTHING_SEEN
        return advise(self._frame.image, self._health.thumbnails, window, seen, self._reader)

    def see(self, frame: Frame) -> list[CameraEvent]:
        self._usability.count(frame)
        if frame.frozen:
            return []
        self._frame, health = frame, self._health.check(frame)
        thumbnails = self._health.thumbnails
        events = self._finder.follow(frame, health, thumbnails[-1], self._reader)
        lead = self._finder.lead
        notices = self._usability.check(
            frame, health, thumbnails, self._finder, events, self._reader
        )
        if notices and lead:
            # The table trusts the window again only from the next sighting.
            lead.reread()
        return [*events, *notices]
