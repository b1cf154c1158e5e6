"""The simulated arm behind two JointTrajectory topics."""

from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectory

from uq_perception.robot.youbot.kinematics import FINGER_JOINTS
from uq_perception.ros.drivers.names import ARM_TRAJECTORY, GRIPPER_TRAJECTORY
from uq_perception.ros.sim.commands import Commands, RefusedError


def serve_topics(node: Node, commands: Commands) -> None:
    def follow(message: JointTrajectory) -> None:
        names, points = message.joint_names, message.points
        try:
            if names and points and set(names) <= set(FINGER_JOINTS):
                for name, position in zip(names, points[-1].positions, strict=False):
                    commands.move_fingers([name], position)
            else:
                commands.move_arm(*commands.plan(message))
        except RefusedError as error:
            commands.refuse(error)

    for topic in (ARM_TRAJECTORY, GRIPPER_TRAJECTORY):
        node.create_subscription(JointTrajectory, topic, follow, 10)
