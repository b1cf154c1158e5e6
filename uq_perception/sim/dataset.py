"""Renders a YOLO dataset of the official objects, with depth, boxed by the depth finder."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import trange

from uq_perception.arrays import Array
from uq_perception.errors import UQError
from uq_perception.geometry.box import Box
from uq_perception.geometry.depth_table import DepthTable
from uq_perception.geometry.poses import transform
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.io.datasets.yolo import write_config
from uq_perception.io.datasets.yolo_labels import write_labels
from uq_perception.io.depth_files import write_depth
from uq_perception.io.images import write_image
from uq_perception.io.outputs import check_writable
from uq_perception.io.ros_images import in_metres
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.youbot import kinematics
from uq_perception.sim.catalogue import OFFICIAL, clutter
from uq_perception.sim.episode import Episode, arranged
from uq_perception.sim.flaws import CAMERA
from uq_perception.sim.world import World

CLASSES = (*(solid.name for solid in OFFICIAL), REFUSED)
_TOOLS, _CLUTTER = 6, 3
_BEARINGS = (-0.7, 0.0, 0.7)
_VAL_EVERY = 6
_SAME_PLACE = 0.02  # metres


def render_dataset(folder: Path, tables: int, seed: int, look: int | None = None) -> None:
    """Three views of each table. Foreign decoys never appear. `look` fixes surface and light."""
    check_writable(folder)
    if any(folder.resolve().glob("*")):
        raise UQError(f"{folder} is not empty; choose a new folder")
    settings, rng = BehaviourSettings(), np.random.default_rng(seed)
    for number in trange(tables, desc="rendering", mininterval=2):
        tools = [OFFICIAL[index] for index in rng.permutation(len(OFFICIAL))[:_TOOLS]]
        table = arranged(tools, [clutter(rng) for _ in range(_CLUTTER)], rng)
        world = World(table if look is None else replace(table, look=look))
        split = "val" if number % _VAL_EVERY == 1 else "train"
        for view, bearing in enumerate(_BEARINGS):
            joints = kinematics.facing(settings.looks[0], bearing + rng.uniform(-0.25, 0.25))
            world.teleport(joints)
            image, depth = world.photograph()
            assert depth is not None
            top = DepthTable.of(CAMERA, in_metres(depth))
            assert top
            camera = kinematics.forward(joints) @ transform(*settings.camera_mount)
            boxes = []
            for box in top.boxes():
                placement, _ = top.locate(image, box.rounded().intersection(Box.of(image)))
                if placement:
                    name = _name_at(camera @ [*placement.position, 1], world.episode)
                    boxes += [(CLASSES.index(name), box)] if name else []
            stem = f"{split}/{number:04d}_{view}"
            write_image(folder / f"images/{stem}.jpg", image)
            write_depth(folder / f"depth/{stem}.png", in_metres(depth))
            write_labels(folder / f"labels/{stem}.txt", boxes, CAMERA.width, CAMERA.height)
        world.close()
    write_config(folder, CLASSES, ("train", "val"), CAMERA)


def _name_at(position: Array, episode: Episode) -> str | None:
    distances = [np.hypot(item.x - position[0], item.y - position[1]) for item in episode.items]
    nearest = int(np.argmin(distances))
    return episode.items[nearest].solid.name if distances[nearest] < _SAME_PLACE else None
