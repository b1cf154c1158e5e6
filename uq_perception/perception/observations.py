"""What a finder makes of labelled images: the input to calibration and to evaluation."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError
from uq_perception.flag.measures import Measures
from uq_perception.flag.size import camera_name
from uq_perception.geometry.box import Box, WholePicture, match
from uq_perception.geometry.resampling import thumbnail
from uq_perception.io.datasets.dataset import Sample, readable
from uq_perception.model.croppers.outline import Outliner
from uq_perception.model.manifest import Manifest
from uq_perception.perception.crowds import check_count
from uq_perception.perception.finders import Finder
from uq_perception.perception.measuring import look, measure

logger = logging.getLogger(__name__)

NO_OBJECT = -1  # the box matches no labelled object
FOREIGN = -2  # it matches one whose class the bundle does not know


class Missed(NamedTuple):
    """A labelled object of a known class that got no box."""

    file: str
    box: Box
    label: str
    picture: Image


@dataclass(frozen=True)
class Observations:
    """One row for each box found."""

    crops: Array
    measures: Measures
    truth: Array  # a class's index, NO_OBJECT or FOREIGN
    sources: list[str]
    images: int
    labels: Array  # the class of each labelled object of a known class, found or not
    boxes: Sequence[Box] = ()
    cameras: Sequence[str] = ()  # of each image, by its resolution
    with_depth: int = 0  # images
    missed: Sequence[Missed] = ()

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def labelled(self) -> int:
        return len(self.labels)

    @property
    def known(self) -> Array:
        return np.asarray(self.truth >= 0)


def observe(
    samples: Sequence[Sample],
    manifest: Manifest,
    finder: Finder | None,
    outliner: Outliner | None = None,
    region: tuple[float, ...] = (),
) -> Observations:
    """With no finder the labelled boxes are used, or the whole image where there are none."""
    index_of = {name: index for index, name in enumerate(manifest.classes)}
    crops, measures = [np.empty((0, *manifest.crop.shape, 3), np.uint8)], [Measures.unknown(0)]
    truth, sources, all_boxes, all_labels, cameras, with_depth = [], [], [], [], [], 0
    missed: list[Missed] = []
    for frame, (sample, image) in enumerate(readable(samples)):
        wanted = [annotation.box(image) for annotation in sample.annotations]
        labels = [index_of.get(annotation.label, FOREIGN) for annotation in sample.annotations]
        reading = sample.table_reading(image)
        try:
            boxes = finder(image, reading) if finder else wanted or [WholePicture.of(image)]
            check_count(len(boxes))
        except FrameError as error:  # as the node would refuse it: its objects are not covered
            logger.warning("%s: %s", sample.name, error)
            boxes = []
        is_one_object = len(boxes) == len(wanted) == 1 and isinstance(wanted[0], WholePicture)
        pairs = {0: 0} if is_one_object else match(boxes, wanted)
        missed += [
            Missed(sample.name, box, manifest.classes[label], thumbnail(image, box))
            for row, (box, label) in enumerate(zip(wanted, labels, strict=True))
            if label >= 0 and row not in pairs.values()
        ]
        measured = measure(
            image, boxes, reading, manifest, look(image, boxes, manifest, outliner), region, frame
        )
        crops.append(measured.crops)
        measures.append(measured.measures)
        truth += [labels[pairs[row]] if row in pairs else NO_OBJECT for row in range(len(boxes))]
        sources += [sample.name] * len(boxes)
        all_boxes += boxes
        all_labels += [label for label in labels if label >= 0]
        cameras.append(camera_name(*image.shape[1::-1]))
        with_depth += reading.has_depth
    return Observations(
        np.concatenate(crops),
        Measures.joined(measures),
        np.array(truth, int),
        sources,
        len(cameras),
        np.array(all_labels, int),
        all_boxes,
        cameras,
        with_depth,
        missed,
    )
