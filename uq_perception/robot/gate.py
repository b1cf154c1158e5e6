"""Grasp or skip. Whatever is not positively known to be good is skipped.

Every frame passes through this one gate, for `grasp_decisions` and for `pick` alike.
"""

import math
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from uq_perception.errors import suggest
from uq_perception.flag.reasons import DOUBTS, FOREIGN, INVALID
from uq_perception.robot.observations import Observation, ObservedFrame
from uq_perception.robot.reasons import (
    ACCEPTED,
    BAD_STAMP,
    FLAGGED_BEFORE,
    NOT_GRASPABLE,
    STALE,
)
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.votes import VotesById


class DecidedFrame(NamedTuple):
    frame: ObservedFrame
    problem: str | None  # why nothing in it may be grasped
    verdicts: list[str]  # on each object, were the frame in order

    @property
    def reasons(self) -> list[str]:
        """For each object. Only ACCEPTED means grasp."""
        return [self.problem or verdict for verdict in self.verdicts]


class Gate:
    def __init__(self) -> None:
        self._votes = VotesById()
        self._newest_stamp = 0.0
        self._model_id = ""

    def decide(self, frame: ObservedFrame, now: float, settings: BehaviourSettings) -> DecidedFrame:
        clock_went_back = self._newest_stamp > now + settings.max_future
        if clock_went_back or frame.model_id != self._model_id:
            self._votes, self._newest_stamp, self._model_id = VotesById(), 0.0, frame.model_id
        problem = stamp_problem(frame.stamp, now, settings) if frame.ok else INVALID
        if not problem and frame.stamp < self._newest_stamp:
            problem = STALE
        if not problem:
            self._newest_stamp = frame.stamp
        flags = [_flag_of(found) for found in frame.objects]
        verdicts = []
        for found, flag, votes in zip(
            frame.objects, flags, self._votes.of(frame.objects, now), strict=True
        ):
            if flag or not problem:  # a late frame can raise a doubt, but cannot settle one
                votes.cast(found.scored_at, in_favour=not flag)
            memory = ACCEPTED if votes.lead > 0 or not votes.by_voter else FLAGGED_BEFORE
            allowed = is_graspable(found.label, settings)
            verdicts.append(flag or (memory if allowed else NOT_GRASPABLE))
        return DecidedFrame(frame.with_heights(settings.heights), problem, verdicts)


def stamp_problem(stamp: float, now: float, settings: BehaviourSettings) -> str | None:
    if not 0 < stamp <= now + settings.max_future:
        return BAD_STAMP
    return None if now - stamp <= settings.max_age else STALE


def is_graspable(label: str, settings: BehaviourSettings) -> bool:
    return _matches(label, settings.graspable_classes) and not _matches(label, settings.never_grasp)


def idle_patterns(settings: BehaviourSettings, classes: Sequence[str]) -> list[str]:
    """A warning for each pattern of the user's own that matches none of the classes."""
    return [
        f"{name}: '{pattern}' matches no class; {suggest(pattern, classes)}"
        + (" Give each pattern as a list item of its own." if "," in pattern else "")
        for name in ("graspable_classes", "never_grasp")
        for pattern in getattr(settings, name)
        if pattern not in BehaviourSettings.model_fields[name].default
        if classes and not any(_matches(label, [pattern]) for label in classes)
    ]


def _flag_of(found: Observation) -> str | None:
    if found.uncertain or found.reasons:
        if foreign := FOREIGN.intersection(found.reasons):
            return min(foreign)  # `unknown` before `wrong_size`
        return found.reasons[0] if found.reasons and set(found.reasons) <= DOUBTS else INVALID
    is_sane = found.label and 0 < found.confidence <= 1 and math.isfinite(found.entropy)
    return None if is_sane else INVALID


def _matches(label: str, patterns: Sequence[str]) -> bool:
    return any(label == pattern or fnmatchcase(label, pattern) for pattern in patterns)
