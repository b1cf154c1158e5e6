"""The training loop: seeded, resumable, on CUDA where there is one."""

import copy
import ctypes
import functools
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from uq_perception.errors import UQError
from uq_perception.io.files import atomic_file
from uq_perception.training.cluster import Cluster
from uq_perception.training.examples import Batch, BatchSource
from uq_perception.training.recipe import Schedule

_WARM_UP = 0.05
_MAX_GRADIENT_NORM = 5.0
_MAX_WORKERS = 8
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@dataclass(frozen=True)
class Run:
    name: str
    make_network: Callable[[], nn.Module]
    loss: Callable[[nn.Module, Batch], Tensor]
    examples: BatchSource
    schedule: Schedule
    seed: tuple[int, ...]
    checkpoint: Path
    snapshots: int = 1
    mixed_precision: bool = True
    make_optimiser: Callable[[nn.Module, Schedule], torch.optim.Optimizer] | None = None
    steady_norms_from: float = 1.0  # a share of the run; small batches' statistics are noisy


def fit(run: Run, cluster: Cluster) -> list[nn.Module]:
    """Train, or go on from the checkpoint. Returns evenly spaced snapshots, on the CPU."""
    schedule, device = run.schedule, cluster.device
    steps = schedule.epoch_steps(run.examples.count)
    total = steps * schedule.epochs
    snapshot_steps = [math.ceil(total * (i + 1) / run.snapshots) for i in range(run.snapshots)]
    _seed_torch(*run.seed)
    _keep_freed_memory()
    network = run.make_network()
    template = copy.deepcopy(network)
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = (run.make_optimiser or _optimiser)(network, schedule)

    done, snapshots = 0, []
    if run.checkpoint.exists():
        saved = torch.load(run.checkpoint, map_location="cpu", weights_only=True)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done, snapshots = saved["step"], saved["snapshots"]

    batches = _loader(run, cluster, range(done, total))
    autocast = run.mixed_precision and _has_fast_bfloat16(device)
    bar = tqdm(batches, run.name, total, initial=done, disable=not cluster.leads, mininterval=2)
    for step, batch in enumerate(bar, start=done):
        if step % steps == 0:
            _seed_torch(*run.seed, step, cluster.rank)
        if step >= run.steady_norms_from * total:
            for layer in network.modules():
                layer.training &= not isinstance(layer, nn.BatchNorm2d)
        for group in optimiser.param_groups:
            group["lr"] = _learning_rate(schedule, (step + 0.5) / total)
        with torch.autocast(device.type, torch.bfloat16, enabled=autocast):
            loss = run.loss(network, tuple(tensor.to(device) for tensor in batch))
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        cluster.average([p.grad for p in network.parameters() if p.grad is not None])
        nn.utils.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM)
        optimiser.step()
        snapshots += [_state(network) for at in snapshot_steps if at == step + 1]
        if (step + 1) % steps == 0:
            if not loss.isfinite():
                raise UQError(f"training of {run.name} diverged; lower the learning rate")
            bar.set_postfix(epoch=(step + 1) // steps, loss=loss.item(), refresh=False)
            cluster.average([b for b in network.buffers() if b.is_floating_point()])
            if cluster.leads:
                state = {"network": _state(network), "optimiser": optimiser.state_dict()}
                with atomic_file(run.checkpoint) as scratch:
                    torch.save({**state, "step": step + 1, "snapshots": snapshots}, scratch)

    networks = [copy.deepcopy(template).eval() for _ in snapshots]
    for snapshot, weights in zip(networks, snapshots, strict=True):
        snapshot.load_state_dict(weights)
    return networks


class _Steps(Dataset[Batch]):
    def __init__(self, run: Run, cluster: Cluster) -> None:
        self._run, self._rank = run, cluster.rank
        self._size = max(2, run.schedule.batch_size // cluster.size)

    def __getitem__(self, step: int) -> Batch:
        rng = np.random.default_rng([*self._run.seed, step, self._rank])
        return self._run.examples.draw(self._size, rng)


def _loader(run: Run, cluster: Cluster, steps: range) -> DataLoader[Batch]:
    cv2.setNumThreads(0)  # its threads would only take turns with torch's
    spare_cores = len(os.sched_getaffinity(0)) // cluster.size - 1
    parallel = run.examples.slow and cluster.device.type == "cuda"
    return DataLoader(
        _Steps(run, cluster),
        batch_size=None,
        sampler=steps,
        num_workers=max(0, min(_MAX_WORKERS, spare_cores)) if parallel else 0,
        generator=torch.Generator(),
    )


def _optimiser(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    groups = [
        {"params": [p for p in trained if p.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [p for p in trained if p.ndim <= 1], "weight_decay": 0.0},
    ]
    kinds: dict[str, Callable[..., torch.optim.Optimizer]] = {
        "adamw": torch.optim.AdamW,
        "adam": torch.optim.Adam,
        "sgd": functools.partial(torch.optim.SGD, momentum=0.9, nesterov=True),
    }
    return kinds[schedule.optimiser](groups, lr=schedule.learning_rate, fused=True)


def _learning_rate(schedule: Schedule, progress: float) -> float:
    if schedule.decay_at is None:
        factor = min(progress / _WARM_UP, 1) * (1 + math.cos(math.pi * progress)) / 2
    else:
        factor = schedule.decay_factor ** sum(progress >= share for share in schedule.decay_at)
    return schedule.learning_rate * factor


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    return bool(native) and torch.backends.cpu.get_cpu_capability() == "AVX512"


def _keep_freed_memory() -> None:
    """glibc returns each step's large tensors to the kernel; faulting them in again costs 15%."""
    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            set_option(option, 1 << 30)


def _seed_torch(*entropy: int) -> None:
    torch.manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))


def _state(network: nn.Module) -> dict[str, Tensor]:
    return {name: value.to("cpu", copy=True) for name, value in network.state_dict().items()}
