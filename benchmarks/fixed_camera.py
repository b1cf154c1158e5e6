"""A cell with a fixed camera and no depth, set up by the commands of docs/fixed-camera.md.

For each seed it prints how far the grasps are from the truth, and what the youBot picks.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

import uq_perception
from uq_perception.arrays import Array
from uq_perception.evaluation.rate import Rate
from uq_perception.geometry.camera import Plane
from uq_perception.geometry.footprints import Footprint, Overview, moved
from uq_perception.geometry.poses import transform
from uq_perception.io.images import write_image
from uq_perception.perception.pipeline import Perception
from uq_perception.robot.grips import grip_from_frame
from uq_perception.robot.observations import Observation, ObservedFrame
from uq_perception.ros.parameter_files import node_settings
from uq_perception.ros.perception.parameters import PerceptionParameters
from uq_perception.sim import cell as cells
from uq_perception.sim import lockstep
from uq_perception.sim.catalogue import CURRENT
from uq_perception.sim.cell import Cell
from uq_perception.sim.decoy_families import decoy
from uq_perception.sim.episode import TABLE_TOP, Item, Score
from uq_perception.sim.solids import Part, Solid, mesh_of

NEAR = 0.003  # metres
_OPENING = cells.SETTINGS.widest_opening
_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
_TABLE, _UP = np.c_[2 * _CORNERS, np.full(4, TABLE_TOP)], np.eye(3)[2]
_STEPS = np.arange(-_OPENING / 2, _OPENING / 2, 0.0002)
_ROUND = np.c_[np.cos(angles := np.linspace(0, 2 * np.pi, 24)), np.sin(angles)] / 2


def run(*arguments: object, typed: str = "") -> None:
    command = [sys.executable, "-m", "uq_perception", *map(str, arguments)]
    subprocess.run(command, input=typed, text=True, check=True, capture_output=True, timeout=900)


def measure_camera(cell: Cell, folder: Path) -> None:
    for number, view in enumerate(cell.lens_views()):
        write_image(folder / f"lens/{number}.png", view)
    photos, touches = [], []
    for number, (view, four) in enumerate(cell.places()):
        photos.append(folder / f"place{number}.png")
        write_image(photos[-1], view)
        touches += [" ".join(map(str, 1000 * touch)) + "\n" for touch in four]
    options = "--lens-photos", folder / "lens", "--out", folder / "cell.yaml"
    run("fixed-camera", *photos, *options, "--frame", "arm_link_0", typed="".join(touches))


def photograph(cell: Cell, parts: Sequence[Solid], count: int, folder: Path) -> list[str]:
    """Class folders of each part alone. Returns the options that give their heights."""
    for part in parts:
        for number, (_, photo) in enumerate(cell.alone(part, count)):
            write_image(folder / f"{part.name}/{number}.png", photo)
    return [f"--height={part.name}={1000 * part.bounds[1][2]:.1f}" for part in parts]


def true_footprint(item: Item) -> Footprint:
    place = transform(item.x, item.y, TABLE_TOP, 0, 0, np.sin(item.yaw / 2), np.cos(item.yaw / 2))
    rims = (_seen_from_above(part) - item.solid.bounds[0][:2] for part in item.solid.parts)
    outlines = [moved(np.c_[rim, np.zeros(len(rim))], place) for rim in rims]
    return Footprint.within(outlines, Plane(_UP, -TABLE_TOP), item.solid.bounds[1][2])


def true_grasp(item: Item) -> Array:
    """Where the planner puts the fingertips if it is given the part's true shape and pose."""
    footprint = true_footprint(item)
    part = Observation(0, "", 1, 0, False, (), 0, *footprint.box(_UP), footprint)
    grip = grip_from_frame(
        ObservedFrame(0, "", True, (part,), overview=Overview(_TABLE)), 0, cells.SETTINGS
    )
    assert grip, item.solid.name
    return grip[0][:3, 3]


def errors_of(grasp: Array, item: Item) -> tuple[float, float]:
    """From the true grasp; and from the middle of what lies between the fingers, at its height."""
    true, rim = true_grasp(item), np.float32(true_footprint(item).corners[:, :2])
    line = grasp[:2, 3] + _STEPS[:, None] * grasp[:2, 1]
    hits = _STEPS[[cv2.pointPolygonTest(rim, (x, y), False) >= 0 for x, y in line.tolist()]]
    aside = (hits.min() + hits.max()) / 2 if len(hits) else np.inf
    return float(np.linalg.norm(grasp[:3, 3] - true)), float(np.hypot(aside, grasp[2, 3] - true[2]))


def _seen_from_above(part: Part) -> Array:
    flat = (_CORNERS if part.shape == "box" else _ROUND) * part.size[:2] / 1000
    points = mesh_of(part)[0][:, :2] if part.shape == "turned" else flat
    return np.asarray(cv2.convexHull(np.float32(points + np.divide(part.centre[:2], 1000)))[:, 0])


def grasp_errors(
    cell: Cell, parts: Sequence[Solid], perception: Perception, camera: Array, rounds: int
) -> list[tuple[float, float]]:
    """Each part lies alone at so many new places. One that gets no grasp has NaN for its errors."""
    errors = []
    for item, photo in (one for part in parts for one in cell.alone(part, rounds)):
        found = perception.predict(photo)
        grasps = filter(None, (uq_perception.plan_grasp(one, found, _OPENING) for one in found))
        errors.append(
            max((errors_of(camera @ x.pose, item) for x in grasps), default=(np.nan, np.nan))
        )
    return errors


def picks(
    cell: Cell, parts: Sequence[Solid], perception: Perception, camera: Array, tables: int
) -> Score:
    """Each table has four targets, a decoy of one target's size and colour, and another decoy."""
    total, rng = Score(), np.random.default_rng(0)
    order = [parts[row] for _ in range(tables) for row in rng.permutation(len(parts))]
    for number in range(tables):
        targets = order[4 * number :][:4]
        table = cell.table(targets, [decoy("machined", rng, targets[0]), decoy("lumps", rng)])
        played = lockstep.play(table, table.labels, perception, cells.SETTINGS, camera)
        total += played.score
        if played.score.targets_picked < len(targets) or played.score.neighbours_touched:
            print(f"  table {number}: {played}", file=sys.stderr)
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(600, 606))
    parser.add_argument("--photos", type=int, default=20, help="of each part")
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--tables", type=int, default=4)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--caution", default="lowest")
    parser.add_argument("--keep", type=Path, help="a folder for the cells' files, to use again")
    options, total, errors = parser.parse_args(), Score(), []
    for seed in options.seeds:
        with tempfile.TemporaryDirectory() as scratch:
            folder = (options.keep or Path(scratch)) / str(seed)
            if not (folder / "parts").exists():
                measure_camera(cell := Cell(seed), folder)
                heights = photograph(cell, CURRENT, options.photos, folder / "photos")
                run(
                    "teach",
                    folder / "photos",
                    "--fresh",
                    "--threads=1",
                    *["--tune"] * options.tune,
                    *heights,
                    "--params-file",
                    folder / "cell.yaml",
                    "--out",
                    folder / "parts",
                )
            values = node_settings(folder / "cell.yaml", "uq_perception", PerceptionParameters)
            camera, rig = (
                transform(*values.camera_pose),
                values.model_dump(include={"table_plane", "lens"}),
            )
            with closing(
                uq_perception.load(folder / "parts", threads=1, caution=options.caution, **rig)
            ) as perception:
                cell = Cell(seed, arrangement=1)
                own = grasp_errors(cell, CURRENT, perception, camera, options.rounds)
                score = picks(cell, CURRENT, perception, camera, options.tables)
        print(f"Seed {seed}: {_figures(own, score)}", flush=True)
        total, errors = total + score, errors + own
    print(f"In all: {_figures(errors, total)}")


def _figures(errors: list[tuple[float, float]], score: Score) -> str:
    given = np.array([pair for pair in errors if not np.isnan(pair[0])])
    whole, across = (
        f"{Rate(int((x <= NEAR).sum()), len(x))}, median {1000 * np.median(x):.1f} mm"
        for x in given.T
    )
    return (
        f"given a grasp {Rate(len(given), len(errors))}; within 3 mm of the true grasp {whole}; "
        f"of the part's middle {across}; picked {Rate(score.targets_picked, score.targets)}; "
        f"decoys grasped {score.decoys_grasped} of {score.decoys}; "
        f"touched {score.neighbours_touched}"
    )


if __name__ == "__main__":
    main()
