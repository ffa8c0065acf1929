"""The detector's and the inspector's networks, and their losses."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from vision.locating.inspector import BOXED, MASK_SHAPE, MASKS, OFFSETS, SIDEWAYS, SLIDE, STATE
from vision.training.layers import convolutions

_CORNER_SCALE = 0.05
"""Below this error, in the inspector's units, a corner's loss is quadratic."""


class DetectorNetwork(nn.Module):  # type: ignore[misc]
    """For each cell: the odds of a card and of an empty window, then the centre and the shape."""

    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Sequential(*convolutions(3, (16, 2), (32, 2), (48, 2), (48, 1)))
        self.far = nn.Sequential(
            *convolutions(48, (64, 2), (64, 1), (64, 1)),
            nn.Conv2d(64, 48, 1),
            nn.Upsample(scale_factor=2),
        )
        self.head = nn.Sequential(*convolutions(48, (48, 1)), nn.Conv2d(48, 11, 1))
        self.head[-1].bias.data[:2] = -4

    def forward(self, picture: Tensor) -> Tensor:
        near = self.near(picture)
        return self.head(near + self.far(near))

    @staticmethod
    def flip(labels: Tensor, axis: int) -> Tensor:
        """Axis 1 is down and 2 is across."""
        signs = torch.ones(12)
        signs[[5 - axis, 6, 9, 11]] = -1
        return labels.flip(axis + 1) * signs[:, None, None]

    @staticmethod
    def losses(maps: Tensor, labels: Tensor) -> list[Tensor]:
        heat, weight, wanted = labels[:, :2], labels[:, 2:3], labels[:, 3:]
        wrong = functional.binary_cross_entropy_with_logits(maps[:, :2], heat, reduction="none")
        focal = wrong * (maps[:, :2].sigmoid() - heat).abs() * weight
        near = (wanted[:, 5:].abs().sum(1, keepdim=True) > 0).float()
        errors = functional.smooth_l1_loss(maps[:, 2:], wanted, reduction="none", beta=0.05)
        errors = errors * torch.tensor([1, 1, 3, 4, 3, 0.7, 0.7, 0.4, 0.4])[:, None, None]
        return [1.5 * focal.sum() / len(maps), (errors * near).sum() / (near.sum() + 1)]


class InspectorNetwork(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Sequential(*convolutions(3, (16, 2), (32, 2), (48, 2), (48, 1), (48, 1)))
        self.far = nn.Sequential(*convolutions(48, (64, 2), (64, 1)))
        self.whole = nn.Sequential(
            nn.Flatten(),
            nn.Linear(64 * 30, 128),
            nn.ReLU(inplace=True),
            nn.Linear(128, OFFSETS.stop),
        )
        # Each cell of a layer gives the mask for the cells that it spans.
        self.near_masks = nn.Conv2d(48, 3 * 4, 1)
        self.far_masks = nn.Conv2d(64, 3 * 16, 1)

    def forward(self, crop: Tensor) -> Tensor:
        near = self.near(crop)
        far = self.far(near)
        masks = functional.pixel_shuffle(self.near_masks(near), 2)
        masks = masks + functional.pixel_shuffle(self.far_masks(far), 4)
        return torch.cat([self.whole(far), masks[:, :, 4:20, 4:16].flatten(1)], dim=1)

    @staticmethod
    def flip(labels: Tensor, axis: int) -> Tensor:
        order, signs = ([3, 2, 1, 0], [1, -1]) if axis == 1 else ([1, 0, 3, 2], [-1, 1])
        offsets = labels[:, 4:12].view(-1, 4, 2)[:, order] * torch.tensor(signs)
        masks = labels[:, 12:].view(-1, *MASK_SHAPE).flip(axis + 1)
        return torch.cat([labels[:, :4], offsets.flatten(1), masks.flatten(1)], dim=1)

    @staticmethod
    def losses(scores: Tensor, labels: Tensor) -> list[Tensor]:
        def known(given: Tensor, wanted: Tensor, beta: float = math.nan) -> Tensor:
            """A regression's loss, or with no `beta` that of yes or no, where there is a label."""
            there, wanted = ~wanted.isnan(), wanted.nan_to_num()
            if math.isnan(beta):
                loss = functional.binary_cross_entropy_with_logits(given, wanted, reduction="none")
            else:
                loss = functional.smooth_l1_loss(given, wanted, reduction="none", beta=beta)
            return (loss * there).sum() / (there.sum() + 1)

        return [
            2 * functional.cross_entropy(scores[:, STATE], labels[:, 0].long()),
            3 * known(scores[:, SLIDE], labels[:, 1], 0.03),
            0.5 * known(scores[:, BOXED], labels[:, 2]),
            0.5 * known(scores[:, SIDEWAYS], labels[:, 3]),
            3 * known(scores[:, OFFSETS], labels[:, 4:12], _CORNER_SCALE),
            4 * known(scores[:, MASKS], labels[:, 12:]),
        ]
