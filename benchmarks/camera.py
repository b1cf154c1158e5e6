"""A camera for the node benchmarks: 640x480, with a different scene in every frame."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from uq_perception.ros.messages import image_message
from uq_perception.vision.crop import resize
from uq_perception.vision.image_files import list_images, read_image

RATE = 30


def load_scenes(folder: Path) -> list[Image]:
    return [image_message(Header(), resize(read_image(p), 640, 480)) for p in list_images(folder)]


def resident_megabytes(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmRSS")) / 1024


class Camera(Node):
    def __init__(self, scenes: Sequence[Image]) -> None:
        super().__init__("camera")
        self._scenes = itertools.cycle(scenes)
        self.images = self.create_publisher(Image, "image", qos_profile_sensor_data)
        self.create_timer(1 / RATE, lambda: self.shoot(next(self._scenes)))

    def shoot(self, scene: Image) -> None:
        scene.header.stamp = self.get_clock().now().to_msg()
        self.images.publish(scene)
