"""What a stake is on, and the notation for it: `7`, `6 7 8`, `6 -8`, `high`, `call 5 5 8`."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from faro_common.cards import RANKS, Rank, rank_value, spoken
from faro_common.errors import InputError

BetKind = Literal["ranks", "high", "odd", "even", "call", "colour_call"]

MAX_NOTATION_CHARS = 120
COLOURS = ("red", "black")

_RANK_OF_WORD = (
    {rank.lower(): rank for rank in RANKS} | {spoken(rank): rank for rank in RANKS} | {"10": "T"}
)
# Word processors and spreadsheets put these in place of a typed minus.
_MINUS_SIGNS = str.maketrans("−–—‐‑", "-----")
_NOTATION = (
    "Give ranks with spaces between (7, or 6 7 8, or heeled 6 -8), high, odd, even, "
    "or a call (call 5 5 8, call red black red)."
)


@dataclass(frozen=True)
class Bet:
    """`to_win` and `to_lose` are as written: a copper reverses them. Only a call has `order`."""

    kind: BetKind
    copper: bool = False
    to_win: tuple[Rank, ...] = ()
    to_lose: tuple[Rank, ...] = ()
    order: tuple[str, ...] = ()

    @property
    def ranks(self) -> tuple[Rank, ...]:
        return self.to_win + self.to_lose

    @property
    def is_call(self) -> bool:
        return self.kind in ("call", "colour_call")

    @property
    def on(self) -> str:
        """The bet in its one standard spelling, which `parse_bet` reads back."""
        if self.kind == "ranks":
            return " ".join([*self.to_win, *(f"-{rank}" for rank in self.to_lose)])
        return " ".join(["call", *self.order]) if self.is_call else self.kind

    def plays_to_win(self, rank: Rank) -> bool:
        """For a covered rank, whether the bet wants it to be the winner."""
        return (rank in self.to_win) != self.copper


@lru_cache(maxsize=4096)
def parse_bet(text: str, copper: bool = False) -> Bet:
    """Read the notation. `settling.why_refused` says whether the house takes such a bet."""
    if len(text) > MAX_NOTATION_CHARS:
        raise InputError(f"A bet is at most {MAX_NOTATION_CHARS} characters long. {_NOTATION}")
    words = text.lower().translate(_MINUS_SIGNS).replace(",", " ").split()
    match words:
        case []:
            raise InputError(f"The bet is on nothing. {_NOTATION}")
        case ["high"] | ["high", "card"]:
            return Bet("high", copper)
        case ["odd"]:
            return Bet("odd", copper, to_win=RANKS[0::2])
        case ["even"]:
            return Bet("even", copper, to_win=RANKS[1::2])
        case ["call", *named]:
            return _call(text, re.findall(r"[^ -]+", " ".join(named)), copper)
        case _:
            return _on_ranks(text, words, copper)


def _call(text: str, words: list[str], copper: bool) -> Bet:
    if len(words) != 3:
        raise InputError(
            f"{text!r} is not a call, which names three cards: loser, winner and hock. "
            "Write it as call 5 5 8, or call red black red."
        )
    if all(word in COLOURS for word in words):
        return Bet("colour_call", copper, order=tuple(words))
    return Bet("call", copper, order=tuple(_rank(text, word) for word in words))


def _on_ranks(text: str, words: list[str], copper: bool) -> Bet:
    if any("-" in word[1:] or word == "-" for word in words):
        raise InputError(
            f"In {text!r} the dash could join ranks or mean 'to lose'. "
            "Write 6 8 to play both to win, or 6 -8 to play the eight to lose."
        )
    ranks = [_rank(text, word.removeprefix("-")) for word in words]
    if len(set(ranks)) < len(ranks):
        raise InputError(f"{text!r} names a rank twice. For a call, write 'call' first.")
    to_lose = {rank for rank, word in zip(ranks, words, strict=True) if word.startswith("-")}
    return Bet(
        "ranks",
        copper,
        to_win=tuple(sorted(set(ranks) - to_lose, key=rank_value)),
        to_lose=tuple(sorted(to_lose, key=rank_value)),
    )


def _rank(text: str, word: str) -> Rank:
    if word not in _RANK_OF_WORD:
        raise InputError(f"{text!r} is not a bet, because {word!r} is not a rank. {_NOTATION}")
    return _RANK_OF_WORD[word]
