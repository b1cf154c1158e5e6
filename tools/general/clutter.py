"""Cut-out and invented things on any table, and the outliner's close-ups of them."""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

from uq_perception.arrays import Array, Image, Rng
from uq_perception.geometry.box import Box
from uq_perception.geometry.polygons import filled
from uq_perception.geometry.resampling import PADDING
from uq_perception.model.croppers.outline import outliner_window
from uq_perception.synthesis import decoys
from uq_perception.synthesis.camera import vary_exposure
from uq_perception.synthesis.finishes import recoloured
from uq_perception.synthesis.invented_tools import extruded, invented_tool
from uq_perception.synthesis.scenes import OutlinedScene
from uq_perception.synthesis.sprites import Sprite, blend, transformed
from uq_perception.synthesis.surfaces import Surfaces, uneven_light

_INVENTED = 900  # of solids, and of tools
_REAL_SPRITE_SHARE = 0.7
_REAL_SCENE_SHARE = 0.3
_SIDE, _MIDDLE = 220, (110, 110)  # of a portrait


class Clutter:
    def __init__(
        self,
        scenes: Sequence[OutlinedScene],
        tiles: Sequence[Image],
        rng: Rng,
        invented: int = _INVENTED,
    ) -> None:
        self.scenes, self.surfaces = scenes, Surfaces(tiles, rng, max(4, invented // 3))
        self._boxes = [scene.boxes() for scene in scenes]
        self.sprites: dict[str, list[Sprite]] = defaultdict(list)
        for scene in scenes:
            for label, sprite in scene.sprites():
                self.sprites[label].append(sprite)
        self._real = list(self.sprites.values())
        self.invented = [
            make(rng) for make in (decoys.invented, invented_tool) for _ in range(invented)
        ]
        flat = [*self.invented, *(sprite for group in self._real for sprite in group)]
        self.invented += [
            extruded(flat[rng.integers(len(flat))], rng) for _ in range(invented * 2 // 3)
        ]

    def close_up(self, side: int, rng: Rng) -> tuple[Image, Array]:
        """The outliner's window on a box, and the mask of the object that the box means."""
        canvas = round(side * 1.5)
        if rng.random() < _REAL_SCENE_SHARE:
            scene, number = self._around_real_object(canvas, rng)
        else:
            scene, number, shadow = self.bare(canvas, canvas, rng), 1, Shadow(rng)
            middle = (canvas / 2, canvas / 2)
            lay(scene, self.sized(canvas * rng.uniform(0.45, 0.7), rng), middle, shadow)
            for _ in range(rng.choice([0, 0, 1, 3])):
                _scatter(scene, self.sized(canvas * rng.uniform(0.3, 0.9), rng), shadow, 0.03, rng)
        mask = filled((scene.owners == number).view(np.uint8))
        box = Box(*cv2.boundingRect(mask)) if mask.any() else Box.of(mask).grown(0.5)
        image = photographed(scene.image, rng)
        is_alone = np.count_nonzero(scene.owners) < 1.4 * np.count_nonzero(mask)
        box = _loosened(box, bool(is_alone) and rng.random() < 0.55, rng)
        if rng.random() < 0.35:  # the box is all that there is of the picture
            kept, padded = box.intersection(Box.of(image)), np.full_like(image, PADDING)
            padded[kept.slices] = image[kept.slices]
            image, box = padded, kept
        window = outliner_window(box)
        scale = np.array([side / window.width, side / window.height])
        matrix = np.c_[np.diag(scale), (0.5 - np.array(window[:2])) * scale - 0.5]
        return (
            cv2.warpAffine(image, matrix, (side, side), borderValue=(PADDING,) * 3),
            cv2.warpAffine(mask * np.uint8(255), matrix, (side, side)),
        )

    def portrait(self, sprite: Sprite, rng: Rng) -> tuple[Image, Box]:
        """The thing alone, on some table and in some light."""
        scene, sprite = self.bare(_SIDE, _SIDE, rng), _posed(sprite, rng)
        lay(scene, sprite, _MIDDLE, Shadow(rng))
        return photographed(scene.image, rng), Box.around(*_MIDDLE, *sprite.shape[1::-1])

    def bare(self, width: int, height: int, rng: Rng) -> OutlinedScene:
        return OutlinedScene.bare(self.surfaces.table(width, height, rng))

    def _around_real_object(self, canvas: int, rng: Rng) -> tuple[OutlinedScene, int]:
        index = int(rng.integers(len(self.scenes)))
        number = int(rng.choice(list(self._boxes[index])))
        box = self._boxes[index][number]
        zoom, table = 0.62 * canvas / box.diagonal, self.surfaces.table(canvas, canvas, rng)
        scene = self.scenes[index].viewed(
            np.array(box.centre), rng.uniform(0, 360), zoom, table, rng
        )
        return scene, number

    def any_sprite(self, rng: Rng) -> Sprite:
        if self._real and rng.random() < _REAL_SPRITE_SHARE:
            group = self._real[rng.integers(len(self._real))]
            return recoloured(group[rng.integers(len(group))][:: rng.choice([-1, 1])], rng)
        return self.invented[rng.integers(len(self.invented))]

    def sized(self, length: float, rng: Rng) -> Sprite:
        sprite = self.any_sprite(rng)
        angle = (
            rng.uniform(0, 360) if rng.random() < 0.7 else 90 * rng.integers(4) + rng.normal(0, 5)
        )
        scale = length / Box.of(sprite).diagonal
        return transformed(sprite, angle, scale, np.exp(rng.normal(0, 0.1)))


class Shadow:
    """One light for the whole scene."""

    def __init__(self, rng: Rng) -> None:
        self.offset = rng.normal(0, rng.choice([0.08, 0.25]), 2)  # in the object's thickness
        self.softness, self.depth = rng.uniform(0.1, 0.8), rng.uniform(0, 0.75)


def lay(scene: OutlinedScene, sprite: Sprite, centre: tuple[float, float], shadow: Shadow) -> None:
    """Put the sprite on the table, as the scene's next object."""
    thickness = float(np.sqrt(np.count_nonzero(sprite[..., 3] > 127)))
    reach = 1 + round(shadow.softness * thickness / 2)
    padded = cv2.copyMakeBorder(sprite[..., 3], reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    shade = np.zeros((*padded.shape, 4), np.uint8)
    shade[..., 3] = cv2.blur(padded, (reach + 1, reach + 1)) * np.float32(shadow.depth)
    blend(scene.image, shade, tuple(centre + shadow.offset * thickness / 2))
    blend(scene.image, sprite, centre)
    under, solid = _footprint(scene, sprite, centre)
    under[solid] = scene.owners.max() + 1


def photographed(image: Image, rng: Rng) -> Image:
    image = vary_exposure(uneven_light(image, rng), rng)
    if rng.random() < 0.4:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))]
        image = cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_COLOR)
    return image


def _posed(sprite: Sprite, rng: Rng) -> Sprite:
    scale = _SIDE * rng.uniform(0.3, 0.75) / Box.of(sprite).diagonal
    return transformed(sprite, rng.uniform(0, 360), scale, 1)


def _scatter(
    scene: OutlinedScene, sprite: Sprite, shadow: Shadow, overlap: float, rng: Rng
) -> None:
    """Lay it where it hides at most `overlap` of itself or of a neighbour, if there is room."""
    height, width = scene.owners.shape
    areas = np.bincount(scene.owners.ravel(), minlength=256)
    room = np.maximum(np.array([width, height]) - sprite.shape[1::-1], 0) / 2
    room = room + 0.3 * np.array(sprite.shape[1::-1]) * (rng.random() < 0.2)  # or partly outside
    for _ in range(8):
        x, y = np.array([width, height]) / 2 + rng.uniform(-1, 1, 2) * room
        under, solid = _footprint(scene, sprite, (x, y))
        hidden = np.bincount(under[solid], minlength=256)[1:]
        if solid.any() and (hidden <= overlap * np.minimum(areas[1:], solid.sum())).all():
            lay(scene, sprite, (x, y), shadow)
            return


def _footprint(
    scene: OutlinedScene, sprite: Sprite, centre: tuple[float, float]
) -> tuple[Array, Array]:
    """A view of the owners under the sprite, and where in it the sprite is solid."""
    height, width = sprite.shape[:2]
    box = Box(round(centre[0] - width / 2), round(centre[1] - height / 2), width, height)
    seen = box.intersection(Box.of(scene.owners))
    part = Box(seen.x - box.x, seen.y - box.y, seen.width, seen.height)
    return scene.owners[seen.slices], sprite[part.slices][..., 3] > 110


def _loosened(box: Box, widely: bool, rng: Rng) -> Box:
    """As a finder would give it, or as a person frames a photo."""
    size = np.array(box[2:])
    if widely:
        frame = size.max() * np.exp(rng.uniform(0, 0.65)) * rng.choice([1, 0.75], 2)
        grown = np.maximum(size, frame)
        return Box.around(*(box.centre + rng.uniform(-0.35, 0.35, 2) * (grown - size)), *grown)
    before, after = rng.normal(0.02, 0.045, (2, 2)) * (size + 0.25 * size.max())
    return Box(*(box[:2] - before), *np.maximum(size + before + after, 4))
