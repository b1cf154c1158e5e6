"""Reads images from ROS 1 and ROS 2 bags. Needs no ROS."""

import logging
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from uq_perception.errors import UQError, suggest
from uq_perception.sources.frame import Frame
from uq_perception.sources.pairing import Companions, stamp_ns
from uq_perception.sources.salvage import Record, scan
from uq_perception.vision.image_files import is_junk, natural_order
from uq_perception.vision.ros_images import is_depth

logger = logging.getLogger(__name__)

BAG_SUFFIXES = (".mcap", ".db3", ".bag")
_RAW, _COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
_INFO = "sensor_msgs/msg/CameraInfo"
_TRANSFORMS = "tf2_msgs/msg/TFMessage"
_TRANSFORMS_AHEAD_NS = 10**9  # a pose between two transforms needs the later one too


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / "metadata.yaml").exists() or bool(_parts(path))
    return path.suffix in BAG_SUFFIXES


def _parts(folder: Path) -> list[Path]:
    parts = (p for p in folder.iterdir() if p.suffix in BAG_SUFFIXES[:2] and not is_junk(p.name))
    return sorted(parts, key=natural_order)


class Bag:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_ros1 = path.suffix == ".bag" and not path.is_dir()
        self._store = get_typestore(Stores.ROS1_NOETIC if self._is_ros1 else Stores.ROS2_HUMBLE)
        try:
            with self._reader() as reader:
                self.topics = {c.topic: c.msgtype for c in reader.connections}
            self._is_whole = True
        except Exception as error:  # a damaged index can make the reader raise anything
            self._is_whole = False
            self.topics = {record.topic: record.type for record in self._salvaged()}
            if not self.topics:
                raise UQError(f"{path} cannot be read as a bag: {error}") from None
            logger.warning("%s is cut short or damaged; using what can be read", path)

    def frames(self, topic: str | None = None, with_transforms: bool = False) -> Iterator[Frame]:
        """The colour images, each with the depth and camera info of its frame and moment."""
        firsts = {
            name: next((m for _, m in self._messages([name]) if m is not None), None)
            for name, kind in self.topics.items()
            if kind in (_RAW, _COMPRESSED, _INFO)
        }
        images = {n: m for n, m in firsts.items() if self.topics[n] != _INFO and m is not None}
        topic = self._choose(topic, images)
        aligned = [
            name
            for name, first in firsts.items()
            if first is not None and first.header.frame_id == images[topic].header.frame_id
        ]
        depth = next((n for n in aligned if self.topics[n] == _RAW and is_depth(images[n])), None)
        info = next((firsts[n] for n in aligned if self.topics[n] == _INFO), None)
        has_depth = any(is_depth(first) for first in images.values())
        frames = self._paired(topic, depth if depth != topic else None, info, has_depth)
        return self._with_transforms(frames) if with_transforms else frames

    def _choose(self, topic: str | None, images: dict[str, Any]) -> str:
        if not images:
            raise UQError(
                f"{self.path} has no images; its topics: {', '.join(self.topics) or 'none'}"
            )
        if topic:
            for name in images:
                if name.strip("/") == topic.strip("/"):
                    return name
            raise UQError(f"{self.path} has no images on {topic}; {suggest(topic, images)}")
        colour = [name for name, first in images.items() if not is_depth(first)]
        if not colour:
            raise UQError(f"{self.path} has only depth topics ({', '.join(images)}), and no colour")
        cameras = [n for n in colour if n.removesuffix("/compressed") not in set(colour) - {n}]
        if len(cameras) > 1:
            raise UQError(
                f"{self.path} has several image topics; give --topic: {', '.join(colour)}"
            )
        return cameras[0]

    def _paired(
        self, topic: str, depth_topic: str | None, info: Any, has_depth: bool
    ) -> Iterator[Frame]:
        """A frame is held back until the next, since its depth may have been recorded after it."""
        depths, count = Companions(kept=4), 0
        held: Frame | None = None
        for record, message in self._messages([topic, depth_topic or topic]):
            if record.topic != topic:
                if message:
                    depths.add(message)
                continue
            if held:
                yield replace(held, depth=depths.of(held.time_ns))
            held = Frame(f"{self.path}#{count}", record.time_ns, info=info, expects_depth=has_depth)
            count += 1
            if message is None:
                held.error = "the message is damaged"
            else:
                held.message, held.time_ns = message, stamp_ns(message.header) or record.time_ns
        if held:
            yield replace(held, depth=depths.of(held.time_ns))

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

    def _messages(self, topics: Collection[str]) -> Iterator[tuple[Record, Any]]:
        """The message is None where it cannot be deserialised."""
        read = self._store.deserialize_ros1 if self._is_ros1 else self._store.deserialize_cdr
        for record in self._records(topics):
            try:
                message = read(record.data, record.type)
            except Exception:  # its generated code raises whatever a bad length leads to
                message = None
            yield record, message

    def _records(self, topics: Collection[str]) -> Iterator[Record]:
        if not topics:  # which the reader would take for all
            return
        if not self._is_whole:
            yield from (record for record in self._salvaged() if record.topic in topics)
            return
        with ExitStack() as stack:
            try:
                reader = stack.enter_context(self._reader())
                connections = [c for c in reader.connections if c.topic in topics]
                for connection, time_ns, data in reader.messages(connections):
                    yield Record(connection.topic, connection.msgtype, time_ns, data)
            except Exception as error:
                logger.warning("%s is damaged, and ends early: %s", self.path, error)

    def _reader(self) -> Any:
        return rosbag1.Reader(self.path) if self._is_ros1 else rosbag2.Reader(self.path)

    def _salvaged(self) -> Iterator[Record]:
        for part in _parts(self.path) if self.path.is_dir() else [self.path]:
            yield from scan(part)
