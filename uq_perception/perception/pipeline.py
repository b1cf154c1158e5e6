"""From an image to flagged objects. The node, the commands and the Python API all run this."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.engine.engine import Engine
from uq_perception.flag.measures import Measures
from uq_perception.flag.scores import Scores, scaled
from uq_perception.geometry.agreement import NO_TABLE, TableReading, about_sizes
from uq_perception.geometry.box import Box, WholePicture
from uq_perception.io.images import as_rgb
from uq_perception.model.likeness.backdrops import about_cast
from uq_perception.model.store import Bundle
from uq_perception.perception.certificate import doubts_about_setup
from uq_perception.perception.crowds import check_count
from uq_perception.perception.detection import Detection
from uq_perception.perception.finders import Finder, LearnedFinder, make_finder
from uq_perception.perception.inputs import given_boxes, given_reading
from uq_perception.perception.measuring import Look, look, measure
from uq_perception.perception.placing import placed
from uq_perception.perception.scorer import ObjectScorer
from uq_perception.perception.settings import Settings

logger = logging.getLogger(__name__)


class Perception:
    def __init__(self, bundle: Bundle, settings: Settings, engine: Engine | None = None) -> None:
        self.bundle, self.settings = bundle, settings
        finder = bundle.manifest.finder
        needs = ["classifier"]
        needs += ["finder"] * (settings.finder in ("learned", "external"))
        needs += ["outliner"] * (
            settings.finder != "learned" or not finder or finder.maps != "regions"
        )
        self.engine = engine or Engine(
            bundle, settings.backend, settings.precision, settings.threads, needs
        )
        self.scorer = ObjectScorer(self.engine, settings)
        self.stage_ms: dict[str, float] = {}  # of the last image
        self.suspect = ""  # likewise: why its sizes may all be wrong
        self.colour_cast = ""  # and why its colours may be
        self.certificate_doubts = doubts_about_setup(
            bundle.manifest, settings, self.engine.precision
        )
        if settings.rule == "risk-bound" and self.certificate_doubts:
            logger.warning("the risk bound is uncertified: %s", "; ".join(self.certificate_doubts))
        self._warn_of_grey = bundle.manifest.colour

    @property
    def classes(self) -> tuple[str, ...]:
        return self.bundle.manifest.classes

    @cached_property
    def finder(self) -> Finder:
        return make_finder(self.settings, self.engine)

    def predict(
        self,
        image: Image,
        boxes: Sequence[Sequence[float]] | None = None,
        depth: Array | None = None,
        camera: Any = None,
    ) -> list[Detection]:
        """Every object in a uint8 RGB (height x width x 3) or grey (height x width) image.

        `boxes` (x, y, width, height in pixels) take the finder's place, and each gets one result.
        `depth` is aligned with the image: integers in millimetres, or floats in metres. It needs
        `camera`, and so does `table_plane`: the 3 x 3 intrinsic matrix, (fx, fy, cx, cy), or a
        CameraInfo message. The setting `lens` can take its place.
        """
        image = as_rgb(image)
        given = None if boxes is None else given_boxes(boxes, image)
        reading = given_reading(image, depth, camera, self.settings.rig)
        return [replace(one, table=reading.table) for one in self.detect(image, reading, given)]

    def classify(self, image: Image) -> Detection:
        """For an image that shows one object and little else."""
        image = as_rgb(image)
        return self.assess(image, [WholePicture.of(image)], NO_TABLE)[0]

    def with_bundle(self, bundle: Bundle, **changes: object) -> "Perception":
        """Another bundle or other settings, ready to run. Graphs that are alike load once."""
        settings = self.settings.model_copy(update=changes)
        return Perception(bundle, settings, self.engine.serving(bundle)).ready()

    def ready(self) -> "Perception":
        """With its finder loaded, so that the first frame is not slow."""
        self.finder  # noqa: B018
        return self

    def close(self) -> None:
        """Free the GPU's buffers."""
        self.engine.close()
        if isinstance(finder := self.__dict__.get("finder"), LearnedFinder):
            finder.engine.close()

    def detect(
        self, image: Image, reading: TableReading = NO_TABLE, boxes: Sequence[Box] | None = None
    ) -> list[Detection]:
        found = self.assess(image, self.find(image, reading, boxes), reading)
        return with_given_boxes(found, boxes)

    def find(
        self, image: Image, reading: TableReading, given: Sequence[Box] | None = None
    ) -> Sequence[Box]:
        self.stage_ms = {}
        self._notice_grey(image)
        with self._stage("find"):
            if given is None:
                boxes = self.finder(image, reading)
            elif given and self.bundle.manifest.finder:
                boxes = LearnedFinder(self.engine, self.settings).refined(image, given, reading)
            else:
                boxes = list(given)
        check_count(len(boxes))
        return boxes

    def look(self, image: Image, boxes: Sequence[Box]) -> list[Look]:
        return look(image, boxes, self.bundle.manifest, self.engine.outline)

    def assess(
        self,
        image: Image,
        boxes: Sequence[Box],
        reading: TableReading,
        score: Callable[[Array, Array, Measures], Scores] | None = None,
        looks: Sequence[Look] = (),
    ) -> list[Detection]:
        """From boxes to flagged objects. What is refused whatever it may be gets no passes.

        A stream gives `looks` from its memory, and a `score` that is told the rows of the others.
        """
        if not boxes:
            return []
        with self._stage("crop"):
            looks = looks or self.look(image, boxes)
            measured = measure(
                image, boxes, reading, self.bundle.manifest, looks, self.settings.region
            )
        with self._stage("classify"):
            refusals = self.scorer.flag.refusals_unseen(measured.measures)
            rows = np.flatnonzero([not refusal for refusal in refusals])
            scorer = score or (lambda _, *evidence: self.scorer.scores(*evidence))
            scores = (
                scorer(rows, measured.crops[rows], measured.measures[rows]) if len(rows) else None
            )
        with self._stage("report"):
            found = [
                Detection.unscored(box, one.rim, place, footprint, refusal, len(self.classes))
                for box, one, place, footprint, refusal in zip(
                    boxes, looks, measured.placements, measured.footprints, refusals, strict=True
                )
            ]
            if scores:
                self._check_sizes(scores, reading)
                self._check_colours(image, boxes, scores)
                self._add_scores(found, rows.tolist(), scores)
            # Where depth has dropped out, a part may lie on any level.
            if self.suspect or (reading.expects_depth and not reading.has_depth):
                found = [replace(one, placement=None) for one in found]
            return placed(found, reading.table, self.bundle.manifest.size.heights_mm)

    def _add_scores(self, found: list[Detection], rows: list[int], scores: Scores) -> None:
        scaled_entropy = scaled(scores.entropy, *self.scorer.thresholds.score_ranges["entropy"])
        for at, (row, verdict) in enumerate(
            zip(rows, self.scorer.flag.verdicts(scores), strict=True)
        ):
            found[row] = replace(
                found[row],
                label=self.classes[scores.probabilities[at].argmax()],
                confidence=float(scores.probabilities[at].max()),
                entropy=float(scores.entropy[at]),
                reasons=verdict.reasons,
                probabilities=tuple(scores.probabilities[at].tolist()),
                scaled_entropy=float(scaled_entropy[at]),
                mutual_information=float(scores.mutual_information[at]),
                variance=float(scores.variance[at]),
                novelty=float(scores.novelty[at]),
                aleatoric=float(scores.aleatoric[at]),
                passes_used=int(scores.passes[at]),
                failed_tests=verdict.failed,
            )

    def _check_sizes(self, scores: Scores, reading: TableReading) -> None:
        looks_known = scores.novelty <= self.scorer.thresholds.novelty
        suspect = about_sizes(scores.size_error[looks_known]) if reading.table else ""
        if suspect and not self.suspect:
            logger.warning("%s", suspect)
        self.suspect = suspect

    def _check_colours(self, image: Image, boxes: Sequence[Box], scores: Scores) -> None:
        """Only where nothing looks known, since another table alone does no harm."""
        is_all_novel = (scores.novelty > self.scorer.thresholds.novelty).all()
        usual = self.bundle.manifest.conditions.table_colour
        cast = about_cast(image, boxes, usual) if usual and is_all_novel else ""
        if cast and not self.colour_cast:
            logger.warning("%s", cast)
        self.colour_cast = cast

    def _notice_grey(self, image: Image) -> None:
        sample = image[::32, ::32]
        if self._warn_of_grey and (sample == sample[..., :1]).all() and np.ptp(sample):
            self._warn_of_grey = False
            logger.warning("the image has no colour, but the model was trained on colour images")

    @contextmanager
    def _stage(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.stage_ms[name] = (time.perf_counter() - start) * 1000


def with_given_boxes(found: list[Detection], given: Sequence[Box] | None) -> list[Detection]:
    """A caller gets its own boxes back, whatever was measured."""
    if given is None:
        return found
    return [replace(one, box=box) for one, box in zip(found, given, strict=True)]
