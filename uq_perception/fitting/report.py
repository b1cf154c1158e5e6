"""What cross-validation says of each class, for the person who teaches."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from uq_perception.arrays import Array
from uq_perception.fitting.cross_validation import LeftOut
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.model.heads.examples import Examples

_ENOUGH_PHOTOS, _WELL_KNOWN = 5, 0.7
_CONFUSED = 0.1  # of a class's probability, on average, goes to the other

CAVEAT = (
    "The thresholds are cross-validated, and NOT certified: the photos of a lesson are more alike "
    "than new scenes are, and they bound neither wrong accepts nor how often an unknown object "
    "passes. `uq-perception calibrate` on new labelled scenes can prove a bound on wrong accepts."
)


@dataclass(frozen=True)
class ClassReport:
    name: str
    photos: int
    tested: int  # examples that could be judged by other photos
    recognised: int  # of those: accepted and rightly named
    wrongly_accepted: int
    confused_with: tuple[str, ...]
    needs_more_photos: bool

    @property
    def advice(self) -> list[str]:
        """Each goes on from the class's name."""
        advice = [f"is confused with {' and '.join(self.confused_with)}"] * bool(self.confused_with)
        if not self.needs_more_photos:
            return advice
        if self.photos < _ENOUGH_PHOTOS:
            return [f"needs more photos: {_ENOUGH_PHOTOS} are a good start", *advice]
        if not self.tested:
            return ["needs more photos, from other sides: these are all alike", *advice]
        return [f"needs more photos: {self.recognised} of {self.tested} are recognised", *advice]


@dataclass(frozen=True)
class TeachingReport:
    classes: tuple[ClassReport, ...]
    unknown_examples: int
    replaced: int  # earlier examples that showed the same thing under another name

    def as_dict(self) -> dict[str, Any]:
        return {**asdict(self), "certified": False, "caveat": CAVEAT}

    def __str__(self) -> str:
        width = max((len(one.name) for one in self.classes), default=5)
        lines = [f"{'Class':{width}}  Photos  Recognised from its other photos"]
        for one in self.classes:
            count = f"{one.recognised} of {one.tested}" if one.tested else "-"
            advice = "; ".join(one.advice)
            lines.append(f"{one.name:{width}}  {one.photos:6}  {count:10}  {advice}".rstrip())
        wrong = sum(one.wrongly_accepted for one in self.classes)
        accepted = wrong + sum(one.recognised for one in self.classes)
        lines.append(f"With each photo left out in turn, {wrong} of {accepted} accepted are wrong.")
        if self.unknown_examples:
            lines.append(f"Examples of what to refuse: {self.unknown_examples}.")
        if self.replaced:
            lines.append(f"Earlier examples that now have another name: {self.replaced}.")
        return "\n".join([*lines, CAVEAT])


def make_report(
    examples: Examples, left_out: LeftOut, accepted: Array, classes: Sequence[str], replaced: int
) -> TeachingReport:
    photos = Counter(
        name for name, _ in set(zip(examples.label.tolist(), examples.photo.tolist(), strict=True))
    )
    is_right, reports = left_out.predicted == left_out.truth, []
    for name in (name for name in classes if name != REFUSED):
        rows = left_out.label == name
        tested, recognised = int(rows.sum()), int((accepted & is_right)[rows].sum())
        shares = left_out.probabilities[rows].mean(axis=1).sum(axis=0) / max(tested, 1)
        shares[left_out.truth[rows]] = 0
        is_known = photos[name] >= _ENOUGH_PHOTOS and recognised >= max(_WELL_KNOWN * tested, 1)
        reports.append(
            ClassReport(
                name,
                photos[name],
                tested,
                recognised,
                wrongly_accepted=int((accepted & ~is_right)[rows].sum()),
                confused_with=tuple(
                    classes[row] for row in np.flatnonzero(shares >= _CONFUSED).tolist()
                ),
                needs_more_photos=not is_known,
            )
        )
    return TeachingReport(tuple(reports), int((examples.label == REFUSED).sum()), replaced)
