"""From an image to flagged objects. The node, the commands and the Python API all run this."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.bundle.store import Bundle
from uq_perception.engine.engine import Engine
from uq_perception.errors import FrameError
from uq_perception.perception.detection import Detection
from uq_perception.perception.finders import Finder, LearnedFinder, make_finder
from uq_perception.perception.scorer import ObjectScorer, measure
from uq_perception.perception.settings import Settings
from uq_perception.perception.tracking import Track, Tracker
from uq_perception.uncertainty.drift import DriftMonitor
from uq_perception.uncertainty.scores import Scores, scaled
from uq_perception.vision.box import Box
from uq_perception.vision.crop import crop_all
from uq_perception.vision.image_files import as_rgb
from uq_perception.vision.tabletop import Tabletop

logger = logging.getLogger(__name__)

MAX_OBJECTS = 100


class Perception:
    def __init__(self, bundle: Bundle, settings: Settings, engine: Engine | None = None) -> None:
        self.bundle, self.settings = bundle, settings
        self.engine = engine or Engine(
            bundle, settings.backend, settings.precision, settings.threads
        )
        self.engine.load("classifier")
        self.scorer = ObjectScorer(self.engine, settings)
        self.stage_ms: dict[str, float] = {}  # of the last image
        self._warn_of_grey = bundle.manifest.colour

    @property
    def classes(self) -> tuple[str, ...]:
        return self.bundle.manifest.classes

    @cached_property
    def finder(self) -> Finder:
        return make_finder(self.settings.finder, self.engine)

    def predict(self, image: Image) -> list[Detection]:
        """Every object in a uint8 RGB (height x width x 3) or grey (height x width) image."""
        return self.detect(as_rgb(image))

    def classify(self, image: Image) -> Detection:
        """For an image that shows one object and little else."""
        image = as_rgb(image)
        return self._judged(image, [Box.of(image)], None, [], reuse=False)[0]

    def close(self) -> None:
        """Free the GPU's buffers."""
        self.engine.close()
        if isinstance(finder := self.__dict__.get("finder"), LearnedFinder):
            finder.engine.close()

    def detect(
        self,
        image: Image,
        table: Tabletop | None = None,
        tracker: Tracker | None = None,
        reuse: bool = False,
    ) -> list[Detection]:
        self.stage_ms = {}
        self._notice_grey(image)
        with self._stage("find"):
            boxes = self.finder(image, table)
        if len(boxes) > MAX_OBJECTS:
            raise FrameError(f"{len(boxes)} objects are over the limit of {MAX_OBJECTS} a frame")
        tracks = tracker.update(boxes) if tracker else []
        return self._judged(image, boxes, table, tracks, reuse) if boxes else []

    def _judged(
        self,
        image: Image,
        boxes: Sequence[Box],
        table: Tabletop | None,
        tracks: Sequence[Track],
        reuse: bool,
    ) -> list[Detection]:
        sizes = measure(boxes, image, self.bundle.manifest.size, table)
        if reuse and tracks:
            scores = self._scores_with_reuse(image, tracks, sizes)
        else:
            scores = self._scores(image, boxes, sizes)
        with self._stage("report"):
            labels = [self.classes[index] for index in scores.predicted]
            placements = [table.place(image, box) if table else None for box in boxes]
            misfits = [
                place is not None and not self.bundle.manifest.size.fits(label, place.size)
                for label, place in zip(labels, placements, strict=True)
            ]
            reasons = self.scorer.flag.reasons(
                replace(scores, wrong_size=scores.wrong_size | misfits)
            )
            scaled_entropy = scaled(scores.entropy, *self.scorer.thresholds.score_ranges["entropy"])
            return [
                Detection(
                    box=box,
                    label=labels[row],
                    confidence=float(scores.probabilities[row].max()),
                    entropy=float(scores.entropy[row]),
                    reasons=reasons[row],
                    probabilities=tuple(scores.probabilities[row].tolist()),
                    scaled_entropy=float(scaled_entropy[row]),
                    mutual_information=float(scores.mutual_information[row]),
                    variance=float(scores.variance[row]),
                    novelty=float(scores.novelty[row]),
                    aleatoric=float(scores.aleatoric[row]),
                    passes_used=int(scores.passes[row]),
                    id=tracks[row].id if tracks else 0,
                    placement=placements[row],
                )
                for row, box in enumerate(boxes)
            ]

    def _scores(self, image: Image, boxes: Sequence[Box], sizes: Array) -> Scores:
        with self._stage("crop"):
            crops = crop_all(image, boxes, self.bundle.manifest.crop)
        with self._stage("classify"):
            return self.scorer.scores(crops, sizes)

    def _scores_with_reuse(self, image: Image, tracks: Sequence[Track], sizes: Array) -> Scores:
        parts = [track.recall(image, size) for track, size in zip(tracks, sizes, strict=True)]
        changed = [row for row, part in enumerate(parts) if part is None]
        if changed:
            fresh = self._scores(image, [tracks[row].box for row in changed], sizes[changed])
            for index, row in enumerate(changed):
                parts[row] = part = fresh[np.array([index])]
                tracks[row].remember(image, sizes[row], part)
        return Scores.joined([part for part in parts if part is not None])

    def _notice_grey(self, image: Image) -> None:
        sample = image[::16, ::16]
        if self._warn_of_grey and (sample == sample[..., :1]).all() and np.ptp(sample):
            self._warn_of_grey = False
            logger.warning("the image has no colour, but the model was trained on colour images")

    @contextmanager
    def _stage(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.stage_ms[name] = (time.perf_counter() - start) * 1000


class Stream:
    """Perception of consecutive frames: adds ids, reuse of unchanged objects, and drift."""

    def __init__(self, perception: Perception) -> None:
        self.perception = perception
        self.tracker = Tracker()
        self.drift = DriftMonitor(perception.scorer.thresholds.familiar_novelty)
        self.newcomers: list[Detection] = []  # of the last frame: objects not seen before
        self._newest_id = 0

    def process(self, image: Image, table: Tabletop | None, reuse: bool) -> list[Detection]:
        detections = self.perception.detect(image, table, self.tracker, reuse)
        self.newcomers = [found for found in detections if found.id > self._newest_id]
        self._newest_id = max([self._newest_id, *(found.id for found in self.newcomers)])
        self.drift.observe(found.novelty for found in self.newcomers)
        return detections
