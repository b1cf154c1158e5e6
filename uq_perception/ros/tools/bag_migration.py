"""Copies a bag, with the results that version 0.1 recorded in it as today's types."""

import logging
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

from geometry_msgs.msg import Point32
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from uq_perception_msgs import msg

from uq_perception.errors import UQError
from uq_perception.geometry.box import Box
from uq_perception.io.recordings.bag_files import BagFiles
from uq_perception.io.recordings.pairing import stamp_ns
from uq_perception.perception.detection import SCORE_FIELDS
from uq_perception.ros.messages import time_message
from uq_perception.ros.results import pose_message
from uq_perception.ros.tools.bag_writer import BagWriter

logger = logging.getLogger(__name__)

_PACKAGE = "uq_perception_msgs/"
# Humble's bags hold no definitions, so these are needed to read them.
_VERSION_0_1 = {
    "ClassifiedObject": (
        "uint32 id; string label; float32 confidence; float32[] probabilities; float32 entropy; "
        "float32 scaled_entropy; float32 mutual_information; float32 variance; float32 novelty; "
        "float32 aleatoric; uint16 passes_used; bool uncertain; string[] reasons; "
        "sensor_msgs/RegionOfInterest roi; bool has_pose; geometry_msgs/Pose pose; "
        "geometry_msgs/Vector3 size"
    ),
    "ClassifiedObjectArray": (
        "std_msgs/Header header; ClassifiedObject[] objects; bool frame_ok; string frame_error; "
        "string model_id; string[] class_names; float32 inference_ms"
    ),
    "GraspDecision": "ClassifiedObject object; bool grasp; string reason",
    "GraspDecisionArray": "std_msgs/Header header; GraspDecision[] decisions",
}


def migrate_bag(source: Path, out: Path) -> Counter[str]:
    """How many messages of each topic were converted. All others are copied as they are."""
    files, store = BagFiles(source), get_typestore(Stores.ROS2_HUMBLE)
    if files.is_ros1 or not any(kind.startswith(_PACKAGE) for kind in files.topics.values()):
        raise UQError(f"{source} holds none of our results, so it plays as it is")
    for name, fields in _VERSION_0_1.items():
        store.register(get_types_from_msg(fields.replace("; ", "\n"), f"{_PACKAGE}msg/{name}"))
    converted, converters = Counter[str](), {topic: _Converter() for topic in files.topics}
    for topic, kind in files.topics.items():
        if kind.startswith(_PACKAGE) and kind not in store.types:
            logger.warning("%s is copied as it is: %s cannot be converted", topic, kind)
    with closing(BagWriter(out)) as bag:
        for record in files.records(files.topics):
            connection, old = files.connections.get(record.topic), None
            if record.type.startswith(_PACKAGE):
                old = _as_old(store, record.data, record.type)
            if old:
                bag.write(
                    record.topic, converters[record.topic].new(old), record.time_ns, connection
                )
                converted[record.topic] += 1
            else:
                bag.copy(record, connection)
    return converted


def _as_old(store: Any, data: bytes, kind: str) -> Any:
    try:
        return store.deserialize_cdr(data, kind)
    except Exception:  # it is of today's type, and so too long; the generated code raises anything
        return None


class _Converter:
    """For one topic. What was not recorded stays empty, so that no arm acts on it."""

    def __init__(self) -> None:
        self._scores: dict[int, tuple[bytes, int]] = {}  # by id, with when they were first seen
        self._stamp_ns = 0

    def new(self, old: Any) -> Any:
        self._stamp_ns = stamp_ns(old.header) if hasattr(old, "header") else self._stamp_ns
        return self._filled(getattr(msg, _name(old))(), old)

    def _filled(self, new: Any, old: Any) -> Any:
        for field in new.get_fields_and_field_types().keys() & vars(old).keys():
            value = getattr(old, field)
            if isinstance(value, list):
                value = [item if isinstance(item, str) else self.new(item) for item in value]
            elif hasattr(value, "__msgtype__"):
                value = self._filled(getattr(new, field), value)
            setattr(new, field, value.tolist() if hasattr(value, "tolist") else value)
        if isinstance(new, msg.ClassifiedObjectArray):
            new.camera_pose = pose_message(None)
        elif isinstance(new, msg.ClassifiedObject):
            box = Box(new.roi.x_offset, new.roi.y_offset, new.roi.width, new.roi.height)
            new.outline.points = [Point32(x=x, y=y) for x, y in box.corners.tolist()]
            new.scored_at = time_message(self._scored_at(old))
        return new

    def _scored_at(self, found: Any) -> int:
        """A reused score showed only in that its numbers were the very same."""
        scores = repr([getattr(found, name) for name in SCORE_FIELDS]).encode()
        scores += found.probabilities.tobytes()
        if self._scores.get(found.id, (b"", 0))[0] != scores:
            self._scores[found.id] = scores, self._stamp_ns
        return self._scores[found.id][1]


def _name(old: Any) -> str:
    return str(old.__msgtype__).rpartition("/")[2]
