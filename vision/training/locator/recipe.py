"""Training the detector or the inspector. The same inputs, seed and steps make the same model."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from vision.pictures import Image
from vision.synthetic.rng import Rng
from vision.training.artwork import Artwork, load_artwork
from vision.training.locator.examples import close_up_of, patch_of, shots
from vision.training.locator.faces import varied_pack
from vision.training.prerequisites import require_torch, require_writable

Model = Literal["detector", "inspector"]

_MAX_PACKS = 600
_CUTS_A_SHOT = 3


def examples(
    model: Model, seed: int, artwork: Artwork, packs: int
) -> Iterator[tuple[Image, Image]]:
    rng, cut = Rng(seed), patch_of if model == "detector" else close_up_of
    for shot in shots(seed, [varied_pack(rng, artwork) for _ in range(packs)]):
        for _ in range(_CUTS_A_SHOT):
            yield cut(rng, shot)


def train(model: Model, out: Path, cards: Path | None, steps: int, seed: int) -> None:
    require_writable(out)
    artwork = load_artwork(cards) if cards else Artwork()
    require_torch()
    from vision.training.locator.fitting import fit

    fit(model, examples(model, seed, artwork, min(steps, _MAX_PACKS)), steps, seed, out)
