"""docs/fixed-camera.md, step by step, with a simulated camera that has no info and no depth."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
from demo_camera import link
from fixed_camera import NEAR, photograph, true_grasp
from places import ROOT
from sensor_msgs.msg import Image
from tf2_msgs.msg import TFMessage
from uq_perception_msgs.msg import GraspDecisionArray

import uq_perception
from uq_perception.geometry.poses import transform
from uq_perception.io.images import write_image
from uq_perception.ros import launching
from uq_perception.ros.messages import image_message
from uq_perception.ros.parameter_files import node_settings
from uq_perception.ros.perception.parameters import PerceptionParameters
from uq_perception.ros.transforms import QOS
from uq_perception.sim import cell as cells
from uq_perception.sim import lockstep
from uq_perception.sim.catalogue import CURRENT, FOREIGN
from uq_perception.sim.solids import Solid
from uq_perception.sim.world import World

GUIDE = (ROOT / "docs/fixed-camera.md").read_text()
NAMES = {"M30": "NUT", "F20_20_B": "BAR"}
PARTS = [Solid(NAMES[x.name], x.parts, x.shiny) for x in CURRENT if x.name in NAMES]
NEEDS_A_REAL_MACHINE = ("pip ", "ros2 ", "systemctl ", "loginctl ")


def step(word):
    """The commands of the block that has this word."""
    (block,) = (x for x in re.findall(r"```sh\n(.*?)```", GUIDE, re.DOTALL) if word in x)
    return "\n".join(x for x in block.splitlines() if not x.startswith(NEEDS_A_REAL_MACHINE))


def run(word):
    done = subprocess.run(["bash", "-ec", step(word)], capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def started(*command):
    options = {"stdin": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with Path("said").open("w") as out, subprocess.Popen(command, stdout=out, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Rig:
    """The camera, and an arm that gives its tool on /tf."""

    def __init__(self, ros, image):
        self.image, self.tip, self._ros = image, np.zeros(3), ros
        self._images = ros.node.create_publisher(Image, "/image_raw", 2)
        self._tf = ros.node.create_publisher(TFMessage, "/tf", QOS["/tf"])
        ros.node.create_timer(0.1, self._publish)

    def _publish(self):
        self._images.publish(image_message(self._ros.header(), self.image))
        message = link("base_link", "tip", self._ros.node.get_clock().now().nanoseconds)
        at = message.transforms[0].transform.translation
        at.x, at.y, at.z = self.tip.tolist()
        self._tf.publish(message)


def measure(ros, rig, cell):
    actions = [("image", rig.image * 0)] + [("image", view) for view in cell.lens_views()]
    for view, touches in cell.places():
        actions += [("image", view), *(("tip", touch) for touch in touches)]
    with started("bash", "-ec", f"exec {step('--tool-frame')}") as process:
        for number, action in enumerate(actions, 1):
            ros.wait(lambda n=number: Path("said").read_text().count("[Enter]") == n, 40)
            setattr(rig, *action)
            ros.pause(0.15)
            print(file=process.stdin, flush=True)
        ros.wait(lambda: process.poll() is not None)
    said = Path("said").read_text()
    assert process.returncode == 0 and "does not show the whole board" in said, said
    assert (
        "table at z = -40 mm" in said and "# how far each finger" in Path("cell.yaml").read_text()
    )


@pytest.mark.slow
def test_the_guide_leads_to_grasps_a_service_and_a_record(ros, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("ws/install").mkdir(parents=True)
    Path("ws/.venv").symlink_to(sys.prefix)
    Path("ws/install/setup.bash").touch()  # the tests run with the messages sourced already
    run("board.pdf")
    os.chdir("cell")
    cell = cells.Cell(4)
    table = cell.table(PARTS, FOREIGN[:1])
    with closing(World(table)) as world:
        world.teleport(cells.SETTINGS.looks[0])
        write_image(Path("table.png"), picture := world.photograph()[0])
    rig = Rig(ros, picture)
    measure(ros, rig, cell)
    rig.image = picture
    photograph(cell, PARTS, 20, Path("photos"))
    run("--height")
    truth = {item.solid.name: true_grasp(item) for item in table.items if item.is_target}

    def assert_true(grasps):
        assert grasps.keys() == truth.keys()
        assert all(np.linalg.norm(np.float64(grasps[x]) - truth[x]) < NEAR for x in truth), grasps

    exec(re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1], {})
    assert_true(
        {name: place for name, *place in map(str.split, capsys.readouterr().out.splitlines())}
    )

    run("cell.service")
    unit = tmp_path / ".config/systemd/user/cell.service"
    if shutil.which("systemd-analyze"):
        subprocess.run(["systemd-analyze", "verify", unit], check=True, timeout=60)
    with started(*re.search("ExecStart=(.*)", unit.read_text())[1].split()):
        heard, links = ros.listen(GraspDecisionArray, "/grasp_decisions"), []
        ros.node.create_subscription(TFMessage, "/tf_static", links.append, QOS["/tf_static"])
        last = ros.wait(lambda: [x for x in heard if any(d.has_grasp for d in x.decisions)], 60)[-1]
        places = {x.object.label: x.grasp_pose.position for x in last.decisions if x.has_grasp}
        assert_true({name: (p.x, p.y, p.z) for name, p in places.items()})
        (static,) = ros.wait(lambda: links)[0].transforms
        assert last.header.frame_id == static.header.frame_id == "base_link"
        assert static.transform.translation.z == pytest.approx(cell.stand[2, 3], abs=0.01)
        ros.pause(0.5)
        seen = [json.loads(line) for line in Path("decisions.jsonl").read_text().splitlines()]
        assert len(seen) == len(last.decisions) and re.search(r"NUT +1 +1 +0", run("summary"))
        rig.image = np.roll(picture, 6, axis=1)
        ros.diagnosed("the camera has moved")
        ros.wait(lambda: heard[-1].decisions and not any(x.has_grasp for x in heard[-1].decisions))

    values = node_settings(Path("cell.yaml"), "uq_perception", PerceptionParameters)
    settings = values.model_dump(include={"caution", "table_plane", "lens"})
    with closing(uq_perception.load("parts", **settings)) as model:
        played = lockstep.play(table, [], model, cells.SETTINGS, transform(*values.camera_pose))
    assert played.score.points == 400 and played.score.targets_picked == 2


def test_the_launch_file_takes_the_guides_arguments():
    words = re.search("ros2 launch uq_perception robot.launch.py (.*)", GUIDE)[1].split()
    given = launching.DEFAULT_TOPICS | {"model": "", "use_sim_time": "false"}
    perception, _ = launching.robot_nodes(given | dict(word.split(":=") for word in words))
    assert (
        "cell.yaml" in perception["ros_arguments"]
        and ("image", "/image_raw") in perception["remappings"]
    )
