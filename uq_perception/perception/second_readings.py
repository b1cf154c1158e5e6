"""Where the lessons refuse what the finder saw, they may accept the same pixels grouped otherwise.

Two pieces may be one tool, and one blob two parts. A second reading is one more chance for a wrong
accept, so it is offered only where the finder itself was in doubt, only if every object that it
replaces was refused, and each of its objects has to pass the limits of the highest caution.
"""

from collections.abc import Callable, Sequence

from uq_perception.geometry.box import Box
from uq_perception.perception.outline_finder import Findings

Accepts = Callable[[Sequence[Box], bool], Sequence[bool]]
"""For each object, whether it is accepted; with true, at the highest caution."""

_MOST_REREADINGS = 6  # in one frame; each costs the classifier two or three objects


def best_reading(findings: Findings, accepts: Accepts) -> list[Box]:
    objects, rereadings = findings.objects, findings.rereadings[:_MOST_REREADINGS]
    replaced: set[int] = set()
    added: list[Box] = []
    for replaces, others in rereadings:
        if replaced.isdisjoint(replaces) and _is_better(
            others, [objects[row] for row in replaces], accepts
        ):
            replaced.update(replaces)
            added += others
    return [one for row, one in enumerate(objects) if row not in replaced] + added


def _is_better(second: Sequence[Box], first: Sequence[Box], accepts: Accepts) -> bool:
    return all(all(accepts([one], True)) for one in second) and not any(accepts(first, False))
