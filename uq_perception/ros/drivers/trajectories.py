"""Our trajectories as ROS messages."""

from collections.abc import Sequence

from rclpy.duration import Duration
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from uq_perception.robot.trajectory import Trajectory


def trajectory_message(
    joints: Sequence[str], trajectory: Trajectory, positions_only: bool = False
) -> JointTrajectory:
    """With no stamp, so that it starts at once."""
    points = []
    for time, positions, velocities, accelerations in zip(
        *(values.tolist() for values in trajectory), strict=True
    ):
        point = JointTrajectoryPoint(time_from_start=Duration(seconds=time).to_msg())
        point.positions = positions
        if not positions_only:
            point.velocities, point.accelerations = velocities, accelerations
        points.append(point)
    return JointTrajectory(joint_names=list(joints), points=points)
