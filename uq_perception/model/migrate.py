"""Brings a stored bundle up to the present format, in memory. Only this knows the older ones.

Format 2 added `conditions` and a checksum, and 3 added taught bundles; their new keys have
defaults. Format 4 names the head, holds trained and taught bundles' sizes in one form, and judges
taught classes by likeness.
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
from uq_perception.model.likeness.fit import fit
from uq_perception.model.likeness.thresholds import as_taught
from uq_perception.model.manifest import (
    FORMAT_VERSION,
    Calibration,
    HeadName,
    Manifest,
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
    old = validated(_OldManifest, stored | {"head": _head_for(stored.get("outputs"))}, path)
    news = {"format_version": FORMAT_VERSION, "size": _sizes(old), "training": _training(old)}
    if old.calibration and old.calibration.finder == "learned" and not old.finder:
        # It borrowed that bundle's finder then, so its certificate does not cover the present one.
        news["calibration"] = old.calibration.model_dump() | {"finder": "learned, of stations"}
    manifest = validated(Manifest, old.model_dump() | news, path)
    described = {key: value for key, value in stored.items() if key != "files"}
    if not old.calibration or (version > 1 and old.calibration.checksum != checksum_of(described)):
        return manifest  # it was edited, and stays uncertified
    return manifest.sealed().model_copy(update={"earlier_id": model_id_of(described, old.files)})


def migrated_examples(
    manifest: Manifest, stored: Mapping[str, Array]
) -> tuple[Manifest, dict[str, Array]]:
    """Format 3 kept only each example's features. They get limits of their own, and no more cues.

    Its limits were against decoys, so its certificate ends with them.
    """
    if manifest.is_edited:
        logger.warning("this bundle's limits are fitted anew, so edits to them end; use `caution`")
    count = len(stored["examples.key"])
    lacking: dict[str, Array] = {
        "colour": np.full((count, 1, colour.WIDTH), np.nan, np.float16),
        "outline": np.full((count, len(FLIPS), outline.WIDTH), np.nan, np.float16),
        "cut_out": np.empty(0, np.uint8),
        **dict.fromkeys(("sides_mm", "backdrop"), np.full((count, 3), np.nan)),
        **dict.fromkeys(("glare", "blur", "spread"), np.full(count, np.nan)),
        "is_odd": np.zeros(count, bool),
    }
    columns = {f"examples.{name}": values for name, values in lacking.items()} | dict(stored)
    columns["examples.features"] = stored["examples.features"] / np.float16(FEATURE_UNIT)
    examples = Examples.unpacked(columns | {"cut_out_ends": np.zeros(count, int)}, manifest.classes)
    fitted = fit(examples, manifest.classes)
    news = {
        "likeness": fitted.likeness,
        "size": manifest.size.model_copy(update={"least_room": OUTLINE_ROOM}),
        "calibration": as_taught(manifest, fitted),
        "earlier_id": None,
    }
    return manifest.model_copy(update=news).sealed(), fitted.examples.packed(manifest.classes)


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
