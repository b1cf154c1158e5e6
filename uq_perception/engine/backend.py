"""What a backend is: something that turns an ONNX graph into a function on NumPy arrays."""

import importlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from types import ModuleType
from typing import NamedTuple, Protocol

from uq_perception.arrays import Array
from uq_perception.errors import BackendUnavailableError
from uq_perception.model.manifest import Precision

Shape = tuple[int, ...]


class ShapeRange(NamedTuple):
    least: Shape
    usual: Shape
    most: Shape


@dataclass(frozen=True)
class Graph:
    name: str
    parts: tuple[bytes, ...] = field(repr=False)
    precision: Precision
    inputs: dict[str, ShapeRange]
    outputs: tuple[str, ...]

    @property
    def onnx(self) -> bytes:
        return b"".join(self.parts)


class Runner(Protocol):
    def run(self, inputs: dict[str, Array]) -> dict[str, Array]:
        """The results belong to the caller. Any thread may call, one at a time."""

    def close(self) -> None: ...


class Backend(ABC):
    """Constructing one raises BackendUnavailableError where it cannot run."""

    name: str
    precisions: tuple[Precision, ...]  # the fastest first
    max_rows: int | None = None  # objects x passes in one call, where fewer is faster

    @abstractmethod
    def load(self, graph: Graph, threads: int) -> Runner: ...


def require(module: str, fix: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except (ImportError, OSError) as error:
        raise BackendUnavailableError(f"cannot import {module} ({error}); {fix}") from None
