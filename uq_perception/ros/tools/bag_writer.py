"""Writes rclpy messages to an MCAP bag, with their definitions."""

import importlib
import re
from pathlib import Path
from typing import Any

from rclpy.serialization import serialize_message
from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from uq_perception.errors import UQError
from uq_perception.io.outputs import check_writable
from uq_perception.io.recordings.salvage import Record

_NO_HASH = "RIHS01_" + "0" * 64
_IDL_TO_MSG = {"boolean": "bool", "float": "float32", "double": "float64", "octet": "byte"}


class BagWriter:
    def __init__(self, path: Path) -> None:
        path = path.resolve()
        if path.exists():
            raise UQError(f"{path} exists; give a new name for the bag")
        check_writable(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        self._store = get_typestore(Stores.ROS2_HUMBLE)
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.open()
        self._connections: dict[str, Any] = {}

    def write(self, topic: str, message: Any, time_ns: int, like: Connection | None = None) -> None:
        """With the QoS of `like`."""
        record = Record(topic, self._register(type(message)), time_ns, serialize_message(message))
        self.copy(record, like)

    def copy(self, record: Record, like: Connection | None) -> None:
        if record.topic not in self._connections:
            self._connections[record.topic] = self._connect(record, like)
        self._writer.write(self._connections[record.topic], record.time_ns, record.data)

    def close(self) -> None:
        self._writer.close()

    def _connect(self, record: Record, like: Connection | None) -> Connection:
        """Humble records no definitions, and plays a bag without them."""
        package, _, name = record.type.rpartition("/")
        if package == "uq_perception_msgs/msg":
            self._register(getattr(importlib.import_module("uq_perception_msgs.msg"), name))
        definition: dict[str, Any] = {"typestore": self._store}
        if record.type not in self._store.types:
            text, digest = (like.msgdef.data, like.digest) if like else ("", "")
            definition = {"msgdef": text, "rihs01": digest or _NO_HASH}
        profiles = getattr(like and like.ext, "offered_qos_profiles", ())
        return self._writer.add_connection(
            record.topic, record.type, offered_qos_profiles=profiles, **definition
        )

    def _register(self, kind: Any) -> str:
        """From the class, so that the definition is always that of the bytes."""
        name = f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
        if name not in self._store.types:
            lines = []
            for field, idl in kind.get_fields_and_field_types().items():
                element = re.sub(r"^sequence<(.*)>$|\[\d+\]$", r"\1", idl)
                brackets = "[]" if idl.startswith("sequence") else idl.removeprefix(element)
                if "/" in element:
                    package, nested = element.split("/")
                    self._register(getattr(importlib.import_module(f"{package}.msg"), nested))
                lines.append(f"{_IDL_TO_MSG.get(element, element)}{brackets} {field}")
            self._store.register(get_types_from_msg("\n".join(lines), name))
        return name
