"""The parameters of the `uq_perception` node."""

import math
from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from uq_perception.perception.settings import Settings

# The others are read on `configure`.
LIVE = ("model", "caution", "reuse", "continuous", "table_plane", "silence_timeout")


class PerceptionParameters(Settings):
    model: str = Field(
        default="general", description="A bundle's folder, or general, stations or sim."
    )
    lessons: str = Field(
        default="", description="A folder of lessons; empty for the one that it was given, or none."
    )
    autostart: bool = Field(default=True, description="Configure and activate at start.")
    transport: Literal["auto", "raw", "compressed"] = Field(
        default="auto", description="auto takes raw `image`, or else `image/compressed`."
    )
    reliability: Literal["best_effort", "reliable"] = Field(
        default="best_effort", description="Of the camera subscriptions; reliable resends losses."
    )
    target_frame: str = Field(
        default="", description="Give poses in this frame, through /tf; empty for the image's."
    )
    continuous: bool = Field(
        default=True, description="Classify every frame; false only when ~/detect asks."
    )
    reuse: bool = Field(
        default=True, description="Keep an object's scores while its pixels stay the same."
    )
    camera_pose: tuple[float, ...] = Field(
        default=(), description="Of a fixed camera in target_frame: x, y, z, qx, qy, qz, qw."
    )
    camera_view: str = Field(
        default="", description="That camera's picture when it was measured, to notice a knock."
    )
    silence_timeout: float = Field(
        default=2.0,
        ge=0.1,
        le=3600,
        description="Seconds without an image before diagnostics warn.",
    )
    crop_folder: str = Field(default="", description="Save flagged crops here; empty for nowhere.")
    crop_folder_mb: float = Field(
        default=200.0, ge=0.01, le=1e6, description="Stop saving crops at this many megabytes."
    )
    decision_log: str = Field(
        default="", description="A file for a line on each object seen; empty for none."
    )
    decision_log_mb: float = Field(
        default=100.0,
        ge=0.05,
        le=2000,
        description="The oldest lines and pictures go at this size.",
    )

    @field_validator("camera_pose")
    @classmethod
    def _check_pose(cls, values: tuple[float, ...], known: ValidationInfo) -> tuple[float, ...]:
        if values and (len(values) != 7 or abs(math.hypot(*values[3:]) - 1) > 0.01):
            raise ValueError("must be x, y, z and a quaternion of length 1")
        if values and not known.data.get("target_frame"):
            raise ValueError("needs target_frame, which names the frame that it is given in")
        return values
