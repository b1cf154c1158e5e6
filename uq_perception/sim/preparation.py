"""What a team does before the final: measure the camera's mount, and show the robot each part."""

import itertools
import logging
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
from tqdm import tqdm

from uq_perception.arrays import Array, Rng
from uq_perception.errors import UQError
from uq_perception.fitting.lessons.adding import add
from uq_perception.fitting.lessons.learner import Learner
from uq_perception.fitting.lessons.store import Lessons
from uq_perception.fitting.teach import Tuner
from uq_perception.geometry.agreement import TableReading
from uq_perception.io.ros_images import in_metres
from uq_perception.model.store import Bundle, load_bundle
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings
from uq_perception.robot import hand_eye
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.show import Sight, show
from uq_perception.robot.tour import Photograph, Shot
from uq_perception.robot.youbot import kinematics
from uq_perception.sim import final
from uq_perception.sim.catalogue import BOARD, CURRENT
from uq_perception.sim.episode import FLOOR, TABLE_TOP, Episode, Item
from uq_perception.sim.flaws import Flaws
from uq_perception.sim.mjcf import SURFACES
from uq_perception.sim.solids import Solid
from uq_perception.sim.world import World

logger = logging.getLogger(__name__)

_LOOKS, _TRIES = 3, 4  # on each table
_IN_VIEW = 0.25  # metres ahead


def board_table(seed: int) -> Episode:
    return Episode((Item(BOARD, _IN_VIEW, 0, 1.4),), seed, TABLE_TOP, Flaws.drawn(seed))


def measured_settings(seed: int) -> BehaviourSettings:
    with camera_over(board_table(seed)) as photograph:
        mount = hand_eye.measure_mount(photograph, final.SETTINGS, kinematics).camera_mount
    return final.SETTINGS.model_copy(update={"camera_mount": mount})


def taught_bundle(
    seed: int, behaviour: BehaviourSettings, settings: Settings, tuner: Tuner | None = None
) -> Bundle:
    """`general`, with its own classes forgotten: it knows nothing but these looks."""
    general, rng = load_bundle("general"), np.random.default_rng([seed, 3])
    finding = settings.model_copy(update={"finder": "learned", "rule": "risk-bound"})
    with (
        closing(Perception(general, finding)) as perception,
        tempfile.TemporaryDirectory() as frames,
        tempfile.TemporaryDirectory() as folder,
        closing(Learner("general", lessons := Lessons(Path(folder)), settings)) as learner,
    ):
        looks = [
            sight.as_lesson(solid.name, Path(frames))
            for solid in tqdm(CURRENT, "showing the parts", disable=None)
            for sight in looks_at(solid, seed, rng, perception, behaviour)
        ]
        add(learner, looks, forgotten=general.manifest.classes)
        if tuner:
            logger.info("%s", tuner(lessons, learner.learn().bundle, settings.threads))
        return learner.learn().bundle


def looks_at(
    solid: Solid, seed: int, rng: Rng, perception: Perception, behaviour: BehaviourSettings
) -> list[Sight]:
    """On each kind of surface at each height, under a light that the final will not have again."""
    sights: list[Sight] = []
    for surface, height in itertools.product(range(SURFACES), final.TABLE_HEIGHTS):
        for _ in range(_TRIES):
            item = Item(solid, _IN_VIEW, 0, rng.uniform(0, 2 * np.pi))
            table = Episode((item,), _look_of(rng, surface), FLOOR + height, Flaws.drawn(seed))
            with camera_over(table) as photograph, suppress(UQError):  # then it is laid anew
                sights += show(photograph, perception, behaviour, kinematics, _LOOKS)
                break
    if not sights:
        raise UQError(f"no look showed {solid.name} whole and alone; check the first look pose")
    return sights


def _look_of(rng: Rng, surface: int) -> int:
    return SURFACES * int(rng.integers(2**28)) + surface


@contextmanager
def camera_over(table: Episode) -> Iterator[Photograph]:
    with closing(World(table)) as world:

        def photograph(joints: Array) -> Shot:
            world.teleport(joints)
            image, depth = world.photograph()
            assert depth is not None
            reading = TableReading.of(image, table.camera, in_metres(depth))
            return Shot(joints, image, table.camera, reading)

        yield photograph
