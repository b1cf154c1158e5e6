"""The tree of coordinate frames that /tf and /tf_static describe, over the last seconds."""

import bisect
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from uq_perception.arrays import Array
from uq_perception.errors import UQError
from uq_perception.geometry.poses import transform

_KEPT = 10.0  # seconds, as in tf2
_SAME_MOMENT = 1e-6  # seconds; a float holds a stamp no more exactly


class TransformError(UQError):
    pass


class TooEarlyError(TransformError):
    """The transform for that moment may still come."""


@dataclass
class _Link:
    """A frame's poses in its parent, in the form of pytransform3d's `TimeVaryingTransform`."""

    name: str
    parent: str
    is_static: bool
    times: list[float] = field(default_factory=list)
    poses: list[Sequence[float]] = field(default_factory=list)  # x, y, z, qx, qy, qz, qw

    def add(self, time: float, pose: Sequence[float]) -> None:
        if self.is_static or (self.times and time < self.times[-1] - _KEPT):  # a bag has looped
            self.times, self.poses = [], []
        start, end = bisect.bisect_left(self.times, time), bisect.bisect_right(self.times, time)
        self.times[start:end], self.poses[start:end] = [time], [pose]
        expired = max(0, bisect.bisect_left(self.times, self.times[-1] - _KEPT) - 1)
        del self.times[:expired], self.poses[:expired]

    def as_matrix(self, time: float) -> Array:
        from pytransform3d.transformations import transform_sclerp

        if self.is_static:
            return transform(*self.poses[0])
        index = bisect.bisect_left(self.times, time - _SAME_MOMENT)
        if index == len(self.times):
            late = time - self.times[-1]
            raise TooEarlyError(f"/tf has '{self.name}' only until {late:.2f} s before the image")
        if self.times[index] <= time + _SAME_MOMENT:
            return transform(*self.poses[index])
        if index == 0:
            raise TransformError(f"/tf has '{self.name}' only from after the image was taken")
        share = (time - self.times[index - 1]) / (self.times[index] - self.times[index - 1])
        return transform_sclerp(
            transform(*self.poses[index - 1]), transform(*self.poses[index]), share
        )


class TransformTree:
    """Any thread may add and look up. Nothing is extrapolated."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}  # by child
        self._manager: Any = None
        self._changed = threading.Condition()

    @staticmethod
    def is_same(first: str, second: str) -> bool:
        """ROS 1 wrote frames with a leading slash."""
        return first.lstrip("/") == second.lstrip("/")

    def add(
        self, parent: str, child: str, time: float, pose: Sequence[float], is_static: bool
    ) -> None:
        parent, child = parent.lstrip("/"), child.lstrip("/")
        is_rigid = np.isfinite(pose).all() and abs(np.linalg.norm(pose[3:]) - 1) < 0.01
        if not (parent and child and parent != child and is_rigid):
            raise TransformError(f"the transform from '{parent}' to '{child}' is not valid")
        with self._changed:
            link = self._links.get(child)
            if link is None or (link.parent, link.is_static) != (parent, is_static):
                link = self._links[child] = _Link(child, parent, is_static)
                self._manager = None
            link.add(time, pose)
            self._changed.notify_all()

    def knows(self, frame: str) -> bool:
        with self._changed:
            return any(frame.lstrip("/") in (k.name, k.parent) for k in self._links.values())

    def root_of(self, frame: str) -> str:
        with self._changed:
            return self._path_up(frame)[-1]

    def lookup(self, target: str, source: str, time: float, patience: float = 0.0) -> Array:
        """4 x 4: `source` in `target`. It waits for up to `patience` seconds for each link."""
        if self.is_same(target, source):
            return np.eye(4)
        with self._changed:
            self._changed.wait_for(lambda: self._has(target, source, time), patience)
            return self._lookup(target, source, time)

    def next_pose(self, target: str, source: str, delay: float, patience: float) -> Array:
        """As `lookup`, for a moment that is `delay` seconds ahead, by the clock of /tf itself."""
        with self._changed:
            between = {*self._path_up(target)} ^ {*self._path_up(source)}
            links = [self._links[name] for name in between & self._links.keys()]
            newest = max((link.times[-1] for link in links if not link.is_static), default=0.0)
        try:
            return self.lookup(target, source, newest + delay, delay + patience)
        except TooEarlyError:
            raise TransformError(
                f"/tf has stopped giving '{source}'; is the arm's driver up?"
            ) from None

    def _path_up(self, frame: str) -> list[str]:
        path = [frame.lstrip("/")]
        while path[-1] in self._links and self._links[path[-1]].parent not in path:
            path.append(self._links[path[-1]].parent)
        return path

    def _has(self, target: str, source: str, time: float) -> bool:
        try:
            self._lookup(target, source, time)
        except TransformError:
            return False
        return True

    def _lookup(self, target: str, source: str, time: float) -> Array:
        if self._manager is None:
            # Here, since it brings SciPy, which a node that uses no transforms can do without.
            from pytransform3d.transform_manager import TemporalTransformManager

            self._manager = TemporalTransformManager(check=False)
            for link in self._links.values():
                self._manager.add_transform(link.name, link.parent, link)
        try:
            return self._manager.get_transform_at_time(source.lstrip("/"), target.lstrip("/"), time)
        except (KeyError, ValueError):
            raise TransformError(
                f"neither /tf nor /tf_static links '{source}' to '{target}'; publish that transform"
            ) from None
