"""Reads and writes video files."""

import os
from collections.abc import Iterator
from pathlib import Path

import cv2

from uq_perception.arrays import Image
from uq_perception.errors import UQError
from uq_perception.sources.frame import DEFAULT_RATE, START_NS, Frame
from uq_perception.vision.crop import letterbox
from uq_perception.vision.image_files import (
    check_pixel_count,
)

# We say what is wrong with a video ourselves, in one line.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")

VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg")


def video_frames(path: Path) -> Iterator[Frame]:
    capture = cv2.VideoCapture(str(path.resolve()))
    try:
        if capture.isOpened():
            sides = (capture.get(p) for p in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
            check_pixel_count(*map(int, sides))
        rate = capture.get(cv2.CAP_PROP_FPS)
        period_ns = round(1e9 / (rate if rate > 0 else DEFAULT_RATE))
        count = 0
        while (result := capture.read())[0]:
            pixels = cv2.cvtColor(result[1], cv2.COLOR_BGR2RGB)
            yield Frame(f"{path}#{count}", START_NS + count * period_ns, pixels)
            count += 1
        if not count:
            raise UQError(f"{path} cannot be read as a video; convert it to MP4")
    finally:
        capture.release()


class VideoWriter:
    """Takes its size from the first picture, and fits later ones into it."""

    def __init__(self, path: Path, rate: float = DEFAULT_RATE) -> None:
        if path.suffix.lower() not in VIDEO_SUFFIXES[:4]:
            raise UQError(f"{path}: a video's name must end in {', '.join(VIDEO_SUFFIXES[:4])}")
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path, self._rate = path, rate
        self._writer: cv2.VideoWriter | None = None

    def write(self, image: Image) -> None:
        if self._writer is None:
            height, width = image.shape[:2]
            self._size = width + width % 2, height + height % 2
            codec = cv2.VideoWriter.fourcc(*"mp4v")
            self._writer = cv2.VideoWriter(str(self._path), codec, self._rate, self._size)
            if not self._writer.isOpened():
                raise UQError(f"cannot write a video to {self._path}; choose another place")
        self._writer.write(cv2.cvtColor(letterbox(image, *self._size)[0], cv2.COLOR_RGB2BGR))

    def close(self) -> None:
        if self._writer:
            self._writer.release()
