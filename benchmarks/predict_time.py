"""`predict` on the 640x480 test scenes, after warm-up. It uses only what every release has."""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import PIL.Image

import uq_perception


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("settings", type=json.loads, help="`load`'s arguments, as JSON")
    options = parser.parse_args()
    paths = sorted((options.data / "stations/images/test").iterdir())
    scenes = [np.array(PIL.Image.open(path).convert("RGB").resize((640, 480))) for path in paths]
    perception = uq_perception.load(backend="cpu", **options.settings)
    for scene in scenes[::4]:
        perception.predict(scene)
    start = np.array([time.process_time(), time.perf_counter()])
    for scene in scenes:
        perception.predict(scene)
    processor, wall = 1000 * ([time.process_time(), time.perf_counter()] - start) / len(scenes)
    print(json.dumps({"processor_ms": processor, "wall_ms": wall}))


if __name__ == "__main__":
    main()
