"""Writes outlined scenes of the simulator for the finder. They hold none of the final's decoys."""

import argparse
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import trange

from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.youbot import kinematics
from uq_perception.sim.catalogue import OFFICIAL, clutter
from uq_perception.sim.episode import arranged
from uq_perception.sim.world import World
from uq_perception.synthesis.scenes import OutlinedScene

_TABLES, _SEED = 70, 5000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    out, rng = parser.parse_args().out, np.random.default_rng(_SEED)
    for number in trange(_TABLES, desc="simulator"):
        parts = [OFFICIAL[index] for index in rng.permutation(len(OFFICIAL))[:6]]
        table = arranged(parts, [clutter(rng) for _ in range(3)], rng)
        with closing(
            World(replace(table, table_top=table.table_top - rng.uniform(0, 0.1)))
        ) as world:
            for view, bearing in enumerate(rng.uniform([-0.8, 0], [0, 0.8])):
                world.teleport(kinematics.facing(BehaviourSettings().looks[0], bearing))
                scene = OutlinedScene(world.photograph()[0], world.items_in_view())
                scene.save(out / f"{number}_{view}.npz")


if __name__ == "__main__":
    main()
