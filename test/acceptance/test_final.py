"""The league's final: a robot with flaws, close neighbours, and the commands that prepare it."""

import itertools
import subprocess
import sys
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from rclpy.action import ActionClient
from uq_perception_msgs.action import Pick

import uq_perception
from uq_perception.errors import UQError
from uq_perception.geometry.poses import transform
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.robot import grips, hand_eye, show
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.youbot import kinematics
from uq_perception.ros.behaviour.node import BehaviourNode
from uq_perception.ros.sim.node import SimNode
from uq_perception.sim import final, lockstep, preparation
from uq_perception.sim.catalogue import CURRENT, OFFICIAL
from uq_perception.sim.decoy_families import FAMILIES, decoy
from uq_perception.sim.episode import TABLE_TOP, Episode, Item, Score
from uq_perception.sim.flaws import Flaws
from uq_perception.sim.mjcf import CAMERA_MOUNT, GRIPPER_STROKE

SOLIDS = {solid.name: solid for solid in OFFICIAL + CURRENT}


def error_of(camera_mount, seed):
    """From the simulator's true mount, in millimetres and degrees."""
    true = transform(*BehaviourSettings().camera_mount) @ Flaws.drawn(seed).mount_error
    error = np.linalg.solve(true, transform(*camera_mount))
    turn = np.degrees(np.linalg.norm(cv2.Rodrigues(error[:3, :3])[0]))
    return 1000 * np.linalg.norm(error[:3, 3]), turn


def run_command(ros, *arguments):
    """One that moves the arm, in its own process. Gives its status, and all that it printed."""
    command = [sys.executable, "-m", "uq_perception", *arguments, "--move-arm", "--sim-time"]
    with Path("out").open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as process:
        try:
            ros.wait(lambda: process.poll() is not None, timeout=240)
        finally:
            process.kill()
    return process.returncode, Path("out").read_text()


def run_beside(ros, table, *arguments):
    simulator = ros.start(SimNode, fast_forward=10.0, driver="youbot")
    simulator.begin(table)
    status, printed = run_command(ros, *arguments)
    assert status == 0 and not simulator.commands.refusals, printed
    assert 0.3 < simulator.world.top_speed <= 0.5  # as the manual says
    return printed


def test_an_episode_has_ten_targets_and_eight_decoys_on_tables_of_any_height():
    episodes = [final.workstations(0, number, ["lumps"]) for number in range(6)]
    for tables in episodes:
        wanted = [item.is_target for table in tables for item in table.items]
        assert (wanted.count(True), wanted.count(False)) == (10, 8)
    assert np.ptp([table.table_top for tables in episodes for table in tables]) == pytest.approx(
        0.15
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_a_decoy_can_have_a_targets_very_size(family):
    made = decoy(family, np.random.default_rng(0), like=SOLIDS["Motor2"])
    assert made.bounds[1] == pytest.approx(SOLIDS["Motor2"].bounds[1], abs=1e-4)


@pytest.mark.parametrize("seed", [11, 12])
def test_the_measured_mount_halves_the_hidden_error(seed):
    before = error_of(BehaviourSettings().camera_mount, seed)
    after = error_of(preparation.measured_settings(seed).camera_mount, seed)
    assert before[0] >= 2 and before[1] >= 1
    assert after[0] < before[0] / 2 and after[1] < before[1] / 2


def test_a_missing_board_gives_no_mount():
    bare = replace(preparation.board_table(11), items=(Item(SOLIDS["M30"], 0.25, 0, 0),))
    with preparation.camera_over(bare) as camera, pytest.raises(UQError, match="no chessboard"):
        hand_eye.measure_mount(camera, final.SETTINGS, kinematics)


@pytest.mark.parametrize("printed", [0.94, 1.06])
def test_depth_shows_that_the_board_was_printed_at_another_size(printed):
    with (
        preparation.camera_over(preparation.board_table(11)) as camera,
        pytest.raises(UQError, match=r"a square is (17\.[89]|18\.[0-2]) mm wide.*--square-mm"),
    ):
        hand_eye.measure_mount(camera, final.SETTINGS, kinematics, square_mm=18 / printed)


def test_a_tour_is_refused_during_a_pick(ros):
    simulator = ros.start(SimNode)
    ros.start(BehaviourNode, move_arm=True, use_sim_time=True, perception_timeout=600.0)
    ros.diagnosed("ok", exactly=True)
    client = ActionClient(ros.node, Pick, "pick")
    assert ros.result(client.send_goal_async(Pick.Goal())).accepted  # and waits for perception
    status, printed = run_command(ros, "hand-eye")
    assert status == 1 and "a pick is under way" in printed and not simulator.world.top_speed
    client.destroy()


@pytest.mark.parametrize("command", [("hand-eye",), ("show", "nut")])
def test_the_arm_stays_still_unless_it_may_move(cli, command):
    done = cli(*command)
    assert done.status and "--move-arm" in done.err and not Path("lessons").exists()


def test_the_board_is_written_once(cli):
    assert cli("hand-eye", "--board", "board.pdf").status == 0
    assert Path("board.pdf").read_bytes().startswith(b"%PDF")
    assert cli("hand-eye", "--board", "board.pdf").status


@pytest.mark.slow
def test_hand_eye_through_the_driver_prints_a_parameter(ros):
    printed = run_beside(ros, preparation.board_table(11), "hand-eye")
    mount = [float(value) for value in printed.partition("camera_mount: [")[2][:-2].split(",")]
    before, after = (error_of(one, 11) for one in (BehaviourSettings().camera_mount, mount))
    assert after[0] < before[0] and after[1] < before[1] / 2


@pytest.mark.slow
def test_a_part_that_was_shown_through_the_driver_is_then_accepted(ros):
    table = Episode((Item(SOLIDS["Housing"], 0.27, 0, 0.4),), 0, TABLE_TOP, Flaws.drawn(11))
    assert "teaching 4 photos as Housing" in run_beside(
        ros, table, "show", "Housing", "--out", "taught"
    )
    assert load_dataset(Path("lessons")).classes == ("Housing",)
    turned = replace(table, items=(Item(SOLIDS["Housing"], 0.28, 0.02, 2.0),))
    with preparation.camera_over(turned) as camera:
        image = camera(BehaviourSettings().looks[0]).image
    for model, accepted in (("general", []), ("taught", ["Housing"])):
        with closing(uq_perception.load(model)) as perception:
            assert [d.label for d in perception.predict(image) if not d.uncertain] == accepted


@pytest.mark.parametrize(
    ("looks_for_room", "touched"),
    [(True, 0), (False, 1)],
)
def test_a_grasp_avoids_a_neighbour_and_a_finger_that_lands_on_one_costs_fifty(
    monkeypatch, looks_for_room, touched
):
    if not looks_for_room:
        monkeypatch.setattr(grips._Space, "room", lambda *_: 1.0)
    items = (
        Item(SOLIDS["F20_20_G"], 0.26, 0, 0, is_target=True),
        Item(SOLIDS["M20"], 0.25, 0.035, 0),
    )
    settings = BehaviourSettings(gripper_stroke=GRIPPER_STROKE, camera_mount=CAMERA_MOUNT)
    with closing(uq_perception.load("sim", finder="depth")) as perception:
        played = lockstep.play(Episode(items, 0), ["F20_20_G"], perception, settings)
    assert played.score == Score(1, 1, 1, 0, points=200 - 50 * touched, neighbours_touched=touched)


def test_a_part_that_is_never_seen_is_named(monkeypatch):
    monkeypatch.setattr(preparation, "_IN_VIEW", 0.9)
    monkeypatch.setattr(preparation, "_TRIES", 1)
    monkeypatch.setattr(preparation, "SURFACES", 1)
    rng, error = np.random.default_rng(0), "no look showed M30"
    with closing(uq_perception.load("sim")) as perception, pytest.raises(UQError, match=error):
        preparation.looks_at(SOLIDS["M30"], 0, rng, perception, final.SETTINGS)


def test_the_final_needs_a_model_that_knows_its_parts(cli):
    done = cli("sim", "--final", "--model", "sim")
    assert done.status and "AllenKey" in done.err


@pytest.mark.slow
def test_the_nodes_play_a_table_of_the_final_once_its_parts_were_shown_on_that_surface(
    cli, monkeypatch
):
    table = final.workstations(0, 0, ["lumps"])[0]
    monkeypatch.setattr(final, "goals", lambda *_: [(table, table.labels)])
    monkeypatch.setattr(preparation, "CURRENT", [SOLIDS[name] for name in table.labels])
    monkeypatch.setattr(preparation, "SURFACES", 1)
    monkeypatch.setattr(
        preparation, "_look_of", lambda rng, _: table.look + 6 * int(rng.integers(1, 99))
    )
    (score,) = cli("sim", "--final", "--json").json
    assert (score["targets"], score["decoys"], score["decoys_grasped"]) == (4, 2, 0)
    assert score["outcomes"] == {"done": 1} and score["targets_picked"] >= 3  # nine in ten


@pytest.mark.parametrize(("gap", "pictures"), [(0, 4), (80, None)])
def test_show_looks_again_at_a_part_in_pieces_and_refuses_two_parts(
    monkeypatch, general, gap, pictures
):
    objects, looks = show._objects, itertools.count()

    def split_at_first(*arguments):
        (one,), everything = objects(*arguments)
        other = one.model_copy(update={"box": one.box.moved(one.box.width + gap, 0)})
        return [one] if next(looks) else [one, other], everything

    monkeypatch.setattr(show, "_objects", split_at_first)
    table = Episode((Item(SOLIDS["Motor2"], 0.25, 0, 0.4),), 0, TABLE_TOP)
    refusal = nullcontext() if pictures else pytest.raises(UQError, match="2 whole objects")
    with preparation.camera_over(table) as camera, refusal:
        assert len(show.show(camera, general, final.SETTINGS, kinematics)) == pictures
