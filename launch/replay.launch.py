"""Both nodes on bag time, with `ros2 bag play` at the bag's own pace. Ends with the bag."""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    IncludeLaunchDescription,
    OpaqueFunction,
    Shutdown,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource

from uq_perception.ros.launching import play_command


def player(context: LaunchContext) -> list[ExecuteProcess]:
    command = play_command(context.launch_configurations)
    return [ExecuteProcess(cmd=command, output="screen", on_exit=Shutdown())]


def generate_launch_description() -> LaunchDescription:
    robot = PythonLaunchDescriptionSource(str(Path(__file__).with_name("robot.launch.py")))
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="A ROS 2 bag."),
            DeclareLaunchArgument("delay", default_value="4", description="Seconds for start-up."),
            IncludeLaunchDescription(robot, launch_arguments={"use_sim_time": "true"}.items()),
            OpaqueFunction(function=player),
        ]
    )
