"""What a team does before the final: measure the camera's mount, and show the robot each part."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import numpy as np
from tqdm import tqdm

from uq_perception.arrays import Array, Rng
from uq_perception.errors import UQError
from uq_perception.fitting.learning import learn
from uq_perception.fitting.lessons.offers import examples_in
from uq_perception.fitting.reading import PhotoReader
from uq_perception.geometry.agreement import TableReading
from uq_perception.io.ros_images import in_metres
from uq_perception.model.store import Bundle, load_bundle
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings
from uq_perception.robot import hand_eye
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.show import LOOKS, Sight, show
from uq_perception.robot.tour import Photograph, Shot
from uq_perception.robot.youbot import kinematics
from uq_perception.sim import final
from uq_perception.sim.catalogue import BLACK, CURRENT, WHITE
from uq_perception.sim.episode import FLOOR, TABLE_TOP, Episode, Item
from uq_perception.sim.flaws import Flaws
from uq_perception.sim.solids import Solid, box
from uq_perception.sim.world import World

_PLACEMENTS = 3  # of each part, each on another table
_MAX_TABLES = 50
_IN_VIEW = 0.25  # metres ahead


def board_table(seed: int) -> Episode:
    side, (columns, rows) = hand_eye.SQUARE_MM, hand_eye.SQUARES
    squares = [
        box(
            (side, side, 0.4),
            BLACK,
            ((x - (columns - 1) / 2) * side, (y - (rows - 1) / 2) * side, 1),
        )
        for x, y in np.ndindex(columns, rows)
        if (x + y) % 2 == 0
    ]
    board = Solid("board", (box(((columns + 2) * side, (rows + 2) * side, 2), WHITE), *squares))
    return Episode((Item(board, _IN_VIEW, 0, 1.4),), seed, TABLE_TOP, Flaws.drawn(seed))


def measured_settings(seed: int) -> BehaviourSettings:
    with camera_over(board_table(seed)) as photograph:
        mount = hand_eye.measure_mount(photograph, final.SETTINGS, kinematics).camera_mount
    return final.SETTINGS.model_copy(update={"camera_mount": mount})


def taught_bundle(seed: int, behaviour: BehaviourSettings, settings: Settings) -> Bundle:
    """`general`, with its own classes forgotten: it knows nothing but these looks."""
    general, rng = load_bundle("general"), np.random.default_rng([seed, 3])
    finding = settings.model_copy(update={"finder": "learned", "rule": "risk-bound"})
    with closing(Perception(general, finding)) as perception:
        looks = [
            sight.as_lesson(solid.name)
            for solid in tqdm(CURRENT, "showing the parts", disable=None)
            for sight in looks_at(solid, seed, rng, perception, behaviour)
        ]
        lessons = examples_in(looks, PhotoReader(general, settings, perception.engine))
    return learn(general, lessons, dropped=general.manifest.classes).bundle


def looks_at(
    solid: Solid, seed: int, rng: Rng, perception: Perception, behaviour: BehaviourSettings
) -> list[Sight]:
    pictures: list[Sight] = []
    for _ in range(_MAX_TABLES):
        item = Item(solid, _IN_VIEW, 0, rng.uniform(0, 2 * np.pi))
        top = FLOOR + final.TABLE_HEIGHTS[min(len(pictures) // LOOKS, _PLACEMENTS - 1)]
        table = Episode((item,), int(rng.integers(2**31)), top, Flaws.drawn(seed))
        with camera_over(table) as photograph, suppress(UQError):  # then try another table
            pictures += show(photograph, perception, behaviour, kinematics)
        if len(pictures) >= _PLACEMENTS * LOOKS:
            return pictures
    raise UQError(
        f"{_MAX_TABLES} tables gave only {len(pictures)} looks at {solid.name} whole and alone; "
        "check the first look pose, or try another seed"
    )


@contextmanager
def camera_over(table: Episode) -> Iterator[Photograph]:
    with closing(World(table)) as world:

        def photograph(joints: Array) -> Shot:
            world.teleport(joints)
            image, depth = world.photograph()
            reading = TableReading.of(image, table.camera, in_metres(depth))
            return Shot(joints, image, table.camera, reading)

        yield photograph
