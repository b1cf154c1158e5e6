"""The three verdicts on an object's distances: its name, its novelty and the bans' veto."""

from collections.abc import Sequence

import numpy as np
from pydantic import PositiveFloat

from uq_perception.arrays import Array
from uq_perception.flag.passes import PassOutputs
from uq_perception.io.text import Schema
from uq_perception.model.likeness import bans, naming, vouching
from uq_perception.model.likeness.cues import CUES, CueName
from uq_perception.model.likeness.memory import nearest_of, twins_among
from uq_perception.model.likeness.vouching import Boundary


class Likeness(Schema):
    """All that the lessons fix, beside the examples themselves."""

    naming: dict[CueName, PositiveFloat]
    boundaries: dict[str, Boundary]  # by class
    most_novelty: dict[str, float] = {}  # noqa: RUF012  (that the bans allow, at any caution)

    @property
    def refused_with_bans(self) -> list[str]:
        """The classes that cannot be told from a ban."""
        return [name for name, most in self.most_novelty.items() if most < 0]


class Judge:
    def __init__(
        self, likeness: Likeness, classes: Sequence[str], same_shape: Sequence[Sequence[str]]
    ) -> None:
        boundaries = [likeness.boundaries[name] for name in classes]
        self._naming = np.array([likeness.naming[cue] for cue in CUES])
        self._weights = np.array([[one.weights[cue] for cue in CUES] for one in boundaries])
        self._reach = np.array([[one.reach[cue] for cue in CUES] for one in boundaries])
        self._most_novelty = np.array([likeness.most_novelty.get(name, np.inf) for name in classes])
        self._twins = twins_among(classes, same_shape)

    def __call__(self, distances: Array) -> PassOutputs:
        """`distances` are those of `Memory`."""
        own, rivals = own_and_rivals(distances, self._twins)
        novelty = vouching.novelty(own, rivals, self._weights, self._reach)
        apart = naming.apart(np.concatenate([own, distances[..., -1:, :]], axis=-2), self._naming)
        return PassOutputs(
            probabilities=naming.probabilities(own, self._naming),
            novelty=novelty,
            aleatoric=np.full_like(novelty, np.nan),
            veto=np.maximum(bans.veto(apart), novelty - self._most_novelty),
            from_bans=np.broadcast_to(apart[..., -1:], novelty.shape),
        )


def own_and_rivals(distances: Array, twins: Array) -> tuple[Array, Array]:
    """Both are ... x classes x cues: from the class or its twin, and from the next other group."""
    others = np.column_stack([~twins, np.ones(len(twins), bool)])
    return nearest_of(distances, twins), nearest_of(distances, others)
