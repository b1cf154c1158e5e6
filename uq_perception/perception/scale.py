"""What is known of a frame's scale: it is measured, assumed or unknown.

It is measured where the table's distance is known. Otherwise it is assumed to be that of the
bundle's examples, if they show that such a camera is fixed. A trained bundle's examples do not, so
it assumes nothing once depth is lost.
"""

import math
from dataclasses import dataclass
from typing import Literal

from uq_perception.arrays import Array, Image
from uq_perception.flag.size import ANY_CAMERA, have_one_shape
from uq_perception.geometry.agreement import TableReading
from uq_perception.geometry.box import Box
from uq_perception.geometry.tabletop import Tabletop
from uq_perception.model.manifest import Manifest

_ASPECT_TOLERANCE = math.log(1.05)


@dataclass(frozen=True)
class Scale:
    kind: Literal["measured", "assumed", "unknown"]
    camera: int = -1  # its place among the bundle's cameras
    table: Tabletop | None = None  # if measured
    frame_width: float = math.nan  # the pixels that the examples' frame would span
    problem: str = ""  # why it is unknown, where the bundle counts on it

    def size_of(self, box: Box, rim: Array | None, pixels: float) -> float:
        """A length across it: in millimetres if measured, in frame widths if assumed, or NaN."""
        if self.table:
            return 1000 * pixels * self.table.metres_per_pixel(box, rim)
        return pixels / self.frame_width


NO_SCALE = Scale("unknown")


def scale_of(image: Image, reading: TableReading, manifest: Manifest) -> Scale:
    size, camera = manifest.size, _camera_of(image, manifest)
    assumes_one_camera = ANY_CAMERA in size.by_camera
    width = image.shape[1] * manifest.conditions.venue_factor if camera >= 0 else math.nan
    if size.ranges_mm or not assumes_one_camera:
        if reading.table:
            return Scale(
                "measured", camera, reading.table, math.nan if assumes_one_camera else width
            )
        if reading.expects_depth and (assumes_one_camera or camera < 0):
            return Scale("unknown", camera, problem="there is no depth to measure by")
    if camera >= 0:
        return Scale("assumed", camera, frame_width=width)
    if assumes_one_camera:
        return Scale("unknown", problem="the frame has another shape than at calibration")
    return NO_SCALE


def _camera_of(image: Image, manifest: Manifest) -> int:
    """Of the cameras whose frames have this shape, the nearest in resolution."""
    (height, width), names = image.shape[:2], list(manifest.size.by_camera)
    if ANY_CAMERA in names:
        aspect = manifest.conditions.aspect or width / height
        return 0 if abs(math.log(width / height / aspect)) <= _ASPECT_TOLERANCE else -1
    sides = [[int(side) for side in name.split("x")] for name in names]
    fitting = [
        (abs(math.log(width / across)), row)
        for row, (across, down) in enumerate(sides)
        if have_one_shape((width, height), (across, down))
    ]
    return min(fitting)[1] if fitting else -1
