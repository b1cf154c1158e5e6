"""The perception node over DDS: start-up, rate, latency and memory."""

import argparse
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from camera import Camera, load_scenes, resident_megabytes
from uq_perception_msgs.msg import ClassifiedObjectArray

from uq_perception.ros.harness.processes import NodeProcess, isolate
from uq_perception.ros.runtime import running, spin_until
from uq_perception.sources.pairing import stamp_ns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="stations")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    isolate()
    results: list[tuple[float, int]] = []

    def hear(result: ClassifiedObjectArray) -> None:
        results.append(((time.time_ns() - stamp_ns(result.header)) / 1e6, len(result.objects)))

    with running() as executor:
        camera = Camera(load_scenes(options.data / "stations/images/test"))
        camera.create_subscription(ClassifiedObjectArray, "objects", hear, 10)
        executor.add_node(camera)
        start, parameters = time.monotonic(), {"model": options.model, "backend": options.backend}
        with closing(NodeProcess("perception", {**parameters, "reuse": False})) as node:
            spin_until(executor, lambda: results, 60, [node])
            print(f"first result after {time.monotonic() - start:.1f} s")
            spin_until(executor, lambda: False, 3, [node])
            results.clear()
            spin_until(executor, lambda: False, options.seconds, [node])
            latencies, objects = np.array(results).T
            print(f"{len(results) / options.seconds:.1f} a second, of {objects.mean():.1f} objects")
            print(
                "latency p50 {:.0f} ms, p95 {:.0f} ms".format(*np.percentile(latencies, [50, 95]))
            )
            print(f"{resident_megabytes(node.process.pid):.0f} MB resident")


if __name__ == "__main__":
    main()
