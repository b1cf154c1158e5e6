"""`teach --tune`: trains a bundle's finder on the lessons, and keeps it unless it is worse."""

import copy
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from uq_perception.arrays import Array, Image
from uq_perception.errors import FrameError, UQError
from uq_perception.fitting.lessons.store import Lessons
from uq_perception.geometry.agreement import NO_TABLE
from uq_perception.geometry.resampling import letterbox
from uq_perception.model.manifest import FinderSpec
from uq_perception.model.store import Bundle, graph_file, load_bundle
from uq_perception.perception.outline_finder import find_outlines
from uq_perception.synthesis.scenes import OutlinedScene
from uq_perception.training import export
from uq_perception.training.cluster import joined_cluster
from uq_perception.training.finder.graph import FinderNetwork
from uq_perception.training.finder.lesson_scenes import (
    LessonScenes,
    frames_of,
    generated,
    sprites_of,
)
from uq_perception.training.finder.targets import FinderExamples, finder_loss
from uq_perception.training.loop import Run, fit
from uq_perception.training.recipe import Schedule

# The second goes on from the first, with the frames that were held out of it too.
_FIRST = Schedule(epochs=1, epoch_size=800, batch_size=4, learning_rate=3e-4, weight_decay=0)
_SECOND = Schedule(epochs=1, epoch_size=400, batch_size=4, learning_rate=2e-4, weight_decay=0)
_HELD_OUT_EVERY, _MOST_CHECKED = 5, 24  # frames
_STRANGERS_KEPT = 0.9  # of those that the old finder sees on other tables
_SHARES = 1.0, 0.8, 0.6, 0.4, 0.25  # of the way from the old weights to the tuned ones
_SPARE_COST = 0.2  # of an object: a spare box costs little, and a missed object can be hit


class Counts(NamedTuple):
    objects: int
    found: int
    spare: int

    @property
    def worth(self) -> float:
        return self.found - _SPARE_COST * self.spare

    def __str__(self) -> str:
        return f"{self.found} of {self.objects} objects found, and {self.spare} spare"


def tune(lessons: Lessons, bundle: Bundle, threads: int = 0) -> str:
    if threads:
        torch.set_num_threads(threads)
    general, rng = load_bundle("general"), np.random.default_rng(0)
    start = (
        bundle if bundle.manifest.finder and bundle.manifest.finder.maps == "regions" else general
    )
    spec, graph = start.manifest.finder, start.files[graph_file("finder")]
    assert spec
    frames = frames_of(lessons.photos(), lessons.folder, spec)
    if not frames:
        raise UQError("no lesson has a frame to tune on; teach whole photos, scenes or `_table`")
    others, own = generated(sprites_of(general, rng), rng), sprites_of(bundle, rng)
    held_out = frames[_HELD_OUT_EVERY - 2 :: _HELD_OUT_EVERY][:_MOST_CHECKED]
    rest = [frame for frame in frames if not any(frame is one for one in held_out)]
    old, new = FinderNetwork(graph), FinderNetwork(graph)

    strange = [others.draw(spec.width, spec.height, rng) for _ in range(_MOST_CHECKED)]
    enough = _STRANGERS_KEPT * counts(old, spec, strange).found

    def without_forgetting(network: FinderNetwork) -> FinderNetwork | None:
        blends = (_between(old, network, share) for share in _SHARES)
        return next((x for x in blends if counts(x, spec, strange).found >= enough), None)

    new = _trained(new, LessonScenes(rest, own, others), spec, _FIRST)
    before, after = (counts(x, spec, held_out) for x in (old, without_forgetting(new) or new))
    # One object of a handful is chance.
    if after.worth < before.worth - max(1, 0.03 * before.objects):
        return f"The finder stays as it was. On held-out lessons it has {before}; tuned, {after}."
    new = _trained(new, LessonScenes([*frames, *held_out], own, others), spec, _SECOND)
    if not (best := without_forgetting(new)):
        return "The finder stays as it was, since a tuned one finds less on other tables."

    shown = [frame.image for frame in (*frames[:: 1 + len(frames) // 6], *strange[:4])]
    lessons.set_finder(best.files(letterbox(image, spec.width, spec.height)[0] for image in shown))
    if not held_out:
        return "The finder is tuned. There were too few frames to hold any out for a check."
    return f"The finder is tuned. On held-out lessons it had {before}; now {after}."


def counts(network: FinderNetwork, spec: FinderSpec, scenes: Sequence[OutlinedScene]) -> Counts:
    def run(image: Image) -> tuple[Array, Array]:
        outputs = export.run_module(network, {"images": image[None]})
        return outputs["masks"][0], outputs["codes"][0]

    objects = found = spare = 0
    for scene in scenes:
        try:
            boxes = find_outlines(run, spec, scene.image, NO_TABLE)
        except FrameError:  # too crowded
            boxes = []
        true = list(scene.boxes().values())
        is_table = np.ones(scene.owners.shape, bool) if scene.trust is None else scene.trust > 0
        objects += len(true)
        found += sum(any(one.iou(box) >= 0.5 for box in boxes) for one in true)
        spare += sum(
            all(one.iou(box) < 0.3 for one in true) and is_table[box.slices].mean() > 0.5
            for box in boxes
        )
    return Counts(objects, found, spare)


def _between(old: FinderNetwork, new: FinderNetwork, share: float) -> FinderNetwork:
    """Part of the way keeps most of what was learnt, and forgets less (Wortsman et al., 2022)."""
    blend = copy.deepcopy(new)
    with torch.no_grad():
        for own, earlier in zip(blend.parameters(), old.parameters(), strict=True):
            own.lerp_(earlier.to(own.device), 1 - share)
    return blend


def _trained(
    network: FinderNetwork, scenes: LessonScenes, spec: FinderSpec, schedule: Schedule
) -> FinderNetwork:
    examples = FinderExamples(scenes.draw, spec)
    with tempfile.TemporaryDirectory() as folder, joined_cluster() as cluster:
        parts = lambda: network, finder_loss, examples, schedule, (schedule.epoch_size,)
        (trained,) = fit(Run("finder", *parts, Path(folder, "finder.pt")), cluster)
    assert isinstance(trained, FinderNetwork)
    return trained
