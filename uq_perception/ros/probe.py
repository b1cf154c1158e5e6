"""Looks at a live camera, for the commands that are not nodes."""

from collections.abc import Iterator
from contextlib import contextmanager

from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy

from uq_perception.behaviour.settings import BehaviourSettings
from uq_perception.errors import UQError
from uq_perception.ros.camera import CameraFeed
from uq_perception.ros.runtime import running, spin_until
from uq_perception.sources.frame import Frame

_SILENCE = 10.0  # seconds


def live_frames(topic: str) -> Iterator[Frame]:
    with _probe() as node:
        feed = _feed(node, topic)
        while True:
            yield _next_frame(node, feed, _SILENCE)


def describe_camera(topic: str | None, timeout: float) -> str | None:
    """Raises what is wrong with it. None if no topic is given and no camera is found."""
    with _probe() as node:
        spin_until(node.executor, lambda: topic or _colour_topics(node), timeout)
        topic = topic or min(_colour_topics(node), key=len, default=None)
        if topic is None:
            return None
        feed = _feed(node, topic)
        frame = _next_frame(node, feed, timeout)
        stamp, now = frame.time_ns / 1e9, node.get_clock().now().nanoseconds / 1e9
        height, width = frame.decode().shape[:2]
        if BehaviourSettings().gate.frame_problem(True, stamp, now):
            raise UQError(
                f"the stamps on {feed.topic} are {now - stamp:.1f} s old, so nothing would be "
                "grasped; synchronise the clocks, or for a bag set use_sim_time and --clock"
            )
        offered = [p.qos_profile.reliability for p in node.get_publishers_info_by_topic(feed.topic)]
        qos = "best effort only" if ReliabilityPolicy.BEST_EFFORT in offered else "reliable"
        return f"{feed.topic}: {width}x{height}, {qos}"


@contextmanager
def _probe() -> Iterator[Node]:
    with running() as executor:
        node = Node("uq_perception_probe")
        executor.add_node(node)
        yield node


def _feed(node: Node, topic: str) -> CameraFeed:
    feed = CameraFeed(node, topic)
    node.create_timer(0.2, feed.refresh)
    return feed


def _next_frame(node: Node, feed: CameraFeed, timeout: float) -> Frame:
    arrived = spin_until(node.executor, lambda: feed.frames.has_image, timeout)
    if frame := arrived and feed.frames.take():
        return frame
    raise UQError(f"{feed.problem(0)}. Image topics: {', '.join(_colour_topics(node)) or 'none'}")


def _colour_topics(node: Node) -> list[str]:
    return [
        name
        for name, kinds in node.get_topic_names_and_types()
        if kinds[0].endswith("Image") and node.count_publishers(name)
        if "depth" not in name.lower() and not name.endswith("/annotated")
    ]
