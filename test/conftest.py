import importlib.util
import json
import logging
import math
import os
import signal
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from places import ROOT
from samples import TINY_RECIPE, write_class_folders

import uq_perception
from uq_perception.cli.main import main

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # as Humble always does

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A robot has no PyTorch, and neither has the run on Python 3.10.
HAS_TORCH = importlib.util.find_spec("torch") is not None
if HAS_TORCH:
    import torchvision  # noqa: F401  (loads Triton, whose LLVM crashes if OSMesa has its own)
else:
    collect_ignore_glob = [
        f"*/test_{name}.py"
        for name in (
            "docs",
            "duq",
            "evaluation",
            "passes",
            "slimming",
            "tensorrt",
            "training",
            "tuning",
            "tuning_on_the_page",
            "flag",
        )
    ]


@pytest.fixture(autouse=True)
def _own_surroundings(tmp_path, tmp_path_factory, monkeypatch):
    """Commands change the environment and the signal handlers, and write where they stand."""
    environment = dict(os.environ)
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["ROS_HOME"] = str(tmp_path_factory.mktemp("ros_home"))
    monkeypatch.setattr("uq_perception.engine.tensorrt_backend.cache_folder", lambda: tmp_path)
    monkeypatch.chdir(tmp_path)
    yield
    os.environ.clear()
    os.environ.update(environment)
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.fixture
def warnings_logged():
    """caplog sees nothing once a command has taken over the package's log."""
    messages = []
    handler = logging.Handler(logging.WARNING)
    handler.emit = lambda record: messages.append(record.getMessage())
    logger = logging.getLogger("uq_perception")
    logger.handlers = [handler]
    yield messages
    logger.handlers = []


@pytest.fixture
def cli(capfd):
    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        parsed = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else None
        return SimpleNamespace(status=status, out=out, err=err, json=parsed)

    return run


@pytest.fixture(scope="session")
def data():
    """The real images, which are not part of the project."""
    folder = Path(os.environ.get("UQ_DATA", ROOT.parent / "shared/data"))
    if not (folder / "stations").is_dir():
        reason = f"the real images are not in {folder}; set UQ_DATA"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return folder


@pytest.fixture(scope="session")
def general():
    return uq_perception.load("general", backend="cpu")


@pytest.fixture(scope="session")
def stations():
    return uq_perception.load("stations", backend="cpu")


@pytest.fixture(scope="session")
def rendered():
    """The demo's table from the simulator: `image`, `depth` in millimetres, and the `episode`."""
    from uq_perception.sim.episode import demo_episode
    from uq_perception.sim.world import World

    world = World(demo_episode())
    image, depth = world.photograph()
    joints = world.positions[:5]
    world.close()
    return SimpleNamespace(image=image, depth=depth, episode=world.episode, joints=joints)


@pytest.fixture(scope="session")
def box_of(rendered):
    """The box of a named thing on the `rendered` table, as the depth finder gives it."""
    from uq_perception.geometry.poses import transform
    from uq_perception.robot.settings import BehaviourSettings
    from uq_perception.robot.youbot import kinematics
    from uq_perception.sim.flaws import CAMERA

    to_arm = kinematics.forward(rendered.joints) @ transform(*BehaviourSettings().camera_mount)
    perception = uq_perception.load("sim", finder="depth")
    found = perception.predict(rendered.image, depth=rendered.depth, camera=CAMERA)
    places = {d.box: d.placement.moved(to_arm).position[:2] for d in found}
    items = {item.solid.name: (item.x, item.y) for item in rendered.episode.items}
    return lambda name: min(places, key=lambda box: math.dist(places[box], items[name]))


@pytest.fixture(scope="session")
def carrot_box(box_of):
    return box_of("carrot")


@pytest.fixture(scope="session")
def can_box(box_of):
    return box_of("beer can")


@pytest.fixture(scope="session")
def shapes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")
    write_class_folders(folder / "train", 60, seed=0)
    write_class_folders(folder / "test", 10, seed=1)
    (folder / "tiny.yaml").write_text(TINY_RECIPE)
    return folder


@pytest.fixture(scope="session")
def tiny(shapes, tmp_path_factory):
    """A small trained bundle's folder. Copy it before changing it."""
    if not HAS_TORCH:
        out, python = tmp_path_factory.mktemp("tiny") / "bundle", os.environ["UQ_TRAINING_PYTHON"]
        options = [shapes, "--recipe", shapes / "tiny.yaml", "--out", out]
        own = {
            k: v for k, v in os.environ.items() if k != "LD_LIBRARY_PATH" and "ROS_WHEELS" not in k
        }
        subprocess.run(
            [python, "-m", "uq_perception", "train", *options], check=True, timeout=300, env=own
        )
        return out

    import torch

    from uq_perception.io.datasets.loading import load_dataset
    from uq_perception.training.bundling import train_bundle
    from uq_perception.training.cluster import joined_cluster
    from uq_perception.training.recipe import load_recipe
    from uq_perception.training.trainer import Trainer

    torch.set_num_threads(1)  # the network is too small to gain from a second
    folder, recipe = tmp_path_factory.mktemp("tiny"), load_recipe(str(shapes / "tiny.yaml"))
    with joined_cluster() as cluster:
        bundle = train_bundle(
            Trainer(load_dataset(shapes), recipe, folder / "checkpoints", cluster)
        )
    bundle.save(folder / "bundle")
    return folder / "bundle"


@pytest.fixture
def ros():
    from ros_harness import Harness

    from uq_perception.ros.runtime import running
    from uq_perception.ros.tools.processes import isolate

    isolate()
    with running() as executor:
        yield Harness(executor)


@pytest.fixture
def camera(ros, rendered):
    from demo_camera import demo_camera

    return demo_camera(ros, rendered)
