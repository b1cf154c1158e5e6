"""Why objects of known classes were not taken, the largest cause first."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from uq_perception.evaluation.result import Mistake, Result
from uq_perception.geometry.box import Box

NOT_FOUND, BAD_OUTLINE, WRONG_NAME = "not_found", "bad_outline", "wrong_name"
_OVERLAP = 0.5  # of the smaller box
_BY_LOOKS = "unknown", "ambiguous"


class Loss(NamedTuple):
    cause: str  # one of the above, or a reason of the flag
    labels: list[str]  # one for each object


def losses(result: Result) -> list[Loss]:
    seen, by_cause = result.known.seen, defaultdict(list)
    for missed in seen.missed:
        boxes = (
            box for box, file in zip(seen.boxes, seen.sources, strict=True) if file == missed.file
        )
        is_outlined = any(_overlap(box, missed.box) for box in boxes)
        by_cause[BAD_OUTLINE if is_outlined else NOT_FOUND].append(missed.label)
    for one in result.skipped():
        is_misnamed = one.reason in _BY_LOOKS and one.said != one.actual
        by_cause[WRONG_NAME if is_misnamed else one.reason].append(one.actual)
    return sorted(map(Loss._make, by_cause.items()), key=lambda loss: -len(loss.labels))


def is_badly_outlined(mistake: Mistake, result: Result) -> bool:
    """It has the name of the object under it, so to ban it would ban that part."""
    return any(
        (missed.file, missed.label) == (mistake.file, mistake.said)
        and _overlap(mistake.box, missed.box)
        for missed in result.known.seen.missed
    )


def won_at_lowest_caution(result: Result) -> int:
    """None are won where that would also let a wrong thing through."""
    flag = replace(result.flag, novelty_limit=result.thresholds.at("lowest").novelty)
    more = [
        flag.accepts(trial.scores) & ~trial.accepted for trial in (result.known, *result.unknown)
    ]
    right = int((more[0] & result.known.right).sum())
    return right if right == sum(some.sum() for some in more) else 0


def _overlap(first: Box, second: Box) -> bool:
    return first.intersection(second).area >= _OVERLAP * min(first.area, second.area)
