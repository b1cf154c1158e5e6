"""A camera for the node benchmarks: 640x480, with a different scene in every frame."""

import itertools
import os
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from uq_perception.geometry.resampling import resize
from uq_perception.io.images import list_images, read_image
from uq_perception.io.recordings.pairing import stamp_ns
from uq_perception.ros.messages import image_message
from uq_perception.synthesis.textures import to_uint8

RATE = 30


def load_scenes(folder: Path, still: bool = False, drift: float = 0) -> list[Image]:
    """With `drift`, the one scene slides by so many pixels a frame, there and back."""
    scenes = [resize(read_image(path), 640, 480) for path in list_images(folder)]
    if still or drift:
        rng, steps = np.random.default_rng(0), np.abs(np.arange(-RATE, RATE)) - RATE / 2
        moves = (np.c_[np.eye(2), drift * step * np.array([0.8, 0.6])] for step in steps)
        views = (
            cv2.warpAffine(scenes[0], move, (640, 480), borderMode=cv2.BORDER_REFLECT)
            for move in moves
        )
        scenes = [to_uint8(view + rng.normal(0, 2, view.shape)) for view in views]
    return [image_message(Header(), scene) for scene in scenes]


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_megabytes(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmRSS")) / 1024


class Camera(Node):
    def __init__(self, scenes: Sequence[Image]) -> None:
        super().__init__("camera")
        self._scenes = itertools.cycle(scenes)
        self.stamps: list[int] = []
        self.images = self.create_publisher(Image, "image", qos_profile_sensor_data)
        self.create_timer(1 / RATE, lambda: self.shoot(next(self._scenes)))

    def shoot(self, scene: Image) -> None:
        scene.header.stamp = self.get_clock().now().to_msg()
        self.stamps.append(stamp_ns(scene.header))
        self.images.publish(scene)
