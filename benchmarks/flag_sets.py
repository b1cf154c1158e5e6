"""The image sets on which the flag is judged. docs/results.md describes each."""

from pathlib import Path

import cv2
import numpy as np

from uq_perception.arrays import Array
from uq_perception.evaluation.trial import ImageSet, Trial, noise_sets
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import REFUSED, Annotation, Sample
from uq_perception.io.datasets.loading import load_dataset, load_unlabelled
from uq_perception.synthesis.sprites import blend, transformed

UNKNOWN_KINDS = ("cans", "bottles", "carrots")
TOOL_SIZE = (80, 190)  # pixels along the longer side, in a scene 598 wide


def stations_test(data: Path) -> ImageSet:
    return ImageSet("stations", load_dataset(data / "stations").splits["test"], scenes=True)


def cut_out(data: Path) -> ImageSet:
    samples = [
        Sample(f"{scene.name} {index}", image[a.box(image).slices], (Annotation(a.label),))
        for scene in stations_test(data).samples
        for image in [scene.read()]
        for index, a in enumerate(scene.annotations)
    ]
    return ImageSet("cut out", samples, scenes=False)


def other_camera(data: Path) -> ImageSet:
    return ImageSet("other_camera", load_dataset(data / "other_camera").for_measuring(), False)


def cavity_tiles(data: Path) -> ImageSet:
    return ImageSet("cavity_tiles", load_dataset(data / "cavity_tiles").for_measuring(), True)


def unknown_photos(data: Path) -> list[ImageSet]:
    return [ImageSet(k, load_unlabelled(data / "unknown" / k), False) for k in UNKNOWN_KINDS]


def pasted(data: Path) -> ImageSet:
    """Each photo in a test scene, clear of its objects, which keep their labels."""
    rng, scenes, samples = np.random.default_rng(0), stations_test(data).samples, []
    for photo in (sample for kind in unknown_photos(data) for sample in kind.samples):
        sprite = cv2.cvtColor(photo.read(), cv2.COLOR_RGB2RGBA)
        sprite = transformed(sprite, 0, rng.uniform(*TOOL_SIZE) / max(sprite.shape))
        half = np.array(sprite.shape[1::-1]) / 2
        while True:
            scene = scenes[rng.integers(len(scenes))]
            image = scene.read().copy()
            size = np.array(image.shape[1::-1])
            box = blend(image, sprite, tuple(rng.uniform(half, size - half)))
            if not any(a.box(image).intersection(box).area for a in scene.annotations):
                break
        decoy = Annotation(REFUSED, Box(*(np.array(box) / np.tile(size, 2))))
        samples.append(Sample(photo.name, image, (*scene.annotations, decoy)))
    return ImageSet("pasted", samples, scenes=True)


def on_the_photo(scenes: ImageSet, trial: Trial) -> Array:
    """Which boxes of a trial on `pasted` have their centre on the photo, be it all or a part."""
    photos = {scene.name: scene.annotations[-1].box(scene.read()) for scene in scenes.samples}
    pairs = zip(trial.seen.boxes, trial.seen.sources, strict=True)
    return np.array([photos[name].intersection(box.grown(0.01)).area > 0 for box, name in pairs])


def blank_and_noise() -> ImageSet:
    """To be given both whole and as scenes."""
    blanks = [Sample(str(level), np.full((480, 640, 3), level, np.uint8)) for level in (0, 255)]
    noise = [
        sample for side in (32, 96, 480) for kind in noise_sets(side, 8) for sample in kind.samples
    ]
    named = [Sample(f"{index} {s.name}", s.source) for index, s in enumerate(blanks + noise)]
    return ImageSet("noise", named, scenes=False)
