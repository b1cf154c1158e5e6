"""The messages of a bag, from its files: whole, split, compressed or cut short. Needs no ROS."""

import logging
import shutil
import tempfile
import weakref
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection
from rosbags.typesys import Stores, get_typestore

from uq_perception.errors import UQError, listed
from uq_perception.io.images import is_junk, natural_order
from uq_perception.io.recordings.salvage import MAX_RECORD_BYTES, Record, scan, zstd
from uq_perception.io.text import read_yaml

logger = logging.getLogger(__name__)

_ROS2_ENDINGS = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
_METADATA = "metadata.yaml"
_ZSTD = b"\x28\xb5\x2f\xfd"  # which no CDR message starts with


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / _METADATA).exists() or bool(_parts(path))
    return path.name.endswith((*_ROS2_ENDINGS, ".bag"))


def _parts(folder: Path) -> list[Path]:
    """Compressing or playing a part leaves twins, of which the later may be half written."""
    parts = {p for p in folder.iterdir() if p.name.endswith(_ROS2_ENDINGS) and not is_junk(p.name)}
    for plain in [p for p in parts if Path(f"{p}.zstd") in parts]:
        parts.remove(Path(f"{plain}.zstd") if _is_whole(plain) else plain)
    return sorted(parts, key=natural_order)


def _is_whole(part: Path) -> bool:
    try:
        with rosbag2.Reader(part):
            return True
    except Exception:  # a damaged index can make the reader raise anything
        return False


class BagFiles:
    """Each part is read alone, so the metadata is not needed and damage stays in its part."""

    def __init__(self, path: Path) -> None:
        self.topics: dict[str, str] = {}
        self.connections: dict[str, Connection] = {}  # by topic, from the parts that are whole
        self.is_ros1 = path.suffix == ".bag" and not path.is_dir()
        self._store = get_typestore(Stores.ROS1_NOETIC if self.is_ros1 else Stores.ROS2_HUMBLE)
        self._is_whole: dict[Path, bool] = {}
        damaged, cause = [], "it has no .mcap or .db3 file"
        parts = _parts(path) if path.is_dir() else [path]
        for part in parts:
            file = self._unpacked(part) if part.suffix == ".zstd" else part
            try:
                with self._reader(file) as reader:
                    self.topics |= {c.topic: c.msgtype for c in reader.connections}
                    self.connections |= {c.topic: c for c in reader.connections}
                self._is_whole[file] = True
            except Exception as error:  # a damaged index can make the reader raise anything
                self.topics |= {record.topic: record.type for record in scan(file)}
                self._is_whole[file], cause = False, str(error)
                damaged.append(part)
        if not self.topics and not any(self._is_whole.values()):
            raise UQError(f"{path} cannot be read as a bag: {cause}")
        if damaged:
            logger.warning("%s is cut short or damaged; using what can be read", listed(damaged))
        if path.is_dir() and (missing := _missing_parts(path, parts)):
            logger.warning("%s lacks %s, which its %s lists", path, listed(missing), _METADATA)

    def messages(self, topics: Collection[str]) -> Iterator[tuple[Record, Any]]:
        """The message is None where it cannot be deserialised."""
        read = self._store.deserialize_ros1 if self.is_ros1 else self._store.deserialize_cdr
        for record in self.records(topics):
            try:
                message = read(record.data, record.type)
            except Exception:  # its generated code raises whatever a bad length leads to
                message = None
            yield record, message

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        for file in self._is_whole if topics else ():
            for record in self._records(file, topics):
                if not self.is_ros1 and record.data[: len(_ZSTD)] == _ZSTD:
                    with suppress(zstd.ZstdError):  # the damage shows when it is deserialised
                        data = zstd.ZstdDecompressor().decompress(record.data, MAX_RECORD_BYTES)
                        record = record._replace(data=data)
                yield record

    def _records(self, file: Path, topics: Collection[str]) -> Iterator[Record]:
        if not self._is_whole[file]:
            yield from (record for record in scan(file) if record.topic in topics)
            return
        try:
            with self._reader(file) as reader:
                connections = [c for c in reader.connections if c.topic in topics]
                # The reader would take no connections for all.
                for c, time_ns, data in reader.messages(connections) if connections else ():
                    yield Record(c.topic, c.msgtype, time_ns, data)
        except Exception as error:
            logger.warning("%s is damaged, and ends early: %s", file, error)

    def _reader(self, file: Path) -> Any:
        return rosbag1.Reader(file) if self.is_ros1 else rosbag2.Reader(file)

    def _unpacked(self, part: Path) -> Path:
        folder = tempfile.mkdtemp(prefix="uq_perception_")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        file = Path(folder, part.stem)
        # Damage shows when the unpacked file is read.
        with zstd.open(part) as source, file.open("wb") as out, suppress(EOFError, zstd.ZstdError):
            shutil.copyfileobj(source, out)
        return file


def _missing_parts(folder: Path, parts: list[Path]) -> list[str]:
    try:
        names = read_yaml(folder / _METADATA)["rosbag2_bagfile_information"]["relative_file_paths"]
        expected = {Path(name).name.removesuffix(".zstd") for name in names}
    except (UQError, KeyError, TypeError):  # a recorder that was killed leaves none
        return []
    return sorted(expected - {part.name.removesuffix(".zstd") for part in parts})
