"""Handling a sighting when no deal is open.

Loading a pack makes it ready, and only a pull starts the deal. If its top card changes out of
sight, as in a cut, the new card becomes the soda. A card first seen after a gap may not be the
soda: the pack is still ready, but the deal is held as soon as it starts.
"""

from faro_common.cards import rank_of
from faro_hw.records.format import facts
from faro_hw.records.format.values import Sighted
from faro_hw.records.state import DealState, TableState
from faro_hw.table import counting
from faro_hw.table.draft import Draft
from faro_hw.table.reconcile.pairing import Pairing, shows_no_change


def handle(draft: Draft, pairing: Pairing) -> None:
    state, deal, sighting = draft.state, draft.state.deal, pairing.sighting
    if _is_keyed_hock(state, sighting):
        draft.mark_reconciled(*pairing.observations)
        return
    pulled = sighting.shows != "empty" and _was_pulled(state, pairing)
    soda = soda_in_window(state)
    if pulled and (soda or (pairing.pulls and not deal.leftovers)):
        # The sighting goes on waiting, and is handled again as the deal's second face.
        counting.start(draft, soda)
        return
    draft.mark_reconciled(*pairing.observations)
    if sighting.shows == "empty":
        clear_box(draft)
    elif shows_no_change(state.sensors.face, sighting) and (deal.ready or deal.leftovers):
        if sighting.gap and sighting.same_face and deal.ready:
            draft.add(facts.PackReady(top=deal.ready.model_copy(update={"gap": True})))
        elif sighting.slid and deal.ready and not deal.moved:
            draft.add(facts.BettingClosed())
    elif not _is_leftover(deal, pairing):
        top = sighting.model_copy(update={"gap": _soda_in_doubt(state, sighting)})
        draft.add(facts.PackReady(top=top))


def soda_in_window(state: TableState) -> Sighted | None:
    """A new pack that was loaded under a hand may show the same card as the hock did."""
    deal, face = state.deal, state.sensors.face
    if deal.leftovers and deal.outcome == "complete" and face and face.blind and face.card:
        return face
    return deal.ready


def clear_box(draft: Draft) -> None:
    if draft.state.deal.ready or draft.state.deal.leftovers or draft.state.deal.moved:
        draft.add(facts.BoxCleared())


def _was_pulled(state: TableState, pairing: Pairing) -> bool:
    face, sighting = state.sensors.face, pairing.sighting
    if pairing.pulls or sighting.box_watched:
        return bool(pairing.pulls)
    if shows_no_change(face, sighting):
        return False
    if face and face.shows == "unknown" and sighting.same_face and not sighting.left:
        return False
    return sighting.slid or not sighting.blind


def _soda_in_doubt(state: TableState, sighting: Sighted) -> bool:
    if state.deal.ready is None:
        # A card that a pull uncovered was not the top of the pack.
        return sighting.gap or sighting.slid
    # Any pull from a ready pack starts the deal, so if the box was connected there was none.
    return state.deal.ready.gap or (sighting.gap and not sighting.box_watched)


def _is_keyed_hock(state: TableState, sighting: Sighted) -> bool:
    """The deal was finished by hand, and only now does the camera read its last card."""
    deal, face = state.deal, state.sensors.face
    read_before = face is not None and face.card == sighting.card
    if read_before or not (deal.leftovers and deal.outcome == "complete" and sighting.card):
        return False
    return deal.cards[-1:] in ((sighting.card,), (rank_of(sighting.card),))


def _is_leftover(deal: DealState, pairing: Pairing) -> bool:
    """The dealer is pulling out what is left of a deal that ended early."""
    in_plain_sight = not pairing.sighting.blind
    return deal.leftovers and deal.outcome != "complete" and (in_plain_sight or bool(pairing.pulls))
