"""Names for array types, and records of arrays. Shapes are given in docstrings."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Image = NDArray[Any]  # height x width x 3, uint8, RGB
Rng = np.random.Generator

RowsT = TypeVar("RowsT", bound="Rows")


@dataclass(frozen=True)
class Rows:
    """Each field is an array with one row for each object."""

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def __getitem__(self: RowsT, rows: Array) -> RowsT:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def joined(cls: type[RowsT], parts: Sequence[RowsT]) -> RowsT:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))
