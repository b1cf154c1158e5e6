"""The simulator and both nodes, waiting for a `pick` goal."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare


def generate_launch_description() -> LaunchDescription:
    robot = PythonLaunchDescriptionSource(str(Path(__file__).with_name("robot.launch.py")))
    config = PathJoinSubstitution([FindPackageShare("uq_perception"), "config/sim.yaml"])
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "seed", default_value="-1", description="-1 is the demo's table."
            ),
            DeclareLaunchArgument("params_file", default_value=config, description="Parameters."),
            IncludeLaunchDescription(robot, launch_arguments={"use_sim_time": "true"}.items()),
            Node(
                package="uq_perception",
                executable="sim",
                parameters=[{"seed": LaunchConfiguration("seed")}],
                output="screen",
            ),
        ]
    )
