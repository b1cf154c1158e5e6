"""Where the open fingers come down on the table, and how near that is to other objects."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array
from uq_perception.robot.history import Sighting
from uq_perception.robot.settings import BehaviourSettings


class Grip(NamedTuple):
    centre: Array  # x and y, in the arm's frame
    yaw: float  # the fingers close across a line of this heading
    opening: float  # between them

    def room(self, neighbours: Sequence[Sighting], settings: BehaviourSettings) -> float:
        """The least gap between a finger and a neighbour; negative where they would touch."""
        reach = _axes(self.yaw)[1] * (self.opening + settings.finger_thickness) / 2
        size = settings.finger_width, settings.finger_thickness
        fingers = [_Footprint(self.centre + side * reach, self.yaw, size) for side in (1, -1)]
        others = [_Footprint(n.position[:2], n.yaw, n.observation.size[:2]) for n in neighbours]
        return min((one.gap_to(other) for one in fingers for other in others), default=math.inf)


class _Footprint(NamedTuple):
    centre: Array
    yaw: float
    size: tuple[float, float]

    def gap_to(self, other: "_Footprint") -> float:
        """Along whichever of their four edge directions parts them most."""
        directions = np.vstack([_axes(self.yaw), _axes(other.yaw)])
        extents = sum(np.abs(directions @ _axes(x.yaw).T) @ x.size for x in (self, other)) / 2
        return float((np.abs(directions @ (other.centre - self.centre)) - extents).max())


def _axes(yaw: float) -> Array:
    return np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]])
