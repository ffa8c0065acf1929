"""Every named place for a stake, as the players see the layout.

         H I G H   C A R D
       6   5   4   3   2   A
    7
       8   9   10  J   Q   K

Positions are on a 28 by 16 grid with x to the right and y down. Cards are four units apart, and
no two placements share a point, so a page can take the one nearest to a touch.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from faro_common.cards import Rank
from faro_hw.game.bets import parse_bet

PlacementKind = Literal[
    "flat", "between", "behind", "corner", "triangle", "square", "heeled", "pot",
    "high", "odd", "even",
]  # fmt: skip

_DEALERS_ROW = "65432A"
_PLAYERS_ROW = "89TJQK"
_MIDDLE_Y = 9

CARD_POSITIONS: dict[Rank, tuple[int, int]] = {
    "7": (2, _MIDDLE_Y),
    **{rank: (6 + 4 * column, 5) for column, rank in enumerate(_DEALERS_ROW)},
    **{rank: (6 + 4 * column, 13) for column, rank in enumerate(_PLAYERS_ROW)},
}


@dataclass(frozen=True)
class Placement:
    """`on` is the bet in the notation of `parse_bet`; `ranks` are those that it covers."""

    name: str
    kind: PlacementKind
    on: str
    ranks: tuple[Rank, ...]
    x: int
    y: int


def _at(x: int, y: int, kind: PlacementKind, name: str, on: str) -> Placement:
    bet = parse_bet(on)
    return Placement(name.replace("T", "10"), kind, bet.on, bet.ranks, x, y)


def _between(first: Rank, second: Rank) -> Placement:
    (x1, y1), (x2, y2) = CARD_POSITIONS[first], CARD_POSITIONS[second]
    name = f"between {first} and {second}"
    return _at((x1 + x2) // 2, (y1 + y2) // 2, "between", name, f"{first} {second}")


def _along(row: str, outward: int) -> Iterator[Placement]:
    """The placements of one row. The seven counts as the neighbour at its end."""
    line = "7" + row
    yield from (_between(*neighbours) for neighbours in pairwise(line))
    for left, rank, right in zip(line, line[1:], line[2:], strict=False):
        x, y = CARD_POSITIONS[rank]
        yield _at(x, y + 2 * outward, "behind", f"behind {rank}", f"{left} {rank} {right}")
    for first, second in zip(line, line[2:], strict=False):
        # Either card's outer corner gives this bet; the grid has the one farther from the seven.
        x, y = CARD_POSITIONS[second]
        name = f"corner of {second}, with {first}"
        yield _at(x - 2, y + 2 * outward, "corner", name, f"{first} {second}")


def _square(ranks: str) -> Iterator[Placement]:
    """The placements among four cards, given clockwise from the top left."""
    middle_x = CARD_POSITIONS[ranks[0]][0] + 2
    name = "the big square" if "A" in ranks else f"square {' '.join(ranks)}"
    yield _at(middle_x, _MIDDLE_Y, "square", name, " ".join(ranks))
    for corner, rank in enumerate(ranks):
        x, y = CARD_POSITIONS[rank]
        dx, dy = (x - middle_x) // 2, (y - _MIDDLE_Y) // 4
        opposite = ranks[corner - 2]
        three = " ".join(ranks.replace(opposite, ""))
        yield _at(middle_x + dx, _MIDDLE_Y + dy, "triangle", f"triangle {three}", three)
        heel = f"heeled from {rank} to {opposite}"
        yield _at(middle_x + dx, _MIDDLE_Y + 2 * dy, "heeled", heel, f"{rank} {opposite}")


def _placements() -> Iterator[Placement]:
    for rank, (x, y) in CARD_POSITIONS.items():
        yield _at(x, y, "flat", f"flat on {rank}", rank)
    yield from _along(_DEALERS_ROW, outward=-1)
    yield from _along(_PLAYERS_ROW, outward=1)
    yield from map(_between, _DEALERS_ROW, _PLAYERS_ROW)
    for top, bottom in zip(pairwise(_DEALERS_ROW), pairwise(_PLAYERS_ROW), strict=True):
        yield from _square("".join(top + bottom[::-1]))
    yield _at(4, _MIDDLE_Y, "pot", "the pot", "6 7 8")
    yield _at(16, 1, "high", "high card", "high")
    yield _at(2, 1, "odd", "odd", "odd")
    yield _at(2, 15, "even", "even", "even")


PLACEMENTS: tuple[Placement, ...] = tuple(_placements())
