"""Makes the `general` bundle. A run that was stopped goes on where it was.

`--outlined` and `--simulated` are the folders that `tools.outline_scenes` and
`tools.outline_simulator` wrote. The networks are those of `--base`, unless `--train` names them.
"""

import argparse
import functools
import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tools.general import finder, graphs, runs
from tools.general.assembly import assemble, fitted_classifier
from tools.general.clutter import Clutter
from tools.general.things import Things
from uq_perception.arrays import Image, Rng
from uq_perception.fitting.summary import summary
from uq_perception.geometry.resampling import letterbox
from uq_perception.io.datasets.dataset import readable
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.images import list_images, read_image
from uq_perception.model.store import check_replaceable, graph_file, load_bundle
from uq_perception.synthesis.frames import Frames
from uq_perception.synthesis.scenes import OutlinedScene
from uq_perception.synthesis.sprites import Sprite
from uq_perception.training.cluster import joined_cluster
from uq_perception.training.export import synthetic_images
from uq_perception.training.finder.graph import FinderNetwork
from uq_perception.training.loop import fit
from uq_perception.training.recipe import load_recipe

_CUT_OUT_SHARE = 0.3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--outlined", type=Path, default=Path("outlined"))
    parser.add_argument("--simulated", type=Path, default=Path("simulated"))
    parser.add_argument("--scans", type=Path, default=Path("scans"), help="pybullet-URDF-models")
    parser.add_argument("--checkpoints", type=Path, default=Path("general.checkpoints"))
    parser.add_argument("--base", default="general")
    parser.add_argument(
        "--train",
        nargs="+",
        choices=("finder", "finder-further", "outliner", "classifier"),
        default=(),
    )
    parser.add_argument("--out", type=Path, default=Path("models/general"))
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    check_replaceable(args.out)
    bundle, known = load_bundle(args.base), load_dataset(args.data / "stations")
    tiles = [read_image(path) for path in list_images(args.data / "surfaces")]
    clutter = functools.cache(
        lambda: Clutter(_scenes(args.outlined), tiles, np.random.default_rng(0))
    )
    with joined_cluster() as cluster:
        if "outliner" in args.train:
            network = fit(runs.outliner_run(clutter(), args.checkpoints), cluster)[-1]
            bundle = graphs.with_graphs(bundle, graphs.of_outliner(network))
        if {"finder", "finder-further"} & {*args.train}:
            frames, graph = _frames(args, clutter(), tiles), bundle.files[graph_file("finder")]
            if "finder" in args.train:
                network = fit(runs.finder_run(frames, args.checkpoints), cluster)[-1]
                graph = graphs.of_first_finder(network)
            network = fit(runs.further_run(graph, frames, args.checkpoints), cluster)[-1]
            assert isinstance(network, FinderNetwork)
            files = network.files(_usual_frames(args.data))
            bundle = graphs.with_graphs(bundle, graphs.Graphs("finder", files))
        if not cluster.leads:
            return
    if "classifier" in args.train:
        bundle = graphs.with_graphs(bundle, fitted_classifier(bundle, clutter(), known))
    frame_width_mm = load_recipe("stations").frame_width_mm
    assert frame_width_mm
    bundle = assemble(graphs.with_graphs(bundle), known, frame_width_mm)
    assert bundle.manifest.calibration
    bundle.save(args.out)
    print(summary(bundle.manifest.calibration))


def _frames(args: argparse.Namespace, clutter: Clutter, tiles: list[Image]) -> Frames:
    things = Things.cached(args.checkpoints / "things.pickle", args.scans, tiles)

    def from_above(rng: Rng) -> Sprite:
        rendered = things.from_above[rng.integers(len(things.from_above))]
        return clutter.any_sprite(rng) if rng.random() < _CUT_OUT_SHARE else rendered

    photos = [*clutter.scenes, *_scenes(args.simulated)]
    return Frames(clutter.surfaces, from_above, things.aslant, things.limbs, photos)


def _usual_frames(data: Path) -> Iterator[Image]:
    """They set the ranges of the finder's INT8 graph."""
    yield from synthetic_images(6, finder.SPEC.width, finder.SPEC.height)
    for name in ("stations", "workbench"):
        for _, image in readable(load_dataset(data / name).splits["train"][::16]):
            yield letterbox(image, finder.SPEC.width, finder.SPEC.height)[0]


def _scenes(folder: Path) -> list[OutlinedScene]:
    if not (paths := sorted(folder.rglob("*.npz"))):
        raise SystemExit(f"{folder} has no outlined scenes; the model card says how to make them")
    return list(map(OutlinedScene.load, paths))


if __name__ == "__main__":
    main()
