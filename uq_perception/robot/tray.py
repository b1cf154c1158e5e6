"""What the robot carries, and where on the tray it can put things."""

import math
from dataclasses import dataclass

import numpy as np

from uq_perception.arrays import Array
from uq_perception.robot.grasp import Grasp, GraspPlanner
from uq_perception.robot.observations import Observation

_NUDGE, _MAX_NUDGES = 0.002, 10  # metres; a slot moved further would crowd its neighbours
_GRASP_HEIGHTS = (0.008, 0.03)  # metres: those of the lowest and the highest usual object


@dataclass
class TrayState:
    """It outlasts a goal."""

    slots_used: int = 0
    in_hand: tuple[Observation, Grasp] | None = None
    gripper_known: bool = False  # false until we know that it holds nothing but `in_hand`


def usable_slots(planner: GraspPlanner) -> tuple[list[Array], list[str]]:
    """The slots in reach, and a warning for each that had to be moved or left out."""
    slots, warnings = [], []
    for number, slot in enumerate(planner.settings.slots, start=1):
        near = next((place for place in _around(slot) if _is_in_reach(place, planner)), None)
        if near is None:
            warnings.append(f"tray slot {number} is out of reach and is skipped; see tray_slots")
            continue
        if moved := np.linalg.norm(near - slot):
            warnings.append(
                f"tray slot {number} is outside the arm's limits, and is moved by "
                f"{moved * 1000:.0f} mm to {near.round(3).tolist()}; put that in tray_slots"
            )
        slots.append(near)
    return slots, warnings


def _around(slot: Array) -> list[Array]:
    """The slot, and then places on the tray ever further from it."""
    headings = np.arange(8) * math.pi / 4
    directions = np.column_stack([np.cos(headings), np.sin(headings), np.zeros(8)])
    return [slot, *(slot + n * _NUDGE * d for n in range(1, _MAX_NUDGES + 1) for d in directions)]


def _is_in_reach(slot: Array, planner: GraspPlanner) -> bool:
    return all(planner.release(slot, height) for height in _GRASP_HEIGHTS)
