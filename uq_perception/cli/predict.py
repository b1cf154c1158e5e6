import itertools
import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.errors import FrameError
from uq_perception.io.recordings.frame import Frame
from uq_perception.io.recordings.paths import open_frames
from uq_perception.perception.detection import Detection

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", metavar="PATH", type=Path, nargs="+", help="images, folders, videos or bags"
    )
    shared.add_topic(parser)
    shared.add_settings(parser)
    shared.add_json(parser)


def run(options: Namespace) -> int:
    """The status is 1 if no frame at all could be used."""
    sources = [open_frames(path, options.topic) for path in options.paths]
    perception = shared.load_perception(options)
    used, last_problem = 0, ""
    for frame in itertools.chain(*sources):
        try:
            image = frame.decode()
            reading = frame.table_reading(image, perception.settings.rig)
            if reading.problem and reading.problem != last_problem:
                logger.warning("%s: %s", frame.source, reading.problem)
            last_problem = reading.problem
            detections = perception.detect(image, reading)
        except FrameError as error:
            logger.warning("%s: %s", frame.source, error)
            if options.json:
                shared.print_json({"source": frame.source, "objects": [], "error": str(error)})
            continue
        used += 1
        _print_frame(frame, detections, options.json)
    perception.close()
    return 0 if used else 1


def _print_frame(frame: Frame, detections: list[Detection], as_json: bool) -> None:
    stamp = frame.time_ns / 1e9 if frame.message else None  # only a bag's frames have their own
    if as_json:
        objects = [found.as_dict() for found in detections]
        shared.print_json({"source": frame.source, "stamp": stamp, "objects": objects})
        return
    title = frame.source if stamp is None else f"{frame.source} at {stamp:.3f} s"
    print(title if detections else f"{title}: no objects")
    for found in detections:
        verdict = ", ".join(found.reasons) or "accepted"
        scores = f"confidence {found.confidence:.2f}  entropy {found.entropy:.2f}"
        print(
            f"  {verdict:21}{found.label:20}{scores * bool(found.passes_used):31}"
            f"box {[round(value) for value in found.box]}  {found.explanation}".rstrip()
        )
