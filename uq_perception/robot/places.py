"""What the looks of one goal said of each object on the table, in the arm's frame.

Looks vote on a place as frames vote on an id, and all frames from one pose share one vote.
"""

from dataclasses import dataclass, field

import numpy as np

from uq_perception.arrays import Array
from uq_perception.flag.reasons import AMBIGUOUS, DOUBTS, INVALID, UNKNOWN, WRONG_SIZE
from uq_perception.robot.observations import Observation
from uq_perception.robot.reasons import ACCEPTED, CHANGED, FLAGGED_BEFORE
from uq_perception.robot.votes import Votes

SAME_PLACE = 0.02  # metres; the rulebook keeps objects at least this far apart
_SAME_POSE = 0.02  # radians
_AGAINST = {*DOUBTS, WRONG_SIZE}  # which count as a vote, since other looks may show more


@dataclass(eq=False)
class Place:
    latest: Observation
    max_looks: int  # only the first so many poses can vote in favour
    verdict: str = ""  # the gate's, on `latest`
    refusal: tuple[Observation, str] | None = None  # final
    hindrance: str = ""  # why the fingers have no room, until the table changes
    second_looks: int = 0
    was_aimed_at: bool = False  # to see the table around it
    is_fleeting: bool = False  # the last look that showed it also had a frame that did not
    attempts: int = 0
    _poses: list[Array] = field(default_factory=list)
    _votes: Votes = field(default_factory=lambda: Votes(most=1000))
    _label: str | None = None

    def note(self, found: Observation, verdict: str, pose: Array) -> None:
        self.latest, self.verdict, is_clear = found, verdict, verdict not in _AGAINST
        if verdict in (UNKNOWN, INVALID):
            self.refuse(verdict)
        elif is_clear:
            if self._label not in (None, found.label):
                self.refuse(AMBIGUOUS)
            self._label = found.label
        same = (i for i, seen in enumerate(self._poses) if np.abs(pose - seen).max() < _SAME_POSE)
        look = next(same, len(self._poses))
        if look == len(self._poses):
            self._poses.append(pose)
        if look < self.max_looks or not is_clear:
            self._votes.cast(look, is_clear)

    def refuse(self, reason: str) -> None:
        self.refusal = self.refusal or (self.latest, reason)

    @property
    def reason(self) -> str:
        if self.refusal:
            return self.refusal[1]
        is_outvoted = self._votes.lead <= 0 and self.verdict not in _AGAINST
        if is_outvoted:
            return AMBIGUOUS
        return CHANGED if self.is_fleeting and self.verdict == ACCEPTED else self.verdict

    @property
    def is_cleared(self) -> bool:
        return self.reason == ACCEPTED

    @property
    def is_worth_another_look(self) -> bool:
        looks_left = max(0, self.max_looks - len(self._poses))
        could_clear = looks_left > 0 and self._votes.lead + looks_left > 0
        is_open = self.reason in {*_AGAINST, FLAGGED_BEFORE, CHANGED} and not self.refusal
        return is_open and could_clear

    @property
    def skipped(self) -> tuple[Observation, str] | None:
        """The observation and the reason to report, unless nothing is against it."""
        reason = self.hindrance if self.is_cleared else self.reason
        return self.refusal or ((self.latest, reason) if reason else None)
