"""How well a blend of a class's examples explains an object, in one cue.

The residual is min ||x - sum(w_i e_i)||^2 + p sum(w_i^2), over weights that add up to 1, on the
class's nearest examples: the local hyperplane distance of Vincent and Bengio (2001). What varies
among the examples, such as light, is forgiven, and what is new is not. A bearing may be as near
to one nut as another nut is, but it lies off the plane that the nuts span.
"""

import math

import numpy as np

from uq_perception.arrays import Array

_NEAREST = 20  # views: all those of five photos
_PENALTY = 0.1
_ABSENT = 1e6
_VALUES_AT_ONCE, _MOST_PRODUCTS = 2**22, 2**23


class Blends:
    def __init__(self, views: Array, example: Array, groups: Array, count: int) -> None:
        """`views` has a row for each, and `example` says whose it is. `groups` is by example."""
        members = [np.flatnonzero(groups[example] == group) for group in range(count)]
        # A last view, of no example and infinitely far away, fills the groups up to one length.
        self._members = np.full((count, max(1, *map(len, members))), len(views))
        for padded, rows in zip(self._members, members, strict=True):
            padded[: len(rows)] = rows
        self._example, self._most = example, min(_NEAREST, self._members.shape[1])
        self._rows = np.arange(count)[:, None] * self._members.shape[1]
        # In columns, since BLAS then multiplies a few queries by them in half the time.
        self._views = np.zeros((len(views) + 1, views.shape[1]), np.float32, order="F")
        self._views[:-1] = views
        self._squares = np.einsum("ij,ij->i", self._views, self._views)
        self._squares[-1] = np.inf
        # Among the views of each group. Looking them up takes a tenth of the time, where they fit.
        self._sizes = np.array([[len(rows)] for rows in members])
        self._starts = np.cumsum(self._sizes**2, axis=0) - self._sizes**2
        tables = (_products(views[rows].astype(np.float32)).ravel() for rows in members)
        are_few = 0 < (self._sizes**2).sum() <= _MOST_PRODUCTS
        self._products = np.concatenate(list(tables)) if are_few else None
        if not are_few:  # then rows are gathered from it
            self._views = np.ascontiguousarray(self._views)

    def residuals(self, queries: Array, is_left_out: Array | None = None) -> Array:
        """Objects x passes x groups, with NaN where the group has no example.

        `queries` is objects x passes x width, and `is_left_out` objects x examples.
        """
        values = len(self._members) * _NEAREST * math.prod(queries.shape[1:])
        step, blends = max(1, _VALUES_AT_ONCE // values), []
        for start in range(0, max(len(queries), 1), step):
            part = slice(start, start + step)
            left_out = None if is_left_out is None else is_left_out[part]
            blends.append(self._of(queries[part].astype(np.float32), left_out))
        return np.concatenate(blends)

    def _of(self, queries: Array, is_left_out: Array | None) -> Array:
        rows = np.where(np.isfinite(queries), queries, 0).reshape(-1, queries.shape[2])
        along = rows @ self._views.T
        gaps = (self._squares - 2 * along).reshape(*queries.shape[:2], len(self._views))
        if is_left_out is not None:
            gaps[..., :-1] += np.where(is_left_out[:, None, self._example], np.inf, 0)
        by_group = gaps.take(self._members, axis=2)
        places = np.argpartition(by_group, self._most - 1)[..., : self._most]
        nearest = self._members.take(places + self._rows)
        cells = nearest + np.arange(len(rows)).reshape(*queries.shape[:2], 1, 1) * len(self._views)
        is_there = np.isfinite(gaps.take(cells))
        # (e_i - x) . (e_j - x), from the products that are at hand.
        half = along.take(cells).astype(np.float64)
        half -= np.einsum("ij,ij->i", rows, rows).reshape(*queries.shape[:2], 1, 1) / 2
        gram = self._among(places, nearest) - half[..., None]
        gram -= half[..., None, :]
        is_short = ~is_there.all(axis=3)
        gram[is_short] *= is_there[is_short][:, None] & is_there[is_short][..., None]
        np.einsum("...ii->...i", gram)[:] += np.where(is_there, _PENALTY, _ABSENT)
        weights = np.linalg.solve(gram, np.ones((*nearest.shape, 1)))[..., 0]
        is_known = is_there.any(axis=3) & np.isfinite(queries[..., :1])
        return np.where(is_known, 1 / weights.sum(axis=3), np.nan)

    def _among(self, places: Array, nearest: Array) -> Array:
        if self._products is None:
            return _products(self._views[nearest])
        starts = self._starts + places * self._sizes
        return np.asarray(
            self._products.take(starts[..., None] + places[..., None, :], mode="clip")
        )


def _products(views: Array) -> Array:
    return np.asarray(views @ views.swapaxes(-1, -2))
