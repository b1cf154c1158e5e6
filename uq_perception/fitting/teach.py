"""`teach`: from folders of photos to a bundle."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from uq_perception.errors import UQError, listed
from uq_perception.fitting.learning import Taught, examples_of, taught, without_classes
from uq_perception.fitting.reading import PhotoReader, check_teachable
from uq_perception.fitting.report import TeachingReport
from uq_perception.fitting.saving import check_nothing_lost, writing
from uq_perception.fitting.sizes import without_odd_sizes
from uq_perception.io.datasets.class_folders import NoClassError, decoys_in
from uq_perception.io.datasets.dataset import Dataset, Sample
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.store import (
    SHIPPED_BUNDLES,
    Bundle,
    is_bundle,
    load_bundle,
)
from uq_perception.perception.settings import Settings

logger = logging.getLogger(__name__)


def teach_into(
    out: Path,
    data: Sequence[Path],
    model: str | Path | None,
    forget: Sequence[str],
    frame_width_mm: float | None,
    settings: Settings,
    fresh: bool = False,
    may_replace: bool = False,
) -> TeachingReport:
    """Without `model` it goes on from `out` where that is a bundle, so no lesson is lost."""
    check_request(data, forget, frame_width_mm, fresh)
    with writing(out):
        goes_on = (
            is_bundle(out) and not fresh and (not model or Path(model).resolve() == out.resolve())
        )
        if goes_on:
            logger.info("adding to %s; `--fresh` would start with no classes", out)
        bundle = load_bundle(out.resolve() if goes_on else model)
        check_teachable(bundle)
        earlier = examples_of(bundle)
        forget = sorted(set(earlier.label.tolist())) if fresh else forget
        kept = without_classes(earlier, forget)
        lessons = [lesson_in(path, kept) for path in data]
        result = teach(bundle, lessons, settings, forget, frame_width_mm)
        check_nothing_lost(out, result.bundle, may_replace or goes_on)
        result.bundle.save(out)
    return result.report


def check_request(
    data: Sequence[Path], forget: Sequence[str], frame_width_mm: float | None, fresh: bool
) -> None:
    if not (data or forget or fresh):
        raise UQError("there is nothing to teach; give a folder of photos, or a class to forget")
    if frame_width_mm is not None and not 0 < frame_width_mm < 1e5:
        raise UQError(f"the frame's width must be a length in millimetres, not {frame_width_mm}")
    if fresh and forget:
        raise UQError("--fresh drops every class already; leave out --forget")


def teach(
    bundle: Bundle,
    datasets: Sequence[Dataset | Examples],
    settings: Settings,
    forget: Sequence[str] = (),
    frame_width_mm: float | None = None,
) -> Taught:
    if not datasets:
        return taught(bundle, forget=forget)
    reader, lessons = PhotoReader(bundle, settings), []
    with closing(reader.engine):
        for dataset in datasets:
            if isinstance(dataset, Examples):
                lessons.append(reader.again(dataset))
                continue
            parts = reader.read(samples_to_teach(dataset), dataset.has_scenes, frame_width_mm)
            parts += reader.read(dataset.decoys, are_scenes=False)
            if not parts:
                raise UQError(f"{dataset.name} has no labelled image that can be read")
            lessons.append(without_odd_sizes(Examples.joined(parts)))
            _warn_of_names(
                dataset, lessons[-1], [n for n in bundle.manifest.classes if n not in forget]
            )
    return taught(bundle, lessons, forget, reader.files)


def lesson_in(path: Path, known: Examples) -> Dataset | Examples:
    if is_bundle(path) or (str(path) in SHIPPED_BUNDLES and not path.exists()):
        return _lessons_of(path, known)
    try:
        return load_dataset(path)
    except NoClassError:
        if not (decoys := decoys_in(path)):
            raise
        return Dataset(path.resolve().name, (), False, {}, decoys)


def _lessons_of(bundle_path: Path, known: Examples) -> Examples:
    """Those of another bundle that can be learnt again. Any that are `known` keep their names."""
    bundle = load_bundle(bundle_path)
    if not bundle.manifest.is_teachable:
        raise UQError(f"{bundle_path} was trained, and keeps no lessons; give its photos")
    examples = examples_of(bundle)
    has_cut_out = examples.cut_out.astype(bool)
    if not has_cut_out.any():
        raise UQError(
            f"{bundle_path} keeps no cut-outs; give its photos, or add to it with --model"
        )
    if lacking := sorted(set(examples.label[~has_cut_out].tolist())):
        logger.warning(
            "%s keeps no cut-outs of some examples of %s; give their photos again",
            bundle_path,
            listed(lacking),
        )
    names = dict(zip(examples.key.tolist(), examples.label.tolist(), strict=True))
    names |= zip(known.key.tolist(), known.label.tolist(), strict=True)
    renamed = replace(examples, label=np.array([names[key] for key in examples.key.tolist()]))
    return renamed[has_cut_out]


def samples_to_teach(dataset: Dataset) -> list[Sample]:
    """Cross-validation needs no val split, so that is taught too."""
    splits = dataset.splits
    samples = [*splits.get("train", []), *splits.get("val", [])]
    if samples and "test" in splits:
        logger.info("the test split of %s is kept for measuring", dataset.name)
    elif "test" in splits:
        logger.warning("%s has only a test split, so that is taught", dataset.name)
    return samples or splits.get("test", [])


def _warn_of_names(dataset: Dataset, lesson: Examples, known: Sequence[str]) -> None:
    if empty := [name for name in dataset.classes if name not in lesson.label]:
        logger.warning("%s has no example of %s", dataset.name, listed(empty))
    by_lower = {name.lower(): name for name in known}
    for name in dataset.classes:
        if name not in known and name.lower() in by_lower:
            logger.warning(
                "'%s' becomes a class beside '%s'; if they are one, spell them alike",
                name,
                by_lower[name.lower()],
            )
