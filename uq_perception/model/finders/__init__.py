"""From each kind of finder's maps to objects. Older bundles' finders give only boxes."""

from collections.abc import Callable
from typing import Literal

from uq_perception.arrays import Array
from uq_perception.geometry.box import Box
from uq_perception.model.finders import heatmap, votes

MapsName = Literal["centres", "votes", "regions"]
BoxDecoder = Callable[[Array, Array, float], tuple[list[Box], int]]
"""From scores, corners and the least score to boxes, and how many objects there may be at most."""

BOX_DECODERS: dict[MapsName, BoxDecoder] = {"centres": heatmap.decode, "votes": votes.decode}


def outputs_of(maps: MapsName) -> tuple[str, str]:
    return ("scores", "corners") if maps in BOX_DECODERS else ("masks", "codes")
