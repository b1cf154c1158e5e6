"""What a finder makes of labelled images: the input to calibration and to evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from uq_perception.arrays import Array
from uq_perception.bundle.manifest import Manifest
from uq_perception.data.dataset import Sample, readable
from uq_perception.perception.finders import Finder
from uq_perception.perception.scorer import measure
from uq_perception.vision.box import Box, match
from uq_perception.vision.crop import crop_all

NO_OBJECT = -1  # the box matches no labelled object
FOREIGN = -2  # it matches one whose class the bundle does not know


@dataclass(frozen=True)
class Observations:
    """One row for each box found."""

    crops: Array
    sizes: Array
    truth: Array  # a class's index, NO_OBJECT or FOREIGN
    sources: list[str]
    images: int
    labelled: int  # objects of known classes, found or not
    boxes: Sequence[Box] = ()

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def known(self) -> Array:
        return np.asarray(self.truth >= 0)


def observe(samples: Sequence[Sample], manifest: Manifest, finder: Finder | None) -> Observations:
    """With no finder the labelled boxes are used, or the whole image where there are none."""
    index_of = {name: index for index, name in enumerate(manifest.classes)}
    side = manifest.crop.size
    crops, sizes = [np.empty((0, side, side, 3), np.uint8)], [np.empty((0, 2))]
    truth, sources, all_boxes = [], [], []
    images = labelled = 0
    for sample, image in readable(samples):
        wanted = [annotation.box(image) for annotation in sample.annotations]
        labels = [index_of.get(annotation.label, FOREIGN) for annotation in sample.annotations]
        boxes = finder(image, None) if finder else wanted or [Box.of(image)]
        pairs = match(boxes, wanted)
        crops.append(crop_all(image, boxes, manifest.crop))
        sizes.append(measure(boxes, image, manifest.size))
        truth += [labels[pairs[row]] if row in pairs else NO_OBJECT for row in range(len(boxes))]
        all_boxes += boxes
        sources += [sample.name] * len(boxes)
        images, labelled = images + 1, labelled + sum(label >= 0 for label in labels)
    return Observations(
        np.concatenate(crops),
        np.concatenate(sizes),
        np.array(truth, int),
        sources,
        images,
        labelled,
        all_boxes,
    )
