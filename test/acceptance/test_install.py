"""Launching, colcon, and an install without the extras."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from places import ROOT

from uq_perception.cli.main import COMMANDS
from uq_perception.ros import launching
from uq_perception.ros.parameter_files import with_clean_files
from uq_perception.ros.perception.node import PerceptionNode

GIVEN = {
    **launching.DEFAULT_TOPICS,
    "params_file": "mine.yaml",
    "model": "",
    "use_sim_time": "false",
}
EXTRAS = ["torch", "torchvision", "timm", "onnx", "sklearn", "matplotlib", "mujoco", "rclpy"]
EXTRAS += ["fastapi", "uvicorn"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def without(modules, program):
    return run(
        sys.executable, "-c", f"import sys; sys.modules.update(dict.fromkeys({modules}))\n{program}"
    )


def test_depth_and_info_follow_the_images_namespace_unless_they_are_set():
    assert launching.remappings(GIVEN)["depth"] == "/camera/aligned_depth_to_color/image_raw"
    moved = launching.remappings(GIVEN | {"image": "/wrist/color/image_raw", "depth": "/mine"})
    assert (moved["camera_info"], moved["depth"]) == ("/wrist/color/camera_info", "/mine")
    other = launching.remappings(GIVEN | {"image": "/usb_cam/image_raw"})
    assert (other["camera_info"], other["depth"]) == ("/usb_cam/camera_info", "depth")
    told = {"image": "/usb_cam/image_raw", "depth": "/camera/aligned_depth_to_color/image_raw"}
    assert launching.remappings(GIVEN | told)["depth"] == told["depth"]
    assert {n["namespace"] for n in launching.robot_nodes(GIVEN | {"namespace": "left"})} == {
        "left"
    }
    assert launching.play_command({"bag": "a b", "delay": "4"})[3] == "a b"
    assert "seed:=3" in launching.simulator_node({"seed": "3", "driver": "youbot"})["ros_arguments"]


@pytest.mark.parametrize("own", ["uq_perception", "/uq_perception", "/**/uq_perception"])
def test_the_model_argument_wins_over_any_section_of_the_file(ros, tiny, own):
    shutil.copytree(tiny, "it's 2024")
    sections = {"/**": "reuse: false", own: "{model: nowhere, finder: whole-frame}"}
    Path("mine.yaml").write_text(
        "".join(f"{node}:\n  ros__parameters:\n    {values}\n" for node, values in sections.items())
    )
    perception, _ = launching.robot_nodes(GIVEN | {"model": "it's 2024"})
    Path("clean").mkdir()
    arguments = with_clean_files(
        ["--ros-args", *perception["ros_arguments"]], ["uq_perception"], Path("clean")
    )
    node = ros.start(PerceptionNode, arguments)
    values = [node.get_parameter(name).value for name in ("model", "finder", "reuse")]
    assert values == ["it's 2024", "whole-frame", False]


def test_the_launch_logic_needs_none_of_our_libraries():
    assert (
        without(["numpy", "yaml", "pydantic"], "import uq_perception.ros.launching; print(1)")
        == "1\n"
    )


def test_help_works_for_every_command_without_the_extras():
    program = f"""
from uq_perception.cli.main import main
for command in {list(COMMANDS)}:
    try:
        main([command, "--help"])
    except SystemExit:
        pass"""
    text = without([*EXTRAS, "uq_perception_msgs"], program)
    assert [name for name in COMMANDS if f"usage: uq-perception {name} " not in text] == []


def test_doctor_outlives_an_onnx_runtime_that_aborts():
    Path("onnxruntime.py").write_text("import os; os.abort()")
    command = [sys.executable, "-m", "uq_perception", "doctor", "--timeout", "0.1"]
    from uq_perception.ros.tools.processes import isolate

    isolate()
    assert "it crashes" in run(*command, env={**os.environ, "PYTHONPATH": str(Path.cwd())})


@pytest.mark.slow
def test_the_documented_colcon_steps_as_far_as_they_go_without_ros():
    """The message package needs a ROS install to build with colcon, so it is only listed."""
    if not shutil.which("colcon"):
        pytest.skip("colcon is not installed")
    ignored = shutil.ignore_patterns(".*", "out", "build", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, "src/uq_perception", ignore=ignored)
    paths = ["--base-paths", "src", "src/uq_perception/uq_perception_msgs"]
    assert " ".join(["colcon build", *paths]) in (ROOT / "docs/robot.md").read_text()
    assert run("colcon", "list", "-n", *paths).split() == ["uq_perception", "uq_perception_msgs"]
    run("colcon", "build", *paths, "--packages-ignore", "uq_perception_msgs")
    script = ". install/setup.bash; command -v uq-perception; uq-perception --version"
    found, version = run("bash", "-c", script).splitlines()
    assert found.startswith(str(Path.cwd())) and version == "0.3.0"
    assert Path(found).read_text().startswith("#!/usr/bin/env python3\n")
    share = Path("install/uq_perception/share/uq_perception")
    assert (share / "launch/robot.launch.py").exists() and (
        share / "models/sim/manifest.yaml"
    ).exists()
