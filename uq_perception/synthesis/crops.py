"""Composes the classifier's examples. Known and unknown pass through the same steps, so that
the network cannot tell them apart by the traces of pasting."""

import cv2
import numpy as np

from uq_perception.arrays import Image, Rng
from uq_perception.geometry.box import Box
from uq_perception.geometry.resampling import PADDING
from uq_perception.model.croppers.window import CropSpec, crop
from uq_perception.synthesis import decoys, textures
from uq_perception.synthesis.camera import vary_exposure
from uq_perception.synthesis.material import ExampleMaterial, Patch
from uq_perception.synthesis.sprites import Sprite, paste, transformed

_CANVAS = 160
_CENTRE = (_CANVAS / 2, _CANVAS / 2)
_PASTED_SHARE = 0.35
_BARE_SHARE = 0.3
_MAX_REAL_DECOY_SHARE = 0.7


def known_crop(material: ExampleMaterial, label: int, spec: CropSpec, rng: Rng) -> Image:
    cut_outs, patches = material.cut_outs[label], material.patches[label]
    if cut_outs and rng.random() < _PASTED_SHARE:
        patch = _on_a_table(material, cut_outs[rng.integers(len(cut_outs))].sprite, rng)
    else:
        patch = patches[rng.integers(len(patches))]
    return _photograph(patch, spec, rng)


def unknown_crop(material: ExampleMaterial, spec: CropSpec, rng: Rng) -> Image:
    real = material.real_decoys
    if real and rng.random() < min(_MAX_REAL_DECOY_SHARE, len(real) / 500):
        return _photograph(real[rng.integers(len(real))], spec, rng)
    kinds, weights = zip(
        (_invented, 0.36),
        (_altered, 0.14),
        (_hole, 0.2),
        (_bare_table, 0.16),
        (_foreign_photo, 0.11),
        (_static, 0.03),
        strict=True,
    )
    return _photograph(kinds[rng.choice(len(kinds), p=weights)](material, rng), spec, rng)


def _invented(material: ExampleMaterial, rng: Rng) -> Patch:
    return _on_a_table(material, material.any_decoy(rng), rng)


def _altered(material: ExampleMaterial, rng: Rng) -> Patch:
    real = material.any_cut_out(rng)
    if real is None:
        return _invented(material, rng)
    return _on_a_table(material, decoys.altered(real.sprite, rng), rng)


def _hole(material: ExampleMaterial, rng: Rng) -> Patch:
    real = material.any_cut_out(rng) if rng.random() < 0.7 else None
    outline = _posed(real.sprite if real else material.any_decoy(rng), rng)
    table = material.table(_CANVAS, rng)
    decoys.stencil(table, outline, _CENTRE, rng)
    return Patch(table, Box.around(*_CENTRE, *outline.shape[1::-1]).grown(1.1))


def _bare_table(material: ExampleMaterial, rng: Rng) -> Patch:
    return Patch(material.table(_CANVAS, rng), Box.around(*_CENTRE, *rng.uniform(25, 70, 2)))


def _foreign_photo(material: ExampleMaterial, rng: Rng) -> Patch:
    """A rectangular picture of something else, on a table or by itself."""
    width, height = rng.integers(50, 110, 2).tolist()
    photo = material.texture(width, height, rng)
    if rng.random() < 0.7:
        centre = width * rng.uniform(0.3, 0.7), height * rng.uniform(0.3, 0.7)
        thing = transformed(material.any_decoy(rng), rng.uniform(0, 360), rng.uniform(0.35, 1.2))
        paste(photo, thing, centre, rng)
    if rng.random() < 0.5:
        return Patch.of(photo, Box.of(photo))
    return _on_a_table(material, cv2.cvtColor(photo, cv2.COLOR_RGB2RGBA), rng)


def _static(_material: ExampleMaterial, rng: Rng) -> Patch:
    image = textures.static(rng, 80)[: rng.integers(45, 81)]
    return Patch.of(image, Box.of(image))


def _posed(sprite: Sprite, rng: Rng) -> Sprite:
    scale = rng.uniform(62, 84) / Box.of(sprite).diagonal
    return transformed(sprite, rng.uniform(0, 360), scale)


def _on_a_table(material: ExampleMaterial, sprite: Sprite, rng: Rng) -> Patch:
    table = material.table(_CANVAS, rng)
    return Patch(table, paste(table, _posed(sprite, rng), _CENTRE, rng).grown(1.1))


def _photograph(patch: Patch, spec: CropSpec, rng: Rng) -> Image:
    """The patch at a random turn and tilt, boxed as loosely as a finder might, and cropped."""
    image, box = patch.image, patch.box
    padding = cv2.inRange(image, (PADDING,) * 3, (PADDING,) * 3)
    image = vary_exposure(image, rng)
    if cv2.countNonZero(padding) > 0.05 * padding.size:  # what lies outside the frame is not lit
        image[padding > 0] = PADDING
    if rng.random() < _BARE_SHARE:  # as when the object comes already cut out of its frame
        kept = box.grown(rng.uniform(0.97, 1.3)).intersection(Box.of(image))
        bare = np.full_like(image, PADDING)
        bare[kept.slices] = image[kept.slices]
        image = bare
    turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1)[:, :2]
    linear = turn @ (np.diag([rng.choice([-1, 1]), 1]) + rng.normal(0, 0.04, (2, 2)))
    matrix = np.c_[linear, np.array(box.centre) - linear @ np.array(box.centre)]
    image = cv2.warpAffine(image, matrix, image.shape[1::-1], borderValue=(PADDING,) * 3)
    centre_x, centre_y = np.array(box.centre) + rng.normal(0, 0.025 * box.diagonal, 2)
    box = Box.around(centre_x, centre_y, box.width, box.height)
    return crop(image, box.grown(np.exp(rng.uniform(-0.17, 0.27))), spec)
