"""Moves the arm to a pose and takes a picture there, for `show` and `hand-eye`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from rclpy.node import Node
from rclpy.parameter import Parameter

from uq_perception.arrays import Array
from uq_perception.errors import UQError
from uq_perception.io.camera_info import camera_of
from uq_perception.io.recordings.frame import Frame
from uq_perception.robot.arm import Arm, ArmFaultError, Steps, T
from uq_perception.robot.corrections import corrections
from uq_perception.robot.grasp import GraspPlanner
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.tour import Photograph, Shot
from uq_perception.robot.trajectory import PEAK
from uq_perception.robot.youbot import kinematics
from uq_perception.ros.drivers.choice import DriverChoice
from uq_perception.ros.drivers.joint_states import JointStateFeed
from uq_perception.ros.drivers.sharing import TOUR_NODE, PickStatus, count_tours
from uq_perception.ros.runtime import running, spin_until, uninterrupted
from uq_perception.ros.tools.probe import open_feed, settled_frame

_TOP_SPEED = 0.5  # radians a second: someone stands beside the table
_SETTLE = 0.4  # seconds after a move, before a picture counts
_PATIENCE = 60.0  # seconds of real time, for one move or one picture
_SILENCE, _DISCOVERY, _LAST_WORDS = 15.0, 1.0, 0.3  # seconds


class _Tour:
    def __init__(self, node: Node, topics: dict[str, str], settings: BehaviourSettings) -> None:
        self._node, self._settings = node, settings
        self._drivers, self._feed = DriverChoice(node), open_feed(node, topics)
        self._arm = Arm(kinematics, lambda: self._drivers.find(settings))
        self._picks: list[PickStatus] = []
        node.create_timer(0.2, JointStateFeed(node, self._arm).search)

    def start(self) -> None:
        """The arm does not move before the camera is known to work."""
        planner = GraspPlanner(kinematics, self._settings)
        if wrong := corrections(planner):
            raise UQError("; ".join(wrong))
        spin_until(self._node.executor, lambda: False, _DISCOVERY)
        self._picks = PickStatus.of_all(self._node)
        stamp = settled_frame(self._node, self._feed, _SILENCE).time_ns
        if abs(self._node.get_clock().now().nanoseconds - stamp) > _SILENCE * 1e9:
            raise UQError("the images' stamps are on another clock; in a simulator, add --sim-time")
        if self._feed.frames.info is None:
            raise UQError(self._feed.pose_problems("")[0])
        self._do(self._arm.connect(self._settings))
        self._move(planner.ascent(self._arm.joints))

    def photograph(self, joints: Array) -> Shot:
        self._move([joints])
        self._do(self._arm.settle())
        frame = self._do(self._picture(after=self._arm.now + _SETTLE))
        image = frame.decode()
        camera = camera_of(frame.info).resized(*image.shape[1::-1])
        return Shot(self._arm.joints, image, camera, frame.table_reading(image))

    def close(self) -> None:
        with uninterrupted():
            self._arm.hold()
            spin_until(self._node.executor, lambda: False, _LAST_WORDS)
            self._drivers.close()

    def _move(self, waypoints: list[Array]) -> None:
        self._do(self._arm.move([waypoints], min(self._settings.joint_speed, _TOP_SPEED / PEAK)))

    def _picture(self, after: float) -> Steps[Frame]:
        while not ((frame := self._feed.frames.poll()) and frame.time_ns / 1e9 > after):
            yield from self._arm.tick()
        return frame

    def _do(self, steps: Steps[T]) -> T:
        results: list[T] = []

        def is_done() -> bool:
            if any(pick.is_under_way for pick in self._picks):
                raise UQError("a pick is under way; let it end, or cancel it")
            if count_tours(self._node) > 1:
                raise UQError("another `show` or `hand-eye` is moving the arm; let it end")
            self._arm.now = self._node.get_clock().now().nanoseconds / 1e9
            try:
                next(steps)
            except StopIteration as end:
                results.append(end.value)
            except ArmFaultError as fault:
                raise UQError(str(fault)) from None
            return bool(results)

        if not spin_until(self._node.executor, is_done, _PATIENCE):
            raise UQError("no new picture came; check that the camera's stamps follow the clock")
        return results[0]


@contextmanager
def touring(
    topics: dict[str, str], settings: BehaviourSettings, sim_time: bool
) -> Iterator[Photograph]:
    """However this ends, the arm is left holding its position."""
    with running() as executor:
        clock = Parameter("use_sim_time", value=sim_time)
        node = Node(TOUR_NODE, parameter_overrides=[clock])
        executor.add_node(node)
        with closing(_Tour(node, topics, settings)) as tour:
            tour.start()
            yield tour.photograph
