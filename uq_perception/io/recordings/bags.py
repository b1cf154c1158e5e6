"""Reads images from ROS 1 and ROS 2 bags. Needs no ROS."""

import logging
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from uq_perception.errors import UQError, listed
from uq_perception.io.camera_info import info_for
from uq_perception.io.recordings.bag_files import BagFiles
from uq_perception.io.recordings.bag_topics import CameraTopics, choose_topics
from uq_perception.io.recordings.frame import Frame
from uq_perception.io.recordings.pairing import Companions, stamp_ns

logger = logging.getLogger(__name__)

_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_INFO = "sensor_msgs/msg/CameraInfo"
_TRANSFORMS = "tf2_msgs/msg/TFMessage"
_MOST_HELD = 8  # frames
_TRANSFORMS_AHEAD_NS = 10**9  # a pose between two transforms needs the later one too


class Bag:
    def __init__(self, path: Path) -> None:
        files = BagFiles(path)
        self.path, self.topics, self._messages = path, files.topics, files.messages

    def frames(self, topic: str | None = None, with_transforms: bool = False) -> Iterator[Frame]:
        """The colour images, each with the depth and camera info of its frame and moment."""
        offered = [name for name, kind in self.topics.items() if kind in (*_IMAGES, _INFO)]
        firsts = {
            name: first
            for name in offered
            if (first := next((m for _, m in self._messages([name]) if m is not None), None))
        }
        if not any(self.topics[name] in _IMAGES for name in firsts):
            raise UQError(f"{self.path} has no images; its topics: {listed(self.topics) or 'none'}")
        chosen = choose_topics(firsts, topic, self.path)
        frames = self._paired(chosen, firsts.get(chosen.info or ""))
        frames = self._with_transforms(frames) if with_transforms else frames
        others = [name for name in offered if name not in chosen]
        logger.info(
            "%s is a bag: colour from %s, depth from %s, camera info from %s%s",
            self.path,
            *(name or "nowhere" for name in (chosen.colour, chosen.depth, chosen.info)),
            f"; not used: {listed(others)}" if others else "",
        )
        for cause in chosen.unusable:
            logger.warning("cannot use %s", cause)
        return frames

    def _paired(self, chosen: CameraTopics, info: Any) -> Iterator[Frame]:
        """A frame is held back until its depth has come, which may be recorded frames later."""
        depths, infos, count = Companions(2 * _MOST_HELD), Companions(2 * _MOST_HELD), 0
        held: deque[Frame] = deque()

        def completed(frame: Frame) -> Frame:
            own_info = infos.of(frame.time_ns) or frame.info
            own_info = own_info and info_for(chosen.colour, own_info)
            return replace(frame, depth=depths.of(frame.time_ns), info=own_info)

        topics = [name for name in (chosen.colour, chosen.depth, chosen.info) if name]
        for record, message in self._messages(topics):
            if record.topic != chosen.colour:
                if message and record.topic == chosen.info:
                    infos.add(info := message, record.time_ns)
                elif message:
                    depths.add(message, record.time_ns)
                continue
            while held and (
                not chosen.depth or depths.has_reached(held[0].time_ns) or len(held) > _MOST_HELD
            ):
                yield completed(held.popleft())
            source = f"{self.path}#{count}"
            frame = Frame(source, record.time_ns, info=info, expects_depth=chosen.has_depth)
            count += 1
            if message is None:
                frame.error = "the message is damaged"
            else:
                frame.message, frame.time_ns = message, stamp_ns(message.header) or record.time_ns
            held.append(frame)
        yield from map(completed, held)

    def _with_transforms(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        topics = [name for name, kind in self.topics.items() if kind == _TRANSFORMS]
        if not topics:
            raise UQError(f"{self.path} has no /tf or /tf_static; record them, or give no frame")
        static = [name for name in topics if name.endswith("tf_static")]
        due = [("/tf_static", message) for _, message in self._messages(static) if message]
        moving = (m for _, m in self._messages(set(topics) - set(static)) if m and m.transforms)
        newest_ns = 0
        for frame in frames:
            while newest_ns < frame.time_ns + _TRANSFORMS_AHEAD_NS and (m := next(moving, None)):
                due.append(("/tf", m))
                newest_ns = min(stamp_ns(link.header) for link in m.transforms)
            yield replace(frame, transforms=due)
            due = []
