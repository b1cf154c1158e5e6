"""What a bundle keeps of each object that it was taught."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np

from uq_perception.arrays import Array, Rows
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.model.likeness.cues import CueName

NEAR_COPY = 0.45  # how far apart two shots lie of an object that has not moved
_ENOUGH_CUT_OUTS = 5
_IN_BYTES = ("features", "colour")  # which are most of a bundle's memory


def as_stored(cue: str, views: Array) -> Array:
    """So that an example is the same before and after it is saved."""
    return np.multiply(*_in_bytes(views)) if cue in _IN_BYTES else views.astype(np.float16)


def ragged(parts: Sequence[Array]) -> Array:
    """A column that holds an array of any length for each example."""
    column = np.empty(len(parts), object)
    for row, part in enumerate(parts):
        column[row] = part
    return column


def _in_bytes(views: Array) -> tuple[Array, Array]:
    """Whole numbers, and each view's step: a power of two, so rounding twice does no harm."""
    reach = np.abs(views.astype(np.float32)).max(axis=-1, keepdims=True).clip(min=0.01)
    steps = 2 ** np.ceil(np.log2(reach / 127))
    return np.nan_to_num(views / steps).round().astype(np.int8), steps.astype(np.float16)


@dataclass(frozen=True)
class Examples(Rows):
    # The cues, in FP16. An example that has no cut-out has NaN for all but its features.
    features: Array
    colour: Array
    outline: Array
    more_views: Array  # of objects: views x width, the features of it turned, or otherwise changed
    cut_out: Array  # of objects: the bytes of a picture file, or none
    label: Array  # a class's name, or REFUSED
    photo: Array  # the digest of the image that it is in
    key: Array  # the digest of that image and its box
    millimetres: Array  # its diagonal, or NaN
    frame_widths: Array  # the same, or NaN where it did not come in a camera's frame
    camera: Array  # x 2: that frame's width and height, or zeros
    sides_mm: Array  # x 3: its length, width and height as depth has them, or NaN
    glare: Array  # as `perception.quality` measures them, or NaN
    blur: Array
    backdrop: Array  # x 3: the colour of its table, or NaN

    @classmethod
    def unpacked(cls, stored: Mapping[str, Array], classes: Sequence[str]) -> "Examples":
        columns = {field.name: stored[f"examples.{field.name}"] for field in fields(cls)}
        for name in _IN_BYTES:
            columns[name] = columns[name] * stored.get(f"steps.{name}", np.float16(1))
        more = stored["examples.more_views"] * stored["steps.more_views"]
        columns["more_views"] = ragged(np.split(more, stored["more_views_ends"])[:-1])
        pictures = np.split(columns["cut_out"], stored["cut_out_ends"])[:-1]
        columns["cut_out"] = np.array([picture.tobytes() for picture in pictures], object)
        return cls(**columns | {"label": np.array([*classes, REFUSED])[columns["label"]]})

    def packed(self, classes: Sequence[str]) -> dict[str, Array]:
        numbers = [-1 if name == REFUSED else classes.index(name) for name in self.label]
        columns = vars(self) | {
            "label": np.array(numbers, np.int32),
            "cut_out": np.frombuffer(b"".join(self.cut_out), np.uint8),
        }
        more = np.concatenate([np.empty((0, self.features.shape[2])), *self.more_views])
        steps = {}
        columns["more_views"], steps["steps.more_views"] = _in_bytes(more)
        for name in _IN_BYTES:
            whole, step = _in_bytes(views := getattr(self, name))
            if np.array_equal(whole * step, views, equal_nan=True):  # an older release's are not
                columns[name], steps[f"steps.{name}"] = whole, step
        return {f"examples.{name}": np.ascontiguousarray(x) for name, x in columns.items()} | {
            **steps,
            "cut_out_ends": np.cumsum([*map(len, self.cut_out)], dtype=np.int64),
            "more_views_ends": np.cumsum([*map(len, self.more_views)], dtype=np.int64),
            "class_count": np.array([len(classes)]),
        }

    def views(self, cue: CueName) -> tuple[Array, Array]:
        """A row for each, and whose it is. A class that `lacks_cut_outs` has only features."""
        views, rows = getattr(self, cue), np.arange(len(self))
        if cue != "features":
            rows = rows[np.isfinite(views[:, 0, 0]) & ~self.lacks_cut_outs]
        owners, flat = rows.repeat(views.shape[1]), views[rows].reshape(-1, views.shape[2])
        if cue == "features":
            owners = np.r_[owners, rows.repeat([*map(len, self.more_views)])]
            flat = np.concatenate([flat, *self.more_views])
        return flat, owners

    @property
    def lacks_cut_outs(self) -> Array:
        """Whether each one's class has older examples, and too few new ones to speak for them."""
        _, numbers = np.unique(self.label, return_inverse=True)
        have = np.bincount(numbers, np.isfinite(self.colour[:, 0, 0]))
        return np.asarray((have < np.minimum(np.bincount(numbers), _ENOUGH_CUT_OUTS))[numbers])

    def groups(self, classes: Sequence[str]) -> Array:
        """Each one's class by number. The bans come after the last class."""
        numbers = {name: row for row, name in enumerate(classes)} | {REFUSED: len(classes)}
        return np.array([numbers[name] for name in self.label.tolist()], int)

    def distances_from(self, features: Array) -> Array:
        """Queries x width to queries x examples, each by its nearest view."""
        queries = features.astype(np.float32)
        by_view = [
            (views**2).sum(axis=1) - 2 * queries @ views.T
            for views in self.features.astype(np.float32).swapaxes(0, 1)
        ]
        squares = np.min(by_view, axis=0) + (queries**2).sum(axis=1, keepdims=True)
        return np.asarray(np.sqrt(np.maximum(squares, 0)))
