"""Composes the finder's examples: whole scenes in which every solid thing has a box."""

import cv2
import numpy as np

from uq_perception.arrays import Image, Rng
from uq_perception.geometry.box import Box
from uq_perception.geometry.resampling import PADDING, resize
from uq_perception.synthesis import decoys
from uq_perception.synthesis.camera import vary_exposure
from uq_perception.synthesis.material import BoxedImage, ExampleMaterial
from uq_perception.synthesis.sprites import Sprite, paste, transformed

_GENERATED_SHARE = 0.15
_LABEL_MARGIN = 1.1  # people draw boxes a little wider than the outline
_MIN_VISIBLE = 0.3


def compose_scene(material: ExampleMaterial, width: int, height: int, rng: Rng) -> BoxedImage:
    if rng.random() < _GENERATED_SHARE:
        scene, extras = BoxedImage(material.texture(width, height, rng), []), rng.integers(0, 7)
    else:
        scene, extras = _moved(material, width, height, rng), rng.integers(0, 4)
    if rng.random() < 0.2:
        outline = _sized(material, width, rng)
        centre = _free_place(scene, outline, 2.4, rng)
        if centre:
            decoys.stencil(scene.image, outline, centre, rng)
    for _ in range(extras):
        sprite = _sized(material, width, rng)
        centre = _free_place(scene, sprite, 0.9, rng)
        if centre:
            box = paste(scene.image, sprite, centre, rng).grown(_LABEL_MARGIN)
            scene.boxes.append(box.intersection(Box.of(scene.image)))
    image = vary_exposure(scene.image, rng)
    if rng.random() < 0.1:  # a wide camera's frame does not fill the letterbox
        image[height * 3 // 4 :] = PADDING
        return BoxedImage(image, _visible(scene.boxes, Box(0, 0, width, height * 3 // 4)))
    return BoxedImage(image, scene.boxes)


def _moved(material: ExampleMaterial, width: int, height: int, rng: Rng) -> BoxedImage:
    """A real scene, mirrored, zoomed and shifted. A free turn would loosen its boxes."""
    scene = material.scenes[rng.integers(len(material.scenes))]
    factor = width / scene.image.shape[1] * np.exp(rng.uniform(-0.25, 0.3))
    small = resize(scene.image, *(max(1, round(n * factor)) for n in scene.image.shape[1::-1]))
    linear = np.diag(rng.choice([-1.0, 1.0], 2))[:: rng.choice([1, 1, -1])]
    target = np.array([width, height]) * (0.5 + rng.uniform(-0.15, 0.15, 2))
    matrix = np.c_[linear, np.round(target - linear @ np.array(small.shape[1::-1]) / 2)]
    image: Image = material.texture(width, height, rng)
    cv2.warpAffine(small, matrix, (width, height), image, cv2.INTER_NEAREST, cv2.BORDER_TRANSPARENT)
    boxes = []
    for box in (box.scaled(factor) for box in scene.boxes):
        centre = matrix @ (np.array([*box.centre, 1.5]) - 0.5) + 0.5
        boxes.append(Box.around(*centre, *np.abs(linear @ box[2:])))
    return BoxedImage(image, _visible(boxes, Box.of(image)))


def _visible(boxes: list[Box], frame: Box) -> list[Box]:
    seen = [(box, box.intersection(frame)) for box in boxes]
    return [part for box, part in seen if part.area > _MIN_VISIBLE * box.area]


def _sized(material: ExampleMaterial, frame_width: int, rng: Rng) -> Sprite:
    """A known object at about its own size, or a decoy: the finder must not know the classes."""
    real = material.any_cut_out(rng) if rng.random() < 0.65 else None
    sprite = real.sprite if real else material.any_decoy(rng)
    size = real.size * rng.uniform(0.8, 1.25) if real else rng.uniform(0.1, 0.42)
    return transformed(sprite, rng.uniform(0, 360), size * frame_width / Box.of(sprite).diagonal)


def _free_place(
    scene: BoxedImage, sprite: Sprite, clearance: float, rng: Rng
) -> tuple[float, float] | None:
    height, width = scene.image.shape[:2]
    extent = sprite.shape[1::-1] if clearance < 1 else (max(sprite.shape[:2]),) * 2
    for _ in range(8):
        centre = width * rng.uniform(0.07, 0.93), height * rng.uniform(0.07, 0.93)
        needed = Box.around(*centre, *extent).grown(clearance)
        if not any(needed.intersection(box.grown(0.85)).area for box in scene.boxes):
            return centre
    return None
