"""Brings a frame's poses into the arm's frame."""

from uq_perception.arrays import Array
from uq_perception.geometry.poses import transform
from uq_perception.geometry.transforms import TooEarlyError, TransformTree
from uq_perception.robot.arm import Arm
from uq_perception.robot.observations import ObservedFrame
from uq_perception.robot.settings import BehaviourSettings


def to_arm_frame(
    frame: ObservedFrame, arm: Arm, tree: TransformTree, settings: BehaviourSettings
) -> Array:
    """4 x 4, at the frame's stamp. Raises TransformError where there is no such transform."""
    if tree.is_same(frame.frame_id, settings.arm_frame) or tree.knows(frame.frame_id):
        return tree.lookup(settings.arm_frame, frame.frame_id, frame.stamp)
    joints = arm.joints_at(frame.stamp)
    if joints is None:
        raise TooEarlyError("there is no joint state from the moment of the image")
    return arm.kinematics.forward(joints) @ transform(*settings.camera_mount)
