"""From labelled images to examples, by the crop and the engine that the robot uses."""

import hashlib
import io
import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from uq_perception.arrays import Array, Image
from uq_perception.engine.engine import Engine
from uq_perception.errors import FrameError, UQError
from uq_perception.geometry.box import Box, WholePicture
from uq_perception.io.datasets.dataset import REFUSED, Sample, readable
from uq_perception.io.datasets.fingerprints import pixel_digest
from uq_perception.io.images import decode_image
from uq_perception.model.croppers.outline import Outline, Outlined, outlines
from uq_perception.model.heads.feature_bank import unit
from uq_perception.model.likeness import cut_outs
from uq_perception.model.likeness.backdrops import backdrop_of
from uq_perception.model.likeness.cues import described
from uq_perception.model.likeness.examples import Examples, as_stored
from uq_perception.model.store import Bundle
from uq_perception.perception.detection import simplified_outline
from uq_perception.perception.finders import LearnedFinder, objects_in_photo
from uq_perception.perception.object_notes import ObjectNote, read_note
from uq_perception.perception.quality import blur, glare_on_cut_out
from uq_perception.perception.settings import Settings

logger = logging.getLogger(__name__)

_GRAPHS = ("classifier",)
_CUT_OUTS_AT_ONCE = 16
_RIVAL = 0.6  # of the largest box's diagonal


def check_teachable(bundle: Bundle) -> None:
    if not bundle.manifest.is_teachable:
        raise UQError(
            "this bundle's classes are trained into its weights, so it cannot be taught; start "
            "from general with `--model general`, or from a bundle that `teach` wrote"
        )


class Shown(NamedTuple):
    """One object of a lesson."""

    label: str
    box: Box  # as it was given, which makes its key
    outline: Outline
    note: ObjectNote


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
                if objects := self.objects_of(sample, image, are_scenes, frame_width_mm):
                    parts.append(self._examples(sample.name, image, objects))
            except FrameError as error:
                logger.warning("skipped %s", error)
        return parts

    def of_photo(self, sample: Sample, image: Image) -> Examples:
        return self._examples(sample.name, image, self.objects_of(sample, image, is_scene=False))

    def of_picture(self, content: bytes, label: str) -> Examples:
        """A PNG file that has no name yet."""
        image = decode_image(content)
        shown = self._shown_in_photo("a photo", image, read_note(io.BytesIO(content)), label)
        return self._examples("a photo", image, [shown])

    def objects_of(
        self, sample: Sample, image: Image, is_scene: bool, frame_width_mm: float | None = None
    ) -> list[Shown]:
        """A photo is a tight crop, a cut-out with its note, or one object on a table."""
        if is_scene:
            return self._shown_in_scene(sample, image, frame_width_mm)
        noted = read_note(sample.source) if isinstance(sample.source, Path) else None
        label = sample.annotations[0].label if sample.annotations else REFUSED
        return [self._shown_in_photo(sample.name, image, noted, label, frame_width_mm)]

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

    def _shown_in_scene(
        self, sample: Sample, image: Image, frame_width_mm: float | None
    ) -> list[Shown]:
        """By the label's own outline; or else by the finder's, which is how the robot sees it."""
        reading, labels = sample.table_reading(image), sample.annotations
        given = [
            one.box(image)
            if (rim := one.outline(image)) is None
            else Outlined.by(Outline.around(rim), image)
            for one in labels
        ]
        has_outlines = self._manifest.finder and self._manifest.finder.maps == "regions"
        is_used = has_outlines and self._settings.finder != "depth"
        finder = LearnedFinder(self.engine, self._settings) if is_used else None
        boxes = finder.refined(image, given, reading) if finder else given
        return [
            Shown(
                label.label,
                label.box(image),
                shape,
                ObjectNote.in_frame(image, box, shape.rim, reading, frame_width_mm),
            )
            for label, box, shape in zip(
                labels, boxes, self._outlines(sample.name, image, boxes), strict=True
            )
        ]

    def _shown_in_photo(
        self,
        name: str,
        image: Image,
        noted: ObjectNote | None,
        label: str,
        frame_width_mm: float | None = None,
    ) -> Shown:
        box = noted.object_in(image) if noted else self._object_in(image, name)
        (shape,), (height, width) = self._outlines(name, image, [box]), image.shape[:2]
        note = noted or ObjectNote(box=Box(*box), outline=simplified_outline(box, shape.rim, 0.2))
        if frame_width_mm and not noted:  # then the photo is a camera's whole frame
            scale = {"mm_per_pixel": frame_width_mm / width, "camera": (width, height)}
            note = note.model_copy(update=scale)
        return Shown(label, noted.box if noted else Box.of(image), shape, note)

    def _outlines(self, name: str, image: Image, boxes: Sequence[Box]) -> list[Outline]:
        shapes = outlines(image, boxes, self.engine.outline, self._window)
        if not all(shape.is_found for shape in shapes):
            logger.warning("%s: no object stands out, so the whole box is taught", name)
        return shapes

    def _object_in(self, image: Image, name: str) -> Box:
        largest, *others = objects_in_photo(LearnedFinder(self.engine, self._settings), image)
        if others and others[0].diagonal > _RIVAL * largest.diagonal:
            logger.warning("%s may show several objects; the largest is taught", name)
        return largest

    def _examples(self, name: str, image: Image, objects: Sequence[Shown]) -> Examples:
        labels, boxes, shapes, notes = zip(*objects, strict=True)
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
            backdrop=np.array([backdrop_of(image, shape) for shape in shapes]),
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
        return {name: as_stored(name, x) for name, x in described(crops, features).items()}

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
