"""Both nodes on bag time, with `ros2 bag play` at the bag's own pace. Ends with the bag."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, IncludeLaunchDescription, Shutdown
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration


def generate_launch_description() -> LaunchDescription:
    robot = PythonLaunchDescriptionSource(str(Path(__file__).with_name("robot.launch.py")))
    bag, delay = LaunchConfiguration("bag"), LaunchConfiguration("delay")
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="A ROS 2 bag."),
            DeclareLaunchArgument("delay", default_value="4", description="Seconds for start-up."),
            IncludeLaunchDescription(robot, launch_arguments={"use_sim_time": "true"}.items()),
            ExecuteProcess(
                cmd=["ros2", "bag", "play", bag, "--delay", delay, "--clock", "100"],
                output="screen",
                on_exit=Shutdown(),
            ),
        ]
    )
