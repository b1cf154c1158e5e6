"""The ROS 2 youBot driver: an action for the arm, and a BRICS topic for the fingers."""

from brics_actuator.msg import JointPositions, JointValue
from rclpy.node import Node

from uq_perception.robot.youbot.kinematics import FINGER_JOINTS
from uq_perception.ros.drivers.names import ARM_ACTION, GRIPPER_POSITIONS
from uq_perception.ros.drivers.trajectory_action import TrajectoryAction


class YouBotDriver(TrajectoryAction):
    uses_gains = True

    def __init__(self, node: Node) -> None:
        super().__init__(node, ARM_ACTION)
        self._gripper = node.create_publisher(JointPositions, GRIPPER_POSITIONS, 10)

    def missing(self) -> list[str]:
        is_heard = self._gripper.get_subscription_count()
        gripper = [] if is_heard else [f"a subscriber to {self._gripper.topic_name}"]
        return super().missing() + gripper

    def move_fingers(self, position: float) -> None:
        values = [JointValue(joint_uri=name, unit="m", value=position) for name in FINGER_JOINTS]
        self._gripper.publish(JointPositions(positions=values))
