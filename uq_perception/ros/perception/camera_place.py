"""Where the camera is in the frame of the results: from /tf, or as `camera_pose` states it."""

from pathlib import Path

from uq_perception.arrays import Array, Image
from uq_perception.geometry.agreement import TableReading, about_frame, about_frame_in
from uq_perception.geometry.poses import transform
from uq_perception.geometry.transforms import TransformError, TransformTree
from uq_perception.io.recordings.frame import Frame
from uq_perception.perception.knocks import KnockMonitor
from uq_perception.ros.perception.parameters import PerceptionParameters

_PATIENCE = 0.2  # seconds for a transform


class CameraPlace:
    def __init__(self, values: PerceptionParameters, transforms: TransformTree) -> None:
        self._target, self._transforms = values.target_frame, transforms
        self._stated = transform(*values.camera_pose) if values.camera_pose else None
        view = values.camera_view
        self.knocks = KnockMonitor(Path(view).expanduser()) if view else None
        self.doubts_frame = False  # then /tf is wanted, even with no target frame
        self._image_frame = ""

    def pose(self, frame: Frame) -> Array:
        """Raises TransformError where there is none."""
        source = self._image_frame = frame.message.header.frame_id
        if self._stated is not None:
            return self._stated
        try:
            return self._transforms.lookup(
                self._target or source, source, frame.time_ns / 1e9, _PATIENCE
            )
        except TransformError as error:
            raise TransformError(f"no poses in target_frame: {error}") from None

    def trusted_pose(self, frame: Frame, image: Image, reading: TableReading) -> Array:
        """Also raises where the picture shows that the camera is not where it should be."""
        pose, source = self.pose(frame), frame.message.header.frame_id
        if self.knocks:
            self.knocks.observe(image, frame.time_ns)
            if self.knocks.problem:
                raise TransformError(self.knocks.problem)
        if not reading.table:
            return pose
        if TransformTree.is_same(self._target or source, source):
            self.doubts_frame = "optical" not in source
            suspect = about_frame_in(self._transforms, source, frame.time_ns / 1e9, reading)
        else:
            suspect = (
                "" if "optical" in self._target else about_frame(reading.table.plane.normal, pose)
            )
        if suspect:
            raise TransformError(f"no poses: {suspect}")
        return pose

    def missing_link(self) -> tuple[str, Array] | None:
        """The frame that /tf lacks under the target, and its pose there.

        A frame has one parent, so where the camera's driver has a tree, that is its root.
        """
        if self._stated is None or not self._image_frame:
            return None
        root, tree = self._transforms.root_of(self._image_frame), self._transforms
        if root == tree.root_of(self._target):
            return None
        try:
            return root, self._stated @ tree.lookup(self._image_frame, root, 0.0)
        except TransformError:  # that tree moves, so it is not ours to fix
            return None
