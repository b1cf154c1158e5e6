import logging
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import cv2

from uq_perception.arrays import Image
from uq_perception.cli import options as shared
from uq_perception.data.dataset import DECOY
from uq_perception.data.yolo import read_class_names, write_config, write_labels
from uq_perception.errors import FrameError, UQError
from uq_perception.sources.frame import Frame
from uq_perception.sources.paths import open_frames
from uq_perception.vision.crop import resize
from uq_perception.vision.image_files import write_image

logger = logging.getLogger(__name__)

_THUMBNAIL = (64, 48)
_CHANGED_LEVELS, _CHANGED_SHARE = 20, 0.005


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", type=Path, nargs="?", help="a bag, video or folder; default: live"
    )
    parser.add_argument("--out", metavar="DIR", type=Path, required=True)
    parser.add_argument("--topic", help="the image topic (default for a live camera: image)")
    parser.add_argument(
        "--count", type=shared.at_least(1), default=100, help="stop after this many"
    )
    parser.add_argument(
        "--every", metavar="SECONDS", type=float, default=1.0, help="between frames (default: 1)"
    )
    shared.add_settings(parser)
    shared.add_json(parser)


def run(options: Namespace) -> None:
    frames = open_frames(options.path, options.topic) if options.path else _live(options.topic)
    perception = shared.load_perception(options)
    classes, config = (*perception.classes, DECOY), options.out / "data.yaml"
    if config.exists() and read_class_names(config)[: len(classes)] != classes:
        raise UQError(f"{config} lists other classes than the bundle; choose a new folder")
    saved, last_ns, last = 0, None, None
    with suppress(KeyboardInterrupt):
        for frame in frames:
            from_file = Path(frame.source).is_file()  # a photo was chosen by whoever took it
            if (
                last_ns is not None
                and not from_file
                and 0 <= frame.time_ns - last_ns < options.every * 1e9
            ):
                continue
            try:
                image = frame.decode()
                thumbnail = resize(image, *_THUMBNAIL)
                if last is not None and not _differs(thumbnail, last):
                    continue
                detections = perception.detect(image, frame.tabletop(image))
            except FrameError as error:
                logger.warning("%s: %s", frame.source, error)
                continue
            if not config.exists():
                write_config(options.out, classes, ["train"])
            name = f"train/{time.time_ns()}"
            boxes = [(classes.index(found.label), found.box) for found in detections]
            write_labels(options.out / f"labels/{name}.txt", boxes, *image.shape[1::-1])
            write_image(options.out / f"images/{name}.jpg", image)
            saved, last_ns, last = saved + 1, frame.time_ns, thumbnail
            logger.info("saved frame %d, with %d objects", saved, len(boxes))
            if saved == options.count:
                break
    if not saved:
        raise UQError("no frame was saved")
    if options.json:
        shared.print_json({"saved": saved, "dataset": str(options.out)})
    else:
        print(f"Saved {saved} frames in {options.out}. The labels are the model's: correct them.")


def _differs(first: Image, second: Image) -> bool:
    changed = cv2.absdiff(first, second).max(axis=2) > _CHANGED_LEVELS
    return bool(changed.mean() > _CHANGED_SHARE)


def _live(topic: str | None) -> Iterator[Frame]:
    from uq_perception.ros.probe import live_frames  # only a live camera needs ROS

    return live_frames(topic or "image")
