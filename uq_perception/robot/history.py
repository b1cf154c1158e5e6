"""The gate's memory, which keeps more frames and more looks from becoming more chances.

Both work by votes. Frames vote on an object's id, and those that share a score cast one vote
between them. During a pick, looks also vote on each place on the table, and all frames from one
pose cast one vote between them. A shared vote is in favour only if all who share it are.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from uq_perception.arrays import Array
from uq_perception.flag.flag import AMBIGUOUS, DOUBTS, INVALID, UNKNOWN
from uq_perception.robot.observations import Observation
from uq_perception.robot.reasons import ACCEPTED, CROWDED, FLAGGED_BEFORE

FRAME_VOTES = 9  # the newest scores of an object that count
_FORGET_AFTER = 60.0  # seconds for which an id has not been seen
_SAME_PLACE = 0.02  # metres; the rulebook keeps objects at least this far apart
_SAME_POSE = 0.02  # radians


@dataclass
class Votes:
    most: int  # the oldest vote makes way for a new one
    by_voter: dict[Hashable, bool] = field(default_factory=dict)

    def cast(self, voter: Hashable, in_favour: bool) -> None:
        self.by_voter[voter] = self.by_voter.get(voter, True) and in_favour
        if len(self.by_voter) > self.most:
            del self.by_voter[next(iter(self.by_voter))]

    @property
    def lead(self) -> int:
        """Votes in favour less votes against."""
        return 2 * sum(self.by_voter.values()) - len(self.by_voter)


@dataclass(frozen=True)
class Sighting:
    observation: Observation
    reason: str  # the gate's
    position: Array  # the centre, in the arm's frame
    yaw: float


@dataclass(eq=False)
class TrackedObject:
    """What the looks of one goal said of one place on the table."""

    latest: Sighting
    max_looks: int  # only the first so many poses can vote in favour
    refusal: Sighting | None = None  # final
    is_crowded: bool = False  # until a neighbour is picked
    second_looks: int = 0
    attempts: int = 0
    _poses: list[Array] = field(default_factory=list)
    _votes: Votes = field(default_factory=lambda: Votes(most=1000))
    _label: str | None = None

    def note(self, sighting: Sighting, pose: Array) -> None:
        self.latest = sighting
        label, clear = sighting.observation.label, sighting.reason not in DOUBTS
        if sighting.reason in (UNKNOWN, INVALID):
            self.refuse(sighting.reason)
        elif clear:
            if self._label not in (None, label):
                self.refuse(AMBIGUOUS)
            self._label = label
        same = (i for i, seen in enumerate(self._poses) if np.abs(pose - seen).max() < _SAME_POSE)
        look = next(same, len(self._poses))
        if look == len(self._poses):
            self._poses.append(pose)
        if look < self.max_looks or not clear:
            self._votes.cast(look, clear)

    def refuse(self, reason: str) -> None:
        self.refusal = self.refusal or replace(self.latest, reason=reason)

    @property
    def reason(self) -> str:
        if self.refusal:
            return self.refusal.reason
        outvoted = self._votes.lead <= 0 and self.latest.reason not in DOUBTS
        reason = AMBIGUOUS if outvoted else self.latest.reason
        return CROWDED if reason == ACCEPTED and self.is_crowded else reason

    @property
    def is_cleared(self) -> bool:
        return self.reason == ACCEPTED

    @property
    def is_worth_another_look(self) -> bool:
        looks_left = max(0, self.max_looks - len(self._poses))
        could_clear = looks_left > 0 and self._votes.lead + looks_left > 0
        return self.reason in {*DOUBTS, FLAGGED_BEFORE} and not self.refusal and could_clear


class ObjectHistory:
    def __init__(self) -> None:
        self.on_table: list[TrackedObject] = []  # of the current goal
        self._by_id: dict[tuple[int, int], tuple[float, Votes]] = {}  # with when it was last seen

    def votes_of(self, objects: Sequence[Observation], now: float) -> list[Votes]:
        """Objects of one frame that share an id are told apart by their order."""
        self._by_id = {k: v for k, v in self._by_id.items() if now - v[0] < _FORGET_AFTER}
        repeats: Counter[int] = Counter()
        votes = []
        for found in objects:
            key = found.id, repeats[found.id]
            repeats[found.id] += 1
            votes.append(self._by_id[key][1] if key in self._by_id else Votes(FRAME_VOTES))
            self._by_id[key] = now, votes[-1]
        return votes

    def forget_frames(self) -> None:
        self._by_id = {}

    def forget_places(self) -> None:
        """For a new goal: the base may have moved."""
        self.on_table = []

    def note_picked(self, tracked: TrackedObject) -> None:
        """What it crowded may now have room."""
        self.on_table.remove(tracked)
        for other in self.on_table:
            other.is_crowded = False

    def note_look(
        self, sightings: Sequence[Sighting], pose: Array, max_looks: int
    ) -> list[TrackedObject]:
        """The objects in one frame. Two sightings in one place are one object, and both count."""
        seen = []
        for sighting in sightings:
            nearest = min(self.on_table, key=lambda t: _distance(t.latest, sighting), default=None)
            if nearest is None or _distance(nearest.latest, sighting) > _SAME_PLACE:
                nearest = TrackedObject(sighting, max_looks)
                self.on_table.append(nearest)
            nearest.note(sighting, pose)
            seen.append(nearest)
        return list(dict.fromkeys(seen))


def _distance(first: Sighting, second: Sighting) -> float:
    return float(np.linalg.norm(first.position[:2] - second.position[:2]))
