"""Two JointTrajectory topics, one for the arm and one for the fingers."""

import numpy as np
from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectory

from uq_perception.robot.trajectory import Trajectory
from uq_perception.robot.youbot.kinematics import ARM_JOINTS, FINGER_JOINTS
from uq_perception.ros.drivers.names import ARM_TRAJECTORY, GRIPPER_TRAJECTORY
from uq_perception.ros.drivers.trajectories import trajectory_message


class TopicsDriver:
    def __init__(self, node: Node) -> None:
        self.failure = ""
        self._arm = node.create_publisher(JointTrajectory, ARM_TRAJECTORY, 10)
        self._gripper = node.create_publisher(JointTrajectory, GRIPPER_TRAJECTORY, 10)

    def missing(self) -> list[str]:
        topics = (self._arm, self._gripper)
        return [f"a subscriber to {t.topic_name}" for t in topics if not t.get_subscription_count()]

    def follow(self, trajectory: Trajectory) -> None:
        self._arm.publish(trajectory_message(ARM_JOINTS, trajectory, positions_only=True))

    def stop(self, hold: Trajectory) -> None:
        self.follow(hold)

    def move_fingers(self, position: float, seconds: float) -> None:
        trajectory = Trajectory.resting(np.full(len(FINGER_JOINTS), position), seconds)
        self._gripper.publish(trajectory_message(FINGER_JOINTS, trajectory, positions_only=True))

    def close(self) -> None:
        """A published message is on its way."""
