"""Scenes in which each object's pixels are known, and the sprites that can be cut from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage

from uq_perception.arrays import Array, Image, Rng
from uq_perception.geometry.box import Box
from uq_perception.io.files import atomic_file
from uq_perception.synthesis.sprites import Sprite, trimmed

_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class OutlinedScene:
    image: Image
    owners: Array  # for each pixel, its object's number from 1 on, or 0 for the table
    labels: tuple[str, ...] = ()
    covered: Array | None = None  # 1 where an object is about to vanish under another, if known
    trust: Array | None = None  # up to 255: how surely a pixel with no owner is table

    @classmethod
    def of(cls, image: Image, masks: Sequence[Array], labels: Sequence[str]) -> "OutlinedScene":
        """Where masks overlap, the smaller object is taken to lie on top."""
        owners = np.zeros(image.shape[:2], np.uint8)
        for index in np.argsort([-mask.sum() for mask in masks]):
            owners[masks[index]] = index + 1
        return cls(image, owners, tuple(labels))

    @classmethod
    def bare(cls, table: Image) -> "OutlinedScene":
        return cls(table, np.zeros(table.shape[:2], np.uint8))

    @classmethod
    def load(cls, path: Path) -> "OutlinedScene":
        with np.load(path) as stored:
            return cls(stored["image"], stored["owners"], tuple(stored["labels"].tolist()))

    def save(self, path: Path) -> None:
        with atomic_file(path) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, image=self.image, owners=self.owners, labels=self.labels)

    def viewed(
        self, centre: Array, angle: float, zoom: float, table: Image, rng: Rng
    ) -> "OutlinedScene":
        """Another view of it, perhaps mirrored. It is drawn into `table`, which shows around it."""
        scene, size = OutlinedScene.bare(table), table.shape[1::-1]
        linear = cv2.getRotationMatrix2D((0, 0), angle, zoom)[:, :2] * [rng.choice([-1, 1]), 1]
        matrix = np.c_[linear, np.array(size) / 2 - linear @ centre]
        image = cv2.blur(self.image, (3, 3)) if zoom < 0.6 else self.image
        cv2.warpAffine(image, matrix, size, scene.image, borderMode=cv2.BORDER_TRANSPARENT)
        cv2.warpAffine(self.owners, matrix, size, scene.owners, cv2.INTER_NEAREST)
        if self.trust is None:
            return scene
        return replace(scene, trust=cv2.warpAffine(self.trust, matrix, size, borderValue=255))

    def transposed(self) -> "OutlinedScene":
        maps = {name: x for name, x in vars(self).items() if isinstance(x, np.ndarray)}
        return replace(self, **{name: cv2.transpose(x) for name, x in maps.items()})

    def boxes(self) -> dict[int, Box]:
        """By the object's number, for those that show."""
        found = enumerate(ndimage.find_objects(self.owners), start=1)
        spans = {number: span for number, span in found if span}
        return {
            number: Box(x.start, y.start, x.stop - x.start, y.stop - y.start)
            for number, (y, x) in spans.items()
        }

    def sprites(self) -> Iterator[tuple[str, Sprite]]:
        """Each object that is whole and touches no other, with its label."""
        for number, box in self.boxes().items():
            around = Box(box.x - 3, box.y - 3, box.width + 6, box.height + 6)
            if around.intersection(Box.of(self.image)) != around:
                continue
            owners = self.owners[around.slices]
            mask = (owners == number).view(np.uint8)
            if np.isin(owners[cv2.dilate(mask, _NEIGHBOURHOOD) > 0], (0, number)).all():
                yield self.labels[number - 1], without_halo(self.image[around.slices], mask)


def without_halo(image: Image, mask: Array) -> Sprite:
    """The rim takes its colour from within: a fringe of the old table would give it away."""
    core = cv2.erode(mask, _NEIGHBOURHOOD).astype(np.float32)
    weight = cv2.GaussianBlur(core + 1e-3 * mask, (0, 0), 1.2)[..., None]
    spread = cv2.GaussianBlur(image * (core + 1e-3 * mask)[..., None], (0, 0), 1.2)
    colour = np.where(core[..., None] > 0, image, spread / np.maximum(weight, 1e-9))
    alpha = cv2.GaussianBlur((core + mask) * 127.5, (0, 0), 0.6) * 1.3
    return trimmed(np.dstack([colour, alpha]).clip(0, 255).astype(np.uint8))
