"""Where things lie on a table whose plane is known, for a camera that has no depth."""

from collections.abc import Sequence

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.geometry.bare_table import not_bare
from uq_perception.geometry.camera import Camera, Plane
from uq_perception.geometry.footprints import Footprint, Overview, on_table, standing_box, view_of
from uq_perception.geometry.polygons import solid_pieces
from uq_perception.geometry.resampling import shrink
from uq_perception.geometry.tabletop import Located, Placement, Tabletop

_PIXEL, _FEWEST_ROWS = 0.0015, 120  # metres of table, at which the picture is searched
_LEAST_HOLE = 100  # of those pixels
_TALLEST = 0.06  # metres, for a thing whose height is not known
_WORK_SURFACE = 0.25  # of the picture
_CORNERS = np.array([[[0, 0]], [[1, 0]], [[0, 1]], [[1, 1]]])  # of a pixel


class KnownPlane(Tabletop):
    def __init__(self, camera: Camera, plane: Plane, image: Image) -> None:
        super().__init__(camera, plane)
        ahead = float(np.nan_to_num(plane.meet(np.eye(3)[2:])[0, 2], nan=plane.offset))
        self._factor = max(1.0, min(_PIXEL * camera.fx / ahead, camera.height / _FEWEST_ROWS))
        self._pixel = self._factor * ahead / camera.fx
        size = (round(side / self._factor) for side in (camera.width, camera.height))
        self._picture = shrink(image, *size).copy()  # the caller may draw on its image

    def with_height(self, rim: Array, height: float) -> Located:
        """An outline shows a part's top and its near side, so it is laid at half the height.

        That is a little too large, which is safe. Its centre is that of the box which would give
        such an outline: each side lies where the outline on the table or at the top ends first.
        """
        low, middle, top = (
            on_table(rim, self.camera, self.plane.raised(z)) for z in (0, height / 2, height)
        )
        if len(low) < len(rim) or height >= self.plane.offset:
            return None, None
        position, rotation, size = standing_box(middle, self.plane, height)
        ends = (np.array([low, top]) - position) @ rotation[:, :2]
        shift = rotation[:, :2] @ (ends.min(axis=1).max(axis=0) + ends.max(axis=1).min(axis=0)) / 2
        footprint = Footprint(middle + shift - self.plane.normal * height / 2, height)
        return Placement(position + shift, rotation, size), footprint

    def as_obstacle(self, rim: Array) -> Footprint | None:
        """For a thing of unknown height. As it lies, it is no higher than it is wide."""
        low = on_table(rim, self.camera, self.plane)
        if len(low) < 3:
            return None
        height = min(standing_box(low, self.plane, 0)[2][1], _TALLEST, self.plane.offset)
        high = on_table(rim, self.camera, self.plane.raised(height / 2))
        return Footprint.within([low, high], self.plane, height)

    def can_see_into(self, rim: Array) -> bool:
        """Only where the camera was set up above it. A smaller thing may be a book or a box."""
        area = cv2.contourArea(rim.astype(np.float32))
        return bool(area >= _WORK_SURFACE * self.camera.width * self.camera.height)

    def overview(self, rims: Sequence[Array]) -> Overview:
        """What does not look like bare table has no height, like a hole in depth."""
        is_other = not_bare(self._picture, [rim / self._factor for rim in rims], self._pixel)
        unclaimed = []
        for pixels in solid_pieces(is_other, 1, _LEAST_HOLE):
            rim = cv2.convexHull((pixels + _CORNERS).reshape(-1, 2).astype(np.int32))[:, 0]
            if len(corners := on_table(rim * self._factor, self.camera, self.plane)) > 2:
                unclaimed.append(Footprint(corners, 0.0))
        return Overview(view_of(self.camera, self.plane), tuple(unclaimed))
