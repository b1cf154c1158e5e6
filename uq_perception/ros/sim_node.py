"""The simulator as a node. It speaks the topics of the real robot, and /clock."""

import time
from typing import Any

import numpy as np
from pydantic import Field
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory

from uq_perception.behaviour.arm import Trajectory
from uq_perception.ros.messages import image_message, time_message
from uq_perception.ros.parameters import Parameters
from uq_perception.ros.pick_server import COMMAND_TOPICS
from uq_perception.sim.episode import Episode, demo_episode, random_episode
from uq_perception.sim.mjcf import CAMERA
from uq_perception.sim.world import JOINTS, World
from uq_perception.text import Schema

COLOUR_TOPIC = "camera/color/image_raw"
CAMERA_TOPICS = {
    "image": COLOUR_TOPIC,
    "depth": "camera/aligned_depth_to_color/image_raw",
    "camera_info": "camera/color/camera_info",
}
_TICK_NS = 40_000_000
_FRAME_PERIOD_NS = 120_000_000
_SETTLE_NS = 160_000_000


class SimParameters(Schema):
    seed: int = Field(default=-1, ge=-1, le=2**31, description="Of the table; -1 for the demo's.")
    episode: int = Field(default=0, ge=0, le=2**31, description="Which of that seed's tables.")
    fast_forward: float = Field(
        default=1.0,
        ge=1,
        le=20,
        description="Speed-up while the arm moves. Above 1 the camera rests meanwhile.",
    )


class SimNode(Node):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__("simulator", **options)
        self._settings = Parameters(self, SimParameters, lambda _: "once the simulator runs").values
        self._clock_topic = self.create_publisher(Clock, "/clock", 1)
        self._joints = self.create_publisher(JointState, "joint_states", 5)
        self._colour = self.create_publisher(Image, CAMERA_TOPICS["image"], 2)
        self._depth = self.create_publisher(Image, CAMERA_TOPICS["depth"], 2)
        self._info = self.create_publisher(CameraInfo, CAMERA_TOPICS["camera_info"], 2)
        for topic in COMMAND_TOPICS.values():
            self.create_subscription(JointTrajectory, topic, self._follow, 10)
        self.time_ns = self._last_frame_ns = self._last_motion_ns = 10**9
        self._due = 0.0
        seed, number = self._settings.seed, self._settings.episode
        self.world = World(demo_episode() if seed < 0 else random_episode(seed, number))
        self.create_timer(_TICK_NS / 1e9 / self._settings.fast_forward, self._tick)

    def begin(self, episode: Episode) -> None:
        """A new table. The clock goes on."""
        self.world.close()
        self.world = World(episode)

    def destroy_node(self) -> None:
        self.world.close()
        super().destroy_node()

    def _tick(self) -> None:
        # While the robot looks, time runs no faster than real time: perception gets no favours.
        if not self.world.is_commanded and time.monotonic() < self._due:
            return
        self._due = time.monotonic() + 0.9 * _TICK_NS / 1e9
        self.world.advance(_TICK_NS / 1e9)
        self.time_ns += _TICK_NS
        stamp = time_message(self.time_ns)
        self._clock_topic.publish(Clock(clock=stamp))
        positions = self.world.positions.tolist()
        self._joints.publish(
            JointState(header=Header(stamp=stamp), name=JOINTS, position=positions)
        )
        if not self.world.is_still and self._settings.fast_forward > 1:
            self._last_motion_ns = self.time_ns
        next_frame = max(self._last_frame_ns + _FRAME_PERIOD_NS, self._last_motion_ns + _SETTLE_NS)
        if self.time_ns >= next_frame:
            self._last_frame_ns = self.time_ns
            self._photograph(Header(stamp=stamp, frame_id="camera_color_optical_frame"))

    def _photograph(self, header: Header) -> None:
        colour, depth = self.world.photograph()
        k = [CAMERA.fx, 0.0, CAMERA.cx, 0.0, CAMERA.fy, CAMERA.cy, 0.0, 0.0, 1.0]
        self._info.publish(
            CameraInfo(
                header=header,
                width=CAMERA.width,
                height=CAMERA.height,
                distortion_model="plumb_bob",
                d=[0.0] * 5,
                k=k,
                r=np.eye(3).ravel(),
                p=np.column_stack([np.reshape(k, (3, 3)), np.zeros(3)]).ravel(),
            )
        )
        self._depth.publish(image_message(header, depth))
        self._colour.publish(image_message(header, colour))

    def _follow(self, message: JointTrajectory) -> None:
        names, points = tuple(message.joint_names), message.points
        if not (
            points
            and set(names) <= set(JOINTS)
            and all(len(p.positions) == len(names) for p in points)
        ):
            self.get_logger().warning(f"a trajectory must give positions for some of {JOINTS}")
            return
        times = [p.time_from_start.sec + p.time_from_start.nanosec / 1e9 for p in points]
        self.world.follow(
            Trajectory(names, np.array(times), np.array([p.positions for p in points]))
        )
