"""Small generated inputs."""

from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from uq_perception.geometry.box import Box
from uq_perception.io.datasets.yolo import write_config
from uq_perception.io.datasets.yolo_labels import write_labels
from uq_perception.io.images import write_image

COLOURS = {"1": (220, 40, 40), "2": (40, 200, 40), "10": (40, 40, 220)}
TINY_RECIPE = """
examples: plain
int8: false
passes: 5
members: 2
crop: {size: 16, window: box}
network: {name: mini-xception, width: 0.25, dropout: 0.1}
schedule: {epochs: 4, epoch_size: 320, batch_size: 16, learning_rate: 0.01}
duq: {centroid_size: 8, length_scale: 0.3, momentum: 0.9, penalty_weight: 0.01}
"""


def shape_image(colour, rng):
    image = rng.integers(100, 140, (24, 24, 3), dtype=np.uint8)
    return cv2.circle(image, rng.integers(10, 15, 2).tolist(), int(rng.integers(7, 10)), colour, -1)


def write_class_folders(folder, each, seed, colours=COLOURS):
    rng = np.random.default_rng(seed)
    for name, colour in colours.items():
        for index in range(each):
            write_image(folder / name / f"{index}.png", shape_image(colour, rng))


def pictures_for_stored_bundles():
    """Discs with their boxes, at two sizes: of the three classes, and of other colours."""
    rng = np.random.default_rng(5)
    for colour in [*COLOURS.values(), (230, 230, 30), (250, 250, 250)]:
        for side in (24, 48):
            image = rng.integers(100, 140, (96, 128, 3), dtype=np.uint8)
            image[20 : 20 + side, 30 : 30 + side] = cv2.resize(
                shape_image(colour, rng), (side, side)
            )
            yield image, (30, 20, side, side)


def raw(pixels, encoding, **changes):
    """A stand-alone record with the fields of sensor_msgs/Image."""
    fields = {
        "height": pixels.shape[0],
        "width": pixels.shape[1],
        "encoding": encoding,
        "is_bigendian": 0,
        "step": pixels[0].nbytes,
        "data": pixels.tobytes(),
    }
    return SimpleNamespace(**fields | changes)


def write_bag(path, images, topics=("/camera/image",), kind="mcap", compressed=False):
    """`images` holds RGB arrays, or `raw` records. They lie a second apart, from 100 s."""
    store = get_typestore(Stores.ROS1_NOETIC if kind == "bag" else Stores.ROS2_HUMBLE)
    if kind == "bag":
        writer, serialize, extra = rosbag1.Writer(path), store.serialize_ros1, {"seq": 0}
    else:
        plugin = rosbag2.StoragePlugin.MCAP if kind == "mcap" else rosbag2.StoragePlugin.SQLITE3
        writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
        serialize, extra = store.serialize_cdr, {}
    name = f"sensor_msgs/msg/{'CompressedImage' if compressed else 'Image'}"
    with writer:
        connections = [writer.add_connection(topic, name, typestore=store) for topic in topics]
        for second, image in enumerate(images, start=100):
            if compressed:
                fields = {
                    "format": "png",
                    "data": cv2.imencode(".png", image[..., ::-1])[1].tobytes(),
                }
            else:
                fields = dict(vars(raw(image, "rgb8") if isinstance(image, np.ndarray) else image))
            fields["data"] = np.frombuffer(fields["data"], np.uint8)
            stamp = store.types["builtin_interfaces/msg/Time"](sec=second, nanosec=0)
            header = store.types["std_msgs/msg/Header"](stamp=stamp, frame_id="camera", **extra)
            for connection in connections:
                content = serialize(store.types[name](header=header, **fields), name)
                writer.write(connection, second * 10**9, content)
    return path


def camera_info(header, camera, **changes):
    from sensor_msgs.msg import CameraInfo

    k = [camera.fx, 0.0, camera.cx, 0.0, camera.fy, camera.cy, 0.0, 0.0, 1.0]
    fields = {"width": camera.width, "height": camera.height, "distortion_model": "plumb_bob"}
    return CameraInfo(header=header, k=k, **fields | changes)


def write_messages(path, messages):
    """A bag of rclpy's messages, each with its topic, in that order."""
    from uq_perception.ros.tools.bag_writer import BagWriter

    with closing(BagWriter(path)) as bag:
        for index, (topic, message) in enumerate(messages):
            bag.write(topic, message, 100 * 10**9 + index)
    return path


def write_scenes(folder, counts):
    """A YOLO dataset of shaded discs, squares and bars, all in one colour, two to a scene."""
    rng, classes = np.random.default_rng(0), ("disc", "square", "bar")
    for split, count in counts.items():
        for index in range(count):
            image, boxes = rng.integers(150, 160, (160, 240, 3), dtype=np.uint8), []
            for left in (25, 135):
                label, x, y = rng.integers(3), left + rng.integers(20), rng.integers(20, 90)
                box = Box(int(x), int(y), 50, 16 if label == 2 else 50)
                shape = np.zeros(image.shape[:2], np.uint8)
                if label:
                    shape[box.slices] = 1
                else:
                    cv2.circle(shape, (box.x + 25, box.y + 25), 25, 1, -1)
                shadow = cv2.blur(np.roll(shape, (3, 3), (0, 1)).astype(float), (5, 5))
                image = (image * (1 - 0.45 * shadow[..., None])).astype(np.uint8)
                light = np.clip(1.3 - (np.arange(160) - box.y) / box.height * 0.7, 0, 1.3)
                lit = np.broadcast_to(light[:, None, None] * (170, 90, 40), image.shape)
                image[shape > 0] = lit[shape > 0]
                boxes.append((label, box.grown(1.1)))
            write_image(folder / f"images/{split}/{index}.png", image)
            write_labels(folder / f"labels/{split}/{index}.txt", boxes, 240, 160)
    write_config(folder, classes, list(counts))
