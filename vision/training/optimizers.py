"""Optimizers, with a learning rate that warms up and then decays linearly to zero."""

from collections.abc import Iterable
from typing import Self

import cv2
import torch
from torch import Tensor, nn

_WARMUP_STEPS = 200
_MOMENTUM = 0.9
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def make_repeatable(seed: int) -> None:
    # With more threads, sums are taken in another order and the seed no longer fixes the model.
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.manual_seed(seed)


class ScheduledOptimizers:
    def __init__(self, steps: int, *optimizers: torch.optim.Optimizer) -> None:
        def rate(step: int) -> float:
            return min((step + 1) / _WARMUP_STEPS, 1, 1.25 * (1 - step / steps))

        self._schedules = [torch.optim.lr_scheduler.LambdaLR(one, rate) for one in optimizers]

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


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    """Keller Jordan and others' optimizer (2024), for convolutions as well as matrices.

    Each layer's momentum is made orthogonal before it is applied. On these small networks that
    reaches a given loss in well under half the steps of AdamW.
    """

    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})

    def step(self) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                gradient = weight.grad.reshape(len(weight), -1)
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(gradient))
                momentum.lerp_(gradient, 1 - _MOMENTUM)
                update = _orthogonal(gradient.lerp(momentum, _MOMENTUM)).view(weight.shape)
                weight.data.mul_(1 - group["lr"] * group["weight_decay"])
                weight.data.sub_(update, alpha=group["lr"])


def _orthogonal(matrix: Tensor) -> Tensor:
    first, third, fifth = _NEWTON_SCHULZ
    matrix = (matrix / (matrix.norm() + 1e-12)).bfloat16()
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = first * matrix + (third * square + fifth * square @ square) @ matrix
    return matrix
