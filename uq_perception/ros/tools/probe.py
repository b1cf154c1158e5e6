"""Looks at a live camera, for the commands that are not nodes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy

from uq_perception.arrays import Image
from uq_perception.errors import UQError
from uq_perception.geometry.agreement import TableReading, about_frame_in
from uq_perception.geometry.transforms import TransformTree
from uq_perception.io.recordings.frame import Frame
from uq_perception.io.recordings.topics import camera_topics
from uq_perception.robot.gate import stamp_problem
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.ros.camera import CameraFeed
from uq_perception.ros.runtime import running, spin_until

_SILENCE = 10.0  # seconds
_SETTLING = 1.0  # seconds for the topics that come with an image to be found


class CameraReport(NamedTuple):
    description: str
    pose_problems: list[str]
    offers_poses: bool
    image: Image
    reading: TableReading


def live_frames(topics: dict[str, str]) -> Iterator[Frame]:
    with _probe() as node:
        feed = open_feed(node, topics)
        settled_frame(node, feed, _SILENCE)
        while True:
            yield _next_frame(node, feed, _SILENCE)


def inspect_camera(given: dict[str, str], timeout: float) -> CameraReport | None:
    """Raises what keeps images from being used. None if no topic is given or found."""
    with _probe() as node:
        spin_until(node.executor, lambda: "image" in given or _colour_topics(node), timeout)
        topic = given.get("image") or min(_colour_topics(node), key=len, default=None)
        if topic is None:
            return None
        feed = open_feed(node, camera_topics(topic) | given)
        transforms = TransformTree()
        with suppress(ImportError):  # a robot without tf2_msgs has no /tf
            from uq_perception.ros.transforms import TransformListener

            TransformListener(node, transforms)
        frame = settled_frame(node, feed, timeout)
        stamp, now = frame.time_ns / 1e9, node.get_clock().now().nanoseconds / 1e9
        image = frame.decode()
        if stamp_problem(stamp, now, BehaviourSettings()):
            raise UQError(
                f"the stamps on {feed.topic} are {now - stamp:.1f} s old, so nothing would be "
                "grasped; synchronise the clocks, or for a bag set use_sim_time and --clock"
            )
        offered = [p.qos_profile.reliability for p in node.get_publishers_info_by_topic(feed.topic)]
        qos = "best effort only" if ReliabilityPolicy.BEST_EFFORT in offered else "reliable"
        reading, frame_id = frame.table_reading(image), frame.message.header.frame_id
        # Half a second before the image, since the newest transforms may be on their way.
        suspect = about_frame_in(transforms, frame_id, stamp - _SETTLING / 2, reading)
        return CameraReport(
            f"{feed.topic}: {image.shape[1]}x{image.shape[0]}, {qos}",
            feed.pose_problems(reading.problem or suspect),
            feed.offers_poses,
            image,
            reading,
        )


@contextmanager
def _probe() -> Iterator[Node]:
    with running() as executor:
        node = Node("uq_perception_probe")
        executor.add_node(node)
        yield node


def open_feed(node: Node, topics: dict[str, str]) -> CameraFeed:
    feed = CameraFeed(node, topics)
    node.create_timer(0.2, feed.refresh)
    return feed


def settled_frame(node: Node, feed: CameraFeed, timeout: float) -> Frame:
    _next_frame(node, feed, timeout)
    spin_until(node.executor, lambda: False, _SETTLING)
    return _next_frame(node, feed, timeout)


def _next_frame(node: Node, feed: CameraFeed, timeout: float) -> Frame:
    frames: list[Frame] = []

    def arrived() -> bool:
        frames.extend(filter(None, [feed.frames.poll()]))
        return bool(frames)

    if spin_until(node.executor, arrived, timeout):
        return frames[0]
    raise UQError(f"{feed.problem(0)}. Image topics: {', '.join(_colour_topics(node)) or 'none'}")


def _colour_topics(node: Node) -> list[str]:
    return [
        name
        for name, kinds in node.get_topic_names_and_types()
        if kinds[0].endswith("Image") and node.count_publishers(name)
        if not any(word in name.lower() for word in ("depth", "/infra", "/annotated"))
    ]
