"""What a user can choose about perception: the same in Python, on the command line and in ROS."""

from typing import Literal

from pydantic import Field

from uq_perception.flag.flag import RuleName
from uq_perception.flag.limits import Caution
from uq_perception.geometry.region import Region
from uq_perception.geometry.rig import LensValues, PlaneValues, Rig
from uq_perception.io.text import Schema

FinderName = Literal["learned", "depth", "whole-frame", "external"]


class Settings(Schema):
    backend: Literal["auto", "cpu", "tensorrt", "tensorrt-rtx", "openvino", "onnxruntime"] = Field(
        default="auto", description="What runs the networks; auto takes the fastest that works."
    )
    precision: Literal["auto", "fp32", "fp16", "int8"] = Field(
        default="auto", description="auto is fp16 on a GPU, and int8 on a CPU if the bundle has it."
    )
    threads: int = Field(
        default=0, ge=0, le=256, description="CPU threads; 0 for one a core, up to four."
    )
    finder: FinderName = Field(default="learned", description="How objects are found.")
    caution: Caution = Field(
        default="normal", description="How like its class an object must be; high skips more."
    )
    rule: RuleName = Field(default="risk-bound", description="How the flag is set.")
    score: Literal["calibrated", "entropy", "mutual_information", "variance"] = Field(
        default="calibrated", description="The score that the rule looks at."
    )
    threshold: float = Field(
        default=0.3, ge=0, le=20, description="The largest score that the threshold rule accepts."
    )
    adaptive: bool = Field(
        default=True, description="Stop once a decision is clear; false runs every pass."
    )
    region: Region = Field(
        default=(),
        description="Accept only within this polygon: x, y of each corner, in shares of the frame.",
    )
    table_plane: PlaneValues = Field(
        default=(), description="For poses without depth: a, b, c, d of ax + by + cz + d = 0."
    )
    lens: LensValues = Field(
        default=(),
        description="In place of camera info: width, height, fx, fy, cx, cy, distortion.",
    )

    @property
    def rig(self) -> Rig:
        return Rig.of(self.table_plane, self.lens)
