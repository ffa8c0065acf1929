"""When to search the whole picture, which costs as much as several inspections."""

from vision.capture.health import has_moved
from vision.pictures import Image
from vision.thresholds import SLACK_S, THRESHOLDS
from vision.tracking.selection.places import WatchedPlace

_STILL_PICTURE_WAITS = 5
_ZOOM_EVERY = 4


class SearchSchedule:
    def __init__(self) -> None:
        self.searched_s = float("-inf")
        self._thumbnail: Image | None = None
        self._searches = 0
        self.still_searches = 0
        """Searches in a row of a picture that had not changed since the search before."""

    def is_due(self, time_s: float, thumbnail: Image, lead: WatchedPlace | None) -> bool:
        wait_s = THRESHOLDS.search_s
        if lead and time_s - lead.in_place_s > THRESHOLDS.settle_s:
            if lead.has_face and lead.tracker.seen.changed and lead.tracker.seen.slide is not None:
                return False
        elif lead and lead.has_face and lead.is_dealing(time_s):
            return False
        elif lead and (lead.shows_card or (lead.is_proven and lead.shows_box)):
            wait_s = THRESHOLDS.idle_search_s
        elif lead and lead.shows_box:
            wait_s = THRESHOLDS.idle_search_s / 2
        waited_s = time_s - self.searched_s + SLACK_S
        if waited_s <= wait_s:
            return False
        zoom_due = lead is None and self.still_searches == 0
        return zoom_due or waited_s > _STILL_PICTURE_WAITS * wait_s or self._moved(thumbnail)

    def begin(self, time_s: float, thumbnail: Image, *, unfound: bool) -> int:
        """Returns the zoom. With no pack found, a picture that comes to rest is zoomed in on."""
        self.still_searches = 0 if self._moved(thumbnail) else self.still_searches + 1
        self.searched_s, self._thumbnail, self._searches = time_s, thumbnail, self._searches + 1
        closer = self.still_searches == 1 or self._searches % _ZOOM_EVERY == 0
        return 2 if unfound and closer else 1

    def search_sooner(self) -> None:
        self._thumbnail, self.searched_s = None, self.searched_s - THRESHOLDS.search_s / 2

    def _moved(self, thumbnail: Image) -> bool:
        return self._thumbnail is None or has_moved(thumbnail, self._thumbnail)
