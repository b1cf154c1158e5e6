from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from uq_perception.cli import options as shared
from uq_perception.io.recordings.paths import open_frames
from uq_perception.io.recordings.video import VideoWriter
from uq_perception.io.ros_images import decode_colour


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", type=Path, help="a bag, a video or a folder of images"
    )
    shared.add_topic(parser)
    parser.add_argument(
        "--target-frame",
        metavar="FRAME",
        default="",
        help="give poses in this frame, through the bag's /tf; --record adds /detections_3d",
    )
    shared.add_recording(parser)
    shared.add_settings(parser)
    shared.add_json(parser)


def run(options: Namespace) -> int:
    """The status is 1 if no frame at all could be used."""
    shared.use_default_middleware()
    from uq_perception.ros.runtime import running
    from uq_perception.ros.tools.bag_writer import BagWriter
    from uq_perception.ros.tools.player import ANNOTATED, DECISIONS, OBJECTS, Player
    from uq_perception.ros.tools.processes import NodeProcess, isolate

    frames = open_frames(options.path, options.topic, with_transforms=bool(options.target_frame))
    parameters = shared.node_parameters(options, "general")
    parameters |= {"reuse": False, "target_frame": options.target_frame}
    isolate()
    reasons: Counter[str] = Counter()
    count = refused = 0
    with ExitStack() as stack:
        video = options.video and VideoWriter(options.video, inputs=[options.path])
        if video:
            stack.callback(video.close)
        bag = options.record and stack.enter_context(closing(BagWriter(options.record)))
        children = [
            stack.enter_context(closing(NodeProcess(name, {**values, "use_sim_time": True})))
            for name, values in (("perception", parameters), ("behaviour", {}))
        ]
        with_poses = bool(bag and options.target_frame)
        player = Player(stack.enter_context(running()), children, bool(video), with_poses)
        for frame in frames:
            answers = {} if frame.error else player.play(frame)
            if picture := answers.pop(ANNOTATED, None):
                video.write(decode_colour(picture))
            for topic, message in answers.items() if bag else ():
                bag.write(topic, message, frame.time_ns)
            error = frame.error or answers[OBJECTS].frame_error
            decisions = [] if error else answers[DECISIONS].decisions
            _print_frame(frame.source, error, decisions, options.json)
            count, refused = count + 1, refused + bool(error)
            reasons.update(decision.reason for decision in decisions)
    if options.json:
        shared.print_json({"summary": {"frames": count, "refused": refused, "decisions": reasons}})
    else:
        tally = ", ".join(f"{n} {reason}" for reason, n in reasons.most_common()) or "none"
        print(f"{count} frames, {refused} refused. Objects: {tally}.")
    return 0 if count > refused else 1


def _print_frame(source: str, error: str, decisions: list[Any], as_json: bool) -> None:
    from uq_perception.ros.results import decision_as_dict, describe

    if as_json:
        objects = list(map(decision_as_dict, decisions))
        shared.print_json(
            {"source": source, "objects": objects, **({"error": error} if error else {})}
        )
    elif error:
        print(f"{source}: refused: {error}", flush=True)
    else:
        print(source, *(f"  {describe(d)}" for d in decisions), sep="\n", flush=True)
