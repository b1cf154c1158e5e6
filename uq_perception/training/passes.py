"""The graph that runs all passes as one batch.

Nothing in it is random: a pass index picks its view and its masks from banks that were drawn
once from a seed. TensorRT cannot run dropout, and a replay has to give the same answers.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from uq_perception.arrays import Rng
from uq_perception.training.networks import Output
from uq_perception.training.views import Normaliser, Viewer, channels_first

DROPOUT_LAYERS = (nn.Dropout, nn.Dropout1d, nn.Dropout2d, nn.Dropout3d)
_MAX_WHOLE_MASK = 4096  # values; larger masks are put together from shared rows
_SHARED_ROWS = 251


class Banked(nn.Module):
    """A layer that acts on each row of the batch according to that row's pass."""

    pass_of_row: Tensor

    def select(self, pass_of_row: Tensor) -> None:
        self.pass_of_row = pass_of_row


class BankedDropout(Banked):
    """Masks are drawn at the first call, when their shapes are known."""

    def __init__(self, rate: float, by_channel: bool, passes: int, rng: Rng) -> None:
        super().__init__()
        self._rate, self._by_channel, self._passes, self._rng = rate, by_channel, passes, rng
        self._shapes: list[tuple[int, ...]] = []  # a network may use one layer in several places
        self._calls = 0

    def select(self, pass_of_row: Tensor) -> None:
        super().select(pass_of_row)
        self._calls = 0

    def forward(self, values: Tensor) -> Tensor:
        call, self._calls = self._calls, self._calls + 1
        if call == len(self._shapes):
            self._draw(call, tuple(values.shape[1:]), values.device)
        rows = self.pass_of_row
        if hasattr(self, f"choices_{call}"):
            rows = self.get_buffer(f"choices_{call}").index_select(0, rows).flatten()
        masks = self.get_buffer(f"masks_{call}").index_select(0, rows)
        return values * masks.reshape(-1, *self._shapes[call])

    def _draw(self, call: int, shape: tuple[int, ...], device: torch.device) -> None:
        if self._by_channel:
            shape = (shape[0],) + (1,) * (len(shape) - 1)
        self._shapes.append(shape)
        table = (self._passes, math.prod(shape))
        if table[1] > _MAX_WHOLE_MASK and math.prod(shape[1:]) > 1:
            table = (_SHARED_ROWS, math.prod(shape[1:]))
            choices = self._rng.integers(_SHARED_ROWS, size=(self._passes, shape[0]))
            self.register_buffer(f"choices_{call}", torch.tensor(choices, device=device).int())
        masks = (self._rng.random(table) >= self._rate) / np.float32(1 - self._rate)
        self.register_buffer(f"masks_{call}", torch.tensor(masks, device=device).float())


def replace_layers(network: nn.Module, swap: Callable[[nn.Module], nn.Module | None]) -> int:
    """Put `swap(layer)` in the place of each layer for which it is not None. Returns how many."""
    count = 0
    for path, layer in list(network.named_modules(remove_duplicate=False)):
        replacement = swap(layer) if path else None
        if replacement is not None:
            network.set_submodule(path, replacement)
            count += 1
    return count


def bank_dropout(network: nn.Module, passes: int, rng: Rng) -> int:
    """Keep the network's dropout on at test time. Returns how many layers that is."""

    def swap(layer: nn.Module) -> nn.Module | None:
        if not isinstance(layer, DROPOUT_LAYERS) or not 0 < layer.p < 1:
            return None
        return BankedDropout(layer.p, not isinstance(layer, nn.Dropout), passes, rng)

    return replace_layers(network, swap)


class PassGraph(nn.Module):
    """The engine contract. With several members, pass i is member i."""

    views: Tensor | None

    def __init__(
        self,
        members: Sequence[nn.Module],
        normaliser: Normaliser,
        views: Tensor | None,
        *,
        size: int,
        classes: int,
        passes: int,
    ) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        self.normaliser, self.viewer = normaliser, Viewer(size)
        self.register_buffer("views", views)
        self.size, self.classes, self.passes = size, classes, passes
        self.eval()  # batch norm keeps its running statistics, so that neighbours do not matter
        with torch.no_grad():
            blank = torch.zeros(1, size, size, 3, dtype=torch.uint8)
            self.output_names = tuple(self(blank, torch.zeros(1, dtype=torch.int32)))

    def forward(self, crops: Tensor, passes: Tensor) -> dict[str, Tensor]:
        """uint8 objects x size x size x 3 and int32 passes, to objects x passes x ... by name."""
        images = channels_first(crops)
        if len(self.members) > 1:
            each = [self._named(member(self.normaliser(images))) for member in self.members]
            stacked = {name: torch.stack([one[name] for one in each], 1) for name in each[0]}
            return {name: values.index_select(1, passes) for name, values in stacked.items()}
        objects, count = crops.shape[0], passes.shape[0]
        pass_of_row = passes.repeat(objects)
        images = images.unsqueeze(1).expand(-1, count, -1, -1, -1)
        images = images.reshape(-1, 3, self.size, self.size)
        if self.views is not None:
            images = self.viewer(images, self.views.index_select(0, pass_of_row))
        for layer in self.modules():
            if isinstance(layer, Banked):
                layer.select(pass_of_row)
        outputs = self._named(self.members[0](self.normaliser(images)))
        return {
            name: values.reshape(objects, count, *values.shape[1:])
            for name, values in outputs.items()
        }

    def _named(self, output: Output) -> dict[str, Tensor]:
        probabilities = output.logits[:, : self.classes].softmax(dim=1)
        return {"probabilities": probabilities, "features": output.features, **output.extras}
