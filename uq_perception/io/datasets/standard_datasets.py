"""CIFAR, SVHN, MNIST and Fashion-MNIST in their official formats, through torchvision."""

import gzip
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from torchvision import datasets

from uq_perception.arrays import Array
from uq_perception.errors import UQError
from uq_perception.io.datasets.dataset import Annotation, Dataset, Sample

_DIGITS = tuple(map(str, range(10)))
Split = tuple[Array, Sequence[int], Sequence[str]]  # images, labels, class names


def load_standard(name: str, folder: Path) -> Dataset:
    """A split that is missing is left out: unknowns often come as a test set alone."""
    splits, classes, cause = {}, _DIGITS, None
    for split in ("train", "test"):
        try:
            images, labels, names = _READERS[name](folder, split)
        except (RuntimeError, OSError, EOFError, AssertionError) as error:
            cause = error
            continue
        classes = tuple(names)
        annotations = [(Annotation(label),) for label in classes]
        splits[split] = [
            Sample(f"{name}/{split}/{index}", image, annotations[label])
            for index, (image, label) in enumerate(zip(images, labels, strict=True))
        ]
    if not splits:
        cause_text = str(cause).partition(". You can")[0]
        raise UQError(f"no {name} in {folder} ({cause_text}); put the official files there")
    return Dataset(name, classes, has_scenes=False, splits=splits)


def _cifar(kind: type) -> Callable[[Path, str], Split]:
    def read(folder: Path, split: str) -> Split:
        data = kind(folder, train=split == "train")
        return data.data, data.targets, data.classes

    return read


def _svhn(folder: Path, split: str) -> Split:
    data = datasets.SVHN(folder, split)
    return np.ascontiguousarray(data.data.transpose(0, 2, 3, 1)), data.labels, _DIGITS


def _idx(classes: Sequence[str]) -> Callable[[Path, str], Split]:
    def read(folder: Path, split: str) -> Split:
        prefix = "train" if split == "train" else "t10k"
        images, labels = (_idx_file(folder, f"{prefix}-{kind}") for kind in ("images", "labels"))
        return np.repeat(images[..., None], 3, axis=3), labels.tolist(), classes

    return read


def _idx_file(folder: Path, start: str) -> Array:
    """torchvision's class wants all four files, unpacked, in a layout of its own."""
    path = min(folder.rglob(f"{start}*ubyte*"), default=None)
    if path is None:
        raise FileNotFoundError(f"no {start}*ubyte file")
    with tempfile.NamedTemporaryFile() as unpacked:
        content = path.read_bytes()
        unpacked.write(gzip.decompress(content) if path.suffix == ".gz" else content)
        unpacked.flush()
        return np.asarray(datasets.mnist.read_sn3_pascalvincent_tensor(unpacked.name))


_READERS = {
    "cifar10": _cifar(datasets.CIFAR10),
    "cifar100": _cifar(datasets.CIFAR100),
    "svhn": _svhn,
    "mnist": _idx(_DIGITS),
    "fashion-mnist": _idx(datasets.FashionMNIST.classes),
}
