"""The built-in reader's two networks, which share nothing but one ONNX file."""

import torch
from torch import Tensor, nn

from faro_common.cards import RANKS, SUITS
from vision.recognition.network.views import BODY_PX, CORNER_PX, SIGNS
from vision.training.layers import convolutions


def corner_network() -> nn.Module:
    """Scores each sign, none, an unknown one, and each suit, wherever the index lies."""
    return nn.Sequential(
        *convolutions(3, (16, 2), (32, 2), (32, 1), (64, 2), (64, 1), (128, 2)),
        nn.Conv2d(128, 192, 1, bias=False),
        nn.BatchNorm2d(192),
        nn.ReLU(inplace=True),
        nn.MaxPool2d((CORNER_PX[1] // 16, CORNER_PX[0] // 16)),
        nn.Flatten(),
        nn.Linear(192, len(SIGNS) + 2 + len(SUITS)),
    )


class BodyNetwork(nn.Module):  # type: ignore[misc]
    """Scores each rank and no card by where the pips lie, and each suit by their shape alone."""

    def __init__(self) -> None:
        super().__init__()
        cells = (BODY_PX[0] // 16) * (BODY_PX[1] // 16)
        self.marks = nn.Sequential(*convolutions(3, (16, 2), (32, 2), (48, 2), (48, 1)))
        self.rank = nn.Sequential(
            *convolutions(48, (64, 2), (32, 1)),
            nn.Flatten(),
            nn.Linear(32 * cells, 96, bias=False),
            nn.BatchNorm1d(96),
            nn.ReLU(inplace=True),
            nn.Linear(96, len(RANKS) + 1),
        )
        self.suit = nn.Sequential(
            nn.Conv2d(48, 32, 1),
            nn.MaxPool2d((BODY_PX[1] // 8, BODY_PX[0] // 8)),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(32, len(SUITS)),
        )

    def forward(self, body: Tensor) -> Tensor:
        marks = self.marks(body)
        return torch.cat([self.rank(marks), self.suit(marks)], dim=1)


class Networks(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.corner, self.body = corner_network(), BodyNetwork()

    def forward(self, corners: Tensor, body: Tensor) -> tuple[Tensor, Tensor]:
        return self.corner(corners), self.body(body)
