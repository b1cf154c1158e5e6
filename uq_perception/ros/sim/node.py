"""The simulator as a node. It speaks as the real camera and arm driver do, and gives /clock."""

import time
from typing import Any, Literal

import numpy as np
from pydantic import Field
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Header

from uq_perception.io.text import Schema
from uq_perception.robot.youbot.kinematics import ARM_JOINTS
from uq_perception.ros.drivers.names import JOINT_STATES, YOUBOT_JOINT_STATES
from uq_perception.ros.messages import image_message, time_message
from uq_perception.ros.optional import MissingPackageError, needing_packages
from uq_perception.ros.parameters import Parameters
from uq_perception.ros.sim.commands import Commands
from uq_perception.ros.sim.topics import serve_topics
from uq_perception.sim.episode import Episode, demo_episode, random_episode
from uq_perception.sim.mjcf import CAMERA
from uq_perception.sim.world import JOINTS, World

COLOUR_TOPIC = "camera/color/image_raw"
CAMERA_TOPICS = {
    "image": COLOUR_TOPIC,
    "depth": "camera/aligned_depth_to_color/image_raw",
    "camera_info": "camera/color/camera_info",
}
_TICK_NS = 40_000_000
_FRAME_PERIOD_NS = 120_000_000
_SETTLE_NS, _FINGER_REST_NS = 160_000_000, 3 * 10**9
_FINGER_PERIOD_NS = 10**9  # the youBot driver's slowest


class SimParameters(Schema):
    seed: int = Field(default=-1, ge=-1, le=2**31, description="Of the table; -1 for the demo's.")
    episode: int = Field(default=0, ge=0, le=2**31, description="Which of that seed's tables.")
    driver: Literal["youbot+topics", "youbot", "ros2_control", "topics"] = Field(
        default="youbot+topics", description="Whose protocol the arm speaks."
    )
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
        self._colour = self.create_publisher(Image, CAMERA_TOPICS["image"], 2)
        self._depth = self.create_publisher(Image, CAMERA_TOPICS["depth"], 2)
        self._info = self.create_publisher(CameraInfo, CAMERA_TOPICS["camera_info"], 2)
        self.commands = Commands(self, lambda: self.world)
        self._actions: list[Any] = []
        self.joint_topics: dict[str, Any] = {}
        self._serve(self._settings.driver.split("+"))
        self._finger_reading: tuple[int, list[float]] = 0, []  # and when it was taken
        self.time_ns = self._last_frame_ns = self._camera_rests_until_ns = 10**9
        self._due = 0.0
        seed, number = self._settings.seed, self._settings.episode
        self.world = World(demo_episode() if seed < 0 else random_episode(seed, number))
        self.create_timer(_TICK_NS / 1e9 / self._settings.fast_forward, self._tick)

    def begin(self, episode: Episode) -> None:
        """A new table. The clock goes on."""
        self.world.close()
        self.world, self._finger_reading = World(episode), (0, [])

    def destroy_node(self) -> None:
        for action in self._actions:
            action.close()
        self.world.close()
        super().destroy_node()

    def _serve(self, drivers: list[str]) -> None:
        if "topics" in drivers:
            serve_topics(self, self.commands)
        if drivers != ["youbot"]:
            self.joint_topics[JOINT_STATES] = self.create_publisher(JointState, JOINT_STATES, 5)
        if drivers == ["topics"]:
            return
        try:
            with needing_packages(f"the simulated {drivers[0]} driver"):
                self._serve_actions(youbot="youbot" in drivers)
        except MissingPackageError as error:
            if "topics" not in drivers:
                raise
            self.get_logger().warning(str(error))

    def _serve_actions(self, youbot: bool) -> None:
        from uq_perception.ros.sim import actions

        if youbot:
            actions.serve_youbot_gripper(self, self.commands)
            publisher = self.create_publisher(JointState, YOUBOT_JOINT_STATES, 5)
            self.joint_topics[YOUBOT_JOINT_STATES] = publisher
        else:
            self._actions.append(actions.GripperAction(self, self.commands))
        self._actions.append(actions.ArmAction(self, self.commands, youbot))

    def _tick(self) -> None:
        # While the robot looks, time runs no faster than real time: perception gets no favours.
        if not self.world.is_commanded and time.monotonic() < self._due:
            return
        self._due = time.monotonic() + 0.9 * _TICK_NS / 1e9
        self.world.advance(_TICK_NS / 1e9)
        self.time_ns += _TICK_NS
        stamp = time_message(self.time_ns)
        self._clock_topic.publish(Clock(clock=stamp))
        self._publish_joints(Header(stamp=stamp))
        for action in self._actions:
            action.tick()
        if self._settings.fast_forward > 1 and not self.world.is_still:
            # After the fingers move comes a wait for their readings, and then the arm.
            rest = _FINGER_REST_NS if self.commands.fingers_are_busy else _SETTLE_NS
            self._camera_rests_until_ns = self.time_ns + rest
        next_frame = max(self._last_frame_ns + _FRAME_PERIOD_NS, self._camera_rests_until_ns)
        if self.time_ns >= next_frame:
            self._last_frame_ns = self.time_ns
            self._photograph(Header(stamp=stamp, frame_id="camera_color_optical_frame"))

    def _publish_joints(self, header: Header) -> None:
        positions, count = self.world.positions.tolist(), len(ARM_JOINTS)
        if self.time_ns >= self._finger_reading[0] + _FINGER_PERIOD_NS:
            self._finger_reading = self.time_ns, positions[count:]
        for topic, publisher in self.joint_topics.items():
            is_slow = topic == YOUBOT_JOINT_STATES
            reported = positions[:count] + self._finger_reading[1] if is_slow else positions
            publisher.publish(JointState(header=header, name=JOINTS, position=reported))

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
