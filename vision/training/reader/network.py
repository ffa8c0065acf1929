"""The built-in reader's two networks, which share nothing, and their export as one ONNX file."""

import copy
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from vision.names import RANKS, SUITS
from vision.recognition.network.views import BODY_PX, CORNER_PX, SIGNS


def _convolutions(before: int, *layers: tuple[int, int]) -> list[nn.Module]:
    """Layers of 3 by 3 filters, each given as its channels and its stride."""
    modules = []
    for channels, stride in layers:
        convolution = nn.Conv2d(before, channels, 3, stride, 1, bias=False)
        modules += [convolution, nn.BatchNorm2d(channels), nn.ReLU(inplace=True)]
        before = channels
    return modules


def corner_network() -> nn.Module:
    """Scores each sign, none, an unknown one, and each suit, wherever the index lies."""
    return nn.Sequential(
        *_convolutions(3, (16, 2), (32, 2), (32, 1), (64, 2), (64, 1), (128, 2)),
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
        self.marks = nn.Sequential(*_convolutions(3, (16, 2), (32, 2), (48, 2), (48, 1)))
        self.rank = nn.Sequential(
            *_convolutions(48, (64, 2), (32, 1)),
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

    def export(self, path: Path) -> None:
        shapes = [(2, 3, *CORNER_PX[::-1]), (1, 3, *BODY_PX[::-1])]
        with warnings.catch_warnings():
            # The newer exporter needs onnxscript, and writes the exporting machine's paths.
            warnings.simplefilter("ignore", DeprecationWarning)
            torch.onnx.export(
                copy.deepcopy(self).eval(),
                tuple(torch.zeros(shape) for shape in shapes),
                str(path),
                input_names=["corners", "body"],
                output_names=["corner_scores", "body_scores"],
                opset_version=13,
                dynamo=False,
            )
