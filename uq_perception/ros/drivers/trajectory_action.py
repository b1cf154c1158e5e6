"""The arm's half of a driver that offers FollowJointTrajectory."""

import time
import uuid
from typing import Any

from action_msgs.msg import GoalInfo
from action_msgs.srv import CancelGoal
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from rclpy.node import Node
from unique_identifier_msgs.msg import UUID

from uq_perception.robot.trajectory import Trajectory
from uq_perception.robot.youbot.kinematics import ARM_JOINTS
from uq_perception.ros.drivers.trajectories import trajectory_message

_GOAL_DELIVERY = 0.1  # seconds


class TrajectoryAction:
    """It never asks for a result: the youBot's proves nothing, and after a cancel never comes."""

    def __init__(self, node: Node, action: str) -> None:
        self.failure, self._action = "", action
        self._client = ActionClient(node, FollowJointTrajectory, action)
        # A goal's handle could cancel it too, but only once the driver has answered.
        self._canceller = node.create_client(CancelGoal, f"{action}/_action/cancel_goal")
        self._goal = GoalInfo()
        self._is_stopped = False

    def missing(self) -> list[str]:
        is_ready = self._client.server_is_ready() and self._canceller.service_is_ready()
        return [] if is_ready else [f"the action {self._action}"]

    def follow(self, trajectory: Trajectory) -> None:
        goal = FollowJointTrajectory.Goal(trajectory=trajectory_message(ARM_JOINTS, trajectory))
        self._goal = GoalInfo(goal_id=UUID(uuid=list(uuid.uuid4().bytes)))
        self._is_stopped = False
        sent = self._client.send_goal_async(goal, goal_uuid=self._goal.goal_id)
        sent.add_done_callback(self._on_answer)

    def stop(self, hold: Trajectory) -> None:
        self._is_stopped = True
        self._cancel()

    def close(self) -> None:
        if self._is_stopped:  # no answer will be heard now, and the cancel may have come first
            time.sleep(_GOAL_DELIVERY)
            self._cancel()
        self._client.destroy()

    def _on_answer(self, answer: Any) -> None:
        if not answer.result().accepted:
            self.failure = f"{self._action} rejected a trajectory; its log says why"
        elif self._is_stopped:  # the cancel may have overtaken the goal
            self._cancel()

    def _cancel(self) -> None:
        self._canceller.call_async(CancelGoal.Request(goal_info=self._goal))
