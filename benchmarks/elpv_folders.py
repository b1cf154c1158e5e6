"""Writes the ELPV solar cells (pip install elpv-dataset) as class folders, a quarter as test."""

import argparse
from pathlib import Path

import numpy as np
import PIL.Image
from elpv_dataset.utils import load_dataset

from uq_perception.geometry.resampling import resize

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
        folder.mkdir(parents=True, exist_ok=True)
        PIL.Image.fromarray(resize(image, SIDE, SIDE)).save(folder / f"{index:04d}.jpg", quality=85)


if __name__ == "__main__":
    main()
