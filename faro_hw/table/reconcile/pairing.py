"""Matching a sighting with the pulls that uncovered it, whichever was reported first."""

from dataclasses import dataclass

from faro_hw.records.format.values import BoxReport, Observation, Sighted
from faro_hw.records.state import TableState


@dataclass(frozen=True)
class Pairing:
    sighting: Sighted
    pulls: tuple[BoxReport, ...]
    observations: tuple[Observation, ...]
    """The sighting, its pulls, and their `slit_entered` reports."""


def is_pull(seen: Observation) -> bool:
    """A pull from the backlog of a lost box cannot be placed in time, so it pairs with nothing."""
    return isinstance(seen, BoxReport) and seen.kind == "pull" and not seen.late


def shows_no_change(face: Sighted | None, sighting: Sighted) -> bool:
    if face is None or (sighting.left and face.shows != "empty"):
        return False
    if sighting.shows != "unknown":
        return (sighting.shows, sighting.card) == (face.shows, face.card)
    # A card that was read and has stayed still in full view is unreadable only from glare.
    stayed_put = not (sighting.slid or sighting.blind)
    return sighting.same_face and (face.shows == "unknown" or (face.shows == "card" and stayed_put))


def pair(state: TableState, sighting: Sighted, now_s: float, wait_s: float) -> Pairing | None:
    """None while the box may still report the pull."""
    waiting = [
        seen for seen in state.sensors.waiting if isinstance(seen, BoxReport) and is_pull(seen)
    ]
    if shows_no_change(state.sensors.face, sighting):
        pulls = [pull for pull in waiting if pull.at_s <= sighting.at_s]
    else:
        pulls = _begun_by(waiting, sighting.at_s) or _begun_by(waiting, sighting.at_s + wait_s)[:1]
        since_s = state.sensors.in_slit_since_s
        in_slit = since_s is not None and since_s <= sighting.at_s
        if "box" in state.present and (in_slit or not pulls) and now_s < sighting.at_s + wait_s:
            return None
    entries = [
        seen
        for seen in state.sensors.waiting
        if isinstance(seen, BoxReport) and seen.kind == "slit_entered"
        if pulls and seen.id < pulls[-1].id
    ]
    return Pairing(sighting, tuple(pulls), (*entries, *pulls, sighting))


def _begun_by(pulls: list[BoxReport], time_s: float) -> list[BoxReport]:
    return [pull for pull in pulls if pull.at_s - pull.lasted_s <= time_s]
