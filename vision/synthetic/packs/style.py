"""What tells one maker's pack from another's. Lengths are fractions of the card's sides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

Rgb = tuple[int, int, int]

# The signs for ace, jack, queen and king.
ENGLISH, FRENCH, GERMAN, DUTCH = "AJQK", "1VDR", "ABDK", "ABVH"
SWEDISH, DANISH = ("E", "Kn", "D", "K"), ("Es", "B", "D", "K")
RUSSIAN = "TBДK"
"""Three of its letters have the shapes of Latin ones, which every typeface has."""


@dataclass(frozen=True)
class LetterMix:
    """Which letters a random pack has."""

    weights: Mapping[Sequence[str], float]
    four_corners: float
    """The chance that a pack which is not English has four indices."""


COMMON_LETTERS = LetterMix({ENGLISH: 10, FRENCH: 4, GERMAN: 4, DUTCH: 2}, 0.8)
ALL_LETTERS = LetterMix(
    {ENGLISH: 10, FRENCH: 3.2, GERMAN: 1.6, DUTCH: 1.8, SWEDISH: 1.6, DANISH: 0.5, RUSSIAN: 1.3},
    0.6,
)


@dataclass(frozen=True)
class Style:
    seed: int = 3
    """Decides the cut of the pips and lettering, and the dress of the courts."""
    size_px: tuple[int, int] = (300, 420)
    paper: Rgb = (250, 248, 240)
    red: Rgb = (200, 24, 38)
    black: Rgb = (22, 22, 28)

    letters: Sequence[str] = ENGLISH
    typeface: Path | None = None
    """A font file for the indices. Without one they are drawn in strokes."""
    weight: float = 0.5
    upright_gain: float = 0.0
    """What the lettering's upright strokes gain, as a share of its height."""
    corners: int = 2
    """How many corners carry an index: 2, 4, or 0 as on a period faro pack."""
    index_x: float = 0.115
    index_top: float = 0.06
    index_width: float = 0.095
    index_height: float = 0.105
    index_pip_height: float = 0.062
    index_gap: float = 0.014

    pip_height: float = 0.15
    pip_aspect: float = 0.88
    pip_spread: tuple[float, float] = (0.185, 0.305)
    """From the middle of the card to the outer columns, and to the outer rows."""
    usual_layout: bool = True
    one_way: bool = False
    """The lower pips stand upright too."""
    ace_scale: float = 1.5

    panel: tuple[float, float] = (0.305, 0.405)
    """Half the width and height of a court's picture."""
    court_framed: bool = True
    indices_in_frame: bool = False
    """A court's frame runs outside its indices, and its large pip is set close beside one."""
    continental: bool = False
    """Courts with veils and plumed hats, as in the Paris and Rhineland patterns."""
    court_pip_side: int = -1
    spot_panel: Rgb | None = None
    """The tint of a framed panel behind the pips, as on packs with jumbo indices."""

    joker_word: str = "JOKER"

    def sign_of(self, rank: str) -> str:
        """What the index of this rank says."""
        return dict(zip("AJQKT", [*self.letters, "10"], strict=True)).get(rank, rank)

    @classmethod
    def random(
        cls, seed: int, typefaces: Sequence[Path] = (), mix: LetterMix = COMMON_LETTERS
    ) -> "Style":
        rng = Random(seed)
        between = rng.uniform
        letters = rng.choices(list(mix.weights), list(mix.weights.values()))[0]
        four_corners = rng.random() < (0.2 if letters == ENGLISH else mix.four_corners)
        height = between(0.055, 0.1) if four_corners else between(0.07, 0.135)
        width = min(0.135, height * between(0.52, 1.3))
        grey = rng.randint(5, 55)
        style = cls(
            seed=seed,
            paper=(rng.randint(244, 255), rng.randint(242, 252), rng.randint(225, 252)),
            red=(rng.randint(130, 250), rng.randint(0, 65), rng.randint(10, 60)),
            black=(grey, grey, grey + rng.randint(0, 14)),
            letters=letters,
            typeface=rng.choice(typefaces) if typefaces and rng.random() < 0.62 else None,
            weight=between(0, 1),
            corners=4 if four_corners else 2,
            index_x=max(width, height) / 2 + between(0.02, 0.065),
            index_top=between(0.02, rng.choice([0.07, 0.11])),
            index_width=width,
            index_height=height,
            index_pip_height=min(0.095, height * between(0.52, 0.9)),
            index_gap=between(0.006, 0.028),
            pip_height=between(0.115, 0.21),
            pip_aspect=between(0.76, 1.02),
            pip_spread=(between(0.165, 0.235), between(0.26, 0.355)),
            usual_layout=rng.random() < 0.85,
            one_way=rng.random() < 0.06,
            ace_scale=rng.choice([1, 1, between(1, 2.4)]),
            panel=(between(0.27, 0.37), between(0.36, 0.44)),
            court_framed=rng.random() < 0.7,
            continental=rng.random() < (0.3 if letters == ENGLISH else 0.85),
            court_pip_side=rng.choice([-1, -1, 1]),
            joker_word=rng.choice(["JOLLY", "Joker", "*", "J*", "J", "$", "@", *["JOKER"] * 5]),
        )
        if rng.random() < 0.45:
            style = replace(style, upright_gain=between(0.03, 0.14 - 0.1 * style.weight))
        if rng.random() < (0.27 if letters == ENGLISH else 0.08):
            return style._with_jumbo_indices(rng)
        if style.continental and rng.random() < 0.4:
            return style._with_indices_in_frame(rng)
        if rng.random() < (0.6 if style.continental else 0.1):
            return replace(style, panel=(between(0.38, 0.48), between(0.42, 0.48)))
        return style

    def _with_indices_in_frame(self, rng: Random) -> "Style":
        panel = (rng.uniform(0.42, 0.46), rng.uniform(0.44, 0.47))
        return replace(
            self,
            indices_in_frame=True,
            panel=panel,
            index_x=0.5 - panel[0] + self.index_width / 2 + rng.uniform(0.008, 0.035),
            index_top=0.5 - panel[1] + rng.uniform(0.008, 0.025),
        )

    def _with_jumbo_indices(self, rng: Random) -> "Style":
        growth = rng.random()
        width = 0.11 + 0.08 * growth + rng.uniform(0, 0.04)
        index_x = width / 2 + rng.uniform(0.025, 0.06)
        panel = (0.5 - index_x - width / 2 - 0.012, rng.uniform(0.34, 0.4) - 0.11 * growth)
        tints = [None, None, self.paper, (250, 240, 190), (220, 235, 245)]
        return replace(
            self,
            index_x=index_x,
            index_width=width,
            index_height=0.13 + 0.06 * growth + rng.uniform(0, 0.03),
            index_pip_height=0.075 + 0.055 * growth + rng.uniform(0, 0.02),
            pip_height=panel[1] * rng.uniform(0.36, 0.46),
            pip_spread=(panel[0] * rng.uniform(0.52, 0.62), panel[1] * rng.uniform(0.72, 0.8)),
            panel=panel,
            spot_panel=rng.choice(tints),
        )


DEFAULT = Style()
