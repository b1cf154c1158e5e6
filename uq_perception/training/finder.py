"""The learned finder: a small network that marks any object, whatever its class."""

import numpy as np
import torch
from torch import Tensor, nn
from torchvision.ops import generalized_box_iou_loss

from uq_perception.arrays import Rng
from uq_perception.geometry.resampling import letterbox
from uq_perception.model.finders import heatmap
from uq_perception.synthesis.material import ExampleMaterial, Patch
from uq_perception.synthesis.scenes import compose_scene
from uq_perception.training.examples import Batch
from uq_perception.training.networks import Stages
from uq_perception.training.recipe import FinderRecipe
from uq_perception.training.views import Normaliser, channels_first

STRIDE = 8
_CHANNELS = 64
_BOX_LOSS_WEIGHT = 4.0
_FAINT_SCORE = 0.08


def _conv(inputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    padding = dilation * (kernel // 2)
    convolution = nn.Conv2d(inputs, _CHANNELS, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(_CHANNELS), nn.ReLU())


class FinderNetwork(nn.Module):
    """uint8 batch x height x width x 3, to `scores` and `corners` for each 8-pixel cell."""

    centres: Tensor
    outwards: Tensor

    def __init__(self, recipe: FinderRecipe) -> None:
        super().__init__()
        self.normaliser = Normaliser(recipe.network.mean, recipe.network.std)
        self.stages = Stages(recipe.network)
        self.detail = _conv(self.stages.channels, kernel=1)
        self.shrink = _conv(self.stages.channels, stride=2)
        # Dilation lets a cell at a container's centre see its rim.
        self.context = nn.ModuleList(_conv(_CHANNELS, dilation=d) for d in (1, 2, 3))
        self.merge = _conv(_CHANNELS)
        self.head = nn.Conv2d(_CHANNELS, 5, 3, padding=1)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 0, 0]))  # most cells are empty
        rows, columns = (
            np.indices((recipe.height // STRIDE, recipe.width // STRIDE)) + 0.5
        ) * STRIDE
        centres = torch.tensor(np.stack([columns, rows, columns, rows]), dtype=torch.float32)
        self.register_buffer("centres", centres, persistent=False)
        outwards = torch.tensor([-1.0, -1, 1, 1]).reshape(4, 1, 1) * 2 * STRIDE
        self.register_buffer("outwards", outwards, persistent=False)

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        maps = self.stages(self.normaliser(channels_first(images)))
        context = self.shrink(maps)
        for layer in self.context:
            context = context + layer(context)
        merged = self.merge(self.detail(maps) + nn.functional.interpolate(context, scale_factor=2))
        raw = self.head(merged).float()
        corners = self.centres + self.outwards * raw[:, 1:].clamp(max=4).exp()
        return {"scores": raw[:, 0].sigmoid(), "corners": corners}


class ComposedScenes:
    slow = True

    def __init__(self, material: ExampleMaterial, recipe: FinderRecipe) -> None:
        self._material, self._width, self._height = material, recipe.width, recipe.height
        self.count = len(material.scenes)

    def draw(self, size: int, rng: Rng) -> Batch:
        rows, columns = self._height // STRIDE, self._width // STRIDE
        scenes = [
            compose_scene(self._material, self._width, self._height, rng) for _ in range(size)
        ]
        examples = [(s.image, *heatmap.encode(s.boxes, rows, columns, STRIDE)) for s in scenes]
        return tuple(torch.from_numpy(np.stack(column)) for column in zip(*examples, strict=True))


def finder_loss(output: dict[str, Tensor], batch: Batch) -> Tensor:
    """CenterNet's focal loss on the scores, and generalised IoU on the corners."""
    _, true_scores, true_corners, weights = batch
    scores, peaks = output["scores"].clamp(1e-5, 1 - 1e-5), true_scores == 1
    focal = torch.where(
        peaks,
        -((1 - scores) ** 2) * scores.log(),
        -((1 - true_scores) ** 4) * scores**2 * (1 - scores).log(),
    )
    cells = weights > 0
    found, wanted = (c.permute(0, 2, 3, 1)[cells] for c in (output["corners"], true_corners))
    misfit = generalized_box_iou_loss(found, wanted) * weights[cells]
    loss: Tensor = (focal.sum() + _BOX_LOSS_WEIGHT * misfit.sum()) / peaks.sum().clamp_min(1)
    return loss


@torch.no_grad()
def false_boxes(network: nn.Module, material: ExampleMaterial, recipe: FinderRecipe) -> list[Patch]:
    """Where the finder nearly fires on a bare table: the classifier learns to refuse these."""
    patches = []
    for scene in material.scenes:
        image, factor = letterbox(scene.image, recipe.width, recipe.height)
        output = network(torch.from_numpy(image[None]))
        maps = output["scores"][0].numpy(), output["corners"][0].numpy()
        for found in heatmap.decode(*maps, _FAINT_SCORE)[: len(scene.boxes) + 3]:
            box = found.scaled(1 / factor)
            on_object = any(
                box.intersection(true).area > 0.25 * min(box.area, true.area)
                for true in scene.boxes
            )
            if box.diagonal > 8 and not on_object:
                patches.append(Patch.of(scene.image, box))
    return patches
