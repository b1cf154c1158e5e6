"""The parameters of the `uq_perception` node."""

import math
from typing import Literal

from pydantic import Field, field_validator

from uq_perception.geometry.camera import Plane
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
    table_plane: tuple[float, ...] = Field(
        default=(), description="For poses without depth: a, b, c, d of ax + by + cz + d = 0."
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

    @field_validator("table_plane")
    @classmethod
    def _check_plane(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        if values and not (len(values) == 4 and math.hypot(*values[:3]) and values[3]):
            raise ValueError("must be four numbers, as in [0.0, 0.0, -1.0, 0.3] for 0.3 m ahead")
        return values

    @property
    def plane(self) -> Plane | None:
        return Plane.of(*self.table_plane) if self.table_plane else None
