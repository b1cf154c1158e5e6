"""Labels that a model proposed neither teach nor certify, until a person has looked at them.

A list beside data.yaml has the checksum of each proposed file. To edit a file confirms it, and so
does deleting its line, or the list.
"""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path

from uq_perception.io.datasets.yolo_labels import label_path
from uq_perception.io.text import read_text

logger = logging.getLogger(__name__)

LIST_NAME = "unconfirmed.txt"
HOW_TO_CONFIRM = f"correct their labels, and delete {LIST_NAME} once the rest are right"


def note_unconfirmed(root: Path, labels: Path) -> None:
    with (root / LIST_NAME).open("a", encoding="utf-8") as file:
        print(labels.name, _checksum(labels), file=file)


def confirmed(root: Path, images: Sequence[Path]) -> list[Path]:
    if not (root / LIST_NAME).exists():
        return list(images)
    proposed = {tuple(line.split()) for line in read_text(root / LIST_NAME).splitlines()}
    labels = {image: label_path(image) for image in images}
    kept = [
        image
        for image, file in labels.items()
        if not file.exists() or (file.name, _checksum(file)) not in proposed
    ]
    if left := len(labels) - len(kept):
        logger.warning(
            "skipped %d images that only the model has labelled; %s", left, HOW_TO_CONFIRM
        )
    return kept


def _checksum(labels: Path) -> str:
    """Of its words, so that a copy with other line endings is still the same."""
    return hashlib.sha256(" ".join(read_text(labels).split()).encode()).hexdigest()[:16]
