"""The logic of the launch files. It imports no library: `ros2 launch` runs the system's Python."""

from collections.abc import Mapping
from typing import Any

from uq_perception.io.recordings.topics import camera_topics

# The node also finds it under /camera/camera/, where realsense-ros 4.55 and later put it.
DEFAULT_TOPICS = {"image": "/camera/color/image_raw", "camera_info": "", "depth": ""}


def robot_nodes(given: Mapping[str, str]) -> list[dict[str, Any]]:
    """The keyword arguments of launch_ros's `Node`, for each node."""
    # The file goes to the node unread: it names a mistake in it, where launch would pass over it.
    common = ["--params-file", given["params_file"], "-p", f"use_sim_time:={given['use_sim_time']}"]
    quoted = given["model"].replace("'", "''")  # as YAML, so that a folder named 2024 is text
    model = ["-p", f"model:='{quoted}'"] if given["model"] else []
    node = {"package": "uq_perception", "namespace": given.get("namespace", ""), "output": "screen"}
    return [
        {
            **node,
            "executable": "perception",
            "ros_arguments": common + model,
            "remappings": list(remappings(given).items()),
        },
        {**node, "executable": "behaviour", "ros_arguments": common},
    ]


def remappings(given: Mapping[str, str]) -> dict[str, str]:
    """Unless they are given, camera info and depth are those of the image's own camera."""
    return {name: given[name] or usual for name, usual in camera_topics(given["image"]).items()}


def play_command(given: Mapping[str, str]) -> list[str]:
    return ["ros2", "bag", "play", given["bag"], "--delay", given["delay"], "--clock", "100"]


def simulator_node(given: Mapping[str, str]) -> dict[str, Any]:
    arguments = [word for name in ("seed", "driver") for word in ("-p", f"{name}:={given[name]}")]
    return {
        "package": "uq_perception",
        "executable": "sim",
        "ros_arguments": arguments,
        "output": "screen",
    }
