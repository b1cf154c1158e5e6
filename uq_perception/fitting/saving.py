"""What every command does before it writes a bundle, so that no lesson is lost to it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from uq_perception.errors import UQError, listed
from uq_perception.fitting.learning import examples_of, is_built_in
from uq_perception.fitting.lessons.store import BUNDLE
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.io.files import locked_folder, shipped
from uq_perception.model.store import (
    SHIPPED_BUNDLES,
    Bundle,
    check_replaceable,
    is_bundle,
    load_bundle,
)


def check_out(out: Path) -> None:
    if out.resolve() in {shipped(f"models/{name}").resolve() for name in SHIPPED_BUNDLES}:
        raise UQError(f"{out} is a shipped bundle; choose a new folder")
    if out.resolve().name == BUNDLE:
        raise UQError(f"{out} is made anew from the lessons beside it; choose another folder")
    check_replaceable(out)


@contextmanager
def writing(out: Path) -> Iterator[None]:
    """A second command waits, and then goes on from what the first wrote."""
    check_out(out)
    is_new = not out.exists()
    try:
        with locked_folder(out.resolve()):
            yield
    finally:
        if is_new:
            with suppress(OSError):  # unless nothing was written
                out.rmdir()


def check_nothing_lost(out: Path, successor: Bundle | None, may_replace: bool) -> None:
    """`successor` is what would take its place; None for one that keeps no lessons."""
    if may_replace or not is_bundle(out):
        return
    try:
        bundle = load_bundle(out.resolve())
    except UQError as error:
        raise UQError(f"{error}; or write over it with --replace") from None
    if not bundle.manifest.is_teachable:
        if successor and successor.manifest.is_teachable:
            raise UQError(
                f"{out} was trained, and its weights would be lost; choose another folder, or "
                "allow it with --replace"
            )
        return
    examples = examples_of(bundle)
    is_lost = ~is_built_in(examples)
    if successor and successor.manifest.is_teachable:
        new = examples_of(successor)
        is_lost &= ~np.isin(examples.key, new.key)
        is_lost |= (examples.label == REFUSED) & np.isin(
            examples.key, new.key[new.label != REFUSED]
        )
    if names := sorted(set(examples.label[is_lost].tolist())):
        raise UQError(
            f"{out} was taught {listed(names)}, which would be lost; choose another folder, or "
            "allow it with --replace"
        )
