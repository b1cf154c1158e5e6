"""Reads a bag file front to back, with no index: for recordings that were cut short."""

import bz2
import io
import sqlite3
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

import lz4.frame

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_MAX_RECORD_BYTES = 1 << 29
_MCAP_SCHEMA, _MCAP_CHANNEL, _MCAP_MESSAGE, _MCAP_CHUNK = 3, 4, 5, 6
_ROS1_MESSAGE, _ROS1_CHUNK, _ROS1_CONNECTION = b"\x02", b"\x05", b"\x07"
_DECOMPRESSORS: dict[bytes, Callable[[], object]] = {
    b"zstd": zstd.ZstdDecompressor,
    b"lz4": lz4.frame.LZ4FrameDecompressor,
    b"bz2": bz2.BZ2Decompressor,
}


class Record(NamedTuple):
    topic: str
    type: str  # such as sensor_msgs/msg/Image
    time_ns: int
    data: bytes


def scan(path: Path) -> Iterator[Record]:
    """Every whole message before the damage."""
    try:
        if path.suffix == ".db3":
            yield from _sqlite(path)
            return
        with path.open("rb") as file:
            if path.suffix == ".bag" and file.read(13) == b"#ROSBAG V2.0\n":
                yield from _ros1(file, {})
            elif file.read(8) == b"\x89MCAP0\r\n":
                yield from _mcap(file, {}, {})
    except (
        EOFError,
        OSError,
        ValueError,
        KeyError,
        RuntimeError,
        struct.error,
        sqlite3.Error,
        zstd.ZstdError,
    ):
        return


def _sqlite(path: Path) -> Iterator[Record]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        database.execute(
            "PRAGMA writable_schema = ON"
        )  # or a file shorter than it claims is refused
        topics = {row[0]: row[1:] for row in database.execute("SELECT id, name, type FROM topics")}
        query = (
            "SELECT id, topic_id, timestamp, data FROM messages WHERE id > ? ORDER BY id LIMIT 1"
        )
        last = 0
        while row := database.execute(query, (last,)).fetchone():
            last, topic, time_ns, data = row
            yield Record(str(topics[topic][0]), str(topics[topic][1]), time_ns, data)


def _mcap(
    file: BinaryIO, types: dict[int, str], channels: dict[int, tuple[str, str]]
) -> Iterator[Record]:
    while header := file.read(9):
        kind, length = struct.unpack("<BQ", header)
        body = io.BytesIO(file.read(min(length, _MAX_RECORD_BYTES)))
        if kind == _MCAP_SCHEMA:
            (schema,) = struct.unpack("<H", body.read(2))
            types[schema] = _prefixed(body).decode()
        elif kind == _MCAP_CHANNEL:
            channel, schema = struct.unpack("<HH", body.read(4))
            channels[channel] = _prefixed(body).decode(), types.get(schema, "")
        elif kind == _MCAP_MESSAGE and len(body.getbuffer()) == length:
            channel, _, time_ns, _ = struct.unpack("<HIQQ", body.read(22))
            yield Record(*channels[channel], time_ns, body.read())
        elif kind == _MCAP_CHUNK:
            body.seek(28)
            compression = _prefixed(body)
            body.seek(8, io.SEEK_CUR)
            yield from _mcap(_unpacked(compression, body.read()), types, channels)


def _ros1(file: BinaryIO, connections: dict[bytes, tuple[str, str]]) -> Iterator[Record]:
    while start := file.read(4):
        file.seek(-len(start), io.SEEK_CUR)
        header = _fields(_prefixed(file))
        if header[b"op"] == _ROS1_CHUNK:  # one that was never finished has a length of 0
            (length,) = struct.unpack("<I", file.read(4))
            if header[b"compression"] != b"none":
                packed = file.read(min(length or _MAX_RECORD_BYTES, _MAX_RECORD_BYTES))
                yield from _ros1(_unpacked(header[b"compression"], packed), connections)
            continue
        data = _prefixed(file)
        if header[b"op"] == _ROS1_CONNECTION:
            kind = _fields(data)[b"type"].decode().replace("/", "/msg/")
            connections[header[b"conn"]] = header[b"topic"].decode(), kind
        elif header[b"op"] == _ROS1_MESSAGE:
            seconds, nanoseconds = struct.unpack("<II", header[b"time"])
            yield Record(*connections[header[b"conn"]], seconds * 10**9 + nanoseconds, data)


def _prefixed(file: BinaryIO) -> bytes:
    (length,) = struct.unpack("<I", file.read(4))
    data = file.read(min(length, _MAX_RECORD_BYTES))
    if len(data) < length:
        raise EOFError
    return data


def _fields(header: bytes) -> dict[bytes, bytes]:
    file, fields = io.BytesIO(header), {}
    while file.tell() < len(header):
        name, _, value = _prefixed(file).partition(b"=")
        fields[name] = value
    return fields


def _unpacked(compression: bytes, data: bytes) -> BinaryIO:
    if not compression:
        return io.BytesIO(data)
    return io.BytesIO(_DECOMPRESSORS[compression]().decompress(data, _MAX_RECORD_BYTES))  # type: ignore[attr-defined]
