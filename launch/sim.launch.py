"""The simulator and both nodes, waiting for a `pick` goal."""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from uq_perception.ros.launching import simulator_node


def simulator(context: LaunchContext) -> list[Node]:
    return [Node(**simulator_node(context.launch_configurations))]


def generate_launch_description() -> LaunchDescription:
    robot = PythonLaunchDescriptionSource(str(Path(__file__).with_name("robot.launch.py")))
    config = PathJoinSubstitution([FindPackageShare("uq_perception"), "config/sim.yaml"])
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "seed", default_value="-1", description="-1 is the demo's table."
            ),
            DeclareLaunchArgument("driver", default_value="youbot", description="The arm's."),
            DeclareLaunchArgument("params_file", default_value=config, description="Parameters."),
            IncludeLaunchDescription(robot, launch_arguments={"use_sim_time": "true"}.items()),
            OpaqueFunction(function=simulator),
        ]
    )
