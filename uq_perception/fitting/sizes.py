"""Each class's range of sizes, from however few examples have one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from uq_perception.arrays import Array
from uq_perception.flag.size import (
    LOOSENESS,
    OUTLINE_ROOM,
    Dimensions,
    Ranges,
    SizeModel,
    camera_name,
    have_one_shape,
)
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.model.likeness.examples import Examples

_ODD = 0.08  # of a class's sizes in one lesson, at each end
_STRAY, _MOST_STRAYS = math.log(1.25), 1 / 6  # from a class's median size; and of its sizes
_SLACK = 0.02  # in log size
_ONE_HEIGHT = 0.04  # by how much a camera's scale may vary, in log size, if it does not move
_FEWEST_MEASURED, _RELIABLE = 4, 0.85  # examples; and the share of them that must agree
_TOLERANCE_MM, _THINNEST_MM = 3.5, 15.0  # depth often finds no height on a thinner thing
_WIDEST = math.log(1.6)  # wider, and either the camera moves or the class has no one size


def cameras_of(examples: Examples) -> Array:
    """Each example's camera by name, or an empty name."""
    return np.array(
        [camera_name(*size) if size[0] else "" for size in examples.camera.tolist()], str
    )


def without_odd_sizes(lesson: Examples) -> Examples:
    columns = {"millimetres": lesson.millimetres, "frame_widths": lesson.frame_widths}
    kept = {name: np.where(are_odd(lesson.label, x), np.nan, x) for name, x in columns.items()}
    return replace(lesson, **kept)


def are_odd(labels: Array, sizes: Array) -> Array:
    """Among many examples a few have bad outlines. A lone correction is always believed."""
    is_odd = np.zeros(len(labels), bool)
    for name in set(labels.tolist()):
        rows = np.flatnonzero((labels == name) & np.isfinite(sizes))
        by_size, count = rows[np.argsort(sizes[rows])], int(_ODD * len(rows))
        is_odd[by_size[:count]] = is_odd[by_size[len(rows) - count :]] = True
        if len(rows):
            strays = rows[np.abs(np.log(sizes[rows] / np.median(sizes[rows]))) > _STRAY]
            is_odd[strays] |= len(strays) <= _MOST_STRAYS * len(rows)  # more are another pose
    return is_odd


def told_by_size_alone(
    examples: Examples, classes: Sequence[str], alike: Array, stated: Sequence[Sequence[str]]
) -> list[tuple[str, ...]]:
    """The stated groups, and classes that look `alike` and lie well apart in millimetres."""
    ranges = _ranges(examples.label, examples.millimetres, ())
    low, high = np.array([ranges.get(name, (np.nan, np.nan)) for name in classes]).T
    are_twins = alike & (OUTLINE_ROOM * high[:, None] < low)
    for group in stated:
        are_twins |= np.outer(*[np.isin(classes, group)] * 2)
    count, numbers = connected_components(are_twins, directed=False)
    groups = [tuple(np.array(classes)[numbers == number].tolist()) for number in range(count)]
    return [group for group in groups if len(group) > 1]


def fit_sizes(
    examples: Examples, same_shape: Sequence[tuple[str, ...]], heights_mm: Mapping[str, float]
) -> SizeModel:
    """`heights_mm` are those that are known without depth."""
    known = examples[examples.label != REFUSED]
    cameras = cameras_of(known)
    return SizeModel(
        ranges_mm=_ranges(known.label, known.millimetres, same_shape),
        by_camera={
            name: _ranges(known.label, _in_frame_widths(known, cameras == name), same_shape)
            for name in sorted(set(cameras.tolist()) - {""})
        },
        same_shape=tuple(same_shape),
        dimensions_mm=_dimensions(known),
        tolerance_mm=_TOLERANCE_MM,
        heights_mm={n: mm for n, mm in heights_mm.items() if n in known.label} | _heights(known),
        least_room=OUTLINE_ROOM,
    )


def _in_frame_widths(known: Examples, is_its: Array) -> Array:
    """As one camera sees them.

    A class that it never saw takes its sizes from frames of the same shape, or from millimetres if
    this camera's frames always span one length.
    """
    sizes = np.where(is_its, known.frame_widths, np.nan)
    spans = (known.millimetres / sizes)[np.isfinite(known.millimetres / sizes)]
    others = np.where(
        have_one_shape(known.camera, known.camera[is_its][0]), known.frame_widths, np.nan
    )
    if len(spans) and np.ptp(np.log(spans)) <= _ONE_HEIGHT:
        others = np.where(np.isfinite(known.millimetres), known.millimetres / spans.mean(), others)
    return np.where(np.isin(known.label, known.label[is_its]), sizes, others)


def _heights(known: Examples) -> dict[str, float]:
    """The least that depth has measured, of each class in which it has nearly always found one."""
    heights = {}
    for name in sorted(set(known.label.tolist())):
        own = known[known.label == name].sides_mm[:, 2]
        own = own[np.isfinite(own)]
        if len(own) and (least := float(np.quantile(own, 1 - _RELIABLE, method="lower"))):
            heights[name] = round(least, 1)
    return heights


def _dimensions(known: Examples) -> Dimensions:
    """Only of a class that depth measures reliably: else the check would refuse the class."""
    dimensions, tolerances = {}, _TOLERANCE_MM * LOOSENESS
    for name in sorted(set(known.label.tolist())):
        own = known[(known.label == name) & np.isfinite(known.millimetres)].sides_mm
        measured = own[np.isfinite(own).all(axis=1)]
        if len(measured) >= _FEWEST_MEASURED:
            usual = np.median(measured, axis=0)
            agreeing = (np.abs(own - usual) <= tolerances).all(axis=1).mean()
            if agreeing >= _RELIABLE and usual.min() >= _THINNEST_MM:
                length, width, height = usual.round(1).tolist()
                dimensions[name] = length, width, height
    return dimensions


def _ranges(labels: Array, sizes: Array, same_shape: Sequence[Sequence[str]]) -> Ranges:
    ranges, is_measured = {}, np.isfinite(sizes)
    for name in sorted(set(labels[is_measured].tolist())):
        own = np.log(sizes[is_measured & (labels == name)])
        low, high = own.min(), own.max()
        if high - low <= _WIDEST:
            ranges[name] = round(math.exp(low - _SLACK), 5), round(math.exp(high + _SLACK), 5)
    # A class without a range would take every size that others of its shape lack.
    lone = {name for group in same_shape if not ranges.keys() >= set(group) for name in group}
    return {name: span for name, span in ranges.items() if name not in lone}
