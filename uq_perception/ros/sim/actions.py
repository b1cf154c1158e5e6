"""The simulated arm behind the youBot's driver, or behind ros2_control's controllers."""

from typing import Any

import control_msgs.action
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.node import Node

from uq_perception.robot.youbot.kinematics import FINGER_JOINTS
from uq_perception.ros.drivers.names import ARM_ACTION, GRIPPER_ACTION, GRIPPER_POSITIONS
from uq_perception.ros.sim.commands import Commands, RefusedError

_GRIPPER_TOLERANCE = 0.001  # metres


class _OneGoalAction:
    """A goal starts as it is accepted, in place of the one before. Call `tick` often."""

    def __init__(self, node: Node, kind: Any, name: str, commands: Commands) -> None:
        self._commands = commands
        self._active: Any = None
        self._endings: dict[bytes, tuple[bool, Any]] = {}
        self._server = ActionServer(
            node,
            kind,
            name,
            self._report,
            goal_callback=self._consider,
            handle_accepted_callback=self._take_over,
            cancel_callback=self._cancel,
        )

    def tick(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        self._server.destroy()

    def _start(self, goal: Any) -> None:
        raise NotImplementedError

    def _consider(self, goal: Any) -> GoalResponse:
        try:
            self._start(goal)
        except RefusedError as error:
            self._commands.refuse(error)
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    def _take_over(self, handle: Any) -> None:
        self._active = handle

    def _cancel(self, handle: Any) -> CancelResponse:
        return CancelResponse.ACCEPT

    def _end(self, succeeded: bool, result: Any) -> None:
        handle, self._active = self._active, None
        self._endings[bytes(handle.goal_id.uuid)] = succeeded, result
        handle.execute()

    def _report(self, handle: Any) -> Any:
        succeeded, result = self._endings.pop(bytes(handle.goal_id.uuid))
        if handle.is_cancel_requested:
            handle.canceled()
        else:
            (handle.succeed if succeeded else handle.abort)()
        return result


class ArmAction(_OneGoalAction):
    """As the youBot's driver, it never ends a cancelled or replaced goal; as ros2_control, it does.

    Both report success once the trajectory's time is over, wherever the arm is.
    """

    def __init__(self, node: Node, commands: Commands, youbot: bool) -> None:
        super().__init__(node, FollowJointTrajectory, ARM_ACTION, commands)
        self._youbot = youbot

    def tick(self) -> None:
        world = self._commands.world
        if self._active and not world.controller.is_active(world.time):
            self._end(True, FollowJointTrajectory.Result())

    def _start(self, goal: Any) -> None:
        self._commands.move_arm(goal.trajectory, self._youbot)

    def _take_over(self, handle: Any) -> None:
        if self._active and not self._youbot:
            replaced = FollowJointTrajectory.Result.INVALID_GOAL
            self._end(False, FollowJointTrajectory.Result(error_code=replaced))
        self._active = handle

    def _cancel(self, handle: Any) -> CancelResponse:
        if self._youbot or handle is self._active:
            self._commands.world.controller.cancel()
        if self._youbot and handle is self._active:
            self._active = None
        return CancelResponse.ACCEPT


class GripperAction(_OneGoalAction):
    """ros2_control's: by default a stall aborts the goal, and the fingers go on pressing."""

    def __init__(self, node: Node, commands: Commands, parallel: bool) -> None:
        self._kind = getattr(control_msgs.action, "Parallel" * parallel + "GripperCommand")
        super().__init__(node, self._kind, GRIPPER_ACTION, commands)
        self._parallel, self._wanted = parallel, 0.0

    def tick(self) -> None:
        world = self._commands.world
        if self._active and not world.fingers_are_busy:
            position = float(world.positions[-len(FINGER_JOINTS) :].mean())
            arrived = abs(position - self._wanted) < _GRIPPER_TOLERANCE
            result = self._kind.Result(reached_goal=arrived, stalled=not arrived)
            if self._parallel:
                result.state.position = [position]
            else:
                result.position = position
            self._end(arrived, result)

    def _start(self, goal: Any) -> None:
        positions = goal.command.position if self._parallel else [goal.command.position]
        if len(positions) != 1:
            raise RefusedError(f"the gripper takes one position, not {len(positions)}")
        self._commands.move_fingers(FINGER_JOINTS, positions[0])
        self._wanted = positions[0]

    def _take_over(self, handle: Any) -> None:
        if self._active:
            self._end(False, self._kind.Result())
        self._active = handle


def serve_youbot_gripper(node: Node, commands: Commands) -> None:
    from brics_actuator.msg import JointPositions

    def follow(message: JointPositions) -> None:
        for finger in message.positions:
            try:
                if finger.unit != "m" or finger.joint_uri not in FINGER_JOINTS:
                    raise RefusedError("a finger needs its joint_uri, and the unit `m`")
                commands.move_fingers([finger.joint_uri], finger.value)
            except RefusedError as error:
                commands.refuse(error)

    node.create_subscription(JointPositions, GRIPPER_POSITIONS, follow, 10)
