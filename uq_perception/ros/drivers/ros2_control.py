"""ros2_control's trajectory controller, and either of its gripper controllers."""

from typing import Any

import control_msgs.action
from rclpy.action import ActionClient
from rclpy.node import Node

from uq_perception.robot.arm import ArmFaultError
from uq_perception.ros.drivers.trajectory_action import TrajectoryAction


class Ros2ControlDriver(TrajectoryAction):
    uses_gains = False

    def __init__(
        self, node: Node, arm_action: str, gripper_action: str, gripper_type: str, effort: float
    ) -> None:
        if not hasattr(control_msgs.action, gripper_type):
            raise ArmFaultError(f"{gripper_action} is a {gripper_type}; upgrade control_msgs")
        super().__init__(node, arm_action)
        self._gripper_action, self._effort = gripper_action, effort
        self._gripper_type = getattr(control_msgs.action, gripper_type)
        self._gripper = ActionClient(node, self._gripper_type, gripper_action)

    def missing(self) -> list[str]:
        gripper = [] if self._gripper.server_is_ready() else [f"the action {self._gripper_action}"]
        return super().missing() + gripper

    def move_fingers(self, position: float) -> None:
        """Its result is no use: by default, stalling on an object counts as a failure."""
        goal = self._gripper_type.Goal()
        if hasattr(goal.command, "max_effort"):
            goal.command.position, goal.command.max_effort = position, self._effort
        else:  # a JointState, whose names the controller does not read
            goal.command.position, goal.command.effort = [position], [self._effort]
        self._gripper.send_goal_async(goal).add_done_callback(self._on_gripper_answer)

    def close(self) -> None:
        super().close()
        self._gripper.destroy()

    def _on_gripper_answer(self, answer: Any) -> None:
        if not answer.result().accepted:
            self.failure = f"{self._gripper_action} rejected a command; its log says why"
