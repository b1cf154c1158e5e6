"""Reads and writes video files."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import cv2
import PIL.Image
from PIL.PngImagePlugin import PngInfo

from uq_perception.arrays import Image
from uq_perception.errors import UQError
from uq_perception.geometry.resampling import letterbox
from uq_perception.io.files import atomic_file
from uq_perception.io.images import check_pixel_count
from uq_perception.io.outputs import SIGNATURE, check_output, is_ours_or_free
from uq_perception.io.recordings.frame import DEFAULT_RATE, START_NS, Frame

# We say what is wrong with a video ourselves, in one line.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")

VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg")
# Each container's header for bytes that players pass over. They hold our signature.
_FREE_BOX = (8 + len(SIGNATURE)).to_bytes(4, "big") + b"free"
_PADDING = {
    ".mp4": _FREE_BOX,
    ".avi": b"JUNK" + len(SIGNATURE).to_bytes(4, "little"),
    ".mov": _FREE_BOX,
    ".mkv": bytes([0xEC, 0x80 | len(SIGNATURE)]),
}

logger = logging.getLogger(__name__)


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
        stated = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
        if count < stated - 1:  # some containers only estimate it
            logger.warning(
                "%s ends after %d of its %d frames; is it cut short?", path, count, stated
            )
    finally:
        capture.release()


class VideoWriter:
    """Takes its size from the first picture, and fits later ones into it."""

    def __init__(self, path: Path, rate: float = DEFAULT_RATE, inputs: Iterable[Path] = ()) -> None:
        if path.suffix.lower() not in _PADDING:
            raise UQError(f"{path}: a video's name must end in {', '.join(_PADDING)}")
        check_output(path, inputs=inputs)
        self._path, self._rate, self._count = path, rate, 0
        self._writer: cv2.VideoWriter | None = None
        self._unfinished = ExitStack()

    def write(self, image: Image) -> None:
        if self._writer is None:
            height, width = image.shape[:2]
            self._size = width + width % 2, height + height % 2
            codec = cv2.VideoWriter.fourcc(*"mp4v")
            target = atomic_file(self._path, ending=self._path.suffix.lower())
            self._scratch = self._unfinished.enter_context(target)
            self._writer = cv2.VideoWriter(str(self._scratch), codec, self._rate, self._size)
            if not self._writer.isOpened():
                raise UQError(f"cannot write a video to {self._path}; choose another place")
        self._writer.write(cv2.cvtColor(letterbox(image, *self._size)[0], cv2.COLOR_RGB2BGR))
        self._count += 1

    def close(self) -> None:
        """OpenCV reports no error in writing, so the file is read back first."""
        writer, self._writer = self._writer, None
        if writer is None:
            return
        with self._unfinished:
            writer.release()
            written = cv2.VideoCapture(str(self._scratch))
            count = written.get(cv2.CAP_PROP_FRAME_COUNT)
            written.release()
            if count < max(1, self._count - 1):
                raise UQError(f"could not write all of {self._path}; is the disk full?")
            with self._scratch.open("ab") as file:
                file.write(_PADDING[self._scratch.suffix] + SIGNATURE)


def write_poster(video: Path, image: Image) -> None:
    """A picture beside the video, unless one of the user's own has that name."""
    path, notes = video.parent.resolve() / f"{video.stem}.png", PngInfo()
    if not is_ours_or_free(path):
        logger.warning("%s is not ours, so the video gets no picture beside it", path)
        return
    notes.add_text("Software", SIGNATURE)
    with atomic_file(path) as scratch:
        PIL.Image.fromarray(image).save(scratch, "PNG", pnginfo=notes)
