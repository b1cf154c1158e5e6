"""`general`'s classifier graph: frozen DINOv2-small, which gives features.

An outline fixes an object's axes but not their directions, so the four views are the four flips.
Two passes share a view and all blocks but the last two, in which each has its own dropout masks.
"""

from collections.abc import Sequence

import numpy as np
import timm
import torch
from torch import Tensor, nn

from tools.general.pyramid import IMAGENET
from uq_perception.arrays import Array
from uq_perception.geometry.resampling import PADDING
from uq_perception.training.dinov2 import BACKBONE, PATCH, WIDTH, embedded, through
from uq_perception.training.passes import BankedDropout
from uq_perception.training.views import Normaliser, Viewer, channels_first

SIDE, PASSES, PASSES_PER_VIEW = 112, 8, 2
_FLIPS = ((1, 1), (-1, -1), (-1, 1), (1, -1))
# Blocks 8 and 10 know an object's texture and parts, and block 12 what kind of thing it is.
_EARLY_TAPS, _SHARED_BLOCKS = (7, 9), 10
_DROPOUT = 0.04


class Damper(nn.Module):
    """Shrinks features along the directions in which some sample varies most."""

    directions: Tensor
    damping: Tensor

    def __init__(self, count: int, power: float) -> None:
        super().__init__()
        self._count, self._power = count, power
        self.register_buffer("directions", torch.zeros(count, 4 * WIDTH))
        self.register_buffer("damping", torch.zeros(count))

    def forward(self, features: Tensor) -> Tensor:
        return _unit(features - (features @ self.directions.T * self.damping) @ self.directions)

    def fit(self, deviations: Tensor) -> None:
        _, spreads, directions = torch.linalg.svd(deviations, full_matrices=False)
        self.directions.copy_(directions[: self._count].half())
        self.damping.copy_(1 - (spreads[self._count] / spreads[: self._count]) ** self._power)


class GeneralFeatures(nn.Module):
    views: Tensor
    means: Tensor

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.vit = timm.create_model(BACKBONE, pretrained=pretrained, img_size=SIDE)
        self.normaliser, self.viewer = Normaliser(*IMAGENET), Viewer(SIDE)
        self.dropout = BankedDropout(_DROPOUT, False, PASSES, np.random.default_rng(0))
        views = [[x, 0, 0, 0, y, 0, 1, 0] for x, y in _FLIPS]
        self.register_buffer("views", torch.tensor(views, dtype=torch.float32))
        self.register_buffer("means", torch.zeros(3, 2, WIDTH))
        self.commonplace, self.incidental = Damper(20, power=1), Damper(128, power=0.7)
        self.eval()

    def forward(self, crops: Tensor, passes: Tensor) -> dict[str, Tensor]:
        """`passes` holds whole views, as 0, 1 or 2, 3, 6, 7."""
        features = self.incidental(self.commonplace(self._joined(self.taps(crops, passes))))
        return {"features": features.reshape(crops.shape[0], passes.shape[0], 4 * WIDTH)}

    def taps(self, crops: Tensor, passes: Tensor) -> Tensor:
        """For each object and pass, three blocks' class token and mean over the object."""
        objects = crops.shape[0]
        views = passes.reshape(-1, PASSES_PER_VIEW)[:, 0].div(
            PASSES_PER_VIEW, rounding_mode="trunc"
        )
        images = channels_first(crops).unsqueeze(1).expand(-1, views.shape[0], -1, -1, -1)
        images = images.reshape(-1, 3, SIDE, SIDE)
        images = self.viewer(images, self.views.index_select(0, views.repeat(objects)))
        pooling = _pooling(images)
        tokens, taps = embedded(self.vit, self.normaliser(images)), []
        for number, block in enumerate(self.vit.blocks[:_SHARED_BLOCKS]):
            tokens = through(block, tokens)
            if number in _EARLY_TAPS:
                taps.append(_for_each_pass(pooling @ self.vit.norm(tokens)))
        tokens = _for_each_pass(tokens)
        self.dropout.select(passes.repeat(objects))
        for block in self.vit.blocks[_SHARED_BLOCKS:]:
            tokens = through(block, tokens, self.dropout)
        taps.append(_for_each_pass(pooling) @ self.vit.norm(tokens))
        return _unit(torch.stack(taps, dim=1))

    @torch.no_grad()
    def fit(self, assorted: Array, groups: Sequence[tuple[Sequence[Array], int]]) -> None:
        """Centre the features, and damp what varies most among any objects, and within one.

        Each group holds crops of one thing, on other tables and in other light, and says over how
        many passes to average them.
        """
        first_view = torch.arange(PASSES_PER_VIEW, dtype=torch.int32)
        taps = torch.cat([self.taps(b, first_view) for b in torch.from_numpy(assorted).split(16)])
        self.means.copy_(taps.mean(dim=0))
        joined = self._joined(taps)
        self.commonplace.fit(joined - joined.mean(dim=0))
        deviations = []
        for crops, count in groups:
            batches, passes = torch.from_numpy(np.stack(crops)).split(8), torch.arange(count).int()
            own = _unit(torch.cat([self(batch, passes)["features"].mean(1) for batch in batches]))
            deviations.append(own - own.mean(dim=0))
        self.incidental.fit(torch.cat(deviations))

    def _joined(self, taps: Tensor) -> Tensor:
        centred = _unit(taps - self.means)
        return torch.cat([_unit(centred[:, 0] + centred[:, 1]), centred[:, 2]], dim=1).flatten(1)


def _pooling(images: Tensor) -> Tensor:
    """rows x 2 x tokens: the class token alone, and each patch by its share of the object."""
    is_object = ((images - PADDING).abs().sum(dim=1, keepdim=True) - 0.25).clamp(0, 1)
    shares = nn.functional.avg_pool2d(is_object, PATCH).flatten(2) + 1e-4
    shares = shares / shares.sum(dim=2, keepdim=True)
    zero = shares[:, :, :1] * 0
    return torch.cat([torch.cat([zero + 1, shares * 0], 2), torch.cat([zero, shares], 2)], dim=1)


def _for_each_pass(rows: Tensor) -> Tensor:
    return torch.stack([rows] * PASSES_PER_VIEW, dim=1).flatten(0, 1)


def _unit(vectors: Tensor) -> Tensor:
    return vectors / (vectors * vectors).sum(dim=-1, keepdim=True).sqrt()
