"""The finder's training pictures: parts of frames, from a bare table to a crowd."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from uq_perception.arrays import Array, Image, Rng
from uq_perception.geometry.box import Box
from uq_perception.geometry.resampling import PADDING
from uq_perception.synthesis import decoys
from uq_perception.synthesis.arrangement import Arrangement
from uq_perception.synthesis.camera import vary_exposure
from uq_perception.synthesis.finishes import card, refinished
from uq_perception.synthesis.prints import print_on
from uq_perception.synthesis.scenes import OutlinedScene
from uq_perception.synthesis.sprites import Sprite, transformed
from uq_perception.synthesis.surfaces import Surfaces, uneven_light

FRAME_WIDTH = 512  # sizes here are in pixels of such a frame
_SHORTEST = 11
_PHOTO_SHARE, _ASLANT_SHARE, _CLOSE_UP_SHARE, _CARD_SHARE = 0.2, 0.25, 0.15, 0.06


@dataclass(frozen=True)
class Frames:
    surfaces: Surfaces
    from_above: Callable[[Rng], Sprite]  # gives any, with its length along the rows
    aslant: Sequence[Sprite] = ()
    limbs: Sequence[Sprite] = ()  # hands and grippers, which point to the right
    photos: Sequence[OutlinedScene] = ()

    def draw(self, width: int, height: int, rng: Rng) -> OutlinedScene:
        longest = min(1.15 * max(width, height), 0.9 * FRAME_WIDTH)
        usual = np.exp(rng.triangular(np.log(_SHORTEST), np.log(0.6 * longest), np.log(longest)))
        usual = longest * rng.uniform(0.4, 0.9) if rng.random() < _CLOSE_UP_SHARE else usual
        count = min(1 + round(np.sqrt(width * height) / usual * rng.uniform(0.5, 3)), 30)
        is_photo, is_aslant = bool(self.photos) and rng.random() < _PHOTO_SHARE, False
        if is_photo:
            scene = self._photo(width, height, rng)
            count = min(count, rng.choice([0, 0, 1, 3]))
        else:
            is_aslant = bool(self.aslant) and rng.random() < _ASLANT_SHARE
            scene = self._table(width, height, is_aslant, rng)
            count *= rng.random() > 0.03
        # In a photograph, nobody noted which of two objects lies on top.
        has_order = not scene.owners.any()
        arrangement = Arrangement(scene, rng)
        sprite = self.supply(usual, is_aslant, scene.image, rng)
        if not is_photo and usual < 70 and rng.random() < 0.15:
            _in_rows(arrangement, sprite, np.array([width, height]), rng)
        else:
            scatter(arrangement, sprite, count, usual, is_aslant, rng)
        if self.limbs and rng.random() < 0.08:
            self._reach_in(arrangement, np.array([width, height]), rng)
        scene = arrangement.lit(is_aslant)
        image, covered = photographed(scene.image, rng), scene.covered
        assert covered is not None
        if rng.random() < 0.12:  # a wide or a square frame does not fill the letterbox
            outside = np.s_[height * 3 // 4 :] if rng.random() < 0.5 else np.s_[:, width * 3 // 4 :]
            image[outside], scene.owners[outside], covered[outside] = PADDING, 0, 0
        return OutlinedScene(image, scene.owners, covered=covered if has_order else None)

    def _table(self, width: int, height: int, is_aslant: bool, rng: Rng) -> OutlinedScene:
        scene = OutlinedScene.bare(self.surfaces.table(width, height, rng))
        image = scene.image
        if rng.random() < 0.3:  # most real tables are plainer than any texture
            plain = np.full_like(image, np.uint8(rng.uniform(25, 235) * rng.uniform(0.9, 1.05, 3)))
            share = rng.uniform(0.05, 0.4)
            cv2.addWeighted(image, share, plain, 1 - share, 0, image)
        for _ in range(rng.choice([0, 0, 0, 0, 1, 1, 2])):
            print_on(image, rng)
        if rng.random() < 0.05:
            hole = self.supply(FRAME_WIDTH * rng.uniform(0.1, 0.2), False, image, rng)()
            decoys.stencil(image, hole, tuple(rng.uniform(0.2, 0.8, 2) * height), rng)
        if is_aslant:
            corners = Box.of(image).corners.astype(np.float32)
            far = corners + np.float32(rng.uniform(0, 0.25) * width) * np.c_[[0, 0, -1, 1], [0] * 4]
            matrix = cv2.getPerspectiveTransform(np.float32(far), corners)
            image[:] = cv2.warpPerspective(image, matrix, (width, height), None, 1, 2)
        return scene

    def _photo(self, width: int, height: int, rng: Rng) -> OutlinedScene:
        source = self.photos[int(rng.integers(len(self.photos)))]
        size = np.array(source.image.shape[1::-1])
        zoom = FRAME_WIDTH / size[0] * np.exp(rng.uniform(-0.5, 0.5))
        room = np.maximum(size - np.array([width, height]) / zoom, 0.1 * size) / 2
        centre = size / 2 + rng.uniform(-1, 1, 2) * room
        angle = rng.choice([0, 90, 180, 270, 0, 180, rng.uniform(0, 360)])
        scene = source.viewed(centre, angle, zoom, self.surfaces.table(width, height, rng), rng)
        if rng.random() < 0.4:
            scene.image[:] = scene.image[..., rng.permutation(3)]
        return scene

    def supply(self, usual: float, is_aslant: bool, table: Image, rng: Rng) -> Callable[[], Sprite]:
        """A table's objects are often copies of a few, and often lie parallel."""
        colour = table[::16, ::16].mean(axis=(0, 1))

        def any_sprite() -> Sprite:
            if is_aslant:
                return refinished(self.aslant[int(rng.integers(len(self.aslant)))], colour, rng)
            is_flat = rng.random() < _CARD_SHARE
            return card(rng) if is_flat else refinished(self.from_above(rng), colour, rng)

        kinds = [any_sprite() for _ in range(rng.choice([0, 0, 0, 1, 2, 4]))]
        spread = rng.choice([0.1, 0.4]) if kinds else 0.45
        heading, disorder = rng.choice([0, 90, rng.uniform(0, 180)]), rng.choice([4, 15, 200, 200])

        def sprite() -> Sprite:
            one = kinds[rng.integers(len(kinds))] if kinds else any_sprite()
            length = np.clip(usual * np.exp(rng.normal(0, spread)), _SHORTEST, FRAME_WIDTH * 0.95)
            length = max(length, min(2.5 * max(one.shape[:2]) / min(one.shape[:2]), 60))
            angle = heading + 180 * rng.integers(2) + rng.normal(0, disorder)
            angle = rng.normal(0, 4) if is_aslant else angle
            return transformed(one, angle, length / max(one.shape[:2]), np.exp(rng.normal(0, 0.05)))

        return sprite

    def _reach_in(self, arrangement: Arrangement, size: Array, rng: Rng) -> None:
        limb, angle = self.limbs[int(rng.integers(len(self.limbs)))], rng.uniform(0, 7)
        length = size.max() * rng.uniform(0.8, 1.5)
        heading = np.array([np.cos(angle), -np.sin(angle)])
        tip = size * rng.uniform(0.3, 0.7, 2)
        limb = transformed(limb, np.degrees(angle), length / limb.shape[1])
        arrangement.at(limb, tip - heading * length / 2, overlap=1)


def scatter(
    arrangement: Arrangement,
    sprite: Callable[[], Sprite],
    count: int,
    usual: float,
    is_aslant: bool,
    rng: Rng,
) -> None:
    huddling = rng.choice([0.1, 0.5, 0.9])
    piling = rng.choice([0.1, 0.6]) if is_aslant else rng.choice([0, 0, 0, 0.25])
    for _ in range(count):
        one, is_piled = sprite(), rng.random() < piling
        gap = -usual * rng.uniform(0.03, 0.3) if is_piled else rng.choice([0, 1, 2, 3, 3, 4, 6, 9])
        if not (rng.random() < huddling and any(arrangement.beside(one, gap) for _ in range(2))):
            arrangement.anywhere(one, 0.3 * is_piled)


def _in_rows(arrangement: Arrangement, sprite: Callable[[], Sprite], size: Array, rng: Rng) -> None:
    """Parts in a grid are still parts, and no pattern of the table."""
    few = [sprite() for _ in range(rng.choice([1, 5]))]
    pitch = np.max([one.shape[1::-1] for one in few], axis=0) * np.exp(rng.uniform(0, 0.6))
    counts = np.minimum(size * rng.uniform(0.6, 1.1, 2) // pitch, 11).astype(int) + 1
    for place in np.ndindex(*counts):
        centre = size / 2 + (place - (counts - 1) / 2 + rng.normal(0, 0.03, 2)) * pitch
        arrangement.at(few[rng.integers(len(few))], centre, 0.03)


def photographed(image: Image, rng: Rng) -> Image:
    size = image.shape[1::-1]
    image = vary_exposure(uneven_light(image, rng), rng)
    if rng.random() < 0.25:
        image = cv2.convertScaleAbs(image, alpha=np.exp(rng.uniform(-0.9, 0.7)))
    if rng.random() < 0.08:
        streak = int(rng.integers(3, 8))
        image = cv2.blur(image, (streak, 1) if rng.random() < 0.5 else (1, streak))
    if rng.random() < 0.25:  # a camera with fewer pixels
        factor = rng.uniform(0.4, 0.85)
        image = cv2.resize(image, None, None, factor, factor, cv2.INTER_AREA)
    if rng.random() < 0.2:
        image = cv2.addWeighted(image, 1.8, cv2.GaussianBlur(image, (0, 0), 1.3), -0.8, 0)
    if rng.random() < 0.5:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 95))]
        image = cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_COLOR)
    return cv2.resize(image, size)
