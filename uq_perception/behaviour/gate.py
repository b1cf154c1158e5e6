"""Grasp or skip. Whatever is not positively known to be good is skipped."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Protocol

from uq_perception.uncertainty.flag import AMBIGUOUS, INVALID, UNKNOWN

ACCEPTED, STALE, BAD_STAMP = "accepted", "stale", "bad_stamp"
NOT_GRASPABLE, NOT_REQUESTED = "not_graspable", "not_requested"
NO_POSE, UNREACHABLE, TOO_WIDE, GRASP_FAILED = "no_pose", "unreachable", "too_wide", "grasp_failed"


class Classified(Protocol):
    label: str
    confidence: float
    entropy: float
    uncertain: bool
    reasons: Sequence[str]


@dataclass(frozen=True)
class Gate:
    """Times are in seconds. Classes may be patterns, such as CONTAINER*."""

    max_age: float
    max_future: float
    graspable: Sequence[str]
    never_grasp: Sequence[str]

    def frame_problem(self, frame_ok: bool, stamp: float, now: float) -> str | None:
        """Why nothing in this frame may be grasped, if that is so."""
        if not frame_ok:
            return INVALID
        if not 0 < stamp <= now + self.max_future:
            return BAD_STAMP
        return None if now - stamp <= self.max_age else STALE

    def allows(self, label: str) -> bool:
        return _matches(label, self.graspable) and not _matches(label, self.never_grasp)

    def reason(self, found: Classified, requested: Collection[str] = ()) -> str:
        """For an object in a frame that is trusted. Only ACCEPTED means grasp."""
        if found.uncertain or found.reasons:
            if UNKNOWN in found.reasons:
                return UNKNOWN
            return AMBIGUOUS if list(found.reasons) == [AMBIGUOUS] else INVALID
        if not (found.label and 0 < found.confidence <= 1 and math.isfinite(found.entropy)):
            return INVALID
        if not self.allows(found.label):
            return NOT_GRASPABLE
        return NOT_REQUESTED if requested and found.label not in requested else ACCEPTED


def _matches(label: str, patterns: Sequence[str]) -> bool:
    return any(label == pattern or fnmatchcase(label, pattern) for pattern in patterns)
