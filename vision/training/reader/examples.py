"""An endless, seeded stream of labelled pictures: cards as a box shows them, and what is none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from vision.synthetic.packs.style import ALL_LETTERS, Style
from vision.synthetic.rng import Rng
from vision.training.artwork import DRAWN_PX, Artwork
from vision.training.reader.faces import Example, borrowed_face, drawn_face
from vision.training.reader.no_cards import NoCards
from vision.training.reader.photographing import framed, photographed

_FACES_A_STYLE, _SHOTS_A_FACE, _NO_CARDS_A_STYLE = 8, 2, 5


def examples(
    seed: int, artwork: Artwork, typefaces: Sequence[Path], misprinted: float = 0.0
) -> Iterator[Example]:
    """With `misprinted`, that share of the drawn cards has indices that ignore its pips."""
    rng = Rng(seed)
    while True:
        style = Style.random(int(rng.integers(2**62)), typefaces, ALL_LETTERS)
        style = replace(style, size_px=DRAWN_PX)
        faces = [
            drawn_face(style, artwork, typefaces, rng, misprinted) for _ in range(_FACES_A_STYLE)
        ]
        no_cards = NoCards(style, [face.picture for face in faces], artwork, rng)
        if artwork.faces:
            faces.append(borrowed_face(artwork, rng))
        shots = [framed(face, rng) for face in faces * _SHOTS_A_FACE]
        for example in shots + [no_cards.any() for _ in range(_NO_CARDS_A_STYLE)]:
            yield replace(example, picture=photographed(example.picture, rng))
