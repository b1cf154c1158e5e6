"""Depth, camera info and bags, as drivers publish them and rosbag2 writes them."""

import struct
from pathlib import Path

import cv2
import numpy as np
import pytest
from rosbags import rosbag2
from rosbags.typesys import Stores, get_typestore

from uq_perception.errors import FrameError
from uq_perception.io.recordings.paths import open_frames
from uq_perception.io.recordings.salvage import zstd
from uq_perception.io.ros_images import decode_depth
from uq_perception.sim.flaws import CAMERA

STORE = get_typestore(Stores.ROS2_HUMBLE)
TYPES = {name.rpartition("/")[2]: kind for name, kind in STORE.types.items()}
COLOUR = np.random.default_rng(0).integers(256, size=(48, 64, 3), dtype=np.uint8)
DEPTH = np.full((48, 64), 400, np.uint16)
DEPTH[10:20, 10:20], DEPTH[30:33, 5:9], DEPTH[-1, -1] = 371, 0, 0
METRES = np.where(DEPTH > 0, DEPTH / 1000, np.nan).astype(np.float32)
IMAGE, INFO, ALIGNED = "/cam/color/image_raw", "/cam/color/camera_info", "/cam/aligned_depth/image"


def header(frame="colour", second=100):
    return TYPES["Header"](TYPES["Time"](second, 0), frame)


def raw(pixels, encoding, **where):
    data = np.frombuffer(pixels.tobytes(), np.uint8)
    return TYPES["Image"](header(**where), 48, 64, encoding, 0, len(data) // 48, data)


def packed(format_text, data, **where):
    return TYPES["CompressedImage"](header(**where), format_text, np.frombuffer(data, np.uint8))


def info(focal=60.0, **where):
    k, roi = np.array([focal, 0, 32, 0, focal, 24, 0, 0, 1]), TYPES["RegionOfInterest"]
    rest = np.eye(3).ravel(), np.zeros(12), 0, 0, roi(0, 0, 0, 0, False)
    return TYPES["CameraInfo"](header(**where), 48, 64, "plumb_bob", np.zeros(5), k, *rest)


def png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


def rvl(depth):
    """Wilson's encoder, a pixel at a time."""
    numbers, values, previous = [], depth.ravel().tolist(), 0
    while values:
        holes = next((i for i, value in enumerate(values) if value), len(values))
        count = ([*values[holes:], 0]).index(0)
        numbers += [holes, count]
        for value in values[holes : holes + count]:
            step, previous = value - previous, value
            numbers.append(2 * step if step >= 0 else -2 * step - 1)
        values = values[holes + count :]
    digits = ""
    for number in numbers:
        *low, high = f"{number:o}"[::-1]
        digits += "".join(f"{int(digit) + 8:x}" for digit in low) + high
    words = [int(digits[i : i + 8].ljust(8, "0"), 16) for i in range(0, len(digits), 8)]
    return struct.pack(f"<II{len(words)}I", *depth.shape[::-1], *words)


def bag(messages, storage="MCAP", compression=None, path=Path("bag"), in_order=False):
    writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        topics = {}
        for count, (topic, message) in enumerate(messages):
            kind = message.__msgtype__
            if topic not in topics:
                topics[topic] = writer.add_connection(topic, kind, typestore=STORE)
            time_ns = count + (0 if in_order else message.header.stamp.sec * 10**9)
            writer.write(topics[topic], time_ns, STORE.serialize_cdr(message, kind))
    return path


def only_frame(topics):
    (frame,) = open_frames(bag(({IMAGE: raw(COLOUR, "rgb8"), INFO: info()} | topics).items()))
    return frame


SCALE, SHIFT = 100.0 * 101, 1 - 100.0 * 101 / 10  # the plugin's defaults
INVERSE = np.nan_to_num(SCALE / METRES + SHIFT).astype(np.uint16)
CONFIG = struct.pack("<iff", 0, SCALE, SHIFT)
DEPTH_FORMS = {
    "mono16": {ALIGNED: raw(DEPTH, "mono16")},
    "double": {ALIGNED: raw(METRES.astype(float), "64FC1")},
    "float millimetres": {ALIGNED: raw(DEPTH.astype(np.float32), "32FC1")},
    "no frame": {ALIGNED: raw(DEPTH, "16UC1", frame=""), INFO: info(frame="")},
    "a slash": {ALIGNED: raw(DEPTH, "16UC1", frame="/colour")},
    "bare png": {f"{ALIGNED}/compressed": packed("png", png(DEPTH))},
    "png": {f"{ALIGNED}/compressed": packed("16UC1; png compressed ", png(DEPTH))},
    **{
        name: {f"{ALIGNED}/compressedDepth": packed(name, CONFIG + body)}
        for name, body in {
            "16UC1; compressedDepth": png(DEPTH),
            "32FC1; compressedDepth png": png(INVERSE),
            "16UC1; compressedDepth rvl": rvl(DEPTH),
            "32FC1; compressedDepth rvl": rvl(INVERSE),
        }.items()
    },
    "all topics, with no frames": {
        IMAGE: raw(COLOUR, "rgb8", frame=""),
        f"{IMAGE}/compressed": packed("rgb8; png compressed bgr8", png(COLOUR), frame=""),
        f"{IMAGE}/compressedDepth": packed("", b"", frame=""),
        "/cam/depth/camera_info": info(focal=40.0, frame=""),
        INFO: info(frame=""),
        "/cam/depth/image": raw(DEPTH + 50, "16UC1", frame=""),
        "/cam/ir/image": raw(DEPTH + 90, "16UC1", frame=""),
        ALIGNED: raw(DEPTH, "16UC1", frame=""),
        f"{ALIGNED}/compressed": packed("16UC1; jpeg compressed ", b"\xff\xd8", frame=""),
    },
}


@pytest.mark.parametrize("form", DEPTH_FORMS)
def test_depth_in_any_form_puts_the_table_where_it_is(form, warnings_logged):
    frame = only_frame(DEPTH_FORMS[form])
    np.testing.assert_allclose(frame.aligned_depth(), METRES, atol=1e-4)
    table = frame.table_reading(frame.decode()).table
    assert (table.plane.offset, table.camera.fx) == (pytest.approx(0.4, abs=1e-3), 60)
    assert not warnings_logged


@pytest.mark.parametrize(
    ("topics", "said"),
    [
        ({ALIGNED: raw(DEPTH, "16UC1", frame="depth")}, f"cannot use {ALIGNED}, whose frame"),
        ({ALIGNED: raw(DEPTH, "16UC1"), INFO: info(frame="other")}, f"cannot use {INFO}"),
        ({ALIGNED: raw(DEPTH * 10, "16UC1")}, "unit wrong"),
        ({ALIGNED: raw(METRES * 100, "32FC1")}, "unit wrong"),
        (
            {f"{ALIGNED}/compressed": packed("16UC1; jpeg compressed", b"\xff\xd8")},
            "holds no depth",
        ),
    ],
)
def test_depth_that_cannot_be_used_is_named_and_missed(topics, said, warnings_logged):
    frame = only_frame(topics)
    reading = frame.table_reading(frame.decode())
    assert reading.expects_depth and not reading.has_depth
    assert said in " ".join([*warnings_logged, reading.problem])


@pytest.mark.parametrize("length", [14, 24, 100])
def test_damaged_rvl_is_refused(length):
    with pytest.raises(FrameError, match="damaged"):
        decode_depth(packed("16UC1; compressedDepth rvl", (CONFIG + rvl(DEPTH))[:length]))


def test_camera_info_that_changes_is_followed():
    messages = [
        (topic, message)
        for second, focal in ((100, 60.0), (101, 90.0))
        for topic, message in (
            (IMAGE, raw(COLOUR, "rgb8", second=second)),
            (INFO, info(focal, second=second)),
        )
    ]
    assert [frame.info.k[0] for frame in open_frames(bag(messages))] == [60, 90]


@pytest.mark.parametrize("pattern", ["rggb8", "bggr8", "gbrg16", "grbg8"])
def test_compressed_bayer_is_the_raw_topics_picture(pattern):
    mosaic = COLOUR[..., 0].astype(np.uint16) << 8 if "16" in pattern else COLOUR[..., 0].copy()
    wanted = only_frame({IMAGE: raw(mosaic, f"bayer_{pattern}")}).decode()
    message = packed(f"bayer_{pattern}; png compressed ", png(mosaic))
    (frame,) = open_frames(bag([(IMAGE, message)], path=Path("packed")))
    assert np.array_equal(frame.decode(), wanted)


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
@pytest.mark.parametrize("compression", [None, "FILE", "MESSAGE"])
def test_a_compressed_or_split_bag_is_read_without_metadata(storage, compression, warnings_logged):
    Path("split").mkdir()
    for number in (10, 2):
        message = raw(COLOUR, "rgb8", second=number)
        folder = bag([(IMAGE, message)], storage, compression, Path(f"part_{number}"))
        (part,) = folder.glob("part*")
        assert [len(list(open_frames(path))) for path in (folder, part)] == [1, 1]
        part.rename(f"split/{part.name}")
        if compression == "FILE":  # as `ros2 bag play` leaves it
            Path("split", part.stem).write_bytes(
                zstd.decompress(Path("split", part.name).read_bytes())
            )
    frames = list(open_frames(Path("split")))
    assert [frame.time_ns for frame in frames] == [2 * 10**9, 10 * 10**9]
    assert np.array_equal(frames[1].decode(), COLOUR) and not warnings_logged


def test_a_part_that_the_metadata_lists_is_missed(warnings_logged):
    metadata = bag([(IMAGE, raw(COLOUR, "rgb8"))]) / "metadata.yaml"
    metadata.write_text(metadata.read_text().replace("  - bag.mcap", "  - bag.mcap\n  - b_1.mcap"))
    assert len(list(open_frames(Path("bag")))) == 1 and "lacks b_1.mcap" in warnings_logged[0]


def test_the_node_uses_compressed_depth_and_the_topics_are_said(cli, rendered):
    camera = vars(CAMERA)
    described = info()
    described.height, described.width = rendered.image.shape[:2]
    described.k[[0, 4, 2, 5]] = [camera[name] for name in ("fx", "fy", "cx", "cy")]
    messages = {
        INFO: described,
        f"{IMAGE}/compressed": packed("png", png(rendered.image[..., ::-1])),
        f"{ALIGNED}/compressedDepth": packed(
            "16UC1; compressedDepth", CONFIG + png(rendered.depth)
        ),
    }
    done = cli("replay", bag(messages.items()), "--model", "sim", "--finder", "depth", "--json")
    assert any(found["grasp"] for found in done.json[0]["objects"])
    assert f"depth from {ALIGNED}/compressedDepth, camera info from {INFO}" in done.err


def test_depth_that_is_recorded_frames_later_is_paired():
    colours = [(IMAGE, raw(COLOUR, "rgb8", second=100 + i)) for i in range(5)]
    depths = [(ALIGNED, raw(DEPTH + i, "16UC1", second=100 + i)) for i in range(5)]
    frames = open_frames(bag([*colours[:3], depths[0], *colours[3:], *depths[1:]], in_order=True))
    assert [round(1000 * frame.aligned_depth()[0, 0]) for frame in frames] == [*range(400, 405)]


def test_another_cameras_depth_is_not_taken():
    names = {
        "/left/color/image": COLOUR,
        "/right/color/image": COLOUR,
        "/right/aligned/depth": DEPTH,
    }
    path = bag((n, raw(p, "rgb8" if p.ndim == 3 else "16UC1", frame="")) for n, p in names.items())
    found = [next(open_frames(path, f"/{side}/color/image")).depth for side in ("left", "right")]
    assert found[0] is None and found[1] is not None
