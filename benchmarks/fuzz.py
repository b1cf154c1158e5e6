"""Coverage-guided fuzzing of one decoder or reader; anything but a UQError is a finding.

pip install atheris; python benchmarks/fuzz.py TARGET -max_total_time=600
"""

import logging
import struct
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import atheris
import cv2
import numpy as np

with atheris.instrument_imports(include=["uq_perception"]):
    from uq_perception.errors import UQError
    from uq_perception.io.datasets.yolo import read_yolo
    from uq_perception.io.datasets.yolo_labels import read_labels
    from uq_perception.io.recordings.salvage import scan
    from uq_perception.io.ros_images import decode_colour, decode_depth

ENCODINGS = "rgb8 bgra16 mono16 bayer_rggb8 bayer_gbrg16 yuyv uyvy nv21 8UC3 16UC1 32FC1 x".split()  # noqa: SIM905
FOLDER = tempfile.TemporaryDirectory()


def saved(name: str, data: bytes) -> Path:
    path = Path(FOLDER.name, name)
    path.write_bytes(data)
    return path


def images(data: bytes) -> None:
    kind, width, height, step, big = struct.unpack("5B", data[:5].ljust(5))
    raw = SimpleNamespace(encoding=ENCODINGS[kind % len(ENCODINGS)], data=data[5:], step=step)
    raw.width, raw.height, raw.is_bigendian = width % 16, height % 16, big % 2
    with suppress(UQError):
        assert decode_colour(raw).shape == (raw.height, raw.width, 3)
    with suppress(UQError):
        assert decode_depth(raw).shape == (raw.height, raw.width)
    with suppress(UQError):
        assert decode_colour(SimpleNamespace(format="jpeg", data=data)).dtype == np.uint8


def labels(data: bytes) -> None:
    with suppress(UQError):
        assert all(a.fractions.area > 0 for a in read_labels(saved("a.txt", data), ["a", "b"]))
    with suppress(UQError):
        if b"/" not in data and b"\\" not in data and b".." not in data:  # stay inside our folder
            read_yolo(saved("data.yaml", data))


def bags(data: bytes) -> None:
    list(scan(saved("a.mcap", b"\x89MCAP0\r\n" + data)))
    list(scan(saved("a.bag", b"#ROSBAG V2.0\n" + data)))


def seeds() -> list[bytes]:
    picture = np.random.default_rng(0).integers(256, size=(8, 8, 3), dtype=np.uint8)
    encoded = [
        cv2.imencode(kind, picture)[1].tobytes()
        for kind in (".jpg", ".png", ".bmp", ".tif", ".webp")
    ]
    texts = [b"0 0.5 0.5 0.2 0.2\r\n1 .1 .1 .2 .1 .2 .3\n", b"train: a.txt\nnames: {0: a, 1: b}\n"]
    chunk = b"\x06" + struct.pack("<Q", 60) + bytes(28) + b"\x04\0\0\0zstd" + bytes(24)
    fields = [b"op=\x05", b"compression=lz4", b"conn=1", b"topic=a", b"time=12345678", b"type=a/B"]
    header = b"".join(struct.pack("<I", len(field)) + field for field in fields)
    return [*encoded, *texts, chunk, (struct.pack("<I", len(header)) + header) * 2]


if __name__ == "__main__":
    logging.disable()
    corpus = Path(FOLDER.name, "corpus")
    corpus.mkdir()
    for number, seed in enumerate(seeds()):
        (corpus / str(number)).write_bytes(seed)
    target = {"images": images, "labels": labels, "bags": bags}[sys.argv[1]]
    atheris.Setup([sys.argv[0], str(corpus), *sys.argv[2:]], target)
    atheris.Fuzz()
