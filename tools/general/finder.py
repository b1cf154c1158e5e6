"""`general`'s finder. Each cell that lies on an object votes for that object's whole box.

A heat map of centres cannot serve here: the centre of a pair of pliers is bare table.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torchvision.ops import generalized_box_iou_loss

from tools.general.clutter import Clutter
from tools.general.outlined import OutlinedScene
from tools.general.pyramid import CHANNELS, Pyramid, conv
from uq_perception.arrays import Array, Rng
from uq_perception.training.examples import Batch

WIDTH, HEIGHT, STRIDE = 320, 240, 8
_ON_OBJECT = 0.2  # of a cell's pixels
_LEAST_PIXELS = 24  # of an object that the frame's edge cuts
_BOX_LOSS_WEIGHT = 2.0


class VotingFinder(nn.Module):
    """uint8 frames to each cell's `corners`, and `scores`: the IoU that it expects of them."""

    centres: Tensor
    outwards: Tensor

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.pyramid, self.refine = Pyramid(HEIGHT, pretrained), conv(CHANNELS, CHANNELS)
        self.head = nn.Conv2d(CHANNELS, 5, 3, padding=1)
        self.head.bias = nn.Parameter(torch.tensor([-3.0, 0, 0, 0, 0]))
        rows, columns = (np.indices((HEIGHT // STRIDE, WIDTH // STRIDE)) + 0.5) * STRIDE
        centres = torch.tensor(np.stack([columns, rows, columns, rows]), dtype=torch.float32)
        self.register_buffer("centres", centres, persistent=False)
        outwards = torch.tensor([-1.0, -1, 1, 1]).reshape(4, 1, 1)
        self.register_buffer("outwards", outwards, persistent=False)

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        raw = self.head(self.refine(self.pyramid(images)[2])).float()
        # A thin object may pass beside a cell's centre, so a reach can be a little under zero.
        reach = 4 * STRIDE * raw[:, 1:].clamp(max=3).exp() - STRIDE / 2
        return {"scores": raw[:, 0].sigmoid(), "corners": self.centres + self.outwards * reach}


class ClutteredFrames:
    slow = True

    def __init__(self, clutter: Clutter) -> None:
        self._clutter, self.count = clutter, len(clutter.scenes)

    def draw(self, size: int, rng: Rng) -> Batch:
        scenes = [self._clutter.frame(WIDTH, HEIGHT, rng) for _ in range(size)]
        examples = [(scene.image, *votes_wanted(scene)) for scene in scenes]
        return tuple(torch.from_numpy(np.stack(column)) for column in zip(*examples, strict=True))


def votes_wanted(scene: OutlinedScene) -> tuple[Array, Array]:
    """Each cell's corners (4 x rows x columns), and its weight: 0 on the table."""
    rows, columns = (side // STRIDE for side in scene.owners.shape)
    corners = np.zeros((4, rows, columns), np.float32)
    weights, most = np.zeros((2, rows, columns), np.float32)
    blocks = scene.owners.reshape(rows, STRIDE, columns, STRIDE).swapaxes(1, 2)
    cells = blocks.reshape(rows, columns, -1)
    for number, box in scene.boxes().items():
        share = np.count_nonzero(cells == number, axis=2) / STRIDE**2
        owned = (share >= min(_ON_OBJECT, share.max() / 2)) & (share > most)
        if owned.any() and share.sum() * STRIDE**2 >= _LEAST_PIXELS:
            corners[:, owned] = np.array([[box.x], [box.y], [box.right], [box.bottom]])
            # A large object counts for more than a small one, but not by its area.
            weights[owned], most[owned] = owned.sum() ** -0.6, share[owned]
    return corners, weights


def voting_loss(network: nn.Module, batch: Batch) -> Tensor:
    """Quality focal loss (Li et al., 2020) on the scores, and generalised IoU on the corners."""
    images, true_corners, weights = batch
    output, cells = network(images), weights > 0
    found, wanted = (c.permute(0, 2, 3, 1)[cells] for c in (output["corners"], true_corners))
    found = torch.cat([found[:, :2], torch.maximum(found[:, 2:], found[:, :2] + 1)], dim=1)
    misfit = generalized_box_iou_loss(found, wanted)
    scores = output["scores"].clamp(1e-5, 1 - 1e-5)
    quality = torch.zeros_like(scores).masked_scatter(cells, (1 - misfit.detach()).clamp_min(0))
    focal = nn.functional.binary_cross_entropy(scores, quality, reduction="none")
    focal = focal * (scores - quality).abs() ** 1.5 * torch.where(cells, weights, 0.12)
    total = 2 * focal.sum() + _BOX_LOSS_WEIGHT * (misfit * weights[cells]).sum()
    loss: Tensor = total / weights.sum().clamp_min(10)
    return loss
