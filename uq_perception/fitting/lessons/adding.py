"""Adds lessons to the store, for the page and the commands alike, and says all that follows."""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from uq_perception.errors import UQError, counted, listed, suggest
from uq_perception.fitting.learning import examples_of, learn
from uq_perception.fitting.lessons.content import BASE, MAX_HEIGHT_MM, MIN_HEIGHT_MM, Base, Choices
from uq_perception.fitting.lessons.draft import Draft, Photo
from uq_perception.fitting.lessons.frames import frame_note
from uq_perception.fitting.lessons.learner import Learner, Read
from uq_perception.fitting.lessons.offers import Offer
from uq_perception.fitting.lessons.store import Lessons, spoken
from uq_perception.fitting.merging import are_copies, spelt_alike
from uq_perception.io.datasets.class_folders import FRAMES_FOLDER
from uq_perception.io.datasets.dataset import REFUSED, TABLE, label_for
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.store import Bundle


@dataclass
class _Plan:
    added: list[tuple[Offer, Read]] = field(default_factory=list)
    moved: dict[Photo, str] = field(default_factory=dict)  # to another name
    removed: set[Photo] = field(default_factory=set)
    held: Counter[str] = field(default_factory=Counter)  # offers, by the name that they keep
    overruled: set[tuple[int, str]] = field(default_factory=set)  # examples of the base
    left: Counter[tuple[str, str]] = field(default_factory=Counter)  # photos, by old and new name

    @property
    def remarks(self) -> list[str]:
        remarks = [
            f"{counted(count, 'earlier photo')} of the same object moved from {spoken(old)} to "
            f"{spoken(new)}."
            for (old, new), count in self.left.items()
        ]
        if banned := self.held[REFUSED]:
            remarks.append(
                f"Not taught, since it is marked “never grasp”: {counted(banned, 'photo')}. To "
                "lift a ban, remove its photo on the page, or use `teach --forget _unknown`."
            )
        if ours := sorted(self.held.keys() - {REFUSED}):
            remarks.append(f"Your own names are kept: {listed(ours)}.")
        if names := sorted({name for _, name in self.overruled}):
            count = counted(len(self.overruled), "example")
            remarks.append(f"This overrules {count} that the model had of {listed(names)}.")
        if doubts := Counter(read.doubt for _, read in self.added if read.doubt):
            causes = "; ".join(f"in {count}, {cause}" for cause, count in doubts.items())
            remarks.append(f"{counted(doubts.total(), 'photo')} in doubt: {causes}.")
        return remarks


def add(
    learner: Learner,
    offers: Sequence[Offer],
    forgotten: Collection[str] = (),
    reviewed: Sequence[str] = (),
    base: Base | None = None,
    finder: Mapping[str, bytes] | None = None,
    check: Callable[[Bundle], None] | None = None,
    heights_mm: Mapping[str, float] | None = None,
) -> str:
    """As one change. Forgetting comes first, and `reviewed` names the crops that were offered.

    `check` may refuse the bundle that would come of it, and then nothing is changed.
    """
    lessons = learner.lessons
    assert lessons
    content = lessons.whole_content()
    start, dropped = learner.base_for(content)[1], {*content.choices.dropped, *forgotten}
    earlier = examples_of(start)
    earlier = earlier[~np.isin(earlier.label, list(dropped))]
    gone = {photo for photo in content.photos if photo.label in forgotten}
    staying = content._replace(photos={k: v for k, v in content.photos.items() if k not in gone})
    stored = learner.read_all(staying, start)
    known = [*earlier.label.tolist(), *(photo.label for photo in stored)]
    names = spelt_alike((offer.label for offer in offers), known)
    heights = _heights(content.choices, forgotten, heights_mm or {}, {*known, *names})
    read = [
        (offer._replace(label=name), learner.read_picture(offer.picture, start))
        for offer, name in zip(offers, names, strict=True)
    ]
    plan = _planned(read, stored, staying.photos, earlier, start.manifest.stated.same_shape)
    if check:
        kept = [
            (plan.moved.get(x, x.label), one) for x, one in stored.items() if x not in plan.removed
        ]
        kept += [(offer.label, one) for offer, one in plan.added]
        check(learn(start, [x for name, one in kept for x in one.named(name)], dropped).bundle)

    what = [f"forgetting {listed(map(spoken, forgotten), 3)}"] * bool(forgotten)
    if labels := dict.fromkeys(offer.label for offer, _ in plan.added):
        what += [
            f"teaching {counted(len(plan.added), 'photo')} as {listed(map(spoken, labels), 3)}"
        ]
    what += [f"giving the height of {listed(heights_mm or (), 3)}"] * bool(heights_mm)
    with lessons.change(" and ".join(what) or "changing the lessons") as change:
        if base and lessons.gives_way_to(base):
            change.replace(lessons.folder / BASE, base.model_dump_json().encode())
        lessons.review(change, reviewed)
        dropped = {*lessons.content().choices.dropped, *forgotten}
        lessons.choose(change, dropped=sorted(dropped), heights_mm=heights)
        if finder is not None:
            lessons.replace_finder(change, finder)
        _carry_out(plan, gone, lessons, change)
    is_moot = plan.held and not (plan.added or plan.moved or forgotten)
    return " ".join([*([] if is_moot else [change.said]), *plan.remarks])


def _heights(
    earlier: Choices, forgotten: Collection[str], given: Mapping[str, float], names: set[str]
) -> dict[str, float]:
    classes, given = sorted(names - {REFUSED, TABLE}), {label_for(k): v for k, v in given.items()}
    for name, height in given.items():
        if name not in classes:
            raise UQError(f"there is no class '{name}' to give a height; {suggest(name, classes)}")
        if not MIN_HEIGHT_MM <= height <= MAX_HEIGHT_MM:
            raise UQError(
                f"the height of {name} must be from {MIN_HEIGHT_MM} to {MAX_HEIGHT_MM} "
                f"millimetres, not {height:g}"
            )
    return {k: v for k, v in earlier.heights_mm.items() if k not in forgotten} | given


def _planned(
    offers: Sequence[tuple[Offer, Read]],
    stored: Mapping[Photo, Read],
    digests: Mapping[Photo, str],
    earlier: Examples,
    same_shape: Sequence[Sequence[str]],
) -> _Plan:
    """Another name for the same object is a correction. It never lifts a ban."""
    plan, here = _Plan(), {(photo.label, digest) for photo, digest in digests.items()}
    parts = [(photo, x) for photo, one in stored.items() for x in one.named(photo.label)]
    known = Examples.joined([earlier, *(example for _, example in parts)])
    owners = [None] * len(earlier) + [photo for photo, _ in parts]
    new_bans = [x for offer, one in offers if offer.label == REFUSED for x in one.named(REFUSED)]
    bans = Examples.joined([known[known.label == REFUSED], *new_bans])
    for offer, read in offers:
        if (picture := (offer.label, hashlib.sha256(offer.picture).hexdigest())) in here:
            continue
        here.add(picture)
        if not (new := read.named(offer.label)):
            plan.added.append((offer, read))
            continue
        is_same, is_ban = known.key == new[0].key[0], offer.label == REFUSED
        ours = set(known.label[is_same].tolist())
        if not is_ban and are_copies(new[0], bans, same_shape).any():
            plan.held[REFUSED] += 1
        elif offer.is_teammates and ours and (not is_ban or REFUSED in ours):
            plan.held.update(ours - {offer.label})
        else:
            plan.added.append((offer, read))
            for row in np.flatnonzero(are_copies(new[0], known, same_shape)[0]).tolist():
                _correct(plan, owners[row], known, row, offer.label, is_same[row])
    return plan


def _correct(
    plan: _Plan, photo: Photo | None, known: Examples, row: int, label: str, is_replaced: bool
) -> None:
    name = str(known.label[row])
    if not photo:
        plan.overruled |= {(row, name)} if name != label else set()
    elif photo not in plan.removed and photo not in plan.moved:
        plan.left.update([(name, label)] * (name != label))
        if is_replaced:
            plan.removed.add(photo)
        elif name != label:
            plan.moved[photo] = label


def _carry_out(plan: _Plan, gone: set[Photo], lessons: Lessons, change: Draft) -> None:
    frames = {path.name: path for offer, _ in plan.added for path in offer.frame}
    lessons.take_out(change, gone | plan.removed, {name.partition(".")[0] for name in frames})
    for photo, name in plan.moved.items():
        change.move(photo, name)
    for offer, _ in plan.added:
        change.write(change.free_name(offer.label, ".png", offer.source), offer.picture)
    for name, path in frames.items():
        target = lessons.folder / FRAMES_FOLDER / name
        if not target.exists() or (".depth" not in name and frame_note(path).is_labelled):
            change.replace(target, path.read_bytes())
