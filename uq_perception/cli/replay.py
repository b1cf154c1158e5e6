from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

from uq_perception_msgs.msg import ClassifiedObjectArray, GraspDecisionArray

from uq_perception.cli import options as shared
from uq_perception.perception.annotate import annotate
from uq_perception.ros.harness.bag_writer import BagWriter
from uq_perception.ros.harness.player import Player
from uq_perception.ros.harness.processes import NodeProcess, isolate
from uq_perception.ros.messages import describe, detection_of
from uq_perception.ros.runtime import running
from uq_perception.sources.paths import open_frames
from uq_perception.sources.video import VideoWriter


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", type=Path)
    shared.add_topic(parser)
    shared.add_recording(parser)
    shared.add_settings(parser)
    shared.add_json(parser)


def run(options: Namespace) -> int:
    """The status is 1 if no frame at all could be used."""
    frames = open_frames(options.path, options.topic)
    parameters = shared.node_parameters(options, "stations") | {"reuse": False}
    isolate()
    reasons: Counter[str] = Counter()
    count = refused = 0
    with ExitStack() as stack:
        video = options.video and stack.enter_context(closing(VideoWriter(options.video)))
        bag = options.record and stack.enter_context(closing(BagWriter(options.record)))
        children = [
            stack.enter_context(closing(NodeProcess(name, {**values, "use_sim_time": True})))
            for name, values in (("perception", parameters), ("behaviour", {}))
        ]
        player = Player(stack.enter_context(running()), children)
        for frame in frames:
            result, decided = ClassifiedObjectArray(frame_error=frame.error), GraspDecisionArray()
            if not frame.error:
                image, result, decided = player.play(frame)
                topics = {"/image": image, "/objects": result, "/grasp_decisions": decided}
                for topic, message in topics.items() if bag else ():
                    bag.write(topic, message, frame.time_ns)
            if video and result.frame_ok:
                video.write(annotate(frame.decode(), list(map(detection_of, result.objects))))
            _print_frame(frame.source, result, decided, options.json)
            count, refused = count + 1, refused + (not result.frame_ok)
            reasons.update(decision.reason for decision in decided.decisions)
    if options.json:
        shared.print_json({"summary": {"frames": count, "refused": refused, "decisions": reasons}})
    else:
        tally = ", ".join(f"{n} {reason}" for reason, n in reasons.most_common()) or "none"
        print(f"{count} frames, {refused} refused. Objects: {tally}.")
    return 0 if count > refused else 1


def _print_frame(
    source: str, result: ClassifiedObjectArray, decided: GraspDecisionArray, as_json: bool
) -> None:
    if as_json:
        objects = [
            {**detection_of(d.object).as_dict(), "grasp": d.grasp, "reason": d.reason}
            for d in decided.decisions
        ]
        error = {} if result.frame_ok else {"error": result.frame_error}
        shared.print_json({"source": source, "objects": objects, **error})
    elif result.frame_ok:
        print(source, *(f"  {describe(d)}" for d in decided.decisions), sep="\n", flush=True)
    else:
        print(f"{source}: refused: {result.frame_error}", flush=True)
