"""Makes the `general` bundle. A run that was stopped goes on where it was.

`--outlined` is the folder that `tools.outline_scenes` wrote. The finder and the outliner are those
of `--base`, unless `--train` names them, which takes hours.
"""

import argparse
import logging
from pathlib import Path

import numpy as np

from tools.general.assembly import assemble
from tools.general.clutter import Clutter
from tools.general.outlined import OutlinedScene
from tools.general.runs import runs
from uq_perception.fitting.summary import summary
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.images import list_images, read_image
from uq_perception.model.store import check_replaceable, load_bundle
from uq_perception.training.cluster import joined_cluster
from uq_perception.training.loop import fit
from uq_perception.training.recipe import load_recipe


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--outlined", type=Path, required=True)
    parser.add_argument("--checkpoints", type=Path, default=Path("general.checkpoints"))
    parser.add_argument("--base", default="general")
    parser.add_argument("--train", nargs="+", choices=("finder", "outliner"), default=())
    parser.add_argument("--out", type=Path, default=Path("models/general"))
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    check_replaceable(args.out)
    scenes = [OutlinedScene.load(path) for path in sorted(args.outlined.rglob("*.npz"))]
    tiles = [read_image(path) for path in list_images(args.data / "surfaces")]
    clutter = Clutter(scenes, tiles, np.random.default_rng(0))
    with joined_cluster() as cluster:
        networks = {
            name: fit(run, cluster)[-1]
            for name, run in runs(clutter, args.checkpoints).items()
            if name in args.train
        }
    known, frame_width_mm = (
        load_dataset(args.data / "stations"),
        load_recipe("stations").frame_width_mm,
    )
    assert frame_width_mm
    bundle = assemble(load_bundle(args.base), networks, clutter, known, frame_width_mm)
    assert bundle.manifest.calibration
    bundle.save(args.out)
    print(summary(bundle.manifest.calibration))


if __name__ == "__main__":
    main()
