"""Frames from whatever a path holds: an image, a folder of them, a video or a bag."""

import itertools
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from uq_perception.errors import FrameError, UQError
from uq_perception.io.images import (
    IMAGE_SUFFIXES,
    list_images,
    read_image,
)
from uq_perception.io.recordings.bag_files import is_bag
from uq_perception.io.recordings.bags import Bag
from uq_perception.io.recordings.frame import DEFAULT_RATE, START_NS, Frame
from uq_perception.io.recordings.video import VIDEO_SUFFIXES, video_frames

logger = logging.getLogger(__name__)


def open_frames(
    path: Path, topic: str | None = None, with_transforms: bool = False
) -> Iterator[Frame]:
    """Raises at once if there is nothing to read. A frame that is bad carries its error."""
    if not path.exists():
        raise UQError(f"{path} does not exist; give an image, a folder, a video or a bag")
    if is_bag(path):
        return Bag(path).frames(topic, with_transforms)
    if with_transforms:
        raise UQError(f"{path} is not a bag, so it holds no /tf; give no frame")
    if topic:
        logger.warning("%s is not a bag, so --topic does not apply to it", path)
    if path.is_dir():
        images = list_images(path)
        if not images:
            raise UQError(f"{path} has no images in it ({', '.join(sorted(IMAGE_SUFFIXES))})")
        logger.info("%s is a folder of %d images", path, len(images))
        return file_frames(images)
    if path.suffix.lower() in VIDEO_SUFFIXES:
        frames = video_frames(path)
        return itertools.chain([next(frames)], frames)
    return iter([Frame(str(path), START_NS, read_image(path))])


def file_frames(paths: Sequence[Path]) -> Iterator[Frame]:
    for index, path in enumerate(paths):
        frame = Frame(str(path), START_NS + index * 10**9 // DEFAULT_RATE)
        try:
            frame.pixels = read_image(path)
        except FrameError as error:
            frame.error = str(error).removeprefix(f"{path}: ")
        yield frame
