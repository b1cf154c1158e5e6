"""One picture from a file, a video, a bag or a camera, with whatever came with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError
from uq_perception.geometry.agreement import ALIGN_DEPTH, TableReading
from uq_perception.geometry.box import Box
from uq_perception.geometry.rig import NO_RIG, Rig
from uq_perception.io.camera_info import camera_of
from uq_perception.io.ros_images import decode_colour, decode_depth

START_NS = 10**9  # a stamp of zero means "unknown"
DEFAULT_RATE = 10  # frames a second, where the source has no times


@dataclass
class Frame:
    """One of `pixels`, `message` and `error` is set. Messages may be rclpy's or a bag's."""

    source: str
    time_ns: int
    pixels: Image | None = None
    message: Any = None
    error: str = ""
    depth: Any = None
    info: Any = None
    expects_depth: bool = False  # whether its source has depth, be it here or not
    detections: Any = None  # a Detection2DArray from the user's detector
    transforms: Sequence[tuple[str, Any]] = ()  # the topic and the TFMessage, of a bag

    def decode(self) -> Image:
        if self.error:
            raise FrameError(self.error)
        return self.pixels if self.pixels is not None else decode_colour(self.message)

    def aligned_depth(self) -> Array | None:
        """In metres. Raises FrameError if there is depth that cannot be used."""
        if self.depth is None:
            return None
        ours, theirs = (m.header.frame_id.lstrip("/") for m in (self.message, self.depth))
        if ours and theirs and ours != theirs:
            raise FrameError(f"depth is in the frame '{theirs}', colour in '{ours}'; {ALIGN_DEPTH}")
        return decode_depth(self.depth)

    def table_reading(self, image: Image, rig: Rig = NO_RIG) -> TableReading:
        expects_depth = self.expects_depth or self.depth is not None
        if self.info is None and not rig.lens:
            is_needed = expects_depth or rig.plane is not None
            return TableReading(None, expects_depth, "there is no camera_info" * is_needed)
        try:
            camera = rig.lens or camera_of(self.info)
        except FrameError as error:
            return TableReading(None, expects_depth, str(error))
        try:
            depth, problem = self.aligned_depth(), ""
        except FrameError as error:
            depth, problem = None, str(error)
        if expects_depth and self.depth is None:
            problem = "no depth came within 20 ms of the image"
        reading = TableReading.of(image, camera, depth, rig.plane)
        return replace(
            reading,
            expects_depth=expects_depth or reading.expects_depth,
            problem=problem or reading.problem,
        )

    def given_boxes(self) -> list[Box] | None:
        """Around those of the user's detector, which may be turned."""
        if self.detections is None:
            return None
        boxes = []
        for found in self.detections.detections:
            centre, width, height = found.bbox.center, found.bbox.size_x, found.bbox.size_y
            box = Box.around(centre.position.x, centre.position.y, width, height)
            boxes.append(box.turned(centre.theta))
        return boxes
