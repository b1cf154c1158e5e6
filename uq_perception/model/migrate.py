"""Brings a stored bundle up to the present format, in memory. Only this knows the older ones.

Format 2 added `conditions` and a checksum, and 3 added taught bundles; their new keys have
defaults. Format 4 names the head, holds trained and taught bundles' sizes in one form, and judges
taught classes by likeness. Format 5 has another judge, more views of an example, and `stated`.
"""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, PositiveFloat

from uq_perception.arrays import Array
from uq_perception.errors import UQError
from uq_perception.flag.size import OUTLINE_ROOM, Ranges, SizeModel, ranges_for_any_camera
from uq_perception.io.text import validated
from uq_perception.model.croppers.outline import FLIPS
from uq_perception.model.likeness.cues import FEATURE_UNIT, colour, outline
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.likeness.fit import fit, is_tested
from uq_perception.model.likeness.memory import as_new_sights
from uq_perception.model.likeness.thresholds import as_taught
from uq_perception.model.manifest import (
    FORMAT_VERSION,
    Calibration,
    HeadName,
    Manifest,
    Stated,
    checksum_of,
    model_id_of,
)

logger = logging.getLogger(__name__)


class _OldSizes(SizeModel):
    ranges: Ranges = {}  # noqa: RUF012
    frame_width_mm: PositiveFloat | None = None


class _OldCalibration(Calibration):
    residual_limits: dict[str, dict[str, float]] = Field(default={}, exclude=True)


class _OldManifest(Manifest):
    calibration: _OldCalibration | None = None
    size: _OldSizes = _OldSizes()


def migrated_manifest(stored: dict[str, Any], path: Path) -> Manifest:
    version = stored.get("format_version")
    if not isinstance(version, int) or not 1 <= version <= FORMAT_VERSION:
        is_newer = isinstance(version, int) and version > FORMAT_VERSION
        fix = "upgrade uq_perception" if is_newer else "restore the manifest"
        raise UQError(
            f"{path} has format_version {version}, and this release reads 1 to "
            f"{FORMAT_VERSION}; {fix}"
        )
    if version == FORMAT_VERSION:
        return validated(Manifest, stored, path)
    described = {k: v for k, v in stored.items() if k not in ("files", "network_of", "earlier_id")}
    head = stored.get("head", _head_for(stored.get("outputs")))
    old = validated(_OldManifest, stored | {"head": head, "likeness": None}, path)
    news: dict[str, object] = {"format_version": FORMAT_VERSION, "earlier_id": None}
    news["size"] = old.size.model_dump(exclude={"ranges", "frame_width_mm"})
    if version < 4:
        news |= {"size": _sizes(old), "training": _training(old)}
        if old.calibration and old.calibration.finder == "learned" and not old.finder:
            # It borrowed that bundle's finder then, so its certificate does not cover the present.
            news["calibration"] = old.calibration.model_dump() | {"finder": "learned, of stations"}
    if old.is_teachable:
        facts = {key: old.training[key] for key in Stated.model_fields if key in old.training}
        news["stated"] = validated(Stated, facts, path).of(old.classes)
        news["training"] = {key: x for key, x in old.training.items() if key not in facts}
    manifest = validated(Manifest, old.model_dump() | news, path)
    if not old.calibration or (version > 1 and old.calibration.checksum != checksum_of(described)):
        return manifest  # it was edited, and stays uncertified
    earlier_id = old.earlier_id or model_id_of(described, old.files)
    return manifest.sealed().model_copy(update={"earlier_id": earlier_id})


def migrated_examples(
    manifest: Manifest, stored: Mapping[str, Array]
) -> tuple[Manifest, dict[str, Array]]:
    """The examples stay, and the judge is fitted to them anew. So any certificate ends."""
    if manifest.is_edited:
        logger.warning("this bundle's limits are fitted anew, so edits to them end; use `caution`")
    count, _, width = stored["examples.features"].shape
    columns: dict[str, Array] = {
        **stored,
        "examples.more_views": np.empty((0, width), np.int8),
        "steps.more_views": np.empty((0, 1), np.float16),
        "more_views_ends": np.zeros(count, int),
    }
    news: dict[str, object] = {"earlier_id": None}
    if is_format_3 := "examples.colour" not in stored:
        columns |= _lacking_in_format_3(count)
        columns["examples.features"] = stored["examples.features"] / np.float16(FEATURE_UNIT)
        news["size"] = manifest.size.model_copy(update={"least_room": OUTLINE_ROOM})
    if is_format_3 or (manifest.calibration and manifest.calibration.data == "cross-validation"):
        news["calibration"] = None  # no limit of the user's own is lost with it
    classes, manifest = manifest.classes, manifest.model_copy(update=news)
    examples = Examples.unpacked(columns, classes)
    sights, groups = as_new_sights(examples, classes), examples.groups(classes)
    counts = int(is_tested(sights, groups).sum()), int((groups == len(classes)).sum())
    news = {
        "likeness": fit(sights, groups, classes, manifest.size.same_shape),
        "calibration": as_taught(manifest, *counts),
    }
    return manifest.model_copy(update=news).sealed(), examples.packed(classes)


def _lacking_in_format_3(count: int) -> dict[str, Array]:
    """It kept only each example's features."""
    lacking: dict[str, Array] = {
        "colour": np.full((count, 1, colour.WIDTH), np.nan, np.float16),
        "outline": np.full((count, len(FLIPS), outline.WIDTH), np.nan, np.float16),
        "cut_out": np.empty(0, np.uint8),
        **dict.fromkeys(("sides_mm", "backdrop"), np.full((count, 3), np.nan)),
        **dict.fromkeys(("glare", "blur"), np.full(count, np.nan)),
    }
    columns = {f"examples.{name}": values for name, values in lacking.items()}
    return columns | {"cut_out_ends": np.zeros(count, int)}


def _head_for(outputs: object) -> HeadName:
    if not isinstance(outputs, list) or "probabilities" not in outputs:
        return "examples"
    return "kernel" if "certainty" in outputs else "network"


def _sizes(old: _OldManifest) -> Mapping[str, object]:
    sizes = old.size.model_dump(exclude={"ranges", "frame_width_mm"})
    if old.is_teachable:
        return sizes
    return sizes | ranges_for_any_camera(old.size.ranges, old.size.frame_width_mm)


def _training(old: _OldManifest) -> dict[str, Any]:
    """How a bundle's own finder was trained stays on record, beside the recipe."""
    recipe = old.training.get("recipe")
    if not isinstance(recipe, dict):
        return old.training
    finder = recipe.get("finder")
    return old.training | {"recipe": recipe | {"finder": bool(finder)}, "finder_recipe": finder}
