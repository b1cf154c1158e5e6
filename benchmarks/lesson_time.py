"""How long a running node takes to use one further lesson, on a bundle of 100 examples."""

import argparse
import os
import tempfile
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
from camera import Camera, load_scenes
from uq_perception_msgs.msg import ClassifiedObjectArray

from uq_perception.fitting.lessons.adding import add
from uq_perception.fitting.lessons.learner import Learner
from uq_perception.fitting.lessons.offers import of_scenes
from uq_perception.fitting.lessons.store import Lessons
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.perception.settings import Settings
from uq_perception.ros.runtime import running, spin_until
from uq_perception.ros.tools.processes import NodeProcess, isolate

_EXAMPLES, _LESSONS = 100, 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    stations = parser.parse_args().data / "stations"
    isolate()
    with tempfile.TemporaryDirectory() as folder, running() as executor:
        os.environ["ROS_HOME"], lessons = folder, Path(folder, "lessons")
        learner = Learner("general", Lessons(lessons), Settings())  # as the page has one
        scenes = load_dataset(stations).splits["val"]
        offers = of_scenes(scenes, learner.reader_for(learner.unchanged), Path(folder), None)
        add(learner, list(islice(offers, _EXAMPLES)), learner.unchanged.manifest.classes)
        learner.learn()
        camera, models, waits = Camera(load_scenes(stations / "images/test", still=True)), [], []
        camera.create_subscription(
            ClassifiedObjectArray, "objects", lambda x: models.append(x.model_id), 1
        )
        executor.add_node(camera)
        with closing(NodeProcess("perception", {"lessons": str(lessons)})) as node:
            spin_until(executor, lambda: models, 60, [node])
            for offer in islice(offers, _LESSONS):
                spin_until(executor, lambda: False, 1.3, [node])
                start = time.monotonic()
                add(learner, [offer])
                wanted = learner.learn().bundle.model_id
                assert spin_until(executor, lambda: models[-1] == wanted, 30, [node])  # noqa: B023
                waits.append(time.monotonic() - start)
    print(
        f"In use after {np.median(waits):.1f} s, and at most {max(waits):.1f} s, of {len(waits)}."
    )


if __name__ == "__main__":
    main()
