"""The Muon optimizer (Keller Jordan and others, 2024), for convolutions as well as matrices.

Each layer's momentum is made orthogonal before it is applied. On these small networks that reaches
a given loss in well under half the steps of AdamW.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.9
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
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
