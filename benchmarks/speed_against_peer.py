"""Our engine against torch-uncertainty's `mc_dropout`: same weights, views, crops and threads."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import flag_sets
import numpy as np
import timm
import torch
from torch import Tensor, nn
from torch_uncertainty.methods import mc_dropout

import uq_perception
from uq_perception.arrays import Array
from uq_perception.flag.measures import Measures
from uq_perception.model.store import Bundle
from uq_perception.perception.observations import observe
from uq_perception.training.bundling import rebuild
from uq_perception.training.dinov2 import BACKBONE
from uq_perception.training.passes import BankedDropout, replace_layers
from uq_perception.training.views import channels_first

UNKNOWN_SHARE = 0.2
FEW = 40
FRAME = 4  # objects in a call


class Logits(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> Tensor:
        return self.network(images.contiguous(memory_format=torch.channels_last)).logits


def peers(bundle: Bundle) -> dict[str, Callable[[Array, Measures], object]]:
    """Its two arrangements. Passes differ in view, so `mc_dropout` draws one mask a call."""
    graph, rate = rebuild(bundle), bundle.manifest.training["recipe"]["network"]["dropout"]
    replace_layers(graph, lambda m: nn.Dropout2d(rate) if isinstance(m, BankedDropout) else None)
    network = Logits(graph.members[0]).to(memory_format=torch.channels_last)
    model = mc_dropout(network, num_estimators=1, on_batch=False).eval()
    view_of_pass = graph.views[torch.arange(graph.passes) % len(graph.views)]

    @torch.inference_mode()
    def run(crops: Array, _measures: Measures, at_once: int) -> Tensor:
        images, outputs = channels_first(torch.from_numpy(crops)), []
        for views in view_of_pass.split(at_once):
            batch = graph.viewer(
                images.repeat(len(views), 1, 1, 1), views.repeat_interleave(len(images), 0)
            )
            outputs.append(model(graph.normaliser(batch))[:, : graph.classes].softmax(dim=1))
        mean = torch.cat(outputs).reshape(graph.passes, len(images), -1).mean(dim=0)
        return torch.special.entr(mean).sum(dim=1)

    return {
        "peer, a loop over passes": partial(run, at_once=1),
        "peer, one batch": partial(run, at_once=graph.passes),
    }


def transformer_peers(bundle: Bundle) -> dict[str, Callable[[Array, Measures], object]]:
    """The same nine blocks, on whole crops, with each flip twice. Its time needs no weights."""
    shape, passes = bundle.manifest.crop.shape, bundle.manifest.passes
    network = timm.create_model(BACKBONE, img_size=shape, depth=9, proj_drop_rate=0.1)
    model = mc_dropout(network, num_estimators=1, on_batch=False).eval()
    flips = [[], [2, 3], [3], [2]] * (passes // 4)

    @torch.inference_mode()
    def run(crops: Array, _measures: Measures, at_once: int) -> Tensor:
        images = channels_first(torch.from_numpy(crops)) / 255
        batches = torch.stack([images.flip(axes) for axes in flips]).split(at_once)
        return torch.cat([model(batch.flatten(0, 1)) for batch in batches])

    return {
        "peer, a loop over passes": partial(run, at_once=1),
        "peer, one batch": partial(run, at_once=passes),
    }


def mixed_crops(perception: uq_perception.Perception, data: Path) -> tuple[Array, Measures, Array]:
    manifest, rng = perception.bundle.manifest, np.random.default_rng(0)
    known = observe(
        flag_sets.stations_test(data).samples, manifest, None, perception.engine.outline
    )
    photos = [sample for kind in flag_sets.unknown_photos(data) for sample in kind.samples]
    chosen = rng.permutation(len(photos))[: round(len(known) * UNKNOWN_SHARE / (1 - UNKNOWN_SHARE))]
    unknown = observe(
        [photos[index] for index in chosen], manifest, None, perception.engine.outline
    )
    order = rng.permutation(len(known) + len(unknown))
    crops, truth = (
        np.concatenate([getattr(known, name), getattr(unknown, name)])[order]
        for name in ("crops", "truth")
    )
    return crops, Measures.joined([known.measures, unknown.measures])[order], truth


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="stations")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    load = partial(uq_perception.load, options.model, backend="cpu", threads=options.threads)
    ours = {
        "ours, FP32, all passes": load(precision="fp32", adaptive=False),
        "ours, INT8, all passes": load(adaptive=False),
        "ours, FP32, adaptive": load(precision="fp32"),
        "ours, default": load(),
    }
    reference, default = ours["ours, FP32, all passes"], ours["ours, default"]
    crops, measures, truth = mixed_crops(default, options.data)
    is_transformer = default.bundle.manifest.is_teachable
    if is_transformer:  # its peer takes half a second a crop
        crops, measures, truth = crops[:FEW], measures[:FEW], truth[:FEW]
    contenders = (transformer_peers if is_transformer else peers)(default.bundle) | {
        name: p.scorer.scores for name, p in ours.items()
    }
    rounds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(options.rounds):  # in turn, since a machine's speed drifts
        for name, run in contenders.items():
            start = time.perf_counter()
            for first in range(0, len(crops), FRAME):
                run(crops[first : first + FRAME], measures[first : first + FRAME])
            rounds[name].append(time.perf_counter() - start)
    seconds = {name: np.median(times) for name, times in rounds.items()}

    def decisions(perception: uq_perception.Perception) -> tuple[Array, float]:
        scores = perception.scorer.scores(crops, measures)
        accepted = perception.scorer.flag.accepts(scores)
        return np.where(accepted, scores.predicted, -9), scores.passes.mean()

    peer, expected = (
        min(t for name, t in seconds.items() if name not in ours),
        decisions(reference)[0],
    )
    print(f"{len(crops)} crops, {FRAME} a call, {options.threads} threads")
    print(
        "| | ms a crop | Speed | Mean passes | Same decision | Wrong accepts |\n" + "|---" * 6 + "|"
    )
    for name, taken in seconds.items():
        rest = f"{default.bundle.manifest.passes} | |"
        if name in ours:
            decided, passes = decisions(ours[name])
            same, wrong = (decided == expected).sum(), ((decided >= 0) & (decided != truth)).sum()
            rest = f"{passes:.2f} | {same}/{len(crops)} | {wrong}"
        print(f"| {name} | {1000 * taken / len(crops):.1f} | {peer / taken:.1f} | {rest} |")

    print("\nobjects, ms, ms an object (default mode)")
    for count in (1, 2, 5, 10, 20, 40):
        start, calls = time.perf_counter(), len(crops) // count
        for first in range(0, calls * count, count):
            default.scorer.scores(crops[first : first + count], measures[first : first + count])
        taken = 1000 * (time.perf_counter() - start) / calls
        print(f"{count}, {taken:.1f}, {taken / count:.1f}")


if __name__ == "__main__":
    main()
