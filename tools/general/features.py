"""`general`'s classifier graph: the first nine blocks of frozen DINOv2-small, which give features.

Only the patches that show most of the object go through it. Their tokens, from an early, a middle
and a late block, are pooled in zones along the object, so that a handle is compared with a handle.
The four views are the four flips. Two passes share a view and nearly all of its work: each has its
own dropout masks in the last block, and leaves its own patches unseen.
"""

from collections.abc import Sequence

import numpy as np
import timm
import torch
from torch import Tensor, nn

from tools.general.pyramid import IMAGENET
from uq_perception.arrays import Array
from uq_perception.geometry.resampling import PADDING
from uq_perception.model.croppers.outline import FLIPS
from uq_perception.model.croppers.window import PATCH, CropSpec
from uq_perception.training.dinov2 import BACKBONE, WIDTH, attended, through

PATCHES = 48
CROP = CropSpec(size=224, window="outline", patches=PATCHES)
PASSES, PASSES_PER_VIEW = 8, 2
_ROWS, _COLUMNS = (side // PATCH for side in CROP.shape)
_TAPS = (4, 6, 9)
_ZONES, _ZONE_WIDTH, _REACH = 6, 128, 1.4  # the last is in standard deviations of the length
_DROPOUT, _UNSEEN = 0.1, 0.1
_DAMPING = 2.0  # how much of the whitening is held back, in mean variances


class GeneralFeatures(nn.Module):
    nearer_first: Tensor
    flipped_pixels: Tensor
    flipped_places: Tensor
    positions: Tensor
    columns: Tensor
    zones: Tensor
    kept_units: Tensor
    seen_places: Tensor

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        vit = timm.create_model(BACKBONE, pretrained=pretrained, img_size=CROP.size)
        self.blocks, self.norm = vit.blocks[: _TAPS[-1]], vit.norm
        self.embed = _on_raw_pixels(vit.patch_embed.proj)
        self.first = nn.Parameter(vit.cls_token + vit.pos_embed[:, :1])
        self.narrow = nn.Linear(len(_TAPS) * WIDTH, _ZONE_WIDTH)
        self.whiten = nn.Linear(_ZONES * _ZONE_WIDTH, _ZONES * _ZONE_WIDTH)
        top, rng = (_COLUMNS - _ROWS) // 2 * _COLUMNS, np.random.default_rng(0)
        y, x = np.indices((_ROWS, _COLUMNS)).reshape(2, -1) - [
            [_ROWS / 2 - 0.5],
            [_COLUMNS / 2 - 0.5],
        ]
        tables = {
            "nearer_first": np.hypot(x, 1.5 * y).argsort(kind="stable").argsort() / -x.size,
            "flipped_pixels": _flipped((PATCH, PATCH, 3)),
            "flipped_places": _flipped((_ROWS, _COLUMNS)),
            "positions": vit.pos_embed[0, 1 + top : 1 + top + x.size].detach().half().numpy(),
            "columns": x,
            "zones": np.linspace(-_REACH, _REACH, _ZONES)[:, None],
            "kept_units": (rng.random((PASSES, 1, 4 * WIDTH)) >= _DROPOUT) / (1 - _DROPOUT),
            "seen_places": 1 - 0.999 * (rng.random((PASSES, x.size)) < _UNSEEN),
        }
        for name, values in tables.items():
            kind = torch.int64 if values.dtype.kind == "i" else torch.float32
            self.register_buffer(name, torch.tensor(values, dtype=kind))
        self.eval()

    def forward(self, crops: Tensor, passes: Tensor) -> dict[str, Tensor]:
        """`passes` holds whole views, as 0, 1 or 2, 3, 6, 7."""
        features = self._zoned(*self.tokens(crops, passes)).reshape(
            crops.shape[0], -1, _ZONES * _ZONE_WIDTH
        )
        return {"features": _unit(self.whiten(features))}

    def tokens(self, crops: Tensor, passes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each object and pass: its patches' tapped tokens, their weights and their columns."""
        objects = crops.shape[0]
        views = passes.reshape(-1, PASSES_PER_VIEW)[:, 0].div(
            PASSES_PER_VIEW, rounding_mode="trunc"
        )
        pixels, shares, places = self._patches(crops)
        pixels = pixels.index_select(2, self.flipped_pixels[views].flatten())
        pixels = pixels.reshape(objects, PATCHES, -1, 3 * PATCH**2).transpose(1, 2).flatten(0, 1)
        places = self.flipped_places[views][:, places].transpose(0, 1).reshape(-1, PATCHES)
        tokens = self.embed(pixels / 128) + self.positions[places]
        tokens, taps = torch.cat([self.first.expand(tokens.shape[0], -1, -1), tokens], dim=1), []
        *shared, last = self.blocks
        for number, block in enumerate(shared, 1):
            tokens = through(block, tokens)
            if number in _TAPS:
                taps.append(_for_each_pass(self.norm(tokens[:, 1:])))
        tokens, pass_of_row = attended(last, tokens)[:, 1:], passes.repeat(objects)
        hidden = _for_each_pass(last.mlp.act(last.mlp.fc1(last.norm2(tokens))))
        change = last.ls2(last.mlp.fc2(hidden * self.kept_units[pass_of_row]))
        taps.append(self.norm(_for_each_pass(tokens) + change))
        places = _for_each_pass(places)
        shares = shares.unsqueeze(1).expand(-1, passes.shape[0], -1).reshape(-1, PATCHES)
        weights = shares * self.seen_places[pass_of_row].gather(1, places)
        return torch.cat(taps, dim=2), weights, self.columns[places]

    @torch.no_grad()
    def fit(self, assorted: Array, groups: Sequence[Array]) -> None:
        """Narrow the tokens to what varies among any patches, then damp what varies in one thing.

        Each group holds crops of one thing, on other tables and in other light.
        """
        passes = torch.arange(PASSES, dtype=torch.int32)
        first_view = passes[:PASSES_PER_VIEW]
        seen = [self.tokens(crops, first_view) for crops in torch.from_numpy(assorted).split(8)]
        patches = torch.cat([tokens[weights > 0.3] for tokens, weights, _ in seen])
        variances, directions = torch.linalg.eigh(patches.T.cov())
        _set(self.narrow, (directions * variances**-0.25)[:, -_ZONE_WIDTH:], patches.mean(dim=0))
        mean = torch.cat([self._zoned(*batch) for batch in seen]).mean(dim=0)
        differences = []
        for crops in groups:
            zoned = [self._zoned(*self.tokens(b, passes)) for b in torch.from_numpy(crops).split(2)]
            views = torch.cat(zoned).reshape(len(crops), len(FLIPS), PASSES_PER_VIEW, -1)
            differences.append(_differences(views.mean(dim=2), views[:, 0, 0]))
        spread = torch.cat(differences)
        variances, directions = torch.linalg.eigh(spread.T @ spread)
        _set(self.whiten, directions * (variances / variances.mean() + _DAMPING) ** -0.5, mean)

    def _patches(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Those that show most of the object: their pixels, its share of them, and their places."""
        pixels = crops.float().reshape(-1, _ROWS, PATCH, _COLUMNS, 3 * PATCH).transpose(2, 3)
        pixels = pixels.reshape(-1, _ROWS * _COLUMNS, 3 * PATCH**2) - PADDING
        counts = pixels.abs().clamp(max=1).sum(dim=2)
        # Whole numbers, with a fraction that settles ties, rank alike on every backend.
        places = (counts + self.nearer_first).topk(PATCHES, dim=1).indices
        chosen = pixels.gather(1, places.unsqueeze(2).expand(-1, -1, 3 * PATCH**2))
        return chosen, counts.gather(1, places) / (3 * PATCH**2) + 1e-3, places

    def _zoned(self, tokens: Tensor, weights: Tensor, columns: Tensor) -> Tensor:
        weights = weights / weights.sum(dim=1, keepdim=True)
        along = columns / ((weights * columns * columns).sum(dim=1, keepdim=True) + 0.15).sqrt()
        apart = (along.unsqueeze(1) - self.zones) * ((_ZONES - 1) / _REACH)
        shares = ((-0.5 * apart * apart).exp() + 1e-6) * weights.unsqueeze(1)
        zones = shares / shares.sum(dim=2, keepdim=True) @ _unit(self.narrow(tokens))
        return _unit(zones).flatten(1) * _ZONES**-0.5


def _differences(views: Tensor, queries: Tensor) -> Tensor:
    """From each photo to each other photo's nearest view. Each photo has the same weight."""
    count = len(views)
    nearest = torch.einsum("qw,evw->qev", queries, views).argmax(dim=2)
    differences = queries[:, None] - views[torch.arange(count), nearest]
    return differences[~torch.eye(count, dtype=torch.bool)] / (count - 1) ** 0.5


def _on_raw_pixels(convolution: nn.Conv2d) -> nn.Linear:
    """The same embedding, of a patch's (pixels - PADDING) / 128 in one row."""
    mean, deviation = (255 * torch.tensor(values) for values in IMAGENET)
    assert convolution.bias is not None
    weight, linear = (
        convolution.weight.permute(0, 2, 3, 1) / deviation,
        nn.Linear(3 * PATCH**2, WIDTH),
    )
    linear.weight = nn.Parameter(128 * weight.flatten(1))
    linear.bias = nn.Parameter(convolution.bias + (weight * (PADDING - mean)).sum(dim=(1, 2, 3)))
    return linear


def _set(layer: nn.Linear, columns: Tensor, mean: Tensor) -> None:
    layer.weight.copy_(columns.T.half())
    layer.bias.copy_(-layer.weight @ mean)


def _flipped(shape: tuple[int, ...]) -> Array:
    """For each view, where each element of an array of this shape goes."""
    numbers = np.arange(np.prod(shape)).reshape(shape)
    return np.stack([numbers[::down, ::across].ravel() for across, down in FLIPS])


def _for_each_pass(rows: Tensor) -> Tensor:
    return torch.stack([rows] * PASSES_PER_VIEW, dim=1).flatten(0, 1)


def _unit(vectors: Tensor) -> Tensor:
    return vectors / (vectors * vectors).sum(dim=-1, keepdim=True).sqrt()
