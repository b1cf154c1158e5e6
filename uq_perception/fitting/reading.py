"""From labelled images to examples, by the crop and the engine that the robot uses."""

import hashlib
import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from uq_perception.arrays import Array, Image
from uq_perception.engine.engine import Engine
from uq_perception.errors import FrameError, UQError
from uq_perception.fitting.cut_outs import ObjectNote, read_note
from uq_perception.geometry.box import Box, WholePicture
from uq_perception.geometry.tabletop import NO_TABLE, TableReading
from uq_perception.io.datasets.dataset import REFUSED, Sample, readable
from uq_perception.io.datasets.fingerprints import pixel_digest
from uq_perception.model.croppers.outline import outlines
from uq_perception.model.heads.feature_bank import unit
from uq_perception.model.likeness import cut_outs
from uq_perception.model.likeness.cues import described
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.store import Bundle
from uq_perception.perception.finders import LearnedFinder
from uq_perception.perception.quality import blur, glare_on_cut_out
from uq_perception.perception.settings import Settings

logger = logging.getLogger(__name__)

_GRAPHS = ("classifier", "outliner", "finder")
_CUT_OUTS_AT_ONCE = 16
_LEAST_PHOTO = 240  # pixels along its shorter side; a smaller picture is a crop
_SMALL = 0.55  # of the photo's width and height: less than the outliner finds by itself
_RIVAL = 0.6  # of the largest box's diagonal


def check_teachable(bundle: Bundle) -> None:
    if not bundle.manifest.is_teachable:
        raise UQError(
            "this bundle's classes are trained into its weights, so it cannot be taught; start "
            "from general with `--model general`, or from a bundle that `teach` wrote"
        )


class PhotoReader:
    def __init__(self, bundle: Bundle, settings: Settings, engine: Engine | None = None) -> None:
        check_teachable(bundle)
        manifest = bundle.manifest
        assert manifest.outliner
        self._manifest, self._settings, self._window = manifest, settings, manifest.outliner.size
        self.engine = engine or Engine(
            bundle, settings.backend, settings.precision, settings.threads, _GRAPHS
        )
        self.files: dict[int, str] = {}  # what it has read, by the examples' keys

    def read(
        self, samples: Sequence[Sample], are_scenes: bool, frame_width_mm: float | None = None
    ) -> list[Examples]:
        """For each image that can be read and has a label, its examples."""
        parts = []
        bar = tqdm(readable(samples), "photos", len(samples), leave=False, disable=None, delay=1)
        for sample, image in bar:
            try:
                if not are_scenes:
                    parts.append(self.of_photo(sample, image, frame_width_mm))
                elif sample.annotations:
                    parts.append(self._of_scene(sample, image, frame_width_mm))
            except FrameError as error:
                logger.warning("skipped %s", error)
        return parts

    def of_photo(
        self, sample: Sample, image: Image, frame_width_mm: float | None = None
    ) -> Examples:
        """A tight crop, a cut-out with its note, or a photo of one object on a table."""
        noted = read_note(sample.source) if isinstance(sample.source, Path) else None
        box = noted.box if noted else self._object_in(image, sample.name)
        note = noted or ObjectNote(box=box)
        if frame_width_mm and not noted:  # then the photo is a camera's whole frame
            height, width = image.shape[:2]
            note = ObjectNote(box=box, mm_per_pixel=frame_width_mm / width, camera=(width, height))
        label = sample.annotations[0].label if sample.annotations else REFUSED
        return self._examples(sample.name, image, [box], [note], [label])

    def features_of_crop(self, image: Image) -> Array:
        """The features of three views, among which two crops have a match however they lie."""
        per_view = self._manifest.passes_per_view
        shape = outlines(image, [WholePicture.of(image)], self.engine.outline, self._window)
        views = np.arange(self._manifest.passes).reshape(-1, per_view)
        crops = shape[0].cut(image, self._manifest.crop)[None]
        return np.asarray(self._features(crops, views[:-1].ravel())[0])

    def again(self, examples: Examples) -> Examples:
        """Another bundle's examples as this one's model sees them. Each needs its cut-out."""
        parts = []
        for start in range(0, len(examples), _CUT_OUTS_AT_ONCE):
            some = examples[np.arange(len(examples))[start : start + _CUT_OUTS_AT_ONCE]]
            pictures = map(cut_outs.unpacked, some.cut_out)
            crops = np.stack([shape.cut(image, self._manifest.crop) for image, shape in pictures])
            parts.append(replace(some, **self._cues(crops)))
        return Examples.joined(parts)

    def _of_scene(self, sample: Sample, image: Image, frame_width_mm: float | None) -> Examples:
        reading = sample.table_reading(image)
        boxes = [annotation.box(image) for annotation in sample.annotations]
        notes = [ObjectNote.in_frame(image, box, reading, frame_width_mm) for box in boxes]
        labels = [annotation.label for annotation in sample.annotations]
        return self._examples(sample.name, image, boxes, notes, labels, reading)

    def _object_in(self, image: Image, name: str) -> Box:
        """The whole picture, as with `--finder whole-frame`, unless the object is small in it."""
        whole = WholePicture.of(image)
        if min(whole[2:]) < _LEAST_PHOTO:
            return whole
        found = LearnedFinder(self.engine, self._settings)(image, NO_TABLE)
        if (
            not found
            or max(max(box.width / whole.width, box.height / whole.height) for box in found)
            > _SMALL
        ):
            return whole
        inside = [box for box in found if not box.is_cut_off(image)]
        largest, *others = sorted(inside, key=lambda box: -box.diagonal) or [whole]
        if others and others[0].diagonal > _RIVAL * largest.diagonal:
            logger.warning("%s may show several objects; the largest is taught", name)
        return largest

    def _examples(
        self,
        name: str,
        image: Image,
        boxes: Sequence[Box],
        notes: Sequence[ObjectNote],
        labels: Sequence[str],
        reading: TableReading = NO_TABLE,
    ) -> Examples:
        shapes = outlines(image, boxes, self.engine.outline, self._window)
        if not all(shape.is_found for shape in shapes):
            logger.warning("%s: no object stands out, so the whole box is taught", name)
        pairs = zip(notes, shapes, strict=True)
        notes = [note.with_sides(image, reading, shape.rim) for note, shape in pairs]
        photo, pixels = pixel_digest(image), np.array([shape.diagonal for shape in shapes])
        cameras = np.array([note.camera or (0, 0) for note in notes], np.int32)
        crops = np.stack([shape.cut(image, self._manifest.crop) for shape in shapes])
        keys = [_key(photo, box) for box in boxes]
        self.files |= dict.fromkeys(keys, name)
        return Examples(
            **self._cues(crops),
            cut_out=np.array([cut_outs.packed(crop) for crop in crops], object),
            label=np.array(labels),
            photo=np.full(len(boxes), photo, np.uint64),
            key=np.array(keys, np.uint64),
            millimetres=pixels * [note.mm_per_pixel or math.nan for note in notes],
            frame_widths=pixels / np.where(cameras[:, 0], cameras[:, 0], np.nan),
            camera=cameras,
            sides_mm=np.array([note.sides_mm or [math.nan] * 3 for note in notes]),
            spread=np.full(len(boxes), np.nan),
            is_odd=np.zeros(len(boxes), bool),
            glare=np.array([glare_on_cut_out(crop) for crop in crops]),
            blur=np.array(
                [blur(image, n.box, max(n.camera)) if n.camera else np.nan for n in notes]
            ),
        )

    def _cues(self, crops: Array) -> dict[str, Array]:
        features = self._features(crops, np.arange(self._manifest.passes))
        if not np.isfinite(features).all():
            raise UQError(
                "the engine gave no number for a photo; try `--backend cpu`, and run `doctor`"
            )
        cues = described(crops, features)
        return {name: views.astype(np.float16) for name, views in cues.items()}

    def _features(self, crops: Array, passes: Array) -> Array:
        """Of each view, the mean over its passes."""
        features = self.engine.classify(crops, passes)["features"]
        by_view = features.reshape(
            len(crops), -1, self._manifest.passes_per_view, features.shape[2]
        )
        return unit(by_view.mean(axis=2))


def _key(photo: int, box: Box) -> int:
    digest = hashlib.sha256(f"{photo} {[*map(int, box.rounded())]}".encode()).digest()
    return int.from_bytes(digest[:8], "little")
