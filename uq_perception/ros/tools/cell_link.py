"""Takes a picture, or reads where a tool is, at the moment when `fixed-camera` asks."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rclpy.node import Node

from uq_perception.arrays import Array
from uq_perception.errors import FrameError, UQError
from uq_perception.geometry.camera import Camera
from uq_perception.geometry.transforms import TransformTree
from uq_perception.io.camera_info import camera_of
from uq_perception.io.recordings.frame import Frame
from uq_perception.ros.optional import needing_packages
from uq_perception.ros.runtime import running, spin_until
from uq_perception.ros.tools.probe import open_feed, settled_frame

_SILENCE, _SETTLE = 10.0, 0.3  # seconds


class CellLink:
    def __init__(self, node: Node, topics: dict[str, str], needs_tf: bool) -> None:
        self._feed, self._transforms = open_feed(node, topics), TransformTree()
        if needs_tf:
            with needing_packages("--tool-frame"):
                from uq_perception.ros.transforms import TransformListener
            TransformListener(node, self._transforms)
        info = settled_frame(node, self._feed, _SILENCE).info
        self.camera: Camera | None = None
        with suppress(FrameError):  # a driver with no calibration publishes zeros
            self.camera = info and camera_of(info)

    def picture(self) -> Frame:
        """One that was taken after this call."""
        time.sleep(_SETTLE)
        self._feed.frames.poll()
        deadline = time.monotonic() + _SILENCE
        while not (frame := self._feed.frames.poll()):
            if time.monotonic() > deadline:
                raise UQError(str(self._feed.problem(0)))
            time.sleep(0.01)
        return frame

    def tool_pose(self, frame: str, tool: str) -> Array:
        return self._transforms.next_pose(frame, tool, _SETTLE, _SILENCE / 5)


@contextmanager
def cell_link(topics: dict[str, str], needs_tf: bool) -> Iterator[CellLink]:
    """It listens on a thread of its own, so nothing old waits in a queue while a person works."""
    with running() as executor:
        node = Node("uq_perception_fixed_camera")
        executor.add_node(node)
        link, done = CellLink(node, topics, needs_tf), threading.Event()
        thread = threading.Thread(target=spin_until, args=(executor, done.is_set, float("inf")))
        thread.start()
        try:
            yield link
        finally:
            done.set()
            thread.join()
