"""Training the built-in reader. The same inputs, seed and steps make the same model."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2

from vision.recognition.network.reader import THRESHOLD, BuiltinReader
from vision.recognition.network.score_fusion import fuse_scores
from vision.training.artwork import Artwork, load_artwork
from vision.training.prerequisites import require_torch, require_writable
from vision.training.reader.examples import examples
from vision.training.reader.faces import Example
from vision.training.reader.typefaces import HELD_OUT, TRAINED_ON, find_typefaces

# Were index and pips always to agree, each network would learn to lean on the other's evidence.
_MISPRINTED = 0.5


@dataclass(frozen=True)
class Tally:
    threshold: float
    right: int
    refused: int
    wrong: int
    no_cards_refused: int
    no_cards_read: int


def check(
    reader: BuiltinReader, examples: Iterable[Example], thresholds: Iterable[float]
) -> list[Tally]:
    answers = [
        (example.card, *fuse_scores(*reader.scores(example.picture))) for example in examples
    ]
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

    cv2.setNumThreads(1)
    trained_on = [file for package in TRAINED_ON for file in typefaces[package]]
    held_out = [file for package in HELD_OUT for file in typefaces[package]]
    fit(examples(seed, artwork, trained_on, _MISPRINTED), steps, seed, out)
    unseen = islice(examples(seed + 1, Artwork(), held_out), checks)
    return check(BuiltinReader(out), unseen, sorted({0.5, 0.7, 0.8, 0.9, THRESHOLD, 0.98}))
