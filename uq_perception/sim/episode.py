"""What lies where on the workstation, and how an episode is scored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import cv2
import numpy as np

from uq_perception.arrays import Array, Rng
from uq_perception.geometry.camera import Camera
from uq_perception.robot.youbot.kinematics import ORIGINS
from uq_perception.sim.catalogue import FOREIGN, OFFICIAL
from uq_perception.sim.flaws import BARREL_LENS, CAMERA, Flaws
from uq_perception.sim.solids import Solid

TABLE_TOP, FLOOR = -0.04, -0.14  # metres above the arm's base plate
_TOUCH_PENALTY = 50
_REACH = (0.205, 0.295)  # metres: decoys too lie where the arm can grasp them
_MAX_BEARING = math.radians(62)
_GAP = 0.02  # between objects, as in the rulebook
_TARGETS, _FOREIGN_DECOYS, _OFFICIAL_DECOYS = 5, 3, 1


@dataclass(frozen=True)
class Item:
    solid: Solid
    x: float
    y: float
    yaw: float
    is_target: bool = False


@dataclass(frozen=True)
class Episode:
    items: tuple[Item, ...]
    look: int  # seeds the surface and the light
    table_top: float = TABLE_TOP
    flaws: Flaws | None = None  # None for a perfect robot
    stand: Array | None = None  # 4 x 4: a camera without depth that takes the wrist camera's place

    @property
    def camera(self) -> Camera:
        return BARREL_LENS if self.flaws else CAMERA

    @property
    def labels(self) -> list[str]:
        """What the robot is asked for."""
        return sorted({item.solid.name for item in self.items if item.is_target})


@dataclass(frozen=True)
class Score:
    targets: int = 0
    targets_picked: int = 0  # lying on the tray
    decoys: int = 0
    decoys_grasped: int = 0  # held between both fingers at any time
    points: int = 0
    neighbours_touched: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


Goal = tuple[Episode, list[str]]  # a table, and the labels to pick from it


class Played(NamedTuple):
    """All but the score is of the last goal, where a full tray called for several."""

    score: Score
    outcome: str
    message: str
    skipped: list[tuple[str, str]]  # labels and reasons


def score_item(item: Item, grasped: bool, on_tray: bool, lost: bool) -> Score:
    """By the rulebook: 100 each for a right grasp and placement, -50 each for wrong ones, and
    -100 for an object that ends neither on the table nor on the tray."""
    penalty = 100 * lost
    if item.is_target:
        return Score(targets=1, targets_picked=on_tray, points=200 * on_tray - penalty)
    return Score(decoys=1, decoys_grasped=grasped, points=-50 * (grasped + on_tray) - penalty)


def score_touches(count: int) -> Score:
    return Score(points=-_TOUCH_PENALTY * count, neighbours_touched=count)


def random_episode(seed: int, number: int) -> Episode:
    rng = np.random.default_rng([seed, number])
    official = [OFFICIAL[index] for index in rng.permutation(len(OFFICIAL))]
    decoys = [FOREIGN[index] for index in rng.permutation(len(FOREIGN))[:_FOREIGN_DECOYS]]
    return arranged(official[:_TARGETS], official[-_OFFICIAL_DECOYS:] + decoys, rng)


def demo_episode() -> Episode:
    """Three tools, a carrot and a beer can, all in the first view."""
    solids = {solid.name: solid for solid in OFFICIAL + FOREIGN}
    items = (
        Item(solids["M20_100"], 0.275, 0.118, 0.35, is_target=True),
        Item(solids["M30"], 0.225, -0.005, 0.3, is_target=True),
        Item(solids["F20_20_G"], 0.235, -0.112, -1.2, is_target=True),
        Item(solids["carrot"], 0.325, 0.035, 0.6),
        Item(solids["beer can"], 0.335, -0.078, -1.2),
    )
    return Episode(items, look=0)


def arranged(
    targets: Sequence[Solid],
    decoys: Sequence[Solid],
    rng: Rng,
    gap: float = _GAP,
    reach: tuple[float, float] = _REACH,
    max_bearing: float = _MAX_BEARING,
) -> Episode:
    largest_first = sorted([*targets, *decoys], key=lambda s: -s.bounds[1][:2].prod())
    while True:
        items: list[Item] = []
        for solid in largest_first:
            tries = (
                _anywhere(solid, solid in targets, rng, reach, max_bearing) for _ in range(200)
            )
            free = next(
                (t for t in tries if not any(_crowds(t, other, gap) for other in items)), None
            )
            if free is None:
                break
            items.append(free)
        else:
            return Episode(tuple(items), int(rng.integers(2**31)))


def _anywhere(
    solid: Solid, is_target: bool, rng: Rng, reaches: tuple[float, float], max_bearing: float
) -> Item:
    reach, bearing = rng.uniform(*reaches), rng.uniform(-max_bearing, max_bearing)
    x, y = ORIGINS[0, 0] + reach * math.cos(bearing), reach * math.sin(bearing)
    return Item(solid, x, y, rng.uniform(-math.pi, math.pi), is_target)


def _crowds(first: Item, second: Item, gap: float) -> bool:
    one, other = (
        ((i.x * 1e3, i.y * 1e3), tuple((i.solid.bounds[1][:2] + gap) * 1e3), math.degrees(i.yaw))
        for i in (first, second)
    )
    return bool(cv2.rotatedRectangleIntersection(one, other)[0] != cv2.INTERSECT_NONE)
