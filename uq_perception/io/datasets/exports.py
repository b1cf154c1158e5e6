"""What the exports of labelling tools share: paths from another machine, and names of splits."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from uq_perception.errors import UQError, listed
from uq_perception.io.datasets.dataset import SPLIT_NAMES
from uq_perception.io.text import MAX_TEXT_BYTES, read_text

logger = logging.getLogger(__name__)


def text_or_nothing(file: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """For telling a layout, which a stray file that cannot be read must not stop."""
    try:
        return read_text(file, limit)
    except UQError:
        return ""


def split_in(*names: str) -> str | None:
    """The split that a name such as obj_Train_data or instances_val2017 stands for."""
    words = [word for name in names for word in re.findall("[a-z]+", name.lower())]
    return next(
        (s for word in words for s, aliases in SPLIT_NAMES.items() if word in aliases), None
    )


def split_of(file: Path, root: Path) -> str | None:
    """By the folders that it is in. A JSON file holds a whole split, and may be named for it."""
    return split_in(file.stem * (file.suffix == ".json"), *file.relative_to(root).parts[:-1])


class FileIndex:
    """Finds a file by the end of its path, since exports keep the paths of their own machine."""

    def __init__(self, root: Path, files: Iterable[Path]) -> None:
        self._root = root
        self._by_stem = defaultdict(list)
        for file in files:
            self._by_stem[unicodedata.normalize("NFC", file.stem)].append(file)

    def find(self, name: str, near: Path) -> Path | None:
        """Among files of one name: the one whose path ends most alike, and then the nearest.

        A file of another split than `near` is another file, since frames are numbered alike.
        """
        split = split_of(near, self._root)
        spellings = (
            unicodedata.normalize("NFC", n).replace("\\", "/") for n in (name, unquote(name))
        )
        for wanted in map(PurePosixPath, spellings):
            ranked = sorted(
                (
                    _shared(file.parts[-2::-1], wanted.parts[-2::-1]),
                    file.suffix == wanted.suffix,
                    _shared(file.parts, near.parts),
                    len(set(file.parts[:-1]) & set(re.split(r"[/_.]", str(near)))),
                    file,
                )
                for file in self._by_stem.get(wanted.stem, ())
                if not split or split_of(file, self._root) in (split, None)
            )
            if len(ranked) > 1 and ranked[-1][:-1] == ranked[-2][:-1]:
                raise UQError(
                    f"{near}: {name} may be {ranked[-1][-1]} or {ranked[-2][-1]}; rename one"
                )
            if ranked:
                return ranked[-1][-1]
        return None


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    unlike = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(unlike, min(len(first), len(second)))


def warn_of_missing(images: Sequence[object]) -> None:
    if images:
        logger.warning(
            "skipped %d whose image is missing or listed twice: %s", len(images), listed(images)
        )
