"""What the lessons say of each class and of new scenes, for the person who teaches."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from uq_perception.arrays import Array
from uq_perception.errors import listed
from uq_perception.fitting.estimates import Outcomes, as_untaught
from uq_perception.flag.limits import CAUTION_STEPS, Caution
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.likeness.fit import allowed_by_bans, is_tested
from uq_perception.model.manifest import Manifest

_ENOUGH_PHOTOS, _WELL_KNOWN = 5, 0.7
_CLOSE = 0.2  # of a class's examples would pass for the other, if it were not taught
_TOO_MANY_UNTAUGHT = 0.1
_ODD = 0.2  # in novelty: so far past its class's limit, no caution would accept it

CAVEAT = (
    "These are estimates, and NOT certified. They count your photos as they were outlined, and "
    "leave out whatever the finder will miss. `uq-perception calibrate` on new labelled scenes can "
    "bound the wrong accepts, and those of any untaught objects in them."
)


@dataclass(frozen=True)
class ClassReport:
    name: str
    is_yours: bool  # or else all its photos came with `general`
    photos: int
    tested: int  # examples that could be judged by other photos
    recognised: int  # of those: accepted and rightly named
    wrongly_accepted: int
    confused_with: tuple[str, ...]
    odd_files: tuple[str, ...]
    needs_photos_again: bool  # an older release kept only their features
    like_bans: tuple[str, ...] = ()  # the files of the bans that it cannot be told from

    @property
    def needs_more_photos(self) -> bool:
        return self.photos < _ENOUGH_PHOTOS or self.recognised < max(_WELL_KNOWN * self.tested, 1)

    def naming_files_as(self, words: str) -> "ClassReport":
        """For a reader who sees the pictures, and not their names."""
        odd, bans = (words,) * bool(self.odd_files), (words,) * bool(self.like_bans)
        return replace(self, odd_files=odd, like_bans=bans)

    @property
    def advice(self) -> list[str]:
        """Each goes on from the class's name."""
        few, others = self.photos < _ENOUGH_PHOTOS, " and ".join(self.confused_with)
        pieces = (
            (
                self.like_bans,
                f"cannot be told from what is marked “never grasp” ({listed(self.like_bans, 3)}), "
                "so both are refused: add photos of both, or lift that ban",
            ),
            (few, f"needs more photos: {_ENOUGH_PHOTOS} are a good start"),
            (
                not few and not self.tested,
                "needs more photos, in other places and other light: these are all alike",
            ),
            (
                not few and self.tested and self.needs_more_photos,
                "needs more photos, two or more of each way in which it can lie",
            ),
            (others, f"is confused with {others}: photograph both from nearer, or with depth"),
            (
                self.odd_files,
                f"has a photo unlike the rest ({listed(self.odd_files)}): "
                "correct it, or add more like it",
            ),
            (self.needs_photos_again, "needs its photos again, to gain colour and outline"),
        )
        return [text for applies, text in pieces if applies]


@dataclass(frozen=True)
class Estimate:
    """Of the user's own examples, at one level of caution."""

    caution: Caution
    tested: int
    covered: int
    misnamed: int
    untaught: int  # judged as if their class had not been taught
    untaught_accepted: int

    def __str__(self) -> str:
        covered = _share(self.covered, self.tested)
        return f"{self.caution:7}  {covered:20}  {_share(self.untaught_accepted, self.untaught)}"


@dataclass(frozen=True)
class TeachingReport:
    classes: tuple[ClassReport, ...]
    estimates: tuple[Estimate, ...]
    unknown_examples: int
    replaced: int  # earlier examples that showed the same thing under another name
    doubts: dict[str, str] = field(default_factory=dict)  # why a photo may show the wrong thing

    @property
    def warnings(self) -> list[str]:
        """What the user must hear first."""
        refused = [f"{one.name} {one.advice[0]}." for one in self.classes if one.like_bans]
        doubts = [
            f"Check {file}, {'a ban' if file.startswith(REFUSED) else 'left out'}: {cause}."
            for file, cause in self.doubts.items()
        ]
        usual = next(one for one in self.estimates if one.caution == "normal")
        is_lax = usual.untaught_accepted > _TOO_MANY_UNTAUGHT * usual.untaught
        lax = (
            f"Expect {usual.untaught_accepted / max(usual.untaught, 1):.0%} of untaught lookalikes "
            f"to pass. Teach every other part that may lie on this table, as {REFUSED}."
        )
        return [*refused, *[lax] * is_lax, *doubts]

    def as_dict(self) -> dict[str, Any]:
        classes = [
            {**asdict(one), "needs_more_photos": one.needs_more_photos, "advice": one.advice}
            for one in self.classes
        ]
        return {
            **asdict(self),
            "classes": classes,
            "warnings": self.warnings,
            "certified": False,
            "caveat": CAVEAT,
        }

    def __str__(self) -> str:
        if not self.classes:
            return "\n".join([*self.warnings, "The bundle has no classes, so it refuses all."])
        yours = [one for one in self.classes if one.is_yours]
        lines = [*self.warnings, ""] * bool(self.warnings) + (_table(yours) if yours else [])
        if yours:
            lines += ["", f"Caution  {'Expected coverage':20}  Untaught lookalikes let through"]
            lines += [*map(str, self.estimates), ""]
            lines += [
                f"{one.name} {advice}."
                for one in yours
                for advice in one.advice[bool(one.like_bans) :]
            ]
        if built_in := [one for one in self.classes if not one.is_yours]:
            lines.append(f"Built-in classes: {len(built_in)}. `--fresh` starts without them.")
        if older := [one.name for one in built_in if one.needs_photos_again]:
            lines.append(
                f"These need their photos again, to gain colour and outline: {listed(older)}."
            )
        if self.unknown_examples:
            lines.append(f"Examples of what to refuse: {self.unknown_examples}.")
        elif yours:
            lines.append(f"Photograph any other part that resembles one of these, as {REFUSED}.")
        if self.replaced:
            lines.append(f"Earlier examples that now have another name: {self.replaced}.")
        return "\n".join([*lines, CAVEAT])


def make_report(
    manifest: Manifest,
    examples: Examples,
    sights: Array,
    is_yours: Array,
    files: Mapping[int, str],
    overruled: Sequence[str],
) -> TeachingReport:
    """`files` names examples by their keys, as far as that is known."""
    assert manifest.likeness
    classes, truth = manifest.classes, examples.groups(manifest.classes)
    tested, is_known = is_tested(sights, truth), examples.label != REFUSED
    known = Outcomes.of(manifest, examples, sights)
    untaught = Outcomes.of(manifest, examples, as_untaught(sights, truth))
    twins = manifest.size.same_shape
    forbids = allowed_by_bans(manifest.likeness, sights[~is_known], classes, twins) < 0
    is_right, is_other = known.named == truth, untaught.named != truth
    has_rivals = is_known & (len(classes) > 1)
    estimates = tuple(
        Estimate(
            level,
            tested=_count(is_yours & tested),
            covered=_count(is_yours & tested & known.accepted[level] & is_right),
            misnamed=_count(is_yours & tested & known.accepted[level] & ~is_right),
            untaught=_count(is_yours & has_rivals),
            untaught_accepted=_count(is_yours & has_rivals & untaught.accepted[level] & is_other),
        )
        for level in CAUTION_STEPS
    )
    accepted, passes = tested & known.accepted["normal"], untaught.accepted["low"] & is_other

    is_stray = accepted & ~is_right

    def files_of(keys: Array) -> tuple[str, ...]:
        return tuple(dict.fromkeys(files.get(key, "of an earlier lesson") for key in keys.tolist()))

    def report_of(name: str) -> ClassReport:
        rows = examples.label == name
        taken_for = np.bincount(untaught.named[rows & passes], minlength=len(classes))
        odd = examples.key[rows & tested & is_yours & ((known.novelty > _ODD) | is_stray)]
        bans = examples.key[~is_known][forbids[:, classes.index(name)]]
        return ClassReport(
            name,
            is_yours=bool(is_yours[rows].any()),
            photos=len(np.unique(examples.photo[rows])),
            tested=_count(rows & tested),
            recognised=_count(rows & accepted & is_right),
            wrongly_accepted=_count(rows & accepted & ~is_right),
            confused_with=tuple(np.array(classes)[taken_for >= _CLOSE * _count(rows)].tolist()),
            odd_files=files_of(odd),
            like_bans=files_of(bans),
            needs_photos_again=bool(examples.lacks_cut_outs[rows].any()),
        )

    reports = tuple(report_of(name) for name in classes if name != REFUSED)
    return TeachingReport(reports, estimates, _count(~is_known), len(overruled))


def _table(classes: list[ClassReport]) -> list[str]:
    width = max(len("Class"), *(len(one.name) for one in classes))
    return [f"{'Class':{width}}  Photos  Recognised from its other photos"] + [
        f"{one.name:{width}}  {one.photos:6}  {_share(one.recognised, one.tested)}"
        for one in classes
    ]


def _share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.0%})" if total else "cannot be told yet"


def _count(rows: Array) -> int:
    return int(np.count_nonzero(rows))
