"""Writes the ELPV solar cells (pip install elpv-dataset) as class folders, a quarter as test."""

import argparse
from pathlib import Path

import numpy as np
from elpv_dataset.utils import load_dataset

from uq_perception.vision.crop import resize
from uq_perception.vision.image_files import write_image

SIDE = 128


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    images, probabilities, _ = load_dataset()
    is_test = np.random.default_rng(0).permutation(len(images)) % 4 == 0
    for index, (image, probability) in enumerate(zip(images, probabilities, strict=True)):
        folder = (
            out
            / ("test" if is_test[index] else "train")
            / ("defect" if probability > 0.5 else "good")
        )
        write_image(folder / f"{index:04d}.jpg", resize(image, SIDE, SIDE))


if __name__ == "__main__":
    main()
