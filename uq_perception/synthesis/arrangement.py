"""Lays sprites on a table: apart, nearly touching, or one upon another. Then lights them."""

from typing import NamedTuple

import cv2
import numpy as np

from uq_perception.arrays import Array, Image, Rng
from uq_perception.geometry.box import Box
from uq_perception.synthesis.scenes import OutlinedScene
from uq_perception.synthesis.sprites import Sprite, blend

_MOST_OBJECTS = 250
_SOLID = 110  # of a sprite's alpha


class _Laid(NamedTuple):
    sprite: Sprite
    box: Box
    number: int


class Arrangement:
    def __init__(self, scene: OutlinedScene, rng: Rng) -> None:
        """`scene` is the bare table, or a photograph that has objects already."""
        self._scene, self._rng = scene, rng
        self._taken = (scene.owners > 0).view(np.uint8).copy()
        self._laid: list[_Laid] = []
        self._count = int(scene.owners.max())

    def at(self, sprite: Sprite, centre: Array, overlap: float = 0) -> bool:
        """Unless more than `overlap` of it would lie on other things."""
        box = Box.around(*centre, *sprite.shape[1::-1])
        box = Box(round(box.x), round(box.y), *sprite.shape[1::-1])
        seen, solid = self._footprint(sprite, box)
        shared = np.count_nonzero(self._taken[seen.slices][solid])
        if not solid.any() or shared > overlap * solid.sum() or self._count >= _MOST_OBJECTS:
            return False
        self._taken[seen.slices] |= solid
        self._count += 1
        self._laid.append(_Laid(sprite, box, self._count))
        return True

    def anywhere(self, sprite: Sprite, overlap: float) -> bool:
        frame, size = np.array(self._taken.shape[::-1]), np.array(sprite.shape[1::-1])
        room = np.maximum(frame - size, 0) / 2 + 0.4 * size * (self._rng.random() < 0.25)
        places = frame / 2 + self._rng.uniform(-1, 1, (6, 2)) * room
        return any(self.at(sprite, place, overlap) for place in places)

    def beside(self, sprite: Sprite, gap: float) -> bool:
        """Slid towards the others until `gap` pixels are left, or pushed over them if negative."""
        rims, _ = cv2.findContours(
            (sprite[..., 3] > _SOLID).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
        )
        rows, columns = np.nonzero(self._taken[::2, ::2])
        if not rims or not len(rows):
            return False
        rim = np.concatenate(rims)[::2, 0] - np.array(sprite.shape[1::-1]) / 2
        free = cv2.distanceTransform(1 - self._taken, cv2.DIST_L2, 3)
        pick, angle = self._rng.integers(len(rows)), self._rng.uniform(0, 2 * np.pi)
        heading, last = np.array([np.cos(angle), np.sin(angle)]), np.array(free.shape[::-1]) - 1
        centre = 2 * np.array([columns[pick], rows[pick]]) - heading * last.max() / 2
        for _ in range(14):
            x, y = (rim + centre).clip(0, last).astype(int).T
            step = free[y, x].min() - 1 - max(gap, 0)
            centre = centre + heading * step
            if abs(step) < 0.7:
                return self.at(sprite, centre - heading * min(gap, 0), 0.01 if gap >= 0 else 0.4)
        return False

    def lit(self, is_aslant: bool) -> OutlinedScene:
        image, owners = self._scene.image, self._scene.owners
        laid = sorted(self._laid, key=lambda one: one.box.bottom) if is_aslant else self._laid
        image[:] = cv2.multiply(image, self._daylight(laid, is_aslant), scale=1 / 128)
        covered = np.zeros(owners.shape, np.uint8)
        mirror = self._rng.uniform(0.05, 0.3) * (is_aslant and self._rng.random() < 0.25)
        for sprite, box, _ in laid if mirror else ():
            faint = cv2.multiply(cv2.blur(sprite[::-1], (5, 5)), (1, 1, 1, mirror))
            blend(image, faint, box.moved(0, 0.85 * box.height).centre)
        for sprite, box, number in laid:
            seen, solid = self._footprint(sprite, box)
            below = owners[seen.slices] * solid
            if below.any():
                _mark_covered(covered[seen.slices], owners[seen.slices], below, solid)
                _shade_below(image[seen.slices], solid, self._rng.uniform(0, 0.6))
            blend(image, sprite, box.centre)
            owners[seen.slices][solid] = number
        return OutlinedScene(image, owners, covered=covered)

    def _daylight(self, laid: list[_Laid], is_aslant: bool) -> Image:
        """128 where no shadow falls. Each lamp casts one, and every object darkens its foot."""
        rng, shape = self._rng, self._taken.shape
        light = np.ones(shape, np.float32)
        for lamp in range(rng.choice([2, 2, 3])):
            slant = rng.normal(0, rng.choice([0.25, 0.7]), 2) * (lamp > 0)
            cast, lengths = np.zeros(shape, np.uint8), [1.0]
            for sprite, box, _ in laid:
                solid = (sprite[..., 3] > _SOLID).view(np.uint8)
                lengths.append(min(solid.sum() / box.diagonal * rng.uniform(0.4, 1.4), 45))
                _cast(cast, solid, box, slant * lengths[-1], is_aslant)
            softness = 0.5 + np.median(lengths) * np.exp(rng.uniform(-3.8 if lamp else -2.2, -0.7))
            shadow = cv2.stackBlur(cast, (2 * round(2 * softness) + 1,) * 2)
            light *= 1 - shadow * np.float32(rng.uniform(0, 0.72) / 255)
        tint = (128 * np.exp(rng.normal(0, 0.08, 3))).tolist()
        return cv2.merge([cv2.convertScaleAbs(light, None, gain, 128 - gain) for gain in tint])

    def _footprint(self, sprite: Sprite, box: Box) -> tuple[Box, Array]:
        seen = box.intersection(Box.of(self._taken))
        if not seen.area:
            return Box(0, 0, 0, 0), np.zeros((0, 0), bool)
        return seen, sprite[seen.moved(-box.x, -box.y).slices][..., 3] > _SOLID


def _cast(shadows: Array, solid: Array, box: Box, reach: Array, is_aslant: bool) -> None:
    """The outline swept away from the lamp. Seen aslant, it starts at the object's foot."""
    rims, _ = cv2.findContours(solid, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    stands = is_aslant and box.height > 0.6 * box.width
    for share in np.linspace(0, 1, 2 + min(int(np.hypot(*reach) / 3), 5))[1:]:
        moved = []
        for rim in rims:
            rise = (1 - rim[..., 1:] / box.height) if stands else 1
            flattened = np.array([0, 0.7 * box.height]) * rise if stands else 0
            moved.append(np.int32(rim + box[:2] + flattened + share * reach * rise * (1 + stands)))
        cv2.fillPoly(shadows, moved, 255)


def _mark_covered(covered: Array, owners: Array, below: Array, solid: Array) -> None:
    """What still shows of the lower objects, next to where they vanish."""
    near = cv2.dilate(below, np.ones((9, 9), np.uint8))
    covered[(near == owners) & (near > 0)] = 1
    covered[solid] = 0


def _shade_below(image: Image, solid: Array, depth: float) -> None:
    shadow = cv2.blur(solid.astype(np.float32), (7, 7))
    image[:] = image * (1 - depth * shadow)[..., None]
