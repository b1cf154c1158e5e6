"""Drawn tools on a grey table, as a camera 0.5 m above it sees them. A pixel is 0.8 mm."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from uq_perception.geometry.box import Box
from uq_perception.geometry.camera import Camera
from uq_perception.io.datasets.yolo import write_config
from uq_perception.io.datasets.yolo_labels import write_labels
from uq_perception.io.depth_files import write_depth
from uq_perception.io.images import write_image

WIDTH, HEIGHT, TABLE_MM, FRAME_WIDTH_MM = 640, 480, 500, 512
CAMERA = Camera(WIDTH, HEIGHT, 625, 625, 319.5, 239.5)
RED, GREEN, BLUE, WHITE = (200, 35, 30), (40, 160, 55), (35, 70, 200), (255, 255, 255)
YELLOW, STEEL = (225, 200, 40), (70, 72, 78)


class Shot(NamedTuple):
    image: np.ndarray
    depth: np.ndarray
    box: Box


def _drawn(*strokes):
    """RGBA. Each stroke is a colour, a width and points, on a canvas 400 wide."""
    sprite = np.zeros((400, 400, 4), np.uint8)
    for colour, width, points in strokes:
        cv2.polylines(sprite, [np.int32(points)], False, (*colour, 255), width, cv2.LINE_AA)
    return sprite


def pliers(colour, opening=1.0):
    sides = opening, -opening
    jaws = [(STEEL, 20, [(30, 200 - 8 * s), (110, 200), (170, 200 + 28 * s)]) for s in sides]
    grips = [
        (colour, 28, [(170, 200 + 28 * s), (270, 200 + 55 * s), (370, 200 + 50 * s)]) for s in sides
    ]
    return _drawn(*jaws, *grips)


def screwdriver(colour):
    return _drawn((STEEL, 12, [(20, 200), (240, 200)]), (colour, 50, [(240, 200), (360, 200)]))


def wrench():
    jaw = [(20, 172), (62, 172), (76, 200), (62, 228), (20, 228)]
    return _drawn(
        (STEEL, 28, [(80, 200), (350, 200)]), (STEEL, 22, jaw), (STEEL, 60, [(355, 200)] * 2)
    )


def lump(colour, rng):
    """Each is of another shape."""
    return _drawn(
        (colour, int(rng.integers(40, 110)), rng.uniform(70, 330, (rng.integers(2, 6), 2)))
    )


def shot(sprite, rng, length_mm=180, height_mm=15, light=1.0):
    """At a random place and yaw, in slightly other light each time."""
    matrix = cv2.getRotationMatrix2D((200, 200), rng.uniform(0, 360), length_mm / 0.8 / 380)
    matrix[:, 2] += np.array([WIDTH, HEIGHT]) / 2 - 200 + rng.uniform(-40, 40, 2)
    layer = cv2.warpAffine(sprite, matrix, (WIDTH, HEIGHT))
    alpha, grain = layer[..., 3:] / 255, cv2.resize(rng.normal(0, 5, (30, 40)), (WIDTH, HEIGHT))
    relief = cv2.GaussianBlur(alpha[..., 0], (0, 0), 3)
    shading = 1 + np.tensordot(rng.normal(0, 1, 2), np.gradient(relief), 1)[..., None]
    image = layer[..., :3] * shading + (165 + grain[..., None]) * (1 - alpha)
    image = image * light * rng.uniform(0.92, 1.08) + rng.normal(0, 2, image.shape)
    depth = TABLE_MM - height_mm * (alpha[..., 0] > 0.5) + rng.normal(0, 0.5, (HEIGHT, WIDTH))
    box = Box(*cv2.boundingRect(np.uint8(alpha > 0.5)))
    return Shot(np.uint8(image.clip(0, 255)), np.uint16(depth.round()), box)


def write_scenes(folder, shots, with_depth=False, split="train"):
    """`shots` is a list for each class."""
    for label, some in enumerate(shots.values()):
        for number, one in enumerate(some):
            name = f"{split}/{label}_{number}"
            write_image(Path(folder, f"images/{name}.png"), one.image)
            write_labels(Path(folder, f"labels/{name}.txt"), [(label, one.box)], WIDTH, HEIGHT)
            if with_depth:
                write_depth(Path(folder, f"depth/{name}.png"), one.depth / 1000)
    write_config(Path(folder), list(shots), [split], CAMERA if with_depth else None)
    return folder
