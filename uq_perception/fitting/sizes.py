"""Each class's range of sizes, from however few examples have one."""

import math
from collections.abc import Mapping, Sequence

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
from uq_perception.model.likeness.naming import USUAL_WEIGHTS, apart

_ODD = 0.08  # of a class's sizes, at each end
_STRAY, _MOST_STRAYS = math.log(1.25), 1 / 6  # from a class's median size; and of its sizes
_SLACK, _SLACK_OF_ONE = 0.02, 0.06  # in log size; the second falls with the number of photos
_STEADY, _MOSTLY = 0.11, 0.8  # so many pairs of sizes of one class must lie within so much
_FEWEST_TO_SHOW = 4  # repeats of a class, which show that its camera is fixed
_ALIKE = 0.1  # by how much further a twin lies than the class itself, in log distance
_ONE_HEIGHT = 0.04  # by how much a camera's scale may vary, in log size, if it does not move
_FEWEST_MEASURED, _RELIABLE = 4, 0.85  # examples; and the share of them that must agree
_TOLERANCE_MM, _THINNEST_MM = 3.5, 15.0  # depth often finds no height on a thinner thing
_LEAST_APART = -0.28  # however alike photos are, light and outline vary this much
_WIDEST = math.log(1.6)  # wider, and either the camera moves or the class has no one size


def cameras_of(examples: Examples) -> Array:
    """Each example's camera by name, or an empty name."""
    return np.array(
        [camera_name(*size) if size[0] else "" for size in examples.camera.tolist()], str
    )


def are_odd(labels: Array, sizes: Array) -> Array:
    """Among many examples a few have bad outlines."""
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
    examples: Examples, classes: Sequence[str], sights: Array, stated: Sequence[Sequence[str]]
) -> list[tuple[str, ...]]:
    """The stated groups, and classes that look alike and lie well apart in size."""
    members, usual = examples.groups(classes), np.zeros((len(classes),) * 2)
    for group in set(members.tolist()) - {len(classes)}:
        usual[group] = np.median(apart(sights[members == group], USUAL_WEIGHTS)[:, :-1], axis=0)
    alike = usual <= np.clip(usual.diagonal(), _LEAST_APART, 0)[:, None] + _ALIKE
    are_twins, model = np.zeros_like(alike), fit_sizes(examples, (), {})
    for ranges in (model.ranges_mm, *model.by_camera.values()):
        low, high = np.array([ranges.get(name, (np.nan, np.nan)) for name in classes]).T
        are_twins |= alike & alike.T & (OUTLINE_ROOM * high[:, None] < low)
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
        ranges_mm=_ranges(known.label, cameras, known.millimetres, same_shape),
        by_camera={
            name: _ranges(
                known.label, cameras, _in_frame_widths(known, cameras == name), same_shape
            )
            for name in sorted(set(cameras.tolist()) - {""})
            if _is_fixed(known[np.isin(cameras, (name, "x".join(name.split("x")[::-1])))])
        },
        same_shape=tuple(same_shape),
        dimensions_mm=_dimensions(known),
        tolerance_mm=_TOLERANCE_MM,
        heights_mm=_heights(known) | {n: mm for n, mm in heights_mm.items() if n in known.label},
        least_room=OUTLINE_ROOM,
    )


def _is_fixed(seen: Examples) -> bool:
    """Whether one camera's frames always span one length: by its scale, or by its parts' sizes."""
    spans = np.log(seen.millimetres / seen.frame_widths)
    if len({*cameras_of(seen).tolist()}) > 1:  # it was held both ways up
        return False
    if np.isfinite(spans).all():
        return bool(np.ptp(spans) <= _ONE_HEIGHT)
    sizes = [np.log(seen.frame_widths[seen.label == name]) for name in set(seen.label.tolist())]
    sizes = [own[np.isfinite(own)] for own in sizes]
    errors = [np.abs(own[:, None] - own)[np.triu_indices(len(own), 1)] for own in sizes]
    repeats = sum(max(len(own) - 1, 0) for own in sizes)
    return bool(
        repeats >= _FEWEST_TO_SHOW and np.quantile(np.concatenate(errors), _MOSTLY) <= _STEADY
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


def _ranges(
    labels: Array, cameras: Array, sizes: Array, same_shape: Sequence[Sequence[str]]
) -> Ranges:
    """A size is odd only among those from its own camera, so a new camera's first lesson counts."""
    ranges, is_measured = {}, np.isfinite(sizes) & ~are_odd(np.char.add(labels, cameras), sizes)
    for name in sorted(set(labels[is_measured].tolist())):
        own = np.log(sizes[is_measured & (labels == name)])
        low, high, slack = own.min(), own.max(), _SLACK + _SLACK_OF_ONE / len(own)
        if high - low <= _WIDEST:
            ranges[name] = round(math.exp(low - slack), 5), round(math.exp(high + slack), 5)
    # A class without a range would take every size that others of its shape lack.
    lone = {name for group in same_shape if not ranges.keys() >= set(group) for name in group}
    return {name: span for name, span in ranges.items() if name not in lone}
