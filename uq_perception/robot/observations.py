"""What perception reported, as the behaviour sees it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from uq_perception.arrays import Array
from uq_perception.geometry.box import Box
from uq_perception.geometry.footprints import Footprint, Overview, moved
from uq_perception.geometry.poses import pose_of
from uq_perception.perception.detection import Detection

_CORNERS = np.array([[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1]]) / 2


@dataclass(frozen=True, eq=False)
class Observation:
    """One object in one frame."""

    id: int
    label: str
    confidence: float
    entropy: float
    uncertain: bool
    reasons: tuple[str, ...]
    scored_at: int  # the same in frames that share a reused score
    pose: Array | None = None  # 4 x 4, of its centre: x along it, and z up
    size: tuple[float, float, float] = (0.0, 0.0, 0.0)  # a height of 0 is unknown
    footprint: Footprint | None = None
    box: Box = Box(0, 0, 0, 0)  # noqa: RUF009  (in the image)
    message: object = None  # whatever it was made from, to hand back in reports

    @classmethod
    def of(cls, found: Detection, message: object = None) -> "Observation":
        place = found.placement
        return cls(
            *(found.id, found.label, found.confidence, found.entropy),
            *(found.uncertain, found.reasons, found.scored_at),
            pose=pose_of(place.rotation, place.position) if place else None,
            size=place.size if place else (0.0, 0.0, 0.0),
            footprint=found.footprint,
            box=found.box,
            message=message,
        )

    @property
    def position(self) -> Array:
        assert self.pose is not None
        return self.pose[:3, 3]

    @property
    def yaw(self) -> float:
        assert self.pose is not None
        return math.atan2(self.pose[1, 0], self.pose[0, 0])

    @property
    def base(self) -> Array:
        """4 x 3: the rectangle that it stands in."""
        assert self.pose is not None
        return moved(_CORNERS * self.size, self.pose)

    @property
    def lacks_height(self) -> bool:
        return self.pose is not None and not self.size[2]

    def with_height(self, height: float, eye: Array | None) -> "Observation":
        """It was placed as if flat. At half its height, its outline lies nearer to the `eye`."""
        assert self.pose is not None
        up, centre = self.pose[:3, 2], self.position
        eye = centre + up if eye is None else eye
        above = float(up @ (eye - centre))
        foot, share = eye - above * up, 1 - height / 2 / max(above, height)
        return replace(
            self,
            pose=pose_of(self.pose[:3, :3], foot + share * (centre - foot) + up * height / 2),
            size=(share * self.size[0], share * self.size[1], height),
            footprint=self.footprint
            and Footprint(foot + share * (self.footprint.corners - foot), height),
        )

    def distance_to(self, other: "Observation") -> float:
        """Across the table; infinite unless both have a pose."""
        if self.pose is None or other.pose is None:
            return math.inf
        return math.dist(self.position[:2], other.position[:2])

    def moved(self, pose: Array) -> "Observation":
        return replace(
            self,
            pose=None if self.pose is None else pose @ self.pose,
            footprint=self.footprint and self.footprint.moved(pose),
        )


@dataclass(frozen=True)
class ObservedFrame:
    stamp: float
    frame_id: str
    ok: bool
    objects: tuple[Observation, ...]
    model_id: str = ""
    overview: Overview | None = None
    camera: Array | None = None  # 4 x 4: its optical frame
    changed_at: float = 0.0  # the stamp of the first image with these pixels; 0 is unknown

    def with_heights(self, heights: Mapping[str, float]) -> "ObservedFrame":
        """For the accepted objects to which perception could give none."""
        eye = None if self.camera is None else self.camera[:3, 3]
        objects = (
            one.with_height(heights[one.label], eye)
            if one.lacks_height and not one.uncertain and one.label in heights
            else one
            for one in self.objects
        )
        return replace(self, objects=tuple(objects))

    def moved(self, pose: Array) -> "ObservedFrame":
        """In another frame, given this frame's 4 x 4 pose in it."""
        return replace(
            self,
            objects=tuple(found.moved(pose) for found in self.objects),
            overview=self.overview and self.overview.moved(pose),
            camera=None if self.camera is None else pose @ self.camera,
        )
