"""How a model does at each threshold, on pictures that it was not trained on."""

from collections.abc import Iterable
from dataclasses import dataclass

from vision.recognition.network.reader import BuiltinReader
from vision.recognition.network.score_fusion import fuse_scores
from vision.training.reader.faces import Example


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
