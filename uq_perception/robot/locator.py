"""Brings frames into the arm's frame, and refuses those that the joint states contradict."""

import math

import numpy as np

from uq_perception.arrays import Array
from uq_perception.geometry.agreement import about_frame
from uq_perception.geometry.footprints import up_of
from uq_perception.geometry.poses import transform
from uq_perception.geometry.transforms import TooEarlyError, TransformError, TransformTree
from uq_perception.robot.arm import Arm
from uq_perception.robot.observations import ObservedFrame
from uq_perception.robot.settings import BehaviourSettings

_ON_WRIST = 0.2  # metres from the last link; a fixed camera as near would be in the arm's way
_MOST_SHIFT, _MOST_TURN = 0.01, math.radians(2)  # of a wrist camera, on its link
_MOST_SLOPE = math.radians(15)  # of a table


class Locator:
    def __init__(self, arm: Arm) -> None:
        self.transforms = TransformTree()
        self.mount: Array | None = None  # of a wrist camera in the last link, once it has shown
        self._arm = arm

    def is_frozen(self, frame: ObservedFrame) -> bool:
        """Whether a wrist camera still sends the picture that it took elsewhere."""
        is_repeat = 0 < frame.changed_at < min(frame.stamp, self._arm.log.elsewhere_at)
        return is_repeat and self.mount is not None

    def in_arm_frame(self, frame: ObservedFrame, settings: BehaviourSettings) -> ObservedFrame:
        """Raises TransformError where it cannot be placed, or not in good faith."""
        joints = self._arm.log.at(frame.stamp)
        if joints is None:
            raise TooEarlyError("there is no joint state from the moment of the image")
        if frame.camera is None:
            raise TransformError("perception has no transform to its target_frame")
        hand, tree = self._arm.kinematics.forward(joints), self.transforms
        if tree.is_same(frame.frame_id, settings.arm_frame) or tree.knows(frame.frame_id):
            placed = frame.moved(tree.lookup(settings.arm_frame, frame.frame_id, frame.stamp))
            if placed.camera is not None and self._arm.log.was_still(frame.stamp):
                self._check_mount(np.linalg.solve(hand, placed.camera))
            return placed
        if not (settings.has_mount and np.allclose(frame.camera, np.eye(4))):
            raise TooEarlyError(
                f"/tf does not know the frame '{frame.frame_id}'; publish its transform to "
                f"'{settings.arm_frame}', or measure camera_mount with `uq-perception hand-eye`"
            )
        self.mount = transform(*settings.camera_mount)
        return frame.moved(hand @ self.mount)

    def _check_mount(self, mount: Array) -> None:
        if self.mount is None:
            self.mount = mount if np.linalg.norm(mount[:3, 3]) < _ON_WRIST else None
            return
        error = np.linalg.solve(self.mount, mount)
        shift, cosine = np.linalg.norm(error[:3, 3]), (np.trace(error[:3, :3]) - 1) / 2
        if shift > _MOST_SHIFT or cosine < math.cos(_MOST_TURN):
            raise TransformError(
                f"/tf puts the wrist camera {shift * 1000:.0f} mm from where the joint states do; "
                "check robot_state_publisher, or restart this node if the camera was moved"
            )


def check_table(placed: ObservedFrame) -> None:
    """For a frame in the arm's frame."""
    if placed.overview is None:
        raise TransformError("the results show no table; perception's diagnostics say why")
    camera = np.eye(4) if placed.camera is None else placed.camera
    up = up_of(placed.overview.view, camera[:3, 3])
    if abs(up[2]) < math.cos(_MOST_SLOPE):
        slope = math.degrees(math.acos(abs(up[2])))
        suspect = about_frame(up @ camera[:3, :3], camera) or "check the camera's mount"
        raise TransformError(f"the table seems to slope by {slope:.0f} degrees; {suspect}")
