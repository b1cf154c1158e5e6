"""The league's final: 10 targets and 8 decoys on three workstations, for a robot with flaws."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from uq_perception.arrays import Rng
from uq_perception.flag.limits import Caution
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.youbot.kinematics import ORIGINS, from_upright
from uq_perception.sim.catalogue import CURRENT
from uq_perception.sim.decoy_families import decoy
from uq_perception.sim.episode import FLOOR, Episode, Goal, arranged
from uq_perception.sim.flaws import Flaws
from uq_perception.sim.mjcf import GRIPPER_STROKE
from uq_perception.sim.solids import Solid

REPORTED = ("ribbed",)  # the decoys that nothing was tuned on
TABLE_HEIGHTS = (0.0, 0.05, 0.1, 0.15)  # metres above the floor
_TARGETS, _OFFICIAL_DECOYS = 10, 2
WORKSTATIONS = 3
_GAP = 0.008  # metres between objects, at least: under half of what the rulebook grants
_REACH = (0.21, 0.275)
_BEARING = math.radians(45)
_TRAY_BEARINGS = np.radians([160, -160, 135])  # the rulebook lets a robot carry three objects

CAUTION: Caution = "low"  # what a team would choose once it has shown its parts on every table

# What a team would set for long tools and for tables of any height.
SETTINGS = BehaviourSettings(
    move_arm=True,
    class_heights=(
        *BehaviourSettings().class_heights,
        *("Axis2=0.025", "Bearing2=0.027", "Housing=0.025", "Motor2=0.042", "Spacer=0.03"),
        *("Screwdriver=0.02", "Wrench=0.006", "Drill=0.013", "AllenKey=0.008"),
    ),
    gripper_stroke=GRIPPER_STROKE,
    look_poses=tuple(
        from_upright(np.radians([(bearing, 10, 20, 85, 0) for bearing in (0, 32, -32, 16, -16)]))
        .round(3)
        .ravel()
        .tolist()
    ),
    carry_pose=tuple(from_upright(np.radians([0, 5, 55, 93, 0])).round(3).tolist()),
    tray_slots=tuple(
        round(value, 3)
        for angle in _TRAY_BEARINGS.tolist()
        for value in (float(ORIGINS[0, 0]) + 0.24 * math.cos(angle), 0.24 * math.sin(angle), -0.02)
    ),
)


def goals(seed: int, episodes: int, families: Sequence[str]) -> Iterator[Goal]:
    """The robot is told what to fetch in an episode, and not where each thing lies."""
    for number in range(episodes):
        tables = workstations(seed, number, families)
        labels = sorted(label for table in tables for label in table.labels)
        yield from ((table, labels) for table in tables)


def workstations(seed: int, number: int, families: Sequence[str]) -> list[Episode]:
    """The tables of one episode. The robot and its flaws are those of `seed`."""
    rng = np.random.default_rng([seed, number, 2])
    official = [CURRENT[index] for index in rng.permutation(len(CURRENT))]
    targets, unwanted = official[:_TARGETS], official[_TARGETS:][:_OFFICIAL_DECOYS]
    tables = []
    for table in range(WORKSTATIONS):
        own = targets[table::WORKSTATIONS]
        models = (own[rng.integers(len(own))], None)  # one decoy is like a target, and one is not
        decoys = [decoy(families[int(rng.integers(len(families)))], rng, like) for like in models]
        decoys += unwanted[table - 1 : table]
        tables.append(_table_with(own, decoys, seed, rng))
    return tables


def _table_with(targets: Sequence[Solid], decoys: Sequence[Solid], seed: int, rng: Rng) -> Episode:
    episode = arranged(targets, decoys, rng, _GAP, _REACH, _BEARING)
    height = TABLE_HEIGHTS[rng.integers(len(TABLE_HEIGHTS))]
    return replace(episode, table_top=FLOOR + height, flaws=Flaws.drawn(seed))
