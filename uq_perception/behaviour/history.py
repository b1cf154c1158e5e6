"""Remembers what each look said of each thing on the table.

More looks must not mean more chances. So one `unknown` rules a thing out for good; a pose has
one vote, its worst, however many frames it gives; only the first few poses can vote in favour;
and those in favour must agree on the label and outnumber all doubts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from uq_perception.arrays import Array
from uq_perception.behaviour.gate import ACCEPTED
from uq_perception.uncertainty.flag import AMBIGUOUS, INVALID, UNKNOWN

_SAME_PLACE = 0.02  # metres; the rulebook keeps objects at least this far apart
_SAME_POSE = 0.02  # radians


@dataclass(frozen=True)
class Sighting:
    message: Any  # the ClassifiedObject
    reason: str
    position: Array  # the centre, in the arm's frame
    yaw: float


@dataclass(eq=False)
class TrackedObject:
    latest: Sighting
    max_looks: int
    refusal: Sighting | None = None  # final
    second_looks: int = 0
    attempts: int = 0
    _poses: list[Array] = field(default_factory=list)
    _votes: list[bool] = field(default_factory=list)
    _label: str | None = None

    def note(self, sighting: Sighting, pose: Array) -> None:
        self.latest = sighting
        label = sighting.message.label
        if sighting.reason in (UNKNOWN, INVALID):
            self.refuse(sighting.reason)
        elif sighting.reason != AMBIGUOUS:
            if self._label not in (None, label):
                self.refuse(AMBIGUOUS)
            self._label = label
        clear = sighting.reason != AMBIGUOUS
        for index, earlier in enumerate(self._poses):
            if np.abs(pose - earlier).max() < _SAME_POSE:
                self._votes[index] &= clear
                return
        self._poses.append(pose)
        self._votes.append(clear)

    def refuse(self, reason: str) -> None:
        if self.refusal is None:
            self.refusal = Sighting(self.latest.message, reason, self.latest.position, 0.0)

    @property
    def reason(self) -> str:
        if self.refusal:
            return self.refusal.reason
        return self.latest.reason if self._lead > 0 else AMBIGUOUS

    @property
    def is_cleared(self) -> bool:
        return self.reason == ACCEPTED

    @property
    def is_worth_another_look(self) -> bool:
        looks_left = max(0, self.max_looks - len(self._votes))
        could_clear = looks_left > 0 and self._lead + looks_left > 0
        return self.reason == AMBIGUOUS and not self.refusal and could_clear

    @property
    def _lead(self) -> int:
        return sum(self._votes[: self.max_looks]) - self._votes.count(False)


class ObjectHistory:
    def __init__(self, max_looks: int) -> None:
        self.things: list[TrackedObject] = []
        self._max_looks = max_looks

    def note(self, sightings: Sequence[Sighting], pose: Array) -> list[TrackedObject]:
        """The things in this view. Two sightings in one place are one thing, and both count."""
        seen = []
        for sighting in sightings:
            thing = min(self.things, key=lambda t: _distance(t.latest, sighting), default=None)
            if thing is None or _distance(thing.latest, sighting) > _SAME_PLACE:
                thing = TrackedObject(sighting, self._max_looks)
                self.things.append(thing)
            thing.note(sighting, pose)
            seen.append(thing)
        return list(dict.fromkeys(seen))


def _distance(first: Sighting, second: Sighting) -> float:
    return float(np.linalg.norm(first.position[:2] - second.position[:2]))
