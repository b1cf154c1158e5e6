"""Both nodes, on a camera's topics."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from uq_perception.ros.launching import DEFAULT_TOPICS, robot_nodes


def nodes(context: LaunchContext) -> list[Node]:
    return [Node(**node) for node in robot_nodes(context.launch_configurations)]


def generate_launch_description() -> LaunchDescription:
    config = PathJoinSubstitution([FindPackageShare("uq_perception"), "config/uq_perception.yaml"])
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=topic, description=f"The {name} topic.")
                for name, topic in DEFAULT_TOPICS.items()
            ),
            DeclareLaunchArgument("params_file", default_value=config, description="Parameters."),
            DeclareLaunchArgument("model", default_value="", description="In place of the file's."),
            DeclareLaunchArgument(
                "namespace", default_value="", description="One for each camera."
            ),
            DeclareLaunchArgument("use_sim_time", default_value="false", choices=["true", "false"]),
            OpaqueFunction(function=nodes),
        ]
    )
