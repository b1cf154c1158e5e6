"""How many objects the finder finds, on real tables and in crowds of real cut-outs."""

import argparse
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from depth_finder import INTRINSICS, kinect_frames

import uq_perception
from uq_perception.arrays import Array, Image, Rng
from uq_perception.errors import FrameError
from uq_perception.evaluation.rate import Rate
from uq_perception.geometry.agreement import NO_TABLE, TableReading
from uq_perception.geometry.box import Box, match
from uq_perception.geometry.rig import Rig
from uq_perception.io.datasets.dataset import Sample, readable
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.images import list_images, read_image
from uq_perception.perception.finders import LearnedFinder
from uq_perception.perception.inputs import given_reading
from uq_perception.synthesis.sprites import Sprite, blend, cut_out, paste, transformed

Scene = tuple[Image, TableReading, list[Box]]

_GAP, _PAIRS, _FULL_VIEW = 4, 100, 0.015


def counted(finder: LearnedFinder, scenes: Iterable[Scene]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for image, reading, wanted in scenes:
        found, inner = finder(image, reading), Box.of(image).grown(1 - 2 * _FULL_VIEW)
        whole = [box for box in wanted if box.intersection(inner).area >= 0.9999 * box.area]
        counts.update(
            objects=len(whole),
            found=sum(any(box.iou(one) >= 0.5 for one in found) for box in whole),
            spare=sum(all(box.iou(one) < 0.3 for box in wanted) for one in found),
        )
    return counts


def labelled(samples: Sequence[Sample]) -> Iterator[Scene]:
    for sample, image in readable(samples):
        yield image, NO_TABLE, [one.box(image) for one in sample.annotations]


def with_depth(data: Path) -> Iterator[Scene]:
    for sample, image, depth in kinect_frames(data):
        boxes = [one.box(image) for one in sample.annotations]
        yield image, given_reading(image, depth, INTRINSICS, Rig()), boxes


def cut_outs(samples: Sequence[Sample]) -> list[tuple[str, Sprite]]:
    """By GrabCut, on the plain tables, so that they owe nothing to our networks."""
    return [
        (one.label, sprite)
        for sample, image in readable(samples)
        for one in sample.annotations
        if "CONTAINER" not in one.label and (sprite := cut_out(image, one.box(image))) is not None
    ]


def table_from(tiles: Sequence[Path], rng: Rng) -> Image:
    return cv2.resize(read_image(tiles[rng.integers(len(tiles))]), (640, 480))


def pair(sprites: Sequence[Sprite], table: Image, rng: Rng) -> list[Box]:
    """Draws two, each at any angle, with four pixels between their nearest points."""
    first, second = (
        transformed(sprites[rng.integers(len(sprites))], rng.uniform(0, 360), 1) for _ in range(2)
    )

    def mask_of(sprite: Sprite, centre: Array) -> Array:
        canvas, white = np.zeros_like(table), sprite.copy()
        white[..., :3] = 255
        blend(canvas, white, tuple(centre))
        return np.asarray(canvas[..., 0] > 127)

    angle = rng.uniform(0, 2 * np.pi)
    heading = np.array([np.cos(angle), np.sin(angle)])
    start = np.array([320, 240]) - 40 * heading
    free = cv2.distanceTransform(np.uint8(~mask_of(first, start)), cv2.DIST_L2, 5)
    centre = start + 190 * heading
    while (room := free[mask_of(second, centre)].min() - 1 - _GAP) >= 0.5:
        centre = centre - heading * max(room - 1, 1)
    return [paste(table, first, tuple(start), rng), paste(table, second, tuple(centre), rng)]


def nuts(sprites: Sequence[Sprite], count: int, rng: Rng) -> tuple[Image, list[Box]]:
    """In a grid of twelve to a row."""
    table = np.uint8(rng.normal(70, 2, (480, 640, 3)))
    boxes = []
    for place in range(count):
        sprite = sprites[rng.integers(len(sprites))]
        sprite = transformed(sprite, rng.uniform(0, 360), 36 / max(sprite.shape[:2]))
        boxes.append(paste(table, sprite, (40 + place % 12 * 51, 36 + place // 12 * 51), rng))
    return table, boxes


def crowds(model: uq_perception.Perception, data: Path) -> Iterator[tuple[str, object]]:
    rng, tiles = np.random.default_rng(0), list_images(data / "surfaces")
    named = cut_outs(load_dataset(data / "stations").splits["test"])
    finder, parted = LearnedFinder(model.engine, model.settings), []
    for _ in range(_PAIRS):
        wanted = pair([sprite for _, sprite in named], table := table_from(tiles, rng), rng)
        parted.append(len(match(finder(table, NO_TABLE), wanted)) == 2)
    yield f"pairs {_GAP} pixels apart that come out as two", Rate.of(np.array(parted))
    of_nuts = [sprite for label, sprite in named if label in ("M20", "M30")]
    image, wanted = nuts(of_nuts, 100, rng)
    yield "100 nuts, found", Rate(len(match(finder(image, NO_TABLE), wanted)), 100)
    try:
        yield "108 nuts", f"{len(model.predict(nuts(of_nuts, 108, rng)[0]))} are given"
    except FrameError:
        yield "108 nuts", "the frame is refused"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="general")
    parser.add_argument("--threads", type=int, default=0)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    data, model = options.data, uq_perception.load(options.model, threads=options.threads)
    folders = [*sorted((data / "tables").iterdir()), data / "hand_tools/scenes", data / "stations"]
    sets = {str(f.relative_to(data)): labelled(load_dataset(f).for_measuring()) for f in folders}
    print("| Set | Found | Boxes on no object |\n|---|---|---|")
    for name, scenes in (sets | {"rgbd": with_depth(data)}).items():
        counts = counted(LearnedFinder(model.engine, model.settings), scenes)
        print(f"| `{name}` | {Rate(counts['found'], counts['objects'])} | {counts['spare']} |")
    for name, result in crowds(model, data):
        print(f"| {name} | {result} | |", flush=True)


if __name__ == "__main__":
    main()
