"""A deal is the cards seen so far, in order. Everything else here is worked out from them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from faro_common.cards import PACK, RANKS, Card, Rank, rank_of, suit_of

Role = Literal["soda", "loser", "winner", "hock"]
Outcome = Literal["complete", "short", "abandoned", "void"]
Bead = Literal["soda", "lost", "won", "doublet", "hock"]

PACK_SIZE = 52
TURNS = 25
CARDS_OF_A_RANK = 4
CARDS_BEFORE_LAST_TURN = 49

_BEAD_OF_ROLE: dict[Role, Bead] = {"soda": "soda", "loser": "lost", "winner": "won", "hock": "hock"}
_TAB_MARKS: dict[Bead, str] = {"soda": ".", "lost": "0", "won": "1", "doublet": "X", "hock": "-"}


@dataclass(frozen=True)
class Turn:
    number: int
    loser: Card
    winner: Card

    @property
    def doublet(self) -> bool:
        return rank_of(self.loser) == rank_of(self.winner)


def role_at(position: int) -> Role:
    """The role of the card at a position from 1 to 52."""
    if position == 1:
        return "soda"
    if position == PACK_SIZE:
        return "hock"
    return "winner" if position % 2 else "loser"


def turns(cards: Sequence[Card]) -> list[Turn]:
    """The turns whose winner has shown."""
    pairs = zip(cards[1::2], cards[2::2], strict=False)
    return [Turn(number, *pair) for number, pair in enumerate(pairs, start=1)]


def outcome_by_count(cards: Sequence[Card]) -> Outcome:
    """For a deal that was dealt until the box was empty."""
    return "complete" if len(cards) == PACK_SIZE else "short"


def cases(cards: Sequence[Card]) -> dict[Rank, int]:
    """How many cards of each rank are out."""
    out = Counter(map(rank_of, cards))
    return {rank: out[rank] for rank in RANKS}


def beads(cards: Sequence[Card]) -> dict[Rank, list[Bead]]:
    """For each rank, how each of its cards came out. Both cards of a doublet are marked."""
    doublet_turns = {turn.number for turn in turns(cards) if turn.doublet}
    wires: dict[Rank, list[Bead]] = {rank: [] for rank in RANKS}
    for position, card in enumerate(cards, start=1):
        in_doublet = position // 2 in doublet_turns
        wires[rank_of(card)].append("doublet" if in_doublet else _BEAD_OF_ROLE[role_at(position)])
    return wires


def tab(cards: Sequence[Card]) -> dict[Rank, str]:
    """The players' score card, in which a doublet takes one mark for both cards."""
    return {
        rank: "".join(_TAB_MARKS[bead] for bead in wire).replace("XX", "X")
        for rank, wire in beads(cards).items()
    }


def unseen_ranks(cards: Sequence[Card]) -> list[Rank]:
    """A rank for each card still to come, ace low."""
    return [rank for rank, out in cases(cards).items() for _ in range(CARDS_OF_A_RANK - out)]


def missing(cards: Sequence[Card]) -> list[Card]:
    """The cards never seen. Where a keyed card's suit is not known, only ranks can be named."""
    keyed_ranks = {card for card in cards if suit_of(card) is None}
    by_rank = [rank for rank in unseen_ranks(cards) if rank in keyed_ranks]
    return [c for c in PACK if c not in cards and rank_of(c) not in keyed_ranks] + by_rank


def repeats(cards: Sequence[Card], card: Card) -> bool:
    """Whether an honest pack could not show this card after those."""
    if cases(cards)[rank_of(card)] >= CARDS_OF_A_RANK:
        return True
    return suit_of(card) is not None and card in cards


def first_repeat(cards: Sequence[Card]) -> Card | None:
    """The first card that makes the order impossible, if there is one."""
    return next((card for seen, card in enumerate(cards) if repeats(cards[:seen], card)), None)
