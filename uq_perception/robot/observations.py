"""What perception reported, as the behaviour sees it."""

from dataclasses import dataclass

from uq_perception.arrays import Array


@dataclass(frozen=True, eq=False)
class Observation:
    """One object in one frame."""

    id: int
    label: str
    confidence: float
    entropy: float
    uncertain: bool
    reasons: tuple[str, ...]
    score: bytes  # all its scores: equal in frames that share a reused one
    pose: Array | None = None  # 4 x 4, in its frame's `frame_id`
    size: tuple[float, float, float] = (0.0, 0.0, 0.0)  # a height of 0 is unknown
    message: object = None  # whatever it was made from, to hand back in reports


@dataclass(frozen=True)
class ObservedFrame:
    stamp: float
    frame_id: str
    ok: bool
    objects: tuple[Observation, ...]
    model_id: str = ""
