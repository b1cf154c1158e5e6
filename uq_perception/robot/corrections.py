"""Settings that load, but that the arm cannot carry out. Each comes with its corrected line."""

import math

import numpy as np

from uq_perception.robot.grasp import GraspPlanner
from uq_perception.robot.settings import DRIVERS

_STEP, _MOST_STEPS = 0.002, 10  # metres; a slot moved further would crowd its neighbours
_GRASP_HEIGHTS = (0.008, 0.03)  # metres: those of the lowest and the highest usual object


def corrections(planner: GraspPlanner) -> list[str]:
    """The arm does not move while there is any."""
    settings, found = planner.settings, []
    if settings.driver not in ("auto", *DRIVERS):
        found.append(f"there is no {settings.driver} driver; set `driver: auto`")
    for name, poses in (("look_poses", settings.looks), ("carry_pose", settings.carry)):
        if ((inside := planner.kinematics.clipped(poses)) != poses).any():
            # Rounded towards the middle, so that the line is inside too.
            values = (inside + 0.001 * np.sign(inside - poses)).round(3).ravel().tolist()
            found.append(f"a pose is outside the driver's limits; set `{name}: {values}`")
    nearest = [_nearest_in_reach(slot, planner) for slot in settings.slots]
    wrong = [n for n, (a, b) in enumerate(zip(settings.slots, nearest, strict=True), 1) if a != b]
    if wrong:
        values = [value for slot in nearest if slot for value in slot]
        cure = f"set `tray_slots: {values}`" if values else "move the tray"
        found.append(f"tray slot {', '.join(map(str, wrong))} is out of the arm's reach; {cure}")
    return found


def _nearest_in_reach(slot: tuple[float, ...], planner: GraspPlanner) -> tuple[float, ...] | None:
    def is_in_reach(place: tuple[float, ...]) -> bool:
        return all(planner.release(place, height) for height in _GRASP_HEIGHTS)

    if is_in_reach(slot):
        return slot
    headings = np.arange(8) * math.pi / 4
    steps = _STEP * np.column_stack([np.cos(headings), np.sin(headings), np.zeros(8)])
    around = (
        tuple((slot + n * step).round(3).tolist())
        for n in range(1, _MOST_STEPS + 1)
        for step in steps
    )
    return next(filter(is_in_reach, around), None)
