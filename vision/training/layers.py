"""The convolution blocks of all the networks, and their export to ONNX."""

import copy
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import nn


def convolutions(before: int, *layers: tuple[int, int]) -> list[nn.Module]:
    """Layers of 3 by 3 filters, each given as its channels and its stride."""
    modules = []
    for channels, stride in layers:
        convolution = nn.Conv2d(before, channels, 3, stride, 1, bias=False)
        modules += [convolution, nn.BatchNorm2d(channels), nn.ReLU(inplace=True)]
        before = channels
    return modules


def export(
    network: nn.Module,
    path: Path,
    inputs: Mapping[str, Sequence[int | str]],
    outputs: Sequence[str],
) -> None:
    """`inputs` are the shapes. A side that is named, not numbered, may be of any length."""
    free = {
        name: {axis: side for axis, side in enumerate(shape) if isinstance(side, str)}
        for name, shape in inputs.items()
    }
    shapes = [[96 if isinstance(side, str) else side for side in one] for one in inputs.values()]
    with warnings.catch_warnings():
        # The newer exporter needs onnxscript, and writes the exporting machine's paths.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            copy.deepcopy(network).eval(),
            tuple(torch.zeros(shape) for shape in shapes),
            str(path),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=free,
            opset_version=13,
            dynamo=False,
        )
