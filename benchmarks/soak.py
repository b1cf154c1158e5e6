"""Both nodes at 30 Hz under faults. Exits with 1 on a bad grasp, a crash, a stall or a leak.

The camera has depth, of a flat table at the calibrated scale. One kind of fault comes every few
seconds, and one frame in fifty is bad. A killed node starts afresh, which
would hide a leak, so kills are kept to the first and last fifth of the run.
"""

import argparse
import copy
import itertools
import random
import sys
import time
from collections import Counter, deque
from pathlib import Path

import numpy as np
from camera import Camera, load_scenes, resident_megabytes
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.executors import Executor
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from uq_perception_msgs.msg import GraspDecisionArray

from uq_perception.io.recordings.pairing import stamp_ns
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.ros.messages import image_message, time_message
from uq_perception.ros.runtime import running, spin_until
from uq_perception.ros.tools.processes import NodeProcess, isolate

FAULT_PERIOD = 5.0  # seconds
MAX_GROWTH = 0.05
DELIVERY_NS = 200_000_000  # a decision was made this long before we read it, at most
FOCAL, TABLE_MM = 640 * 400 / 380, 400
PARAMETERS = {
    "perception": {"use_sim_time": True, "model": "stations"},  # which keeps up with 30 Hz
    "behaviour": {"use_sim_time": True},
}


class FaultyCamera(Camera):
    """It also drives /clock, and checks every decision against that clock."""

    def __init__(self, scenes: list[Image]) -> None:
        super().__init__(scenes)
        self.offset_ns, self.is_on = 0, True
        self.counts: Counter[str] = Counter()
        self.last_grasp = time.monotonic()
        self._random = random.Random(0)
        self._ticks: deque[tuple[int, int]] = deque(maxlen=60)  # real and published time
        self.depth: str | None = "table"  # or zeros, or none at all
        self._depths = {
            name: image_message(Header(), np.full((120, 160), millimetres, np.uint16))
            for name, millimetres in (("table", TABLE_MM), ("zeros", 0))
        }
        self._without_depth: deque[int] = deque(maxlen=1000)  # stamps
        k = [FOCAL, 0.0, 319.5, 0.0, FOCAL, 239.5, 0.0, 0.0, 1.0]
        self._info = CameraInfo(width=640, height=480, k=k)
        self._depth_topic = self.create_publisher(Image, "depth", 2)
        self._info_topic = self.create_publisher(CameraInfo, "camera_info", 2)
        self._clock_topic = self.create_publisher(Clock, "/clock", 1)
        self.create_subscription(GraspDecisionArray, "grasp_decisions", self._check, 10)

    def shoot(self, scene: Image) -> None:
        now = time.time_ns() + self.offset_ns
        self._ticks.append((time.time_ns(), now))
        self._clock_topic.publish(Clock(clock=time_message(now)))
        scene.header.stamp = time_message(now)
        if self._random.random() < 0.02:
            self.counts["bad frames"] += 1
            scene = copy.deepcopy(scene)
            field, value = self._random.choice(
                [
                    ("encoding", "16UC1"),
                    ("encoding", "?"),
                    ("step", 7),
                    ("height", 10**6),
                    ("width", 0),
                ]
                + [
                    ("stamp", time_message(stamp))
                    for stamp in (0, now - 2 * 10**9, now + 2 * 10**9)
                ]
            )
            setattr(scene.header if field == "stamp" else scene, field, value)
        if self.depth != "table":
            self._without_depth.append(now)
        if self.is_on and self.depth:
            self._depths[self.depth].header.stamp = time_message(now)
            self._depth_topic.publish(self._depths[self.depth])
        if self.is_on:
            self._info_topic.publish(self._info)
            self.images.publish(scene)

    def _check(self, message: GraspDecisionArray) -> None:
        settings, stamp = BehaviourSettings(), stamp_ns(message.header)
        recent = [clock for real, clock in self._ticks if real >= self._ticks[-1][0] - DELIVERY_NS]
        fresh = any(
            -settings.max_future <= (now - stamp) / 1e9 <= settings.max_age for now in recent
        )
        for decision in (d for d in message.decisions if d.grasp):
            self.counts["grasps"] += 1
            self.counts["FLAGGED GRASPS"] += decision.object.uncertain
            self.counts["STALE GRASPS"] += not fresh
            is_nut = decision.object.label in ("M20", "M30")
            # A frame takes the depth of a neighbour that is stamped within 20 ms of it.
            is_blind = stamp in self._without_depth and not decision.object.has_pose
            self.counts["grasps without depth"] += is_blind
            self.counts["NUTS GRASPED WITHOUT DEPTH"] += is_nut and is_blind
            self.last_grasp = time.monotonic()


class Soak:
    def __init__(self, executor: Executor, camera: FaultyCamera) -> None:
        self.executor, self.camera = executor, camera
        self.children = {name: NodeProcess(name, PARAMETERS[name]) for name in PARAMETERS}
        self._lifecycle = camera.create_client(ChangeState, "uq_perception/change_state")

    def wait(self, seconds: float, until: object = None) -> bool:
        done = until if callable(until) else lambda: False
        return spin_until(self.executor, done, seconds, list(self.children.values()))

    def recover(self) -> None:
        since = time.monotonic()
        self.camera.counts["STALLS"] += not self.wait(
            30, lambda: self.camera.last_grasp > since + 0.5
        )

    def jump_back(self) -> None:
        self.camera.offset_ns -= 100 * 10**9

    def jump_ahead(self) -> None:
        self.camera.offset_ns += 130 * 10**9

    def drop_out(self) -> None:
        self.camera.is_on = False
        self.wait(2)
        self.camera.is_on = True

    def stop_depth(self) -> None:
        self._spoil_depth(None)

    def zero_depth(self) -> None:
        self._spoil_depth("zeros")

    def _spoil_depth(self, kind: str | None) -> None:
        self.camera.depth = kind
        self.wait(2)
        self.camera.depth = "table"

    def pause(self) -> None:
        self._transitions(Transition.TRANSITION_DEACTIVATE, Transition.TRANSITION_ACTIVATE)

    def reconfigure(self) -> None:
        names = ("DEACTIVATE", "CLEANUP", "CONFIGURE", "ACTIVATE")
        self._transitions(*(getattr(Transition, f"TRANSITION_{name}") for name in names))

    def kill_perception(self) -> None:
        self._kill("perception")

    def kill_behaviour(self) -> None:
        self._kill("behaviour")

    def _kill(self, name: str) -> None:
        self.children[name].process.kill()
        self.children[name].process.wait()
        self.children[name] = NodeProcess(name, PARAMETERS[name])

    def _transitions(self, *ids: int) -> None:
        for transition in ids:
            call = self._lifecycle.call_async(
                ChangeState.Request(transition=Transition(id=transition))
            )
            succeeded = self.wait(30, call.done) and call.result().success
            self.camera.counts["FAILED TRANSITIONS"] += not succeeded


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=float, default=20)
    options = parser.parse_args()
    isolate()
    memory: dict[str, list[float]] = {name: [] for name in PARAMETERS}
    with running() as executor:
        camera = FaultyCamera(load_scenes(options.data / "stations/images/test"))
        executor.add_node(camera)
        soak, start = Soak(executor, camera), time.monotonic()
        kills = (soak.kill_perception, soak.kill_behaviour)
        faults = (
            soak.jump_back,
            soak.drop_out,
            soak.stop_depth,
            soak.zero_depth,
            soak.pause,
            soak.jump_ahead,
            soak.reconfigure,
            *kills,
        )
        try:
            for fault in itertools.cycle(faults):
                progress = (time.monotonic() - start) / (60 * options.minutes)
                if progress > 1:
                    break
                if fault in kills and 0.2 < progress < 0.8:
                    continue
                soak.recover()
                soak.wait(FAULT_PERIOD)
                if 0.3 < progress < 0.8:  # after a warm-up
                    for name, child in soak.children.items():
                        memory[name].append(resident_megabytes(child.process.pid))
                camera.counts[fault.__name__] += 1
                fault()
            soak.recover()
        finally:
            for child in soak.children.values():
                child.close()
    print(*(f"{name}: {count}" for name, count in sorted(camera.counts.items())), sep="\n")
    failed = any(count for name, count in camera.counts.items() if name.isupper())
    for name, samples in memory.items():
        first, *_, last = (np.mean(part) for part in np.array_split(samples, 5))
        print(f"{name}: {first:.0f} MB, then {last:.0f} MB ({last / first - 1:+.1%})")
        failed |= not last / first - 1 < MAX_GROWTH
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
