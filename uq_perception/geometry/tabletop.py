"""One frame's view of the table. `depth_table` has it from depth, and `known_plane` without."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.box import Box
from uq_perception.geometry.camera import Camera, Plane
from uq_perception.geometry.footprints import Footprint, Overview, on_table, standing_box

MIN_AREA = 80e-6  # square metres, of anything that counts as being there


@dataclass(frozen=True)
class Placement:
    position: Array  # the centre, in the image's frame
    rotation: Array  # 3 x 3: x along the object, z up from the table
    size: tuple[float, float, float]  # length, width, height; a height of 0 is unknown
    is_covered: bool = False  # something higher lies against it, and may hide a part

    def moved(self, transform: Array) -> "Placement":
        """In another frame, given this frame's 4 x 4 pose in it."""
        turn, shift = transform[:3, :3], transform[:3, 3]
        return replace(self, position=turn @ self.position + shift, rotation=turn @ self.rotation)


Located = tuple[Placement | None, Footprint | None]


class Tabletop(ABC):
    """A `rim` is an object's outline, n x 2 in the image's pixels."""

    depth: Array | None = None  # as it came, for a lesson to keep

    def __init__(self, camera: Camera, plane: Plane) -> None:
        self.camera, self.plane = camera, plane

    @abstractmethod
    def overview(self, rims: Sequence[Array]) -> Overview:
        """What it shows beside the objects that have these outlines."""

    @abstractmethod
    def can_see_into(self, rim: Array) -> bool:
        """Whether what lies within this outline can be placed and grasped, as in a tray."""

    def plane_under(self, rim: Array) -> Plane:
        return self.plane

    def is_flat(self, rim: Array) -> bool:
        """Whether depth finds nearly all within this outline level with the table."""
        return False

    def metres_per_pixel(self, box: Box, rim: Array | None = None) -> float:
        """Across this object, at the table's distance; NaN above the horizon.

        A wide lens shrinks an object more one way than the other, so its outline counts.
        """
        pixels = (box.corners + np.roll(box.corners, 1, axis=0)) / 2 if rim is None else rim
        rays = self.camera.rays(np.vstack([box.centre, pixels]) - 0.5)
        angle = np.sqrt(rays[1:].var(axis=0).sum() / max(pixels.var(axis=0).sum(), 1e-9))
        return float(self.plane_under(pixels).meet(rays[:1])[0, 2] * angle)

    def locate(self, image: Image, box: Box, rim: Array | None = None) -> Located:
        """As if it were flat. What the frame cuts off has only a footprint, and no centre."""
        edge = box.corners if rim is None else rim
        plane = self.plane_under(edge)
        corners = on_table(edge, self.camera, plane)
        footprint = Footprint(corners, 0.0) if len(corners) else None
        if box.is_cut_off(image):
            return None, footprint
        pixels = _outline_pixels(image, box) if rim is None else rim - 0.5
        points = plane.meet(self.camera.rays(pixels))
        is_placed = np.isfinite(points).all()
        return Placement(*standing_box(points, plane, 0.0)) if is_placed else None, footprint


def _outline_pixels(image: Image, box: Box) -> Array:
    """n x 2: the pixels in `box` that differ from its rim, or its corners where none stand out."""
    region = cv2.blur(image[box.slices], (3, 3)).astype(np.int16)
    rim = np.concatenate([region[0], region[-1], region[:, 0], region[:, -1]])
    contrast = np.abs(region - np.median(rim, axis=0)).max(axis=2).astype(np.uint8)
    _, mask = cv2.threshold(contrast, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    count, parts, stats, _ = cv2.connectedComponentsWithStats(mask)
    if count < 2:
        return box.corners
    largest = parts == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    return np.asarray(np.argwhere(largest)[:, ::-1] + np.array([box.x, box.y]))
