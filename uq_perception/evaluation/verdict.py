"""A result in three plain sentences, and against the limits that a team has set."""

from collections import Counter
from collections.abc import Iterable

from uq_perception.errors import listed
from uq_perception.evaluation.losses import (
    BAD_OUTLINE,
    NOT_FOUND,
    WRONG_NAME,
    Loss,
    is_badly_outlined,
    losses,
    won_at_lowest_caution,
)
from uq_perception.evaluation.result import NO_CLASS, Result

_HIGH_COVERAGE, _RARE = 0.95, 0.05
_TUNE = "tune the finder on this table with `uq-perception teach --tune`"
_CURES = {
    NOT_FOUND: "give it depth, a plainer table or a nearer view, since it misses {}",
    BAD_OUTLINE: "give it depth, or lay them further apart, since it outlines {} badly",
    WRONG_NAME: "teach more photos of {}, which it takes for other parts",
    "unknown": "teach more photos of {}, as they look in these images",
    "ambiguous": "teach more photos of {}, and of what they resemble",
    "wrong_size": "teach {} with this camera and with depth, so that their sizes are known",
    "cut_off": "lay {} further apart, and further from the picture's edge",
    "glare": "shorten the exposure, since {} are blown out",
    "blurred": "hold the camera still or focus it, since {} are blurred",
    "invalid": "run `uq-perception doctor`, since the engine fails on {}",
}


def sentences(result: Result) -> list[str]:
    """How often it takes the wrong thing, how often it skips, and what to do next."""
    wrong, coverage = result.wrongly_taken, result.figures["coverage"]
    skipped, missed, lost = result.skipped(), result.known.seen.missed, losses(result)
    first = "It takes nothing at all, so it takes nothing wrong."
    if wrong.total:
        first = (
            f"Of the {wrong.total} objects that it takes, it gets {wrong.count} wrong "
            f"({wrong.share:.1%}, and likely no more than {wrong.interval[1]:.0%})."
        )
    second = (
        f"Of the {coverage.total} objects that it should take, it skips {len(skipped)} and does "
        f"not find {len(missed)}, so it takes {coverage.share or 0:.0%}."
    )
    if causes := [f"{one.cause.replace('_', ' ')} {len(one.labels)}" for one in lost]:
        second += f" By cause: {', '.join(causes)}."
    return [first, second, f"Next, {_next_step(result, lost)}."]


def broken_limits(result: Result, min_coverage: float | None, max_wrong: float | None) -> list[str]:
    coverage, wrong = result.figures["coverage"].share or 0, result.wrongly_taken.share or 0
    broken = []
    if min_coverage is not None and coverage < min_coverage:
        broken.append(f"coverage is {coverage:.1%}, under --min-coverage of {min_coverage:.1%}")
    if max_wrong is not None and wrong > max_wrong:
        broken.append(f"{wrong:.1%} of what it takes is wrong, over --max-wrong of {max_wrong:.1%}")
    return broken


def _next_step(result: Result, lost: list[Loss]) -> str:
    if not result.figures["coverage"].total:
        return "measure on labels that name its classes, spelt alike, since none of these does"
    if result.seen_images:
        return f"measure on new images, since it has seen {result.seen_images} of these before"
    mistakes = [one for one in result.mistakes() if not is_badly_outlined(one, result)]
    is_lacking = (result.figures["coverage"].share or 0) < _HIGH_COVERAGE and lost
    # To take a stranger is the worst. A rare mix-up of known parts can wait for the largest loss.
    is_urgent = len(mistakes) > _RARE * result.wrongly_taken.total
    if mistakes and (is_urgent or not is_lacking or any(x.actual == NO_CLASS for x in mistakes)):
        names = _commonest(mistake.said for mistake in mistakes)
        how = "teach" if result.is_teachable else "train it on"
        return f"{how} what it wrongly took for {names}, under its right name or as _unknown"
    if is_lacking:
        return _best_cure(result, lost)
    if result.certificate_doubts:
        return "run `uq-perception calibrate` on other labelled images, to bound its mistakes"
    return "deploy it"


def _best_cure(result: Result, lost: list[Loss]) -> str:
    cause, labels = lost[0]
    if not result.is_teachable:
        return _CURES[cause].format(_commonest(labels)).replace("teach", "train on")
    by_finder = [x for one in lost if one.cause in (NOT_FOUND, BAD_OUTLINE) for x in one.labels]
    if 2 * len(by_finder) >= len(labels):  # tuning cures nearly all of its share, and photos a part
        return f"{_TUNE}, since it misses or badly outlines {_commonest(by_finder)}"
    cure = _CURES[cause].format(_commonest(labels))
    if 2 * (won := won_at_lowest_caution(result)) >= len(labels):
        cure += f"; or, if it was taught every part here, take {won} more with `--caution lowest`"
    return cure


def _commonest(names: Iterable[str]) -> str:
    return listed((name for name, _ in Counter(names).most_common()), 3)
