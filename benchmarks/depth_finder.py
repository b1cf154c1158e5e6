"""The depth finder on real Kinect frames of boxes and tins, none of which may be accepted."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import uq_perception
from uq_perception.arrays import Array, Image
from uq_perception.evaluation.rate import Rate
from uq_perception.geometry.box import match
from uq_perception.io.datasets.dataset import Sample
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.datasets.yolo_labels import depth_path
from uq_perception.io.depth_files import read_depth

INTRINSICS = (525, 525, 319.5, 239.5)


def kinect_frames(data: Path) -> Iterator[tuple[Sample, Image, Array]]:
    for sample in load_dataset(data / "rgbd").splits["test"]:
        yield sample, sample.read(), read_depth(depth_path(Path(sample.name)))


def measure(data: Path) -> dict[str, Rate]:
    model = uq_perception.load("stations", backend="cpu", finder="depth")
    detections, matched, labelled = [], 0, 0
    for sample, image, depth in kinect_frames(data):
        found = model.predict(image, depth=depth, camera=INTRINSICS)
        matched += len(
            match([one.box for one in found], [a.box(image) for a in sample.annotations])
        )
        detections, labelled = detections + found, labelled + len(sample.annotations)
    posed = sum(one.placement is not None and one.placement.size[2] > 0 for one in detections)
    return {
        "found": Rate(matched, labelled),
        "with a pose": Rate(posed, len(detections)),
        "accepted": Rate(sum(not one.uncertain for one in detections), len(detections)),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    for name, rate in measure(parser.parse_args().data).items():
        print(f"{name}: {rate}")
