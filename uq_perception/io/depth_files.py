"""Depth images as 16-bit PNG files, in millimetres, with 0 for a hole."""

from pathlib import Path

import cv2
import numpy as np

from uq_perception.arrays import Array
from uq_perception.errors import FrameError
from uq_perception.io.files import atomic_file
from uq_perception.io.ros_images import in_metres


def read_depth(path: Path) -> Array:
    """Metres, with NaN for holes."""
    depth = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    if depth is None or depth.dtype != np.uint16 or depth.ndim != 2:
        raise FrameError(f"{path}: depth must be a 16-bit grey PNG, in millimetres")
    return in_metres(depth)


def write_depth(path: Path, metres: Array) -> None:
    millimetres = np.rint(np.nan_to_num(metres) * 1000).clip(0, 65535).astype(np.uint16)
    with atomic_file(path) as scratch:
        scratch.write_bytes(cv2.imencode(".png", millimetres)[1].tobytes())
