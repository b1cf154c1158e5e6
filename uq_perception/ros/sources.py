"""Frames from whatever a path holds: an image, a folder of them, a video or a bag."""

import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2

from uq_perception.arrays import Image
from uq_perception.errors import FrameError, UQError
from uq_perception.ros.bags import Bag, is_bag
from uq_perception.ros.frames import Frame
from uq_perception.vision.crop import letterbox
from uq_perception.vision.image_files import (
    IMAGE_SUFFIXES,
    check_pixel_count,
    list_images,
    read_image,
)

# We say what is wrong with a video ourselves, in one line.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")

VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg")
_START_NS = 10**9  # a stamp of zero means "unknown"
_FILES_PER_SECOND = 10


def open_frames(path: Path, topic: str | None = None) -> Iterator[Frame]:
    """Raises at once if there is nothing to read. A frame that is bad carries its error."""
    if not path.exists():
        raise UQError(f"{path} does not exist; give an image, a folder, a video or a bag")
    if is_bag(path):
        return Bag(path).frames(topic)
    if path.is_dir():
        images = list_images(path)
        if not images:
            raise UQError(f"{path} has no images in it ({', '.join(sorted(IMAGE_SUFFIXES))})")
        return _files(images)
    if path.suffix.lower() in VIDEO_SUFFIXES:
        frames = _video(path)
        return itertools.chain([next(frames)], frames)
    return iter([Frame(str(path), _START_NS, read_image(path))])


def _files(paths: Sequence[Path]) -> Iterator[Frame]:
    for index, path in enumerate(paths):
        frame = Frame(str(path), _START_NS + index * 10**9 // _FILES_PER_SECOND)
        try:
            frame.pixels = read_image(path)
        except FrameError as error:
            frame.error = str(error).removeprefix(f"{path}: ")
        yield frame


def _video(path: Path) -> Iterator[Frame]:
    capture = cv2.VideoCapture(str(path.resolve()))
    try:
        if capture.isOpened():
            sides = (capture.get(p) for p in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
            check_pixel_count(*map(int, sides))
        rate = capture.get(cv2.CAP_PROP_FPS)
        period_ns = round(1e9 / (rate if rate > 0 else _FILES_PER_SECOND))
        count = 0
        while (result := capture.read())[0]:
            pixels = cv2.cvtColor(result[1], cv2.COLOR_BGR2RGB)
            yield Frame(f"{path}#{count}", _START_NS + count * period_ns, pixels)
            count += 1
        if not count:
            raise UQError(f"{path} cannot be read as a video; convert it to MP4")
    finally:
        capture.release()


class VideoWriter:
    """Takes its size from the first picture, and fits later ones into it."""

    def __init__(self, path: Path, rate: float = _FILES_PER_SECOND) -> None:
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
