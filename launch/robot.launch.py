"""Both nodes, on a camera's topics."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

TOPICS = {
    "image": "/camera/color/image_raw",
    "depth": "/camera/aligned_depth_to_color/image_raw",
    "camera_info": "/camera/color/camera_info",
}


def nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    # The file goes to the node unread: it names a mistake in it, where launch would pass over it.
    common = ["--params-file", given["params_file"], "-p", f"use_sim_time:={given['use_sim_time']}"]
    model = ["-p", f"model:={given['model']!r}"] if given["model"] else []
    return [
        Node(
            package="uq_perception",
            executable="perception",
            ros_arguments=common + model,
            remappings=[(name, given[name]) for name in TOPICS],
            output="screen",
        ),
        Node(
            package="uq_perception", executable="behaviour", ros_arguments=common, output="screen"
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    config = PathJoinSubstitution([FindPackageShare("uq_perception"), "config/uq_perception.yaml"])
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=topic, description=f"The {name} topic.")
                for name, topic in TOPICS.items()
            ),
            DeclareLaunchArgument("params_file", default_value=config, description="Parameters."),
            DeclareLaunchArgument("model", default_value="", description="In place of the file's."),
            DeclareLaunchArgument("use_sim_time", default_value="false", choices=["true", "false"]),
            OpaqueFunction(function=nodes),
        ]
    )
