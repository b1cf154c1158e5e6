"""The outliner: from a window around any box to the mask of the object that the box means."""

import numpy as np
import torch
from torch import Tensor, nn

from tools.general.clutter import Clutter
from tools.general.pyramid import CHANNELS, Pyramid, conv, doubled
from uq_perception.arrays import Rng
from uq_perception.training.examples import Batch

SIDE = 128
_FINE_CHANNELS = 32


class Outliner(nn.Module):
    """uint8 windows to `masks`: for each pixel, the probability that it is of the object."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.pyramid = Pyramid(SIDE, pretrained)
        self.narrow, self.from_4 = conv(CHANNELS, _FINE_CHANNELS, 1), conv(24, _FINE_CHANNELS, 1)
        self.from_pixels = conv(3, _FINE_CHANNELS, kernel=4, stride=4)
        self.refine = nn.Sequential(*(conv(_FINE_CHANNELS, _FINE_CHANNELS) for _ in range(2)))
        self.head = nn.Sequential(nn.Conv2d(_FINE_CHANNELS, 16, 3, padding=1), nn.PixelShuffle(4))

    def forward(self, windows: Tensor) -> dict[str, Tensor]:
        pixels, at_4, at_8 = self.pyramid(windows)
        fine = doubled(self.narrow(at_8)) + self.from_4(at_4) + self.from_pixels(pixels)
        return {"masks": self.head(self.refine(fine)).float()[:, 0].sigmoid()}


class CloseUps:
    slow = True

    def __init__(self, clutter: Clutter) -> None:
        self._clutter, self.count = clutter, len(clutter.scenes)

    def draw(self, size: int, rng: Rng) -> Batch:
        examples = [self._clutter.close_up(SIDE, rng) for _ in range(size)]
        return tuple(torch.from_numpy(np.stack(column)) for column in zip(*examples, strict=True))


def outline_loss(network: nn.Module, batch: Batch) -> Tensor:
    """Cross-entropy, and a soft IoU under which a thin tool counts as much as a broad one."""
    found, wanted = network(batch[0])["masks"].clamp(1e-6, 1 - 1e-6), batch[1] / 255
    shared = (found * wanted).sum(dim=(1, 2))
    iou = (shared + 1) / ((found + wanted).sum(dim=(1, 2)) - shared + 1)
    return 2 * nn.functional.binary_cross_entropy(found, wanted) + (1 - iou).mean()
