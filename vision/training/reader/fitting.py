"""The training loop. Pictures are costly to draw, so each is learnt from a few times."""

import logging
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from faro_common.cards import SUITS
from vision.pictures import Image
from vision.recognition.network.views import BODY_PX, CORNER_PX, INPUT_MEAN, INPUT_SCALE, views
from vision.training.layers import export
from vision.training.optimizers import ScheduledOptimizers, make_repeatable
from vision.training.reader.faces import Example
from vision.training.reader.network import Networks

log = logging.getLogger(__name__)

_BATCH, _FRESH_A_STEP, _KEPT = 64, 13, 60_000
_STEPS_A_CHECKPOINT = 500
_SHAPES = {"corners": (2, 3, *CORNER_PX[::-1]), "body": (1, 3, *BODY_PX[::-1])}


class _ReplayBuffer:
    """The latest examples, as the networks see them."""

    def __init__(self) -> None:
        self.corners = np.empty((_KEPT, 2, *CORNER_PX[::-1], 3), np.uint8)
        self.bodies = np.empty((_KEPT, *BODY_PX[::-1], 3), np.uint8)
        self.labels = np.empty((_KEPT, 4), np.int64)
        self.count = 0

    def add(self, examples: Iterable[Example]) -> None:
        for example in examples:
            place = self.count % _KEPT
            self.corners[place], self.bodies[place] = views(example.picture)
            self.labels[place] = *example.signs, example.rank, example.suit
            self.count += 1

    def batch(self, rng: np.random.Generator) -> tuple[Tensor, Tensor, Tensor]:
        chosen = rng.integers(min(self.count, _KEPT), size=_BATCH)
        ends = rng.integers(2, size=_BATCH)
        corners = self.corners[chosen, ends]
        labels = np.column_stack([self.labels[chosen, ends], self.labels[chosen, 2:]])
        # Pips count the same in a mirror and upside down.
        body = _tensor(self.bodies[chosen], [axis for axis in (1, 2) if rng.random() < 0.5])
        return _tensor(corners, []), body, torch.from_numpy(labels)


def _tensor(pictures: Image, flipped_axes: list[int]) -> Tensor:
    pixels = torch.from_numpy(pictures).flip(flipped_axes).permute(0, 3, 1, 2)
    return pixels.float().sub_(INPUT_MEAN).mul_(INPUT_SCALE)


def _loss(scores: Tensor, kinds: Tensor, suits: Tensor) -> Tensor:
    split = -len(SUITS)
    kind_loss = cross_entropy(scores[:, :split], kinds, label_smoothing=0.01)
    return kind_loss + 0.6 * cross_entropy(scores[:, split:], suits, label_smoothing=0.01)


def fit(examples: Iterable[Example], steps: int, seed: int, out: Path) -> None:
    """Writes the model to `out` at intervals too, so that a run cut short leaves one."""
    make_repeatable(seed)
    rng, stream, buffer = np.random.default_rng(seed), iter(examples), _ReplayBuffer()
    networks = Networks().to(memory_format=torch.channels_last)
    corner_descent = ScheduledOptimizers.with_muon(networks.corner, steps)
    # With Muon, the body network tells the jack from the queen less surely on unfamiliar patterns.
    adam = torch.optim.AdamW(networks.body.parameters(), 2.5e-3, weight_decay=0.05, fused=True)
    body_descent = ScheduledOptimizers(steps, adam)
    buffer.add(islice(stream, min(1000, 4 * steps)))
    losses = []
    for step in range(1, steps + 1):
        buffer.add(islice(stream, _FRESH_A_STEP))
        corners, body, labels = buffer.batch(rng)
        signs, ranks, suits = labels.T
        # Nearly twice as fast on a processor with bfloat16. The weights stay at full precision.
        with torch.autocast("cpu", torch.bfloat16):
            corner_scores, body_scores = networks(corners, body)
        corner_loss = _loss(corner_scores.float(), signs, suits)
        body_loss = _loss(body_scores.float(), ranks, suits)
        corner_descent.step(corner_loss)
        body_descent.step(body_loss)
        losses.append((corner_loss.item(), body_loss.item()))
        if step % _STEPS_A_CHECKPOINT == 0 or step == steps:
            means = np.mean(losses, axis=0)
            log.info("Step %d of %d: loss %.3f on corners, %.3f on bodies", step, steps, *means)
            losses.clear()
            export(networks, out, _SHAPES, ["corner_scores", "body_scores"])
