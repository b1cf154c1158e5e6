"""What an object's verdict, and the other objects, add to where it lies."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from uq_perception.errors import listed
from uq_perception.geometry.known_plane import KnownPlane
from uq_perception.geometry.polygons import lies_within
from uq_perception.geometry.tabletop import Tabletop
from uq_perception.perception.detection import Detection


def placed(
    found: list[Detection], table: Tabletop | None, heights_mm: Mapping[str, float]
) -> list[Detection]:
    """What holds another object, as a tray does, has no place: its rim is the obstacle."""
    if table is None:
        return found
    rims = [np.array(one.outline) for one in found]
    for row, (one, rim) in enumerate(zip(found, rims, strict=True)):
        holds = not one.is_mere_box and any(lies_within(x, rim) for x in rims if x is not rim)
        if holds and table.can_see_into(rim):
            found[row] = replace(one, placement=None, footprint=None)
        elif isinstance(table, KnownPlane):
            found[row] = _without_depth(one, table, heights_mm.get(one.label, 0) / 1000)
    return found


def _without_depth(found: Detection, table: KnownPlane, height: float) -> Detection:
    """Only an accepted object's label says how high it is."""
    rim = np.array(found.outline)
    if found.uncertain or not found.placement:
        return replace(found, footprint=table.as_obstacle(rim))
    if not height:  # its footprint stays as if flat, for `class_heights` to correct
        obstacle, flat = table.as_obstacle(rim), found.footprint
        return replace(found, footprint=obstacle and flat and flat._replace(height=obstacle.height))
    placement, footprint = table.with_height(rim, height)
    return replace(found, placement=placement, footprint=footprint or found.footprint)


def about_heights(labels: Sequence[str]) -> str:
    """For accepted classes whose height nothing gives."""
    if not labels:
        return ""
    return (
        f"the height of {listed(labels)} is not known, and a grasp without depth needs it; give it "
        f"with `uq-perception teach --height '{labels[0]}=MM' --out BUNDLE`"
    )
