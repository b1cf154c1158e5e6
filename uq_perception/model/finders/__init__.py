"""From each kind of finder's maps to objects."""

from collections.abc import Callable
from typing import Literal

from uq_perception.arrays import Array
from uq_perception.geometry.box import Box
from uq_perception.model.finders import heatmap, votes

MapsName = Literal["centres", "votes"]
Decoder = Callable[[Array, Array, float], tuple[list[Box], int]]
"""From scores, corners and the least score to boxes, and how many objects there may be at most."""

DECODERS: dict[MapsName, Decoder] = {"centres": heatmap.decode, "votes": votes.decode}
