"""A picking cell with one cheap camera on a stand: tilted, with a barrel lens, and no depth."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.footprints import moved
from uq_perception.geometry.poses import pose_of
from uq_perception.robot.board import NUMBERED, SQUARE_MM, crossings
from uq_perception.robot.youbot.kinematics import from_upright
from uq_perception.sim import final
from uq_perception.sim.catalogue import BOARD
from uq_perception.sim.episode import TABLE_TOP, Episode, Item, arranged
from uq_perception.sim.flaws import BARREL_LENS, Flaws
from uq_perception.sim.solids import Solid
from uq_perception.sim.world import World

_TILT, _DISTANCE, _AIM = math.radians(20), 0.45, np.array([0.245, 0, TABLE_TOP])
_TOUCH_ERROR = 0.001  # metres, in any direction
_PLACES = ((0.21, -0.15), (0.21, 0.15), (0.33, 0.0))
_SPOTS = ((0, 0), (-1, -1), (1, -1), (1, 1), (-1, 1), (0, -1), (1, 0), (0, 1), (-1, 0))
_HELD_AT, _HELD_TILT = 0.36, math.radians(28)  # metres from the camera
_FACE_UP = np.diag([1.0, -1, -1])  # from the print's frame to the solid's
_REACH, _BEARING, _GAP = (0.21, 0.275), math.radians(45), 0.02

# The arm waits beside the table, where the camera does not see it.
SETTINGS = final.SETTINGS.model_copy(
    update={"look_poses": tuple(from_upright(np.radians([125, 5, 55, 93, 0])).round(3).tolist())}
)


class Cell:
    """The seed draws its surface, light and camera. `arrangement` draws the rest."""

    def __init__(self, seed: int, arrangement: int = 0) -> None:
        rng, self._rng = (np.random.default_rng([seed, part]) for part in (4, 5 + arrangement))
        down = np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, -1]])
        rotation = down @ _turn([_TILT, 0, 0]) @ _turn(rng.uniform(-0.05, 0.05, 3))
        self.stand = pose_of(rotation, _AIM - _DISTANCE * rotation[:, 2])
        flaws = replace(Flaws.drawn(seed), mount_error=np.eye(4))
        self._empty = Episode((), seed, TABLE_TOP, flaws, self.stand)

    def table(self, targets: Sequence[Solid], decoys: Sequence[Solid] = ()) -> Episode:
        items = arranged(targets, decoys, self._rng, _GAP, _REACH, _BEARING).items
        return replace(self._empty, items=items)

    def alone(self, part: Solid, count: int) -> Iterator[tuple[Item, Image]]:
        """It is laid at so many places and yaws."""
        with closing(World(self.table([part]))) as world:
            world.teleport(SETTINGS.looks[0])
            for _ in range(count):
                (item,) = self.table([part]).items
                centre = np.array([item.x, item.y, TABLE_TOP + part.bounds[1][2] / 2])
                world.hold(0, pose_of(_turn([0, 0, item.yaw]), centre))
                yield item, world.photograph()[0]

    def lens_views(self) -> Iterator[Image]:
        """The board is held tilted, at each spot of the picture that `fixed-camera` asks for."""
        lens = BARREL_LENS
        for number, spot in enumerate(_SPOTS):
            ray = lens.rays(np.array([(lens.cx, lens.cy)]) + np.multiply(spot, (165, 110)))[0]
            heading = 2.4 * number
            turn = _turn(_HELD_TILT * np.array([math.cos(heading), math.sin(heading), 0]))
            yield self._board_at(self.stand @ pose_of(turn, _HELD_AT * ray))

    def places(self) -> Iterator[tuple[Image, Array]]:
        """The board on the table, and where the robot says that its numbered crossings are."""
        for x, y in _PLACES:
            turn = _turn([0, 0, self._rng.uniform(-math.pi, math.pi)]) @ _FACE_UP
            pose = pose_of(turn, np.array([x, y, TABLE_TOP + BOARD.bounds[1][2]]))
            errors = self._rng.standard_normal((len(NUMBERED), 3))
            errors *= _TOUCH_ERROR / np.linalg.norm(errors, axis=1, keepdims=True)
            yield self._board_at(pose), moved(crossings(SQUARE_MM)[NUMBERED], pose) + errors

    def _board_at(self, printed_side: Array) -> Image:
        centre = pose_of(_FACE_UP, np.array([0, 0, BOARD.bounds[1][2] / 2]))
        with closing(World(replace(self._empty, items=(Item(BOARD, 0, 0, 0),)))) as world:
            world.teleport(SETTINGS.looks[0])
            world.hold(0, printed_side @ centre)
            return world.photograph()[0]


def _turn(vector: Sequence[float] | Array) -> Array:
    return np.asarray(cv2.Rodrigues(np.array(vector, float))[0])
