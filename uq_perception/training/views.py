"""Augmentations as tensor operations: the same for training and, inside the graph, for TTA."""

import numpy as np
import torch
from torch import Tensor, nn

from uq_perception.arrays import Rng
from uq_perception.training.recipe import Views

_GOLDEN_RATIO = 0.6180339887


def draw_views(views: Views, count: int, rng: Rng) -> Tensor:
    """count x 8: a 2 x 3 affine map, a contrast and a brightness. The first view is the plain one.

    Angles step by the golden ratio and mirroring alternates, so any first few views differ widely.
    """
    steps = np.arange(count)
    angle = np.radians(views.degrees) * (2 * ((steps * _GOLDEN_RATIO + 0.5) % 1) - 1)
    mirror = np.where(views.mirror & (steps % 2 == 1), -1, 1)
    spans = [views.zoom, views.shift * 2, views.shift * 2, views.contrast, views.brightness]
    zoom, x, y, contrast, brightness = (rng.uniform(-1, 1, (count, 5)) * spans).T * (steps > 0)
    cos, sin = np.cos(angle) * (1 + zoom), np.sin(angle) * (1 + zoom)
    columns = [cos * mirror, -sin, x, sin * mirror, cos, y, 1 + contrast, 255 * brightness]
    return torch.tensor(np.stack(columns, axis=1), dtype=torch.float32)


class Viewer(nn.Module):
    """Applies one view to each image. TensorRT has no AffineGrid, so the grid is built here."""

    columns: Tensor
    rows: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        centres = (torch.arange(size) + 0.5) * 2 / size - 1
        self.register_buffer("columns", centres.reshape(1, 1, 1, size).clone(), persistent=False)
        self.register_buffer("rows", centres.reshape(1, 1, size, 1).clone(), persistent=False)

    def forward(self, images: Tensor, views: Tensor) -> Tensor:
        """Images are batch x 3 x size x size, from 0 to 255; views are batch x 8."""
        views = views.reshape(-1, 8, 1, 1)
        by_column, by_row, offset = views[:, [0, 3]], views[:, [1, 4]], views[:, [2, 5]]
        grid = (self.columns * by_column + (self.rows * by_row + offset)).permute(0, 2, 3, 1)
        moved = nn.functional.grid_sample(images, grid, padding_mode="border", align_corners=False)
        contrast, brightness = views[:, 6:7], views[:, 7:8]
        return moved * contrast + (127.5 * (1 - contrast) + brightness)


class Normaliser(nn.Module):
    """From values of 0 to 255 to what a network expects. One mean makes the image grey."""

    scale: Tensor
    offset: Tensor

    def __init__(self, mean: tuple[float, ...], std: tuple[float, ...]) -> None:
        super().__init__()
        means, spreads = (torch.tensor(values).reshape(1, -1, 1, 1) for values in (mean, std))
        self.register_buffer("scale", 1 / (255 * spreads), persistent=False)
        self.register_buffer("offset", -means / spreads, persistent=False)
        self._grey = len(mean) == 1

    def forward(self, images: Tensor) -> Tensor:
        if self._grey:
            images = images.mean(dim=1, keepdim=True)
        return images * self.scale + self.offset


def channels_first(images: Tensor) -> Tensor:
    """uint8 batch x height x width x 3 as floats. TensorRT can only cast uint8, so cast first."""
    return images.float().permute(0, 3, 1, 2)
