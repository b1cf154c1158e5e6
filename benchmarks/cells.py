"""Cells in which every part is taught, end to end with the finder, before and after `--tune`."""

import argparse
import logging
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from lookalikes import spread

import uq_perception
from uq_perception.arrays import Array, Image
from uq_perception.evaluation.rate import Rate
from uq_perception.geometry.box import Box, match
from uq_perception.geometry.polygons import drawn
from uq_perception.io.datasets.dataset import Dataset, Sample
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.datasets.yolo import write_config
from uq_perception.io.datasets.yolo_labels import write_labels
from uq_perception.io.images import write_image
from uq_perception.perception.pipeline import Perception

# Photos a class, and whether the finder is tuned.
LESSONS = ((5, False), (5, True), (40, True))
_SOME_OVERLAP = 0.3


def write_lessons(folder: Path, rig: Dataset, photos: int) -> Path:
    """Each scene of a rig has one part."""
    for label, name in enumerate(rig.classes):
        own = [one for one in rig.splits["train"] if one.annotations[0].label == name]
        for number, scene in enumerate(spread(own, photos)):
            image, stem = scene.read(), f"train/{label}_{number}"
            write_image(folder / f"images/{stem}.png", image)
            boxes = [(label, scene.annotations[0].box(image))]
            write_labels(folder / f"labels/{stem}.txt", boxes, *image.shape[1::-1])
    write_config(folder, rig.classes, ["train"])
    return folder


def counted(model: Perception, scene: Sample) -> Counter[str]:
    image, labels = scene.read(), [one.label for one in scene.annotations]
    true, found = [one.box(image) for one in scene.annotations], model.predict(image)
    pairs, is_whole = (
        match([one.box for one in found], true),
        [not x.touches_edge(image) for x in true],
    )
    counts = Counter(parts=sum(is_whole), found=sum(is_whole[row] for row in pairs.values()))
    for row, one in enumerate(found):
        counts["spare"] += all(one.box.iou(box) < _SOME_OVERLAP for box in true)
        if not one.uncertain:
            is_right = row in pairs and labels[pairs[row]] == one.label
            counts.update(
                accepted=1, wrong=int(not is_right), covered=int(is_right and is_whole[pairs[row]])
            )
    return counts


def strangers(workbench: Dataset) -> Iterator[tuple[Image, Array]]:
    """The largest tool of every third scene, with its mask."""
    for scene in [one for split in workbench.splits.values() for one in split][::3]:
        image = scene.read()
        rims = [rim for one in scene.annotations if (rim := one.outline(image)) is not None]
        mask = max((drawn(rim, image.shape[:2]) for rim in rims), key=np.count_nonzero)
        window = Box(*cv2.boundingRect(mask)).slices
        yield image[window], mask[window]


def in_place_of_a_part(scene: Sample, tool: Image, mask: Array) -> tuple[Image, Box]:
    image = scene.read()
    part = scene.annotations[0].box(image)
    bare = cv2.inpaint(image, drawn(part.grown(1.1).corners, image.shape[:2]), 2, cv2.INPAINT_TELEA)
    box = Box.around(
        *part.centre, *np.multiply(mask.shape[::-1], max(part[2:]) / max(mask.shape))
    ).rounded()
    layer = cv2.resize(
        np.dstack([tool, 255 * mask]), (box.width, box.height), None, 0, 0, cv2.INTER_AREA
    )
    layer = cv2.warpAffine(layer, np.c_[np.eye(2), box[:2]], image.shape[1::-1])
    alpha = layer[..., 3:] / 255
    return np.uint8(alpha * layer[..., :3] + (1 - alpha) * bare), box


def measured(model: Perception, rig: Dataset, tools: Sequence[tuple[Image, Array]]) -> Counter[str]:
    counts = sum((counted(model, scene) for scene in rig.splits["test"]), Counter())
    for scene, tool in zip(spread(rig.splits["test"], len(tools)), tools, strict=False):
        image, box = in_place_of_a_part(scene, *tool)
        counts.update(foreign=1, taken=int(not model.predict(image, [box])[0].uncertain))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    logging.disable(logging.WARNING)
    tools = list(strangers(load_dataset(data / "workbench")))
    rows: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for rig in map(load_dataset, sorted((data / "cells").iterdir())):
        for photos, tune in LESSONS:
            with tempfile.TemporaryDirectory() as folder:
                lessons, out = (
                    write_lessons(Path(folder, "lessons"), rig, photos),
                    Path(folder, "b"),
                )
                uq_perception.teach(lessons, out=out, fresh=True, tune=tune, threads=1)
                for caution in ("normal", "lowest")[: 1 + tune]:
                    with closing(uq_perception.load(out, threads=1, caution=caution)) as model:
                        rows[f"{photos}{', tuned' * tune} | {caution}"] += measured(
                            model, rig, tools
                        )
    print(
        f"| Photos | Caution | Found | Spare | Coverage | Wrong | Foreign accepted |\n{'|---' * 7}|"
    )
    for name, x in rows.items():
        rates = (
            Rate(x["covered"], x["parts"]),
            Rate(x["wrong"], x["accepted"]),
            Rate(x["taken"], x["foreign"]),
        )
        print(f"| {name} | {x['found']} | {x['spare']} | {' | '.join(map(str, rates))} |")


if __name__ == "__main__":
    main()
