"""The simulator as a node. It speaks as the real camera and arm driver do, and gives /clock."""

import time
from typing import Any, Literal

from pydantic import Field, PositiveFloat
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from uq_perception.geometry.poses import transform
from uq_perception.io.text import Schema
from uq_perception.robot.youbot.kinematics import STOCK_P, controller_gains, forward
from uq_perception.ros.drivers.names import JOINT_STATES, YOUBOT_JOINT_STATES
from uq_perception.ros.messages import image_message, info_message, time_message
from uq_perception.ros.optional import MissingPackageError, needing_packages
from uq_perception.ros.parameters import Parameters
from uq_perception.ros.sim.commands import Commands
from uq_perception.sim.controller import PositionController, YouBotController
from uq_perception.sim.episode import Episode, demo_episode, random_episode
from uq_perception.sim.mjcf import CAMERA_MOUNT
from uq_perception.sim.world import JOINTS, World

COLOUR_TOPIC = "camera/color/image_raw"
CAMERA_TOPICS = {
    "image": COLOUR_TOPIC,
    "depth": "camera/aligned_depth_to_color/image_raw",
    "camera_info": "camera/color/camera_info",
}
_CAMERA_FRAME = "camera_color_optical_frame"
_TICK_NS = 40_000_000
_FRAME_PERIOD_NS = 120_000_000
_SETTLE_NS, _FINGER_REST_NS = 120_000_000, 3 * 10**9
_FINGER_PERIOD_NS = 10**9  # the youBot driver's slowest


class SimParameters(Schema):
    seed: int = Field(default=-1, ge=-1, le=2**31, description="Of the table; -1 for the demo's.")
    episode: int = Field(default=0, ge=0, le=2**31, description="Which of that seed's tables.")
    driver: Literal["youbot", "ros2_control"] = Field(
        default="youbot", description="Whose protocol the arm speaks, and whose controller it has."
    )
    joint_gains: tuple[PositiveFloat, ...] = Field(
        default=STOCK_P, min_length=5, max_length=5, description="The youBot controller's P."
    )
    parallel_gripper: bool = Field(
        default=False, description="ros2_control's gripper takes ParallelGripperCommand."
    )
    publish_tf: bool = Field(default=True, description="Give the camera's pose on /tf.")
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
        self._is_youbot = self._settings.driver == "youbot"
        topic = YOUBOT_JOINT_STATES if self._is_youbot else JOINT_STATES
        self.joint_states = self.create_publisher(JointState, topic, 5)
        self._broadcaster: Any = None
        self._serve()
        self._new_tray = self.create_client(Trigger, "grasp_behaviour/empty_tray")
        self._finger_reading: tuple[int, list[float]] = 0, []  # and when it was taken
        self.time_ns = self._last_frame_ns = self._camera_rests_until_ns = 10**9
        self._due = 0.0
        seed, number = self._settings.seed, self._settings.episode
        self.world = self._world_of(demo_episode() if seed < 0 else random_episode(seed, number))
        self.create_timer(_TICK_NS / 1e9 / self._settings.fast_forward, self._tick)

    def begin(self, episode: Episode) -> None:
        """A new table. The clock goes on."""
        self.world.close()
        self.world, self._finger_reading = self._world_of(episode), (0, [])

    def destroy_node(self) -> None:
        for action in self._actions:
            action.close()
        self.world.close()
        super().destroy_node()

    def _world_of(self, episode: Episode) -> World:
        gains = controller_gains(self._settings.joint_gains)
        return World(episode, YouBotController(gains) if self._is_youbot else PositionController())

    def _serve(self) -> None:
        """The camera works without any of these."""
        try:
            with needing_packages(f"the simulated {self._settings.driver} arm"):
                from uq_perception.ros.sim import actions
                from uq_perception.ros.transforms import TransformBroadcaster

                if self._is_youbot:
                    actions.serve_youbot_gripper(self, self.commands)
                else:
                    parallel = self._settings.parallel_gripper
                    self._actions.append(actions.GripperAction(self, self.commands, parallel))
        except MissingPackageError as error:
            self.get_logger().warning(str(error))
            return
        self._actions.append(actions.ArmAction(self, self.commands, self._is_youbot))
        self._broadcaster = self._settings.publish_tf and TransformBroadcaster(self)

    def _tick(self) -> None:
        # While the robot looks, time runs no faster than real time: perception gets no favours.
        is_working = not self.world.arm_is_still or self.world.fingers_are_busy
        if not is_working and time.monotonic() < self._due:
            return
        self._due = time.monotonic() + 0.9 * _TICK_NS / 1e9
        self.world.advance(_TICK_NS / 1e9)
        self.commands.check_speed()
        self.time_ns += _TICK_NS
        stamp = time_message(self.time_ns)
        self._clock_topic.publish(Clock(clock=stamp))
        self._publish_joints(Header(stamp=stamp))
        for action in self._actions:
            action.tick()
        if self._new_tray and self._new_tray.service_is_ready():  # it may remember an earlier run's
            self._new_tray.call_async(Trigger.Request())
            self._new_tray = None
        if self._settings.fast_forward > 1 and is_working:
            # After the fingers close comes a wait for their readings, and then the arm.
            rest = (
                _FINGER_REST_NS
                if self.world.fingers_are_busy and self.world.is_closing
                else _SETTLE_NS
            )
            self._camera_rests_until_ns = self.time_ns + rest
        next_frame = max(self._last_frame_ns + _FRAME_PERIOD_NS, self._camera_rests_until_ns)
        if self.time_ns >= next_frame:
            self._last_frame_ns = self.time_ns
            self._photograph(Header(stamp=stamp, frame_id=_CAMERA_FRAME))

    def _publish_joints(self, header: Header) -> None:
        """The youBot's driver reports the steps that the fingers have counted, and seldom."""
        positions, arm = self.world.positions.tolist(), self.world.arm_joints
        if self._is_youbot:
            if self.time_ns >= self._finger_reading[0] + _FINGER_PERIOD_NS:
                self._finger_reading = self.time_ns, self.world.finger_steps.tolist()
            positions[len(arm) :] = self._finger_reading[1]
        self.joint_states.publish(JointState(header=header, name=JOINTS, position=positions))
        if self._broadcaster:
            camera = forward(arm) @ transform(*CAMERA_MOUNT)
            self._broadcaster.send("arm_link_0", _CAMERA_FRAME, self.time_ns, camera)

    def _photograph(self, header: Header) -> None:
        colour, depth = self.world.photograph()
        if depth is not None:
            self._info.publish(info_message(header, self.world.episode.camera))
            self._depth.publish(image_message(header, depth))
        self._colour.publish(image_message(header, colour))
