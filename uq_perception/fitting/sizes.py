"""Each class's range of sizes, from however few examples have one."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from uq_perception.arrays import Array
from uq_perception.flag.size import LOOSENESS, Dimensions, Ranges, SizeModel, camera_name
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.model.heads.examples import Examples

_ODD = 0.08  # of a class's sizes in one lesson, at each end
_SLACK, _SLACK_OF_ONE = 0.02, 0.05  # in log size; the second shrinks as examples come
_FEWEST_MEASURED, _RELIABLE = 4, 0.85  # examples; and the share of them that must agree
_TOLERANCE_MM, _THINNEST_MM = 3.5, 15.0  # depth often finds no height on a thinner thing
_WIDEST = math.log(1.6)  # wider, and either the camera moves or the class has no one size


def cameras_of(examples: Examples) -> Array:
    """Each example's camera by name, or an empty name."""
    return np.array(
        [camera_name(*size) if size[0] else "" for size in examples.camera.tolist()], str
    )


def without_odd_sizes(lesson: Examples) -> Examples:
    """Among many examples a few have bad outlines. A lone correction is always believed."""
    columns = {"millimetres": lesson.millimetres.copy(), "frame_widths": lesson.frame_widths.copy()}
    for sizes, name in itertools.product(columns.values(), set(lesson.label.tolist())):
        rows = np.flatnonzero((lesson.label == name) & np.isfinite(sizes))
        by_size, odd = rows[np.argsort(sizes[rows])], int(_ODD * len(rows))
        sizes[by_size[:odd]] = sizes[by_size[len(rows) - odd :]] = np.nan
    return replace(lesson, **columns)


def fit_sizes(examples: Examples, same_shape: Sequence[Sequence[str]]) -> SizeModel:
    known = examples[examples.label != REFUSED]
    groups = [tuple(name for name in group if name in known.label) for group in same_shape]
    groups, cameras = [group for group in groups if len(group) > 1], cameras_of(known)
    return SizeModel(
        ranges_mm=_ranges(known.label, known.millimetres, groups),
        by_camera={
            name: _ranges(known.label[cameras == name], known.frame_widths[cameras == name], groups)
            for name in sorted(set(cameras.tolist()) - {""})
        },
        same_shape=tuple(groups),
        dimensions_mm=_dimensions(known),
        tolerance_mm=_TOLERANCE_MM,
    )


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
        slack = _SLACK + _SLACK_OF_ONE / len(own)
        if high - low <= _WIDEST:
            ranges[name] = round(math.exp(low - slack), 5), round(math.exp(high + slack), 5)
    # A class without a range would take every size that others of its shape lack.
    lone = {name for group in same_shape if not ranges.keys() >= set(group) for name in group}
    return {name: span for name, span in ranges.items() if name not in lone}
