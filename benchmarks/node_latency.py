"""The perception node over DDS: start-up, rate, latency and memory."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from camera import Camera, load_scenes, processor_seconds, resident_megabytes
from sensor_msgs.msg import Image
from uq_perception_msgs.msg import ClassifiedObjectArray

from uq_perception.io.recordings.pairing import stamp_ns
from uq_perception.ros.runtime import running, spin_until
from uq_perception.ros.tools.processes import NodeProcess, isolate

_WARM_UP = 4  # seconds


@contextmanager
def page(is_open: bool) -> Iterator[None]:
    """`ui`, and a viewer that asks for what a browser does. The browser would be on a laptop."""
    with tempfile.TemporaryDirectory() as lessons:
        command = [sys.executable, "-m", "uq_perception", "ui", "--port", "0", "--lessons", lessons]
        server = subprocess.Popen(["timeout", "600", *command], stdout=subprocess.PIPE, text=True)
        link, closed = server.stdout.readline().split()[1], threading.Event()
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open

        def view() -> None:
            while is_open and not closed.wait(0.2):
                if shot := json.load(fetch(f"{link}api/state"))["shot"]:
                    fetch(f"{link}api/shots/{shot['id']}").read()

        viewer = threading.Thread(target=view)
        viewer.start()
        try:
            yield
        finally:
            closed.set()
            viewer.join()
            server.terminate()
            server.wait(20)


class Figures(NamedTuple):
    start_up_s: float
    results_a_second: float
    frames_dropped: int
    p50_ms: float
    p95_ms: float
    processor_ms: float  # for each result
    megabytes: float


def measure(
    scenes: Sequence[Image], parameters: dict[str, object], seconds: float, ui: str | None = None
) -> Figures:
    isolate()
    os.environ["ROS_HOME"] = tempfile.mkdtemp()  # where no robot's lessons are noted
    latencies: dict[int, float] = {}  # by the image's stamp

    def hear(result: ClassifiedObjectArray) -> None:
        latencies[stamp_ns(result.header)] = (time.time_ns() - stamp_ns(result.header)) / 1e6

    with running() as executor, ExitStack() as stack:
        camera, start = Camera(scenes), time.monotonic()
        camera.create_subscription(ClassifiedObjectArray, "objects", hear, 10)
        executor.add_node(camera)
        node = stack.enter_context(closing(NodeProcess("perception", parameters)))
        spin_until(executor, lambda: latencies, 60, [node])
        start_up, pid = time.monotonic() - start, node.process.pid
        if ui:
            stack.enter_context(page(is_open=ui == "open"))
        spin_until(executor, lambda: False, _WARM_UP, [node])
        first, used = len(camera.stamps), processor_seconds(pid)
        spin_until(executor, lambda: False, seconds, [node])
        stamps, used = camera.stamps[first:], processor_seconds(pid) - used
        spin_until(executor, lambda: False, 1, [node])  # for the last results
        taken = [latencies[stamp] for stamp in stamps if stamp in latencies]
        return Figures(
            start_up,
            len(taken) / seconds,
            len(stamps) - len(taken),
            *np.percentile(taken, [50, 95]),
            1000 * used / len(taken),
            resident_megabytes(pid),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="stations")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--still", action="store_true", help="one scene, with sensor noise")
    parser.add_argument("--drift", type=float, default=0, help="of that scene, in pixels a frame")
    parser.add_argument("--page", choices=("closed", "open"), help="run `ui` beside the node")
    options = parser.parse_args()
    scenes = load_scenes(options.data / "stations/images/test", options.still, options.drift)
    parameters = {"model": options.model, "backend": options.backend, "threads": options.threads}
    for name, value in measure(scenes, parameters, options.seconds, options.page)._asdict().items():
        print(f"{name}: {value:.1f}")


if __name__ == "__main__":
    main()
