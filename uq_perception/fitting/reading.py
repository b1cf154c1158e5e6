"""From a lesson's picture to its example, by the crop and the engine that the robot uses."""

import base64
import hashlib
import math
from functools import cached_property

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.engine.engine import Engine
from uq_perception.errors import UQError
from uq_perception.geometry.box import Box, WholePicture
from uq_perception.io.datasets.fingerprints import pixel_digest
from uq_perception.model.croppers.outline import Outline, outlines
from uq_perception.model.heads.feature_bank import unit
from uq_perception.model.likeness import cut_outs
from uq_perception.model.likeness.backdrops import backdrop_of
from uq_perception.model.likeness.cues import FEATURE_UNIT, described
from uq_perception.model.likeness.examples import Examples, as_stored, ragged
from uq_perception.model.store import Bundle
from uq_perception.perception.finders import LearnedFinder
from uq_perception.perception.object_notes import ObjectNote
from uq_perception.perception.quality import blur, glare_on_cut_out
from uq_perception.perception.settings import Settings

_SQUAT = 1.35  # length over width; such an outline has no steady axis
_TURNS = (30, 60, 90)  # degrees; with the flips, these go all the way round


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
        self.manifest, self.settings, self._window = manifest, settings, manifest.outliner.size
        self.engine = engine or Engine(
            bundle, settings.backend, settings.precision, settings.threads, ["classifier"]
        )

    @cached_property
    def finder(self) -> LearnedFinder:
        return LearnedFinder(self.engine, self.settings)

    def outlines(self, image: Image, boxes: list[Box]) -> list[Outline]:
        return outlines(image, boxes, self.engine.outline, self._window)

    def example(self, image: Image, note: ObjectNote, label: str) -> Examples:
        (shape,), spec = self.outlines(image, [note.object_in(image)]), self.manifest.crop
        crop, is_squat = shape.cut(image, spec), shape.sides.max() < _SQUAT * shape.sides.min()
        turned = [shape.turned(degrees).cut(image, spec) for degrees in _TURNS if is_squat]
        features = self.features(np.stack([crop, *turned]))
        cues = described(crop[None], features[:1])
        more_views = features[1:].reshape(-1, features.shape[2]) / FEATURE_UNIT
        photo, is_frame = note.photo or pixel_digest(image), note.zoom is None
        frame_width = note.camera[0] * (note.zoom or 1) if note.camera else math.nan
        row = {
            "cut_out": base64.b64decode(note.webp) or cut_outs.packed(crop),
            "label": label,
            "photo": np.uint64(photo),
            "key": np.uint64(note.key or key_of(photo, note.box)),
            "millimetres": shape.diagonal * (note.mm_per_pixel or math.nan),
            "frame_widths": shape.diagonal / frame_width,
            "camera": np.array(note.camera or (0, 0), np.int32),
            "sides_mm": note.sides_mm or [math.nan] * 3,
            "glare": glare_on_cut_out(crop),
            "blur": blur(image, note.box, max(note.camera)) if note.camera and is_frame else np.nan,
            "backdrop": backdrop_of(image, shape) if is_frame else [math.nan] * 3,
        }
        return Examples(
            **{name: as_stored(name, views) for name, views in cues.items()},
            **{k: np.array([v], object if k == "cut_out" else None) for k, v in row.items()},
            more_views=ragged([as_stored("features", more_views)]),
        )

    def features_of_crop(self, image: Image) -> Array:
        """The features of its views, among which two crops have a match however they lie."""
        (shape,) = self.outlines(image, [WholePicture.of(image)])
        return np.asarray(self.features(shape.cut(image, self.manifest.crop)[None])[0])

    def features(self, crops: Array) -> Array:
        """Of each view, the mean over its passes."""
        features = self.engine.classify(crops, np.arange(self.manifest.passes))["features"]
        if not np.isfinite(features).all():
            raise UQError(
                "the engine gave no number for a photo; try `--backend cpu`, and run `doctor`"
            )
        shape = len(crops), -1, self.manifest.passes_per_view, features.shape[2]
        return unit(features.reshape(shape).mean(axis=2))


def key_of(photo: int, box: Box) -> int:
    digest = hashlib.sha256(f"{photo} {[*map(int, box.rounded())]}".encode()).digest()
    return int.from_bytes(digest[:8], "little")
