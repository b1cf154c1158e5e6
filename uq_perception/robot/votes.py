"""Votes keep more frames, and more looks, from becoming more chances."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from uq_perception.robot.observations import Observation

FRAME_VOTES = 9  # the newest scores of an object that count
_FORGET_AFTER = 60.0  # seconds for which an id has not been seen


@dataclass
class Votes:
    most: int  # the oldest vote makes way for a new one
    by_voter: dict[Hashable, bool] = field(default_factory=dict)

    def cast(self, voter: Hashable, in_favour: bool) -> None:
        """A voter who votes twice is in favour only if both votes are."""
        self.by_voter[voter] = self.by_voter.get(voter, True) and in_favour
        if len(self.by_voter) > self.most:
            del self.by_voter[next(iter(self.by_voter))]

    @property
    def lead(self) -> int:
        """Votes in favour less votes against."""
        return 2 * sum(self.by_voter.values()) - len(self.by_voter)


class VotesById:
    def __init__(self) -> None:
        self._by_id: dict[tuple[int, int], tuple[float, Votes]] = {}  # with when it was last seen

    def of(self, objects: Sequence[Observation], now: float) -> list[Votes]:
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
