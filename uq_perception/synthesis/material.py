"""What examples are composed from: the labelled objects, their tables, and generated material."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from uq_perception.arrays import Image, Rng
from uq_perception.geometry.box import Box
from uq_perception.geometry.resampling import resample, resize
from uq_perception.io.datasets.dataset import REFUSED, Sample, readable
from uq_perception.synthesis import decoys, textures
from uq_perception.synthesis.sprites import Sprite, cut_out

_SCENE_WIDTH = 400
_MAX_DIAGONAL = 112  # pixels kept of an object; a crop needs no more
_CONTEXT = 2.0  # diagonals kept around it, to turn and zoom in
_MAX_CUT_OUTS = 1000
_TEXTURES, _TEXTURE_SIZE = 300, 192
_DECOYS = 1500


@dataclass(frozen=True)
class Patch:
    """An object with its surroundings."""

    image: Image
    box: Box

    @classmethod
    def of(cls, image: Image, box: Box) -> "Patch":
        factor = min(1.0, _MAX_DIAGONAL / box.diagonal)
        side = round(_CONTEXT * box.diagonal * factor)
        window = Box.around(*box.centre, side / factor, side / factor)
        inner = Box.around(side / 2, side / 2, box.width * factor, box.height * factor)
        return cls(resample(image, window, side, side), inner)


@dataclass(frozen=True)
class BoxedImage:
    image: Image
    boxes: list[Box]


@dataclass(frozen=True)
class CutOut:
    sprite: Sprite
    size: float  # its diagonal, in widths of its frame


@dataclass
class ExampleMaterial:
    """`patches` and `cut_outs` hold one list per class."""

    patches: list[list[Patch]]
    cut_outs: list[list[CutOut]]
    scenes: list[BoxedImage] = field(default_factory=list)
    textures: list[Image] = field(default_factory=list)
    decoys: list[Sprite] = field(default_factory=list)
    real_decoys: list[Patch] = field(default_factory=list)

    @classmethod
    def gather(
        cls, samples: Sequence[Sample], classes: Sequence[str], has_scenes: bool, rng: Rng
    ) -> "ExampleMaterial":
        material = cls([[] for _ in classes], [[] for _ in classes])
        for sample, image in readable(samples):
            boxes = [annotation.box(image) for annotation in sample.annotations]
            for annotation, box in zip(sample.annotations, boxes, strict=True):
                if annotation.label == REFUSED:
                    material.real_decoys.append(Patch.of(image, box))
                else:
                    material._add(classes.index(annotation.label), image, box, has_scenes)
            if has_scenes:
                factor = min(1.0, _SCENE_WIDTH / image.shape[1])
                small = resize(image, *(round(n * factor) for n in image.shape[1::-1]))
                material.scenes.append(BoxedImage(small, [box.scaled(factor) for box in boxes]))
        # Small datasets get little material, so that a first trial takes seconds.
        richness = min(1.0, sum(map(len, material.patches)) / 300)
        material.textures = [
            textures.random_texture(rng, _TEXTURE_SIZE)
            for _ in range(8 + int(_TEXTURES * richness))
        ]
        material.decoys = [decoys.invented(rng) for _ in range(8 + int(_DECOYS * richness))]
        return material

    def _add(self, label: int, image: Image, box: Box, in_scene: bool) -> None:
        patch = Patch.of(image, box)
        self.patches[label].append(patch)
        room = len(self.cut_outs[label]) < _MAX_CUT_OUTS / len(self.cut_outs)
        if in_scene and room and not box.touches_edge(image):
            sprite = cut_out(patch.image, patch.box)
            if sprite is not None:
                share = Box.of(sprite).diagonal / patch.box.diagonal
                self.cut_outs[label].append(CutOut(sprite, share * box.diagonal / image.shape[1]))

    def any_cut_out(self, rng: Rng) -> CutOut | None:
        filled = [group for group in self.cut_outs if group]
        if not filled:
            return None
        group = filled[rng.integers(len(filled))]
        return group[rng.integers(len(group))]

    def any_decoy(self, rng: Rng) -> Sprite:
        return self.decoys[rng.integers(len(self.decoys))]

    def texture(self, width: int, height: int, rng: Rng) -> Image:
        texture = np.rot90(self.textures[rng.integers(len(self.textures))], int(rng.integers(4)))
        side = int(_TEXTURE_SIZE * rng.uniform(0.5, 1))
        x, y = rng.integers(0, _TEXTURE_SIZE - side + 1, 2)
        return resize(texture[y : y + side, x : x + side], width, height)

    def table(self, side: int, rng: Rng) -> Image:
        """A square with no object in its middle: of a real table where one can be found."""
        for _ in range(6 if self.scenes and rng.random() < 0.6 else 0):
            scene = self.scenes[rng.integers(len(self.scenes))]
            height, width = scene.image.shape[:2]
            extent = min(height, width) * rng.uniform(0.2, 0.8)
            window = Box(
                rng.uniform(0, width - extent), rng.uniform(0, height - extent), extent, extent
            )
            if not any(window.grown(0.6).intersection(box).area for box in scene.boxes):
                return resample(scene.image, window, side, side)
        return self.texture(side, side, rng)
