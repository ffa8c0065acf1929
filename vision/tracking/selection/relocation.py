"""Finding a followed pack again, after camera motion or when its corners have drifted."""

import math

from faro_common.cards import is_court
from vision.locating.inspector import Inspection, State, crop_of
from vision.locating.region import distance_between, facing_as
from vision.locating.search import Locator
from vision.pictures import (
    Image,
    Quad,
    area_of,
    contains,
    may_be_sideways,
    quarter_turned,
    scaled,
    straighten,
)
from vision.recognition.reader import Reader
from vision.thresholds import THRESHOLDS
from vision.tracking.appearance import Appearance
from vision.tracking.observer import is_vacated
from vision.tracking.selection.places import WatchedPlace


def has_moved_to(place: WatchedPlace, found: Inspection, image: Image, reader: Reader) -> bool:
    """Whether what was found is the pack that has been lost from this place."""
    tracker, middle = place.tracker, place.region.quad.mean(axis=0)
    if found.state is State.SEATED and not (place.has_face or place.is_proven):
        # What looked like an empty box may have been a tile. The face gets a place of its own.
        return False
    resized = place.last_card is not None and not place.is_like_in_size(found.quad)
    if resized and _card_at(found.quad, image, reader) is None:
        # It is what shows of the pack between two fingers.
        return False
    if place.region.boxed or found.boxed:
        near, lost = contains(found.quad, middle), tracker.seen.state is State.UNSEEN
        if near:
            return found.boxed or lost
        is_box = found.boxed and place.region.boxed and place.is_like_in_size(found.quad)
        if not is_box or place.last_card is None:
            return is_box
        # A pile or a scrap can look like a box, so one that is far off must show an undealt card.
        return _card_at(found.quad, image, reader) not in (None, *place.cards_gone)
    if tracker.settled is None or not place.has_face:
        return False
    # No pile lies so near that it overlaps the pack.
    if contains(scaled(found.quad, 1.6), middle):
        return True
    # Once cards have left, one that slides away and leaves nothing is the last of them.
    if tracker.interval.pulled_by_hand and place.pulled_s is not None:
        return False
    if card := tracker.settled.reading.card:
        return _card_at(found.quad, image, reader) == card
    crop = crop_of(image, facing_as(found.quad, place.region.quad))
    residual = tracker.settled.residual(Appearance(crop, found.occluded))
    return residual is not None and residual.same


def _card_at(quad: Quad, image: Image, reader: Reader) -> str | None:
    return reader.read(straighten(image, quad)).card


def better_corners(
    place: WatchedPlace, image: Image, locator: Locator, reader: Reader
) -> Quad | None:
    """Other corners for a refused face, if they get it read or are clearly more certain."""
    part_way = place.tracker.has_stopped_part_way()
    if part_way and (place.region.boxed or place.is_proven):
        return None
    quad = _other_corners(place, image, locator, reader, part_way=part_way)
    if part_way and quad is None:
        return None
    window = _window_in(place.region.quad if quad is None else quad, place, image, locator, reader)
    return quad if window is None else window


def _window_in(
    quad: Quad, place: WatchedPlace, image: Image, locator: Locator, reader: Reader
) -> Quad | None:
    """The box's window, if these corners include a pale lid and the face reads better without."""
    window = locator.window_in(image, quad)
    if window is None:
        return None
    outer, inner = (reader.read(straighten(image, each)) for each in (quad, window.quad))
    is_new = inner.card != place.last_card or inner.card == outer.card
    if inner.card is None or inner.confidence <= outer.confidence or not is_new:
        return None
    # A court's frame looks like a window too.
    may_be_a_frame = outer.card is not None or place.is_dealing(place.tracker.time_s)
    return None if is_court(inner.card) and may_be_a_frame else window.quad


def _other_corners(
    place: WatchedPlace, image: Image, locator: Locator, reader: Reader, *, part_way: bool
) -> Quad | None:
    home = place.region.quad
    turned = quarter_turned(home)
    if place.last_card is None and may_be_sideways(home) and _card_at(turned, image, reader):
        return turned
    found = next((one for one in locator.search(image) if contains(one.quad, home.mean(0))), None)
    if found is None or found.state is not State.SEATED:
        return None
    grown = math.log(area_of(found.quad) / area_of(home)) > THRESHOLDS.resized
    if place.is_proven and grown and _card_at(found.quad, image, reader) is None:
        # A card that has stopped part way out makes one outline with the pack.
        return None
    being_set_down = place.last_card is not None and not (place.has_rested or place.is_proven)
    if being_set_down and _card_at(found.quad, image, reader) == place.last_card:
        return found.quad
    is_bare = not place.region.boxed
    if is_bare and is_vacated(image, locator.inspector.inspect(image, home), home, found.quad):
        # The table shows where the pack was, so all of it has been moved.
        return found.quad
    if part_way:
        return None
    surer = found.certainty > THRESHOLDS.very_certain and not place.tracker.seen.certain
    surer &= found.boxed or not place.region.boxed
    # The last card, stopped part way out, is easily found and read, but is not where the pack is.
    sliding = place.tracker.interval.saw_a_slide and place.has_face
    stopped = sliding or (place.tracker.seen.paused_at is not None and not found.boxed)
    known = (None, place.last_card) if stopped else (None,)
    for each in filter(None, (found, locator.card_around(image, found))):
        quad = facing_as(each.quad, home)
        # A court can be read from its frame alone, but a pack that is being dealt does not shrink.
        shrunk = math.log(area_of(home) / area_of(quad)) > THRESHOLDS.resized
        if distance_between(quad, home) > THRESHOLDS.corner_error and not (
            shrunk and place.is_dealing(place.tracker.time_s)
        ):
            card = _card_at(quad, image, reader)
            if card not in known or (card is None and surer and each is found and not sliding):
                return quad
    return None
