"""Piles as evidence: a card on the table, before any is seen to leave, makes a soda doubtful."""

import math
from collections.abc import Sequence

from vision.locating.inspector import State
from vision.locating.search import Locator
from vision.pictures import Image
from vision.thresholds import THRESHOLDS
from vision.tracking.selection.places import UnseenPeriod, WatchedPlace


def check_piles(places: Sequence[WatchedPlace]) -> None:
    """Any of the places may yet prove to be the pack's, so each is checked against the rest."""
    for pack in places:
        unseen = pack.unseen if pack.is_unsure else None
        if unseen and any(_may_have_left(pack, unseen, other) for other in places):
            pack.doubt()


def check_cut_off_piles(pack: WatchedPlace, image: Image, locator: Locator) -> None:
    """Cards at the picture's edge are not tracked. They count only if the pack came unseen."""
    from_start = pack.unseen is not None and pack.unseen.from_start
    if from_start and any(not pack.touches(quad) for quad in locator.cut_off_cards(image)):
        pack.doubt()


def _may_have_left(pack: WatchedPlace, unseen: UnseenPeriod, other: WatchedPlace) -> bool:
    tracker, quad = pack.tracker, pack.region.quad
    is_leaving_now = not tracker.is_settled and other.found_s > tracker.interval.since_s
    if other.found_s <= unseen.since_s or is_leaving_now or other.touches(quad):
        return False
    if other.has_rested and other.last_card:
        return other.last_card != pack.last_card
    # What is not read may be any scrap of paper.
    seen = other.tracker.seen
    time_for_a_pull = 2 * THRESHOLDS.briefest_face_s < unseen.until_s - unseen.since_s < math.inf
    came_meanwhile = time_for_a_pull and other.found_s <= unseen.until_s
    return (
        (came_meanwhile or unseen.from_start)
        and seen.state is State.SEATED
        and seen.card_share > THRESHOLDS.card_like
        and seen.certain
        and other.tracker.has_kept_still
        and other.is_like_in_size(quad)
        and not other.region.boxed
    )
