"""ROS packages that only some features need."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from uq_perception.errors import UQError

OPTIONAL_PACKAGES = {
    "tf2_msgs": "using /tf",
    "vision_msgs": "the exchange of detections",
    "control_msgs": "moving the arm",
    "brics_actuator": "the youbot driver",
}


class MissingPackageError(UQError):
    pass


@contextmanager
def needing_packages(feature: str) -> Iterator[None]:
    """Around the imports of a feature."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        if package not in OPTIONAL_PACKAGES:
            raise
        raise MissingPackageError(
            f"{feature} needs {package}, and is off; {_cure(package)}"
        ) from None


def _cure(package: str) -> str:
    distribution = os.environ.get("ROS_DISTRO")
    if not distribution:
        return "install `ros_declarations`, from uq_perception's sources, with pip"
    if package == "brics_actuator":
        return "source the workspace that the youBot's driver is built in"
    return f"run `apt install ros-{distribution}-{package.replace('_', '-')}`"
