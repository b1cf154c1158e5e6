"""The distinct, sharp frames of a short video."""

from pathlib import Path

import cv2
import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.errors import UQError
from uq_perception.geometry.resampling import resize
from uq_perception.io.recordings.video import video_frames

MOST_VIEWS, MOST_FRAMES = 12, 3600
_SIDE = 96  # pixels, at which frames are compared
_CHANGED, _LEAST_CHANGE = 20, 0.002  # grey levels; and a share of the pixels
_SHARP_ENOUGH = 0.5  # of the sharpest view


def distinct_views(path: Path) -> dict[int, Image]:
    """By their numbers: the sharpest of each stretch, unless it is blurred or shows nothing new."""
    frames = cv2.VideoCapture(str(path))
    count = frames.get(cv2.CAP_PROP_FRAME_COUNT)
    frames.release()
    if count > MOST_FRAMES:
        raise UQError(f"{path} has over {MOST_FRAMES} frames; cut it to the part that teaches")
    best: dict[int, tuple[float, int, Image]] = {}
    for number, frame in enumerate(video_frames(path)):
        image, stretch = frame.decode(), int(number * MOST_VIEWS / max(count, number + 1))
        sharpness = float(cv2.Laplacian(cv2.pyrDown(image), cv2.CV_32F).var())
        if stretch not in best or sharpness > best[stretch][0]:
            best[stretch] = sharpness, number, image
    views: dict[int, Image] = {}
    seen: list[Array] = []
    for sharpness, number, image in best.values():
        small = resize(image, _SIDE, _SIDE).astype(np.int16)
        changes = [(np.abs(small - other).max(axis=2) > _CHANGED).mean() for other in seen]
        is_sharp = sharpness >= _SHARP_ENOUGH * max(one[0] for one in best.values())
        if is_sharp and min(changes, default=1) > _LEAST_CHANGE:
            views[number] = image
            seen.append(small)
    return views
