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
from tools.general.frames import Frames
from tools.general.outlined import OutlinedScene
from tools.general.things import Things
from uq_perception.arrays import Image
from uq_perception.fitting.summary import summary
from uq_perception.geometry.resampling import letterbox
from uq_perception.io.datasets.dataset import readable
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.images import list_images, read_image
from uq_perception.model.store import check_replaceable, load_bundle
from uq_perception.training.cluster import joined_cluster
from uq_perception.training.export import synthetic_images
from uq_perception.training.loop import fit
from uq_perception.training.recipe import load_recipe


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--outlined", type=Path, default=Path("outlined"))
    parser.add_argument("--simulated", type=Path, default=Path("simulated"))
    parser.add_argument("--scans", type=Path, default=Path("scans"), help="pybullet-URDF-models")
    parser.add_argument("--checkpoints", type=Path, default=Path("general.checkpoints"))
    parser.add_argument("--base", default="general")
    parser.add_argument(
        "--train", nargs="+", choices=("finder", "outliner", "classifier"), default=()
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
        if "finder" in args.train:
            things = Things.cached(args.checkpoints / "things.pickle", args.scans, tiles)
            frames = Frames(clutter(), things, [*clutter().scenes, *_scenes(args.simulated)])
            network = fit(runs.finder_run(frames, args.checkpoints), cluster)[-1]
            finder_graphs = graphs.of_finder(network, _usual_frames(args.data))
            bundle = graphs.with_graphs(bundle, finder_graphs)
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


def _usual_frames(data: Path) -> Iterator[Image]:
    """They set the ranges of the finder's INT8 graph."""
    yield from synthetic_images(6, finder.WIDTH, finder.HEIGHT)
    for name in ("stations", "workbench"):
        for _, image in readable(load_dataset(data / name).splits["train"][::16]):
            yield letterbox(image, finder.WIDTH, finder.HEIGHT)[0]


def _scenes(folder: Path) -> list[OutlinedScene]:
    if not (paths := sorted(folder.rglob("*.npz"))):
        raise SystemExit(f"{folder} has no outlined scenes; the model card says how to make them")
    return list(map(OutlinedScene.load, paths))


if __name__ == "__main__":
    main()
