"""The parameters of `grasp_behaviour`. The units are metres, radians and seconds."""

import math
import re
from typing import Any

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from uq_perception.arrays import Array
from uq_perception.io.text import Schema
from uq_perception.robot.youbot.kinematics import (
    END_STOPS,
    STOCK_I,
    STOCK_P,
    controller_gains,
    from_upright,
)

DRIVERS = ("youbot", "ros2_control")  # in the order in which `auto` tries them


def _poses(*upright_degrees: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(from_upright(np.radians(upright_degrees)).round(3).ravel().tolist())


_TRAY_SLOTS = tuple(
    round(value, 3)
    for angle in np.radians([163, -163, 150, -150, 137, -137, 124, -124]).tolist()
    for value in (0.024 + 0.26 * math.cos(angle), 0.26 * math.sin(angle), -0.02)
)
# Of the shipped classes as they lie, from the rulebook and the standards that it names.
_CLASS_HEIGHTS = (
    *("F20_20_B=0.02", "F20_20_G=0.02", "S40_40_B=0.04", "S40_40_G=0.04", "M20_100=0.03"),
    *("M20=0.018", "M30=0.025", "R20=0.03", "BEARING_BOX=0.025", "BEARING=0.013"),
    *("AXIS=0.027", "DISTANCE_TUBE=0.01", "MOTOR=0.042"),
)
_EXAMPLE_MOUNT = (0.06, 0.0, 0.0, -0.3536, 0.3536, -0.6124, 0.6124)
_MAX_DISTANCE, _MAX_TURN, _MAX_HEIGHT = 1.0, 3.15, 0.5


def _parameter(default: Any, description: str, *limits: float) -> Any:
    return Field(default, description=description, **dict(zip(("ge", "le"), limits, strict=False)))  # type: ignore[call-overload]


class BehaviourSettings(Schema):
    max_age: float = _parameter(0.5, "An older image gives no grasp.", 0.01, 60)
    max_future: float = _parameter(0.05, "How far ahead of our clock a stamp may be.", 0, 5)
    graspable_classes: tuple[str, ...] = _parameter(("*",), "Names or patterns of what to grasp.")
    never_grasp: tuple[str, ...] = _parameter(("CONTAINER*",), "Exceptions to graspable_classes.")

    move_arm: bool = _parameter(False, "Accept pick goals and command the arm.")
    driver: str = _parameter(
        "auto", "How to command the arm: youbot or ros2_control; auto takes what is on the graph."
    )
    arm_action: str = _parameter("", "ros2_control's FollowJointTrajectory; empty to find it.")
    gripper_action: str = _parameter("", "ros2_control's gripper action; empty to find it.")
    gripper_effort: float = _parameter(15.0, "In newtons; only ros2_control is told it.", 0, 1000)
    arm_frame: str = _parameter("arm_link_0", "The frame of the arm's base plate in /tf.")
    joint_speed: float = _parameter(0.5, "The mean speed of the fastest joint.", 0.05, 1.0)
    joint_gains: tuple[float, ...] = _parameter(
        STOCK_P, "Each joint's trajectory_controller_P in the youBot driver's configuration."
    )
    joint_integral_gains: tuple[float, ...] = _parameter(
        STOCK_I, "Each joint's trajectory_controller_I in that configuration."
    )
    camera_mount: tuple[float, ...] = _parameter(
        _EXAMPLE_MOUNT,
        "The camera's optical frame in link 5: x, y, z, qx, qy, qz, qw. The default only aims it.",
    )
    gripper_offset: float = _parameter(0.096, "From link 5 to between the fingertips.", 0, 0.3)
    gripper_stroke: float = _parameter(0.0115, "How far each finger moves.", 0.001, 0.1)
    gripper_gap: float = _parameter(0.0, "Between the fingers when they are closed.", 0, 0.1)
    gripper_feedback: bool = _parameter(False, "The fingers' positions are measured, not counted.")
    finger_width: float = _parameter(0.016, "Of a fingertip, along the object.", 0, 0.1)
    finger_thickness: float = _parameter(0.005, "Of a fingertip, where it closes.", 0, 0.1)
    finger_length: float = _parameter(0.05, "From the palm to between the fingertips.", 0.01, 0.3)
    palm_width: float = _parameter(
        0.032, "Of the hand above the fingers, along the object.", 0, 0.3
    )
    palm_length: float = _parameter(0.084, "The same, along the line on which they close.", 0, 0.3)
    min_grasp_height: float = _parameter(0.008, "Of the gripper, above the table.", 0, 0.1)
    class_heights: tuple[str, ...] = _parameter(
        _CLASS_HEIGHTS, "CLASS=METRES each: for a grasp where depth gives no height."
    )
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
        poses = np.reshape(values, (-1, 5)) if values and not len(values) % 5 else None
        if poses is None or (np.clip(poses, *END_STOPS) != poses).any():
            raise ValueError(
                "must be five joint positions a pose, inside the youBot's limits: 0.02 to 5.83, "
                "0.02 to 2.61, -5.02 to -0.03, 0.03 to 3.42 and 0.12 to 5.63"
            )
        return values

    @field_validator("driver")
    @classmethod
    def _check_driver(cls, name: str) -> str:
        if name not in ("auto", *DRIVERS, "topics"):  # a file with the last still loads
            raise ValueError(f"must be auto, {' or '.join(DRIVERS)}")
        return name

    @field_validator("joint_gains", "joint_integral_gains")
    @classmethod
    def _check_gains(cls, values: tuple[float, ...], field: ValidationInfo) -> tuple[float, ...]:
        least = 1 if field.field_name == "joint_gains" else 0
        if len(values) != len(STOCK_P) or not least <= min(values) <= max(values) <= 100:
            raise ValueError(f"must be five numbers, each from {least} to 100")
        return values

    @field_validator("camera_mount")
    @classmethod
    def _check_mount(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        if len(values) != 7 or abs(math.hypot(*values[3:]) - 1) > 0.01:
            raise ValueError("must be x, y, z and a quaternion of length 1")
        _check_range(values[:3], _MAX_DISTANCE, "metres")
        return values

    @field_validator("tray_slots")
    @classmethod
    def _check_slots(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        if not values or len(values) % 3:
            raise ValueError("must be x, y and z for each slot")
        _check_range(values, _MAX_DISTANCE, "metres")
        return values

    @field_validator("second_looks")
    @classmethod
    def _check_turns(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        _check_range(values, _MAX_TURN, "radians")
        return values

    @field_validator("class_heights")
    @classmethod
    def _check_heights(cls, values: tuple[str, ...]) -> tuple[str, ...]:
        for entry in values:
            if not re.fullmatch(r".+= *\d*\.?\d+", entry) or not 0 < _height(entry) <= _MAX_HEIGHT:
                raise ValueError(
                    f"'{entry}' must be CLASS=METRES, with a height from 0 to {_MAX_HEIGHT}"
                )
        return values

    @property
    def heights(self) -> dict[str, float]:
        return {entry.rpartition("=")[0].strip(): _height(entry) for entry in self.class_heights}

    @property
    def gains(self) -> tuple[float, ...]:
        return controller_gains(self.joint_gains, self.joint_integral_gains)

    @property
    def looks(self) -> Array:
        return np.reshape(self.look_poses, (-1, 5))

    @property
    def carry(self) -> Array:
        return np.array(self.carry_pose[:5])

    @property
    def slots(self) -> list[tuple[float, ...]]:
        return [self.tray_slots[at : at + 3] for at in range(0, len(self.tray_slots), 3)]

    @property
    def widest_opening(self) -> float:
        return self.gripper_gap + 2 * self.gripper_stroke

    @property
    def has_mount(self) -> bool:
        """The example that copies of the shipped file hold is the mount of nobody's camera."""
        return self.camera_mount != _EXAMPLE_MOUNT


def _height(entry: str) -> float:
    return float(entry.rpartition("=")[2])


def _check_range(values: tuple[float, ...], limit: float, unit: str) -> None:
    if outside := [value for value in values if abs(value) > limit]:
        raise ValueError(f"each must be from {-limit:g} to {limit:g} {unit}, not {outside[0]:g}")
