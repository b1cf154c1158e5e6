"""The parameters of `grasp_behaviour`. The units are metres, radians and seconds."""

import math
from typing import Any

import numpy as np
from pydantic import Field, field_validator

from uq_perception.arrays import Array
from uq_perception.behaviour.gate import Gate
from uq_perception.behaviour.youbot.kinematics import from_upright, within_limits
from uq_perception.text import Schema


def _poses(*upright_degrees: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(from_upright(np.radians(upright_degrees)).round(3).ravel().tolist())


_TRAY_SLOTS = tuple(
    round(value, 3)
    for angle in np.radians([165, -165, 152, -152, 139, -139, 126, -126]).tolist()
    for value in (0.024 + 0.26 * math.cos(angle), 0.26 * math.sin(angle), -0.02)
)


def _parameter(default: Any, description: str, *limits: float) -> Any:
    return Field(default, description=description, **dict(zip(("ge", "le"), limits, strict=False)))  # type: ignore[call-overload]


class BehaviourSettings(Schema):
    max_age: float = _parameter(0.5, "An older image gives no grasp.", 0.01, 60)
    max_future: float = _parameter(0.05, "How far ahead of our clock a stamp may be.", 0, 5)
    graspable_classes: tuple[str, ...] = _parameter(("*",), "Names or patterns of what to grasp.")
    never_grasp: tuple[str, ...] = _parameter(("CONTAINER*",), "Exceptions to graspable_classes.")

    move_arm: bool = _parameter(False, "Accept pick goals and command the arm.")
    joint_speed: float = _parameter(1.0, "The mean speed of the fastest joint.", 0.05, 1.0)
    camera_mount: tuple[float, ...] = _parameter(
        (0.06, 0.0, 0.0, -0.3536, 0.3536, -0.6124, 0.6124),
        "The camera's optical frame in link 5: x, y, z, qx, qy, qz, qw.",
    )
    gripper_offset: float = _parameter(0.096, "From link 5 to between the fingertips.", 0, 0.3)
    gripper_stroke: float = _parameter(0.0115, "How far each finger moves.", 0.001, 0.1)
    gripper_gap: float = _parameter(0.0, "Between the fingers when they are closed.", 0, 0.1)
    min_grasp_height: float = _parameter(0.008, "Of the gripper, above the table.", 0, 0.1)
    max_tilt: float = _parameter(0.14, "Of the gripper from the vertical, at a grasp.", 0, 1.0)
    approach_height: float = _parameter(0.07, "Above an object or a slot.", 0.01, 0.2)
    look_poses: tuple[float, ...] = _parameter(
        _poses(*((bearing, 20, 25, 75, 0) for bearing in (0, 42, -42))),
        "From where to look at the table, in order: five joint positions each.",
    )
    second_looks: tuple[float, ...] = _parameter(
        (0.15, -0.15), "For an ambiguous object: one look from each of these turns off its bearing."
    )
    carry_pose: tuple[float, ...] = _parameter(
        _poses((0, 10, 70, 90, 0)), "In which to swing between table and tray; joint 1 is ignored."
    )
    tray_slots: tuple[float, ...] = _parameter(_TRAY_SLOTS, "Points on the tray: x, y, z each.")
    perception_timeout: float = _parameter(20.0, "How long a pick waits for results.", 0.1, 3600)

    @field_validator("look_poses", "carry_pose")
    @classmethod
    def _check_poses(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        if not values or len(values) % 5 or not within_limits(np.reshape(values, (-1, 5))):
            raise ValueError(
                "must be five joint positions a pose, inside the youBot's limits: 0.02 to 5.88, "
                "0.02 to 2.69, -5.17 to -0.02, 0.02 to 3.56 and 0.02 to 5.83"
            )
        return values

    @field_validator("camera_mount")
    @classmethod
    def _check_mount(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        if len(values) != 7 or abs(math.hypot(*values[3:]) - 1) > 0.01:
            raise ValueError("must be x, y, z and a quaternion of length 1")
        return values

    @field_validator("tray_slots")
    @classmethod
    def _check_slots(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        if not values or len(values) % 3:
            raise ValueError("must be x, y and z for each slot")
        return values

    @property
    def gate(self) -> Gate:
        return Gate(self.max_age, self.max_future, self.graspable_classes, self.never_grasp)

    @property
    def looks(self) -> Array:
        return np.reshape(self.look_poses, (-1, 5))

    @property
    def slots(self) -> Array:
        return np.reshape(self.tray_slots, (-1, 3))
