"""The training loop. Pictures are costly to render, so each is learnt from several times."""

import logging
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from vision.pictures import Image, peak_level
from vision.training.layers import export
from vision.training.locator.networks import DetectorNetwork, InspectorNetwork
from vision.training.optimizers import ScheduledOptimizers, make_repeatable

log = logging.getLogger(__name__)

_BATCH, _FRESH_A_STEP, _KEPT = 64, 15, 150_000
_STEPS_A_CHECKPOINT = 1000


def fit(
    model: str, examples: Iterator[tuple[Image, Image]], steps: int, seed: int, out: Path
) -> None:
    """Writes the model to `out` at intervals too, so that a run cut short leaves one."""
    make_repeatable(seed)
    rng = np.random.default_rng(seed)
    network = DetectorNetwork() if model == "detector" else InspectorNetwork()
    network = network.to(memory_format=torch.channels_last)
    descent = ScheduledOptimizers.with_muon(network, steps)
    picture, label = next(examples)
    pictures = np.empty((_KEPT, *picture.shape), np.uint8)
    labels = np.empty((_KEPT, *label.shape), np.float16)
    whites = np.empty(_KEPT, np.float32)
    shape = (1, 3, *(("rows", "columns") if model == "detector" else picture.shape[:2]))
    count, losses = 0, []
    for step in range(1, steps + 1):
        for picture, label in islice(examples, _FRESH_A_STEP if count else min(3000, 8 * steps)):
            place, count = count % _KEPT, count + 1
            pictures[place], labels[place], whites[place] = picture, label, peak_level(picture)
        chosen = rng.integers(min(count, _KEPT), size=_BATCH)
        batch, wanted = pictures[chosen], torch.from_numpy(labels[chosen]).float()
        for axis in (1, 2):
            if rng.random() < 0.5:
                batch, wanted = np.flip(batch, axis), network.flip(wanted, axis)
        # In a whole picture, something else may be far brighter than the card.
        dimmest = 0.45 if model == "detector" else 0.9
        gains = rng.uniform(0.92, 1.08, (_BATCH, 3)) * rng.uniform(dimmest, 1.08, (_BATCH, 1))
        scale = torch.from_numpy(2 * gains / whites[chosen, None]).float()[:, :, None, None]
        pixels = torch.from_numpy(np.ascontiguousarray(batch)).permute(0, 3, 1, 2)
        # Nearly twice as fast on a processor with bfloat16. The weights stay at full precision.
        with torch.autocast("cpu", torch.bfloat16):
            scores = network(pixels.float().mul_(scale).sub_(1))
        parts = network.losses(scores.float(), wanted)
        descent.step(torch.stack(parts).sum())
        losses.append([part.item() for part in parts])
        if step % _STEPS_A_CHECKPOINT == 0 or step == steps:
            log.info("Step %d of %d: losses %s", step, steps, np.mean(losses, axis=0).round(3))
            losses.clear()
            export(network, out, {"picture": shape}, ["scores"])
