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
from vision.training.muon import Muon

log = logging.getLogger(__name__)

_BATCH, _FRESH_A_STEP, _KEPT = 64, 15, 150_000
_WARMING_STEPS, _STEPS_A_CHECKPOINT = 200, 1000


def fit(
    model: str, examples: Iterator[tuple[Image, Image]], steps: int, seed: int, out: Path
) -> None:
    """Writes the model to `out` at intervals too, so that a run cut short leaves one."""
    # With more threads, sums are taken in another order and the seed no longer fixes the model.
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = DetectorNetwork() if model == "detector" else InspectorNetwork()
    network = network.to(memory_format=torch.channels_last)
    hidden = [one for one in network.parameters() if one.dim() > 1 and one[0].numel() > 200]
    others = [one for one in network.parameters() if not any(one is each for each in hidden)]
    optimizers = [Muon(hidden, 0.012, 0.03), torch.optim.AdamW(others, 3e-3, weight_decay=0.01)]

    def pace(step: int) -> float:
        return min((step + 1) / _WARMING_STEPS, 1, 1.25 * (1 - step / steps))

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimizer, pace) for optimizer in optimizers]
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
        network.zero_grad()
        torch.stack(parts).sum().backward()
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            schedule.step()
        losses.append([part.item() for part in parts])
        if step % _STEPS_A_CHECKPOINT == 0 or step == steps:
            log.info("Step %d of %d: losses %s", step, steps, np.mean(losses, axis=0).round(3))
            losses.clear()
            export(network, out, {"picture": shape}, ["scores"])
