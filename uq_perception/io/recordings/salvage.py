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
from mcap.data_stream import ReadDataStream
from mcap.exceptions import EndOfFile, McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

MAX_RECORD_BYTES = 1 << 29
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
                yield from _mcap(file)
    except (
        McapError,
        EOFError,
        MemoryError,
        OverflowError,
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


def _mcap(file: BinaryIO) -> Iterator[Record]:
    types: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}
    for record in _mcap_records(file):
        if isinstance(record, Schema):
            types[record.id] = record.name
        elif isinstance(record, Channel):
            channels[record.id] = record.topic, types.get(record.schema_id, "")
        elif isinstance(record, Message):
            yield Record(*channels[record.channel_id], record.log_time, record.data)


def _mcap_records(file: BinaryIO) -> Iterator[McapRecord]:
    """The library stops before a chunk that is cut short, which may hold seconds of images."""
    reader = StreamReader(file, True, emit_chunks=True, record_size_limit=MAX_RECORD_BYTES)
    whole_up_to = file.tell()
    try:
        for record in reader.records:
            whole_up_to = file.tell()
            yield from _chunk_records(record) if isinstance(record, Chunk) else [record]
    except EndOfFile:
        file.seek(whole_up_to)
        if file.read(9).startswith(bytes([Opcode.CHUNK])):
            yield from _chunk_records(Chunk.read(ReadDataStream(file)))


def _chunk_records(chunk: Chunk) -> Iterator[McapRecord]:
    return _mcap_records(_unpacked(chunk.compression.encode(), chunk.data))


def _ros1(file: BinaryIO, connections: dict[bytes, tuple[str, str]]) -> Iterator[Record]:
    while start := file.read(4):
        file.seek(-len(start), io.SEEK_CUR)
        header = _fields(_prefixed(file))
        if header[b"op"] == _ROS1_CHUNK:  # one that was never finished has a length of 0
            (length,) = struct.unpack("<I", file.read(4))
            if header[b"compression"] != b"none":
                packed = file.read(min(length or MAX_RECORD_BYTES, MAX_RECORD_BYTES))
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
    data = file.read(min(length, MAX_RECORD_BYTES))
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
    return io.BytesIO(_DECOMPRESSORS[compression]().decompress(data, MAX_RECORD_BYTES))  # type: ignore[attr-defined]
