"""Stepping a network's optimizers, at a rate that rises briefly and then falls to nothing."""

from typing import Self

import torch
from torch import Tensor, nn

from vision.training.muon import Muon

_WARMING_STEPS = 200


class Descent:
    def __init__(self, steps: int, *optimizers: torch.optim.Optimizer) -> None:
        def pace(step: int) -> float:
            return min((step + 1) / _WARMING_STEPS, 1, 1.25 * (1 - step / steps))

        self._schedules = [torch.optim.lr_scheduler.LambdaLR(one, pace) for one in optimizers]

    @classmethod
    def with_muon(cls, network: nn.Module, steps: int) -> Self:
        """Muon for the hidden layers, and AdamW for the rest."""
        weights = list(network.parameters())
        hidden = [one for one in weights if one.dim() > 1 and one[0].numel() > 200]
        others = [one for one in weights if not any(one is each for each in hidden)]
        adam = torch.optim.AdamW(others, 3e-3, weight_decay=0.01)
        return cls(steps, Muon(hidden, 0.012, 0.03), adam)

    def step(self, loss: Tensor) -> None:
        loss.backward()
        for schedule in self._schedules:
            schedule.optimizer.step()
            schedule.optimizer.zero_grad()
            schedule.step()
