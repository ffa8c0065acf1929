"""Training the built-in reader. The same inputs, seed and steps make the same model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from vision.recognition.network.reader import THRESHOLD, BuiltinReader
from vision.recognition.network.score_fusion import fuse_scores
from vision.synthetic.packs.style import ALL_LETTERS, Style
from vision.synthetic.rng import Rng
from vision.training.artwork import DRAWN_PX, Artwork, load_artwork
from vision.training.prerequisites import require_torch, require_writable
from vision.training.reader.faces import Example, borrowed_face, drawn_face
from vision.training.reader.no_cards import NoCards
from vision.training.reader.photographing import framed, photographed
from vision.training.reader.typefaces import HELD_OUT, TRAINED_ON, find_typefaces

# Were index and pips always to agree, each network would learn to lean on the other's evidence.
_MISPRINTED = 0.5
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


@dataclass(frozen=True)
class Tally:
    threshold: float
    right: int
    refused: int
    wrong: int
    no_cards_refused: int
    no_cards_read: int


def check(
    reader: BuiltinReader, stream: Iterable[Example], thresholds: Iterable[float]
) -> list[Tally]:
    answers = [(one.card, *fuse_scores(*reader.scores(one.picture))) for one in stream]
    return [_tally(answers, threshold) for threshold in thresholds]


def _tally(answers: list[tuple[str | None, str, float]], threshold: float) -> Tally:
    read = [(truth, card) for truth, card, confidence in answers if confidence >= threshold]
    refused = [truth for truth, _, confidence in answers if confidence < threshold]
    return Tally(
        threshold,
        right=sum(truth == card for truth, card in read),
        refused=len(refused) - refused.count(None),
        wrong=sum(truth not in (card, None) for truth, card in read),
        no_cards_refused=refused.count(None),
        no_cards_read=sum(truth is None for truth, _ in read),
    )


def train(
    out: Path, cards: Path | None, fonts: Path, steps: int, seed: int, checks: int
) -> list[Tally]:
    """Writes the model, then tries it on packs drawn from other seeds and in other typefaces."""
    require_writable(out)
    artwork = load_artwork(cards) if cards else Artwork()
    typefaces = find_typefaces(TRAINED_ON | HELD_OUT, fonts)
    require_torch()
    from vision.training.reader.fitting import fit

    trained_on = [file for package in TRAINED_ON for file in typefaces[package]]
    held_out = [file for package in HELD_OUT for file in typefaces[package]]
    fit(examples(seed, artwork, trained_on, _MISPRINTED), steps, seed, out)
    unseen = islice(examples(seed + 1, Artwork(), held_out), checks)
    return check(BuiltinReader(out), unseen, sorted({0.5, 0.7, 0.8, 0.9, THRESHOLD, 0.98}))
