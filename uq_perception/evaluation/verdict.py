"""A result in three plain sentences, and against the limits that a team has set."""

from collections import Counter
from collections.abc import Iterable

from uq_perception.errors import listed
from uq_perception.evaluation.result import Result

_HIGH_COVERAGE = 0.9
_CURES = {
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
    skipped, missed = result.skipped(), result.known.seen.missed
    first = "It takes nothing at all, so it takes nothing wrong."
    if wrong.total:
        first = (
            f"Of the {wrong.total} objects that it takes, {wrong.count} are the wrong thing "
            f"({wrong.share:.1%}, and likely no more than {wrong.interval[1]:.0%})."
        )
    second = (
        f"Of the {coverage.total} objects that it should take, it skips {len(skipped)} and does "
        f"not find {len(missed)}, so it takes {coverage.share or 0:.0%}."
    )
    return [first, second, f"Next, {_next_step(result)}."]


def broken_limits(result: Result, min_coverage: float | None, max_wrong: float | None) -> list[str]:
    coverage, wrong = result.figures["coverage"].share or 0, result.wrongly_taken.share or 0
    broken = []
    if min_coverage is not None and coverage < min_coverage:
        broken.append(f"coverage is {coverage:.1%}, under --min-coverage of {min_coverage:.1%}")
    if max_wrong is not None and wrong > max_wrong:
        broken.append(f"{wrong:.1%} of what it takes is wrong, over --max-wrong of {max_wrong:.1%}")
    return broken


def _next_step(result: Result) -> str:
    skipped, missed = result.skipped(), result.known.seen.missed
    if not result.figures["coverage"].total:
        return "measure on labels that name its classes, spelt alike, since none of these does"
    if result.seen_images:
        return f"measure on new images, since it has seen {result.seen_images} of these before"
    if mistakes := result.mistakes():
        names = _commonest(mistake.said for mistake in mistakes)
        how = "teach" if result.is_teachable else "train it on"
        return f"{how} what it wrongly took for {names}, under its right name or as _unknown"
    if (result.figures["coverage"].share or 0) < _HIGH_COVERAGE and (skipped or missed):
        if len(missed) > len(skipped):
            names = _commonest(one.label for one in missed)
            return f"give it depth, a plainer table or a nearer view, since it misses {names}"
        reason = Counter(one.reason for one in skipped).most_common(1)[0][0]
        cure = _CURES[reason].format(
            _commonest(one.actual for one in skipped if one.reason == reason)
        )
        return cure if result.is_teachable else cure.replace("teach", "train on")
    if result.certificate_doubts:
        return "run `uq-perception calibrate` on other labelled images, to bound its mistakes"
    return "deploy it"


def _commonest(names: Iterable[str]) -> str:
    return listed((name for name, _ in Counter(names).most_common()), 3)
