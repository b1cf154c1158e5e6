"""The perception node over DDS: start-up, rate, latency and memory."""

import argparse
import json
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
from camera import Camera, load_scenes, processor_seconds, resident_megabytes
from uq_perception_msgs.msg import ClassifiedObjectArray

from uq_perception.ros.harness.processes import NodeProcess, isolate
from uq_perception.ros.runtime import running, spin_until
from uq_perception.sources.pairing import stamp_ns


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="stations")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--still", action="store_true", help="one scene, with sensor noise")
    parser.add_argument("--page", choices=("closed", "open"), help="run `ui` beside the node")
    options = parser.parse_args()
    isolate()
    results: list[tuple[float, int]] = []

    def hear(result: ClassifiedObjectArray) -> None:
        results.append(((time.time_ns() - stamp_ns(result.header)) / 1e6, len(result.objects)))

    with running() as executor:
        camera = Camera(load_scenes(options.data / "stations/images/test", options.still))
        camera.create_subscription(ClassifiedObjectArray, "objects", hear, 10)
        executor.add_node(camera)
        start, parameters = time.monotonic(), {"model": options.model, "backend": options.backend}
        with ExitStack() as stack:
            node = NodeProcess("perception", {**parameters, "reuse": options.still})
            stack.enter_context(closing(node))
            spin_until(executor, lambda: results, 60, [node])
            print(f"first result after {time.monotonic() - start:.1f} s")
            if options.page:
                stack.enter_context(page(is_open=options.page == "open"))
            spin_until(executor, lambda: False, 5, [node])
            results.clear()
            used = processor_seconds(node.process.pid)
            spin_until(executor, lambda: False, options.seconds, [node])
            used = processor_seconds(node.process.pid) - used
            print(f"{1000 * used / len(results):.1f} ms of processor time a result")
            latencies, objects = np.array(results).T
            print(f"{len(results) / options.seconds:.1f} a second, of {objects.mean():.1f} objects")
            print(
                "latency p50 {:.0f} ms, p95 {:.0f} ms".format(*np.percentile(latencies, [50, 95]))
            )
            print(f"{resident_megabytes(node.process.pid):.0f} MB resident")


if __name__ == "__main__":
    main()
