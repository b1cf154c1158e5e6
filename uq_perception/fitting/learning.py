"""From a bundle and new examples to the bundle that knows them."""

import logging
import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import safetensors.numpy

from uq_perception.arrays import Array
from uq_perception.errors import UQError, listed, suggest
from uq_perception.fitting import cross_validation
from uq_perception.fitting.features import packed
from uq_perception.fitting.image_record import TRAINING
from uq_perception.fitting.report import TeachingReport, make_report
from uq_perception.fitting.sizes import fit_sizes
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.model.heads.examples import Examples, distances
from uq_perception.model.manifest import Calibration, CalibrationGoal, Conditions
from uq_perception.model.store import IMAGE_RECORD, MEMORY, Bundle

logger = logging.getLogger(__name__)

_OTHER_SIZE = math.log(1.1)
_EXAMPLES_AT_ONCE = 256


@dataclass(frozen=True)
class Taught:
    bundle: Bundle
    examples: Examples
    report: TeachingReport


def taught(bundle: Bundle, lessons: Sequence[Examples] = (), forget: Sequence[str] = ()) -> Taught:
    """Forgetting comes first. Where lessons contradict each other, the later one holds."""
    manifest, memory = bundle.manifest, bundle.arrays(MEMORY)
    same_shape, novelty_limit = manifest.training["same_shape"], manifest.training["novelty_limit"]
    earlier = without_classes(Examples.unpacked(memory, manifest.classes), forget)
    examples, replaced = _merged([earlier, *lessons], same_shape)
    names = dict.fromkeys([*manifest.classes, *examples.label.tolist()])
    # The messages need a label even where nothing is known.
    classes = tuple(name for name in names if name != REFUSED and name in examples.label) or (
        REFUSED,
    )
    size = fit_sizes(examples, same_shape)
    left_out = cross_validation.leave_each_out(examples, memory["decoys"], classes, size.same_shape)
    goal = (
        CalibrationGoal(max_risk=manifest.calibration.goal.max_risk)
        if manifest.calibration
        else CalibrationGoal()
    )
    score_limit = cross_validation.entropy_limit(left_out, novelty_limit, goal.max_risk)
    report = make_report(
        examples, left_out, left_out.accepted(novelty_limit, score_limit), classes, replaced
    )
    if manifest.calibration and not (lessons or forget):
        return Taught(bundle, examples, report)
    if manifest.conditions.glare is not None:
        logger.warning("the limits that `calibrate` fitted end with this lesson; run it again")
    files = {
        MEMORY: packed({"decoys": memory["decoys"], **examples.packed(classes)}),
        IMAGE_RECORD: safetensors.numpy.save({f"{TRAINING}.fit": np.unique(examples.photo)}),
    }
    calibration = Calibration(
        data="cross-validation",
        finder="learned",
        goal=goal,
        held_out_objects=len(left_out),
        decoys=report.unknown_examples,
        thresholds=cross_validation.thresholds(left_out, manifest, novelty_limit, score_limit),
        residual_limits=cross_validation.residual_limits(examples),
    )
    bundle = bundle.changed(files, classes=classes, size=size, conditions=Conditions())
    return Taught(bundle.calibrated(calibration), examples, report)


def without_classes(examples: Examples, forget: Sequence[str]) -> Examples:
    names = [unicodedata.normalize("NFC", name) for name in forget]
    known = list(dict.fromkeys(examples.label.tolist()))
    for name in names:
        if name not in known:
            hint = suggest(name, known) if known else "it has none"
            raise UQError(f"the bundle has no class '{name}' to forget; {hint}")
    return examples[~np.isin(examples.label, names)]


def _merged(
    lessons: Sequence[Examples], same_shape: Sequence[Sequence[str]]
) -> tuple[Examples, int]:
    """Each picture once, and with how many examples a later lesson has given another name."""
    examples = Examples.joined(lessons)
    lesson = np.repeat(np.arange(len(lessons)), list(map(len, lessons)))
    newest = {
        (key, name): row
        for row, (key, name) in enumerate(
            zip(examples.key.tolist(), examples.label.tolist(), strict=True)
        )
    }
    kept, views = (
        np.isin(np.arange(len(examples)), list(newest.values())),
        examples.features.astype(np.float32),
    )
    corrected, contested = np.zeros(len(examples), bool), set()
    for start in range(len(lessons[0]), len(examples), _EXAMPLES_AT_ONCE):
        rows = np.arange(start, min(start + _EXAMPLES_AT_ONCE, len(examples)))
        is_copy = distances(views[rows, 0], views) < cross_validation.NEAR_COPY
        clashes = is_copy & _could_be_one(examples, rows, same_shape)
        clashes |= examples.key[rows, None] == examples.key
        clashes &= examples.label[rows, None] != examples.label
        corrected |= (clashes & (lesson[rows, None] > lesson)).any(axis=0)
        contested |= set(examples.label[(clashes & (lesson[rows, None] == lesson)).any(axis=0)])
    if contested:
        logger.warning(
            "the same object is given under several names, and will be flagged: %s",
            listed(sorted(contested)),
        )
    return examples[kept & ~corrected], int((kept & corrected).sum())


def _could_be_one(examples: Examples, rows: Array, same_shape: Sequence[Sequence[str]]) -> Array:
    """Rows x examples. Two things that look the same may still differ in size."""
    differ = np.zeros((len(rows), len(examples)), bool)
    for sizes in (examples.millimetres, examples.frame_widths):
        differ |= np.abs(np.log(sizes[rows, None] / sizes)) > _OTHER_SIZE
    for group in same_shape:
        in_group = np.isin(examples.label, group)
        differ |= in_group[rows, None] & in_group
    return np.asarray(~differ)
