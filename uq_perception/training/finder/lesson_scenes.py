"""What the finder is tuned on: the lessons' frames, the bare table, and generated scenes."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from uq_perception.arrays import Array, Image, Rng
from uq_perception.errors import FrameError
from uq_perception.fitting.learning import examples_of
from uq_perception.fitting.lessons.draft import Photo
from uq_perception.fitting.lessons.frames import drawn, frame_name, frame_note
from uq_perception.fitting.lessons.offers import note_of
from uq_perception.geometry.resampling import resize
from uq_perception.io.datasets.class_folders import FRAMES_FOLDER, samples_of
from uq_perception.io.datasets.dataset import REFUSED, TABLE
from uq_perception.io.images import read_image
from uq_perception.model.likeness import cut_outs
from uq_perception.model.manifest import FinderSpec
from uq_perception.model.store import Bundle
from uq_perception.perception.object_notes import ObjectNote
from uq_perception.synthesis import decoys
from uq_perception.synthesis.arrangement import Arrangement
from uq_perception.synthesis.frames import Frames, photographed, scatter
from uq_perception.synthesis.invented_tools import extruded, invented_tool
from uq_perception.synthesis.scenes import OutlinedScene, without_halo
from uq_perception.synthesis.sprites import Sprite, transformed
from uq_perception.synthesis.surfaces import Surfaces

logger = logging.getLogger(__name__)

_GENERATED_SHARE = 0.35  # of the scenes, so that it goes on finding things on other tables
_OWN_SHARE = 0.5  # of the things that are pasted in; the rest are strangers, and obstacles too
_INVENTED, _SURFACES, _CUT_OUTS = 70, 60, 120
_RING = 5  # pixels around a lesson's outline, which are surely not of it
_UNLABELLED = 40  # of 255: how far it counts as table where nothing was labelled or found


def frames_of(photos: Sequence[Photo], folder: Path, spec: FinderSpec) -> list[OutlinedScene]:
    """At the size at which the finder sees them. A picture with no frame stands for itself."""
    by_frame: dict[Path, list[tuple[str, ObjectNote]]] = defaultdict(list)
    scenes = []
    for photo in photos:
        note = note_of(photo.path.read_bytes()) if photo.path.suffix == ".png" else None
        frame = folder / FRAMES_FOLDER / f"{frame_name(note.photo or 0) if note else ''}.png"
        if note and frame.exists() and not note.doubt:
            by_frame[frame].append((photo.label, note))
        elif photo.label == TABLE:
            views = samples_of(photo.path, TABLE)
            scenes += [OutlinedScene.bare(_as_seen(view.read(), spec)) for view in views]
    for frame, lessons in by_frame.items():
        try:
            scenes.append(_scene(frame, lessons, spec))
        except FrameError as error:
            logger.warning("a frame is left out of tuning: %s", error)
    return scenes


def sprites_of(bundle: Bundle, rng: Rng) -> list[Sprite]:
    examples = examples_of(bundle)
    contents = examples.cut_out[examples.cut_out.astype(bool) & (examples.label != REFUSED)]
    pictures = map(cut_outs.unpacked, rng.permutation(contents)[:_CUT_OUTS])
    return [without_halo(image, outline.mask) for image, outline in pictures]


def generated(cut_out: Sequence[Sprite], rng: Rng) -> Frames:
    """Scenes of these sprites and of invented things, on invented tables."""
    flat = [make(rng) for make in (decoys.invented, invented_tool) for _ in range(_INVENTED)]
    things = [*flat, *(extruded(one, rng) for one in flat[::3]), *cut_out]
    return Frames(Surfaces((), rng, _SURFACES), lambda rng: things[rng.integers(len(things))])


class LessonScenes:
    def __init__(
        self, frames: Sequence[OutlinedScene], own: Sequence[Sprite], others: Frames
    ) -> None:
        """`own` are sprites of the user's parts, beside those that the frames hold."""
        self._frames, self._others = frames, others
        self._own = [sprite for frame in frames for _, sprite in frame.sprites()]
        sizes = [max(sprite.shape[:2]) for sprite in self._own]
        self._usual = float(np.median(sizes)) if sizes else 100.0
        if not self._own:
            self._own = [transformed(x, 0, self._usual / max(x.shape[:2])) for x in own]

    def draw(self, width: int, height: int, rng: Rng) -> OutlinedScene:
        # A few frames are soon learnt by heart, and more of them would only push out the rest.
        is_generated = rng.random() < max(_GENERATED_SHARE, 1 / (1 + len(self._frames) / 5))
        if is_generated and (rng.random() < 0.5 or not self._own):
            return self._others.draw(width, height, rng)
        table = self._others.surfaces.table(width, height, rng)
        scene = OutlinedScene.bare(table) if is_generated else self._view(table, rng)
        stranger = self._others.supply(self._usual * rng.uniform(0.5, 1.3), False, scene.image, rng)

        def sprite() -> Sprite:
            if not self._own or rng.random() > _OWN_SHARE:
                return stranger()
            own = self._own[rng.integers(len(self._own))][:, :: rng.choice([-1, 1])]
            return transformed(own, _any_turn(rng), np.exp(rng.normal(0, 0.15)))

        arrangement = Arrangement(scene, rng)
        room = int(np.clip(1.5 * np.sqrt(width * height) / self._usual, 2, 8))
        count = int(rng.integers(is_generated, room + 1))
        scatter(arrangement, sprite, count, self._usual, False, rng)
        lit = arrangement.lit(is_aslant=False)
        image = photographed(lit.image, rng) if rng.random() < 0.6 else lit.image
        return replace(lit, image=image, trust=scene.trust)

    def _view(self, table: Image, rng: Rng) -> OutlinedScene:
        frame = self._frames[int(rng.integers(len(self._frames)))]
        boxes, size = list(frame.boxes().values()), np.array(frame.image.shape[1::-1])
        centre = size * rng.uniform(0.1, 0.9, 2)
        if boxes and rng.random() < 0.65:
            centre = boxes[rng.integers(len(boxes))].centre + rng.normal(0, 0.12, 2) * len(table)
        reach = np.minimum(np.array(table.shape[1::-1]), size) * 0.42
        centre = np.clip(centre, reach, size - reach)
        return frame.viewed(centre, _any_turn(rng), np.exp(rng.normal(0, 0.15)), table, rng)


def _any_turn(rng: Rng) -> float:
    """Mostly as it lay, since a camera that looks from the side never sees it otherwise."""
    return float(
        rng.choice([0, 0, 90 * int(rng.integers(4)), rng.uniform(0, 360)]) + rng.normal(0, 5)
    )


def _as_seen(image: Image, spec: FinderSpec) -> Image:
    factor = min(spec.width / max(image.shape[:2]), spec.height / min(image.shape[:2]))
    return resize(image, *(max(1, round(side * factor)) for side in image.shape[1::-1]))


def _scene(path: Path, lessons: list[tuple[str, ObjectNote]], spec: FinderSpec) -> OutlinedScene:
    note, image = frame_note(path), _as_seen(read_image(path), spec)
    factor = image.shape[1] / note.width

    def mask_of(lesson: ObjectNote, is_box: bool = False) -> Array:
        corners = lesson.box.corners if is_box or not lesson.outline else np.array(lesson.outline)
        return drawn([corners + lesson.origin], factor, image.shape)[0]

    parts = [(label, mask_of(lesson)) for label, lesson in lessons if label != TABLE]
    scene = OutlinedScene.of(image, [mask for _, mask in parts], [label for label, _ in parts])
    trust = np.full(image.shape[:2], 255 if note.is_labelled else _UNLABELLED, np.uint8)
    trust[_grown(scene.owners > 0)] = 255
    for mask in drawn([np.array(one) for one in note.objects], factor, image.shape):
        if (mask & ~_grown(scene.owners > 0)).sum() > mask.sum() / 5:  # it is no lesson, or no more
            trust[_grown(mask) & (scene.owners == 0)] = 0
    for label, lesson in lessons:
        trust[_grown(mask_of(lesson, is_box=True)) & (label == TABLE)] = 255
    return replace(scene, trust=trust)


def _grown(mask: Array) -> Array:
    return np.asarray(cv2.dilate(mask.view(np.uint8), None, iterations=_RING) > 0)
