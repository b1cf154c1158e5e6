"""The graph that runs all passes as one batch.

Nothing in it is random: a pass index picks its view and its masks from banks that were drawn
once from a seed. TensorRT cannot run dropout, and a replay has to give the same answers.

With fewer views than passes, pass i has view i modulo their number; or with `per_view`, each so
many neighbours have one. Passes with one view differ only from the first banked layer on, so the
stem before it runs once for all of them.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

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


def bank_dropout(network: nn.Module, passes: int, rng: Rng, skip: int = 0) -> int:
    """Keep the network's dropout on at test time. Returns how many layers that is.

    The first `skip` layers are left off, as long as two remain.
    """
    layers = [m for m in network.modules() if isinstance(m, DROPOUT_LAYERS) and 0 < m.p < 1]
    banked = layers[min(skip, max(0, len(layers) - 2)) :]

    def swap(layer: nn.Module) -> nn.Module | None:
        if not isinstance(layer, DROPOUT_LAYERS) or layer not in banked:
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
        per_view: int = 1,
    ) -> None:
        super().__init__()
        self.per_view = per_view
        self.members = nn.ModuleList(members)
        self.normaliser, self.viewer = normaliser, Viewer(size)
        self.register_buffer("views", views)
        self.size, self.classes, self.passes = size, classes, passes
        self.eval()  # batch norm keeps its running statistics, so that neighbours do not matter
        self.shares_stems = False
        with torch.no_grad():
            noise = np.random.default_rng(0).integers(256, size=(2, size, size, 3), dtype=np.uint8)
            inputs = torch.from_numpy(noise), torch.arange(passes, dtype=torch.int32)
            expected = self(*inputs)
            self.output_names = tuple(expected)
            if len(members) == 1 and self._stems < passes:
                self.shares_stems = True  # on trial
                self.shares_stems = self._gives(expected, *inputs)

    def forward(self, crops: Tensor, passes: Tensor) -> dict[str, Tensor]:
        """uint8 objects x size x size x 3 and int32 passes, to objects x passes x ... by name."""
        images = channels_first(crops)
        if len(self.members) > 1:
            each = [self._named(member(self.normaliser(images))) for member in self.members]
            stacked = {name: torch.stack([one[name] for one in each], 1) for name in each[0]}
            return {name: values.index_select(1, passes) for name, values in stacked.items()}
        objects, count = crops.shape[0], passes.shape[0]
        view_of_stem, stem_of_pass = self._plan(passes)
        images = images.unsqueeze(1).expand(-1, view_of_stem.shape[0], -1, -1, -1)
        images = images.reshape(-1, 3, self.size, self.size)
        if self.views is not None:
            images = self.viewer(images, self.views.index_select(0, view_of_stem.repeat(objects)))
        # From the inputs' shapes: OpenVINO miscompiles INT8 if a quantised map's shape is read.
        first_stems = torch.arange(objects, device=passes.device) * view_of_stem.shape[0]
        stem_of_row = (first_stems[:, None] + stem_of_pass).reshape(-1)
        with self._branching(passes.repeat(objects), stem_of_row):
            outputs = self._named(self.members[0](self.normaliser(images)))
        return {
            name: values.reshape(objects, count, *values.shape[1:])
            for name, values in outputs.items()
        }

    @property
    def _stems(self) -> int:
        return 1 if self.views is None else len(self.views)

    def _plan(self, passes: Tensor) -> tuple[Tensor, Tensor]:
        """A stem for each pass, or for each view if those are fewer.

        Only the number of passes decides, so TensorRT knows every shape before it runs.
        """
        if self.per_view > 1:
            view_of_pass = passes.div(self.per_view, rounding_mode="trunc")
        else:
            view_of_pass = passes - passes.div(self._stems, rounding_mode="trunc") * self._stems
        order = torch.arange(self.passes, dtype=passes.dtype, device=passes.device)
        order = order[: passes.shape[0]]
        if not self.shares_stems:
            return view_of_pass, order
        if self.per_view > 1:  # the engine asks for whole views
            stem_of_pass = order.div(self.per_view, rounding_mode="trunc")
            return view_of_pass.reshape(-1, self.per_view)[:, 0], stem_of_pass
        by_view = order[-1:] >= self._stems
        view_of_stem = torch.where(by_view, order, view_of_pass)[: self._stems]
        return view_of_stem, torch.where(by_view, view_of_pass, order)

    @contextmanager
    def _branching(self, pass_of_row: Tensor, stem_of_row: Tensor) -> Iterator[None]:
        """The first banked layer to be called turns rows of stems into rows of passes."""

        def branch(_layer: nn.Module, inputs: tuple[Tensor]) -> Tensor:
            for hook in hooks:
                hook.remove()
            return inputs[0].index_select(0, stem_of_row)

        layers = [layer for layer in self.modules() if isinstance(layer, Banked)]
        for layer in layers:
            layer.select(pass_of_row)
        hooks = [layer.register_forward_pre_hook(branch) for layer in layers if self.shares_stems]
        try:
            yield
        finally:
            for hook in hooks:
                hook.remove()

    def _gives(self, expected: dict[str, Tensor], crops: Tensor, passes: Tensor) -> bool:
        """A stem cannot be shared where a skip connection goes around the first banked layer."""
        try:
            found = self(crops, passes)
        except (RuntimeError, IndexError):
            return False
        return all(found[name].allclose(values, 1e-3, 1e-4) for name, values in expected.items())

    def _named(self, output: Output) -> dict[str, Tensor]:
        probabilities = output.logits[:, : self.classes].softmax(dim=1)
        return {"probabilities": probabilities, "features": output.features, **output.extras}
