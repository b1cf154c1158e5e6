import itertools
import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from uq_perception.cli import options as shared
from uq_perception.errors import FrameError
from uq_perception.sources.paths import open_frames

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+")
    shared.add_topic(parser)
    shared.add_settings(parser)
    shared.add_json(parser)


def run(options: Namespace) -> int:
    """The status is 1 if no frame at all could be used."""
    sources = [open_frames(path, options.topic) for path in options.paths]
    perception = shared.load_perception(options)
    used = 0
    for frame in itertools.chain(*sources):
        try:
            image = frame.decode()
            detections = perception.detect(image, frame.tabletop(image))
        except FrameError as error:
            logger.warning("%s: %s", frame.source, error)
            if options.json:
                shared.print_json({"source": frame.source, "objects": [], "error": str(error)})
            continue
        used += 1
        if options.json:
            shared.print_json(
                {"source": frame.source, "objects": [d.as_dict() for d in detections]}
            )
            continue
        print(frame.source if detections else f"{frame.source}: no objects")
        for found in detections:
            verdict = ", ".join(found.reasons) or "accepted"
            print(
                f"  {verdict:21}{found.label:20}confidence {found.confidence:.2f}  "
                f"entropy {found.entropy:.2f}  box {[round(value) for value in found.box]}"
            )
    perception.close()
    return 0 if used else 1
