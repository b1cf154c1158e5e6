import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from places import ROOT
from samples import COLOURS, shape_image, write_class_folders, write_scenes
from tensorrt_rules import violations_as_compiled
from torch import nn

import uq_perception
from uq_perception.engine.engine import Engine, graphs_of
from uq_perception.engine.tensorrt_build import Compiler
from uq_perception.errors import UQError
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.files import shipped
from uq_perception.model.store import REFERENCE, WEIGHTS, load_bundle
from uq_perception.perception.observations import observe
from uq_perception.training import loop
from uq_perception.training.bundling import rebuild
from uq_perception.training.examples import PlainCrops
from uq_perception.training.export import run_module
from uq_perception.training.method import make_method
from uq_perception.training.methods import method_names
from uq_perception.training.passes import BankedDropout
from uq_perception.training.recipe import load_recipe

RECIPES = sorted(path.stem for path in shipped("config/recipes").iterdir())
# By method, with the tiny recipe's five passes and two members.
PASSES = {
    **dict.fromkeys(["softmax", "duq", "e-duq"], 1),
    **dict.fromkeys(["ensemble", "snapshots"], 2),
    **dict.fromkeys(["mcd", "tta", "mcd-tta", "mcda", "stochastic-bn", "concrete-dropout"], 5),
}


@pytest.fixture(autouse=True)
def _one_thread():
    torch.set_num_threads(1)  # the networks are too small to gain from a second


@pytest.fixture
def train(cli, shapes):
    def run(*options):
        return cli("train", shapes, "--recipe", shapes / "tiny.yaml", "--out", "bundle", *options)

    return run


@pytest.mark.parametrize("method", PASSES)
def test_every_method_learns_exports_compiles_and_runs_in_the_node(train, tiny, ros, method):
    from sensor_msgs.msg import Image
    from uq_perception_msgs.msg import ClassifiedObjectArray

    from uq_perception.ros.messages import image_message
    from uq_perception.ros.perception.node import PerceptionNode

    done = train("--method", method, "--checkpoints", tiny.parent / "checkpoints")
    assert done.status == 0, done.err
    bundle = load_bundle("bundle")
    inputs = {name: bundle.arrays(REFERENCE)[f"classifier.{name}"] for name in ("crops", "passes")}
    found = Engine(bundle, "cpu", "fp32").classify(**inputs)
    for name, expected in run_module(rebuild(bundle), inputs).items():
        np.testing.assert_allclose(found[name], expected, atol=1e-4, rtol=1e-4)
    assert Compiler("tensorrt_rtx").compile(graphs_of(bundle, "fp16")[0])
    for precision in ("fp32", "fp16"):
        assert not violations_as_compiled(graphs_of(bundle, precision)[0])
    assert (bundle.manifest.method, bundle.manifest.passes) == (method, PASSES[method])

    ros.start(PerceptionNode, model="bundle", finder="whole-frame", reliability="reliable")
    results, camera = ros.listen(ClassifiedObjectArray, "objects"), ros.speak(Image, "image")
    for label, colour in COLOURS.items():
        image = image_message(ros.header(), shape_image(colour, np.random.default_rng(7)))
        (seen,) = ros.ask(camera, image, results).objects
        assert seen.label == label
        assert np.isnan(seen.aleatoric) == (method not in ("mcda", "e-duq"))
        assert np.isnan(seen.variance) == (method in ("softmax", "duq", "e-duq"))


def test_the_methods_are_those_that_the_manual_describes():
    page = (ROOT / "docs/training.md").read_text()
    assert sorted(method_names()) == sorted(PASSES)
    assert [name for name in PASSES if f"`{name}`" not in page] == []


def test_an_interrupted_run_resumes_to_the_same_weights(train, tiny, monkeypatch):
    rate, steps = loop._learning_rate, []

    def interrupt(schedule, progress):
        steps.append(progress)
        if len(steps) == 100:  # in the third of four epochs, with two groups of weights
            raise KeyboardInterrupt
        return rate(schedule, progress)

    monkeypatch.setattr(loop, "_learning_rate", interrupt)
    assert train().status == 130
    assert train().status == 0
    assert steps[100] == pytest.approx(0.5, abs=0.01)
    resumed = load_bundle("bundle").files[WEIGHTS]
    assert not Path("bundle.checkpoints").exists()
    assert train().status == 0
    assert load_bundle("bundle").files[WEIGHTS] == resumed


def test_export_fails_when_the_dropout_is_lost(train, tiny, monkeypatch):
    monkeypatch.setattr(
        BankedDropout, "forward", lambda self, values: values + 0 * self.pass_of_row.sum()
    )
    done = train("--method", "mcd", "--checkpoints", tiny.parent / "checkpoints")
    assert done.status == 1 and "dropout or augmentation was lost" in done.err


def test_training_and_the_robot_crop_alike(shapes, tiny):
    dataset, recipe = load_dataset(shapes), load_recipe(str(shapes / "tiny.yaml"))
    samples = dataset.splits["test"]
    deployed = observe(samples, load_bundle(tiny).manifest, None).crops
    assert (PlainCrops(samples, dataset.classes, recipe)._crops == deployed).all()


def test_two_processes_under_torchrun(shapes):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launcher = [
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    command = [
        "uq_perception",
        "train",
        shapes,
        "--recipe",
        shapes / "tiny.yaml",
        "--out",
        "bundle",
    ]
    subprocess.run(
        ["env", "GLOO_SOCKET_IFNAME=lo", sys.executable, "-m", *launcher, "-m", *command],
        check=True,
        timeout=200,
    )
    image = shape_image(COLOURS["10"], np.random.default_rng(0))
    assert uq_perception.load("bundle").classify(image).label == "10"


def test_the_default_recipe_learns_to_name_what_generals_finder_finds(cli):
    """Its networks, examples and optimiser, from random weights and for a fortieth of its steps."""
    write_scenes(Path("scenes"), {"train": 40, "val": 15, "test": 20})
    Path("short.yaml").write_text(
        "passes: 3\ncrop: {size: 32}\nnetwork: {pretrained: false, frozen_stages: 0}\n"
        "schedule: {epochs: 2, epoch_size: 960}\n"
    )
    torch.set_num_threads(2)
    done = cli("train", "scenes", "--out", "bundle", "--recipe", "short.yaml")
    assert done.status == 0, done.err
    (figures,) = cli("evaluate", "scenes", "--model", "bundle", "--json").json
    # Guessing names a third of these.
    assert figures["found"]["share"] >= 0.8 and figures["accuracy"]["share"] >= 0.9
    bundle = load_bundle("bundle")
    assert bundle.has_int8 and bundle.files["finder.onnx"] == load_bundle().files["finder.onnx"]
    assert set(bundle.arrays("memory.safetensors")) == {"known", "decoys"}
    assert bundle.manifest.size.by_camera["any"] and bundle.manifest.conditions.aspect == 1.5
    assert [violations_as_compiled(graph) for graph in graphs_of(bundle, "fp16")] == [[], []]


@pytest.mark.parametrize("name", RECIPES)
def test_each_recipe_builds_its_network(name):
    recipe = load_recipe(name)
    recipe = recipe.model_copy(
        update={"network": recipe.network.model_copy(update={"pretrained": False})}
    )
    method = make_method(recipe, 10)
    logits = method.network()(
        torch.zeros(2, len(recipe.network.mean), recipe.crop.size, recipe.crop.size)
    ).logits
    assert logits.shape == (2, method.outputs)


@pytest.mark.parametrize(("line", "finder"), [("{slim: {share: 0.25}}", True), ("null", False)])
def test_a_recipe_that_trained_a_finder_still_loads(line, finder, warnings_logged):
    Path("r.yaml").write_text(f"finder: {line}")
    assert load_recipe("r.yaml").finder == finder
    assert any("no finder is trained" in line for line in warnings_logged) == finder


def test_a_misspelt_recipe_key_names_the_right_one():
    Path("r.yaml").write_text("schedule: {epoch: 3}")
    with pytest.raises(UQError, match="did you mean 'epochs'"):
        load_recipe("r.yaml")


def test_calibrate_says_how_many_more_images_and_uses_decoys(cli, tiny):
    write_class_folders(Path("venue"), 15, seed=5)
    write_class_folders(Path("venue"), 6, seed=6, colours={"_unknown": (200, 60, 120)})
    shutil.copytree(tiny, "bundle")
    done = cli(
        "calibrate",
        "venue",
        "--out",
        "bundle",
        "--recalibration",
        "temperature",
        "--score",
        "variance",
    )
    assert "more validation images would do" in done.out, done.err
    assert {"venue_known", "venue_decoys"} < set(load_bundle("bundle").arrays("memory.safetensors"))
    rng, adapted = np.random.default_rng(9), uq_perception.load("bundle", adaptive=False)
    assert adapted.classify(shape_image((200, 60, 120), rng)).reasons == ("unknown",)
    image, recalibration = (
        shape_image(COLOURS["1"], rng),
        adapted.bundle.manifest.calibration.recalibration,
    )
    before = uq_perception.load(tiny, adaptive=False).classify(image).probabilities
    assert adapted.classify(image).probabilities == pytest.approx(
        recalibration.apply(np.array([before]))[0]
    )


@pytest.mark.parametrize("dropout", [0.3, 0])
def test_a_users_network_is_wrapped_unchanged(shapes, warnings_logged, dropout):
    torch.manual_seed(0)
    layers = [nn.Conv2d(1, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.Dropout(dropout), nn.Flatten()]
    network = nn.Sequential(*layers, nn.Linear(32 * 22 * 22, 3))
    before = {name: value.clone() for name, value in network.state_dict().items()}
    settings = {
        "classes": ["10", "2", "1"],
        "images": shapes,
        "size": 24,
        "mean": [0.5],
        "std": [0.2],
    }
    bundle = load_bundle(uq_perception.wrap(network, out="bundle", passes=4, **settings))
    assert network.training and all((v == before[k]).all() for k, v in network.state_dict().items())
    assert bundle.manifest.method == ("mcd-tta" if dropout else "tta")
    assert any("no dropout" in message for message in warnings_logged) == (not dropout)
    if not dropout:
        image = shape_image(COLOURS["1"], np.random.default_rng(0))
        grey = (torch.tensor(image).float().mean(dim=2) / 255 - 0.5) / 0.2
        expected = network.eval()(grey[None, None]).softmax(dim=1).detach()
        found = Engine(bundle, "cpu").classify(image[None], np.array([0]))["probabilities"][0]
        np.testing.assert_allclose(found, expected, atol=1e-4)
    with pytest.raises(UQError, match="3 outputs, but `classes` has 2"):
        uq_perception.wrap(network, out="other", **settings | {"classes": ["1", "2"]})


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA")
def test_the_pytorch_reference_on_cuda(monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    bundle = load_bundle("stations")
    reference = bundle.arrays(REFERENCE)
    inputs = {name: reference[f"classifier.{name}"] for name in ("crops", "passes")}
    found = run_module(rebuild(bundle).cuda(), inputs)["probabilities"]
    np.testing.assert_allclose(found, reference["classifier.probabilities"], atol=1e-4)


class Packed(nn.Module):
    def __init__(self, pack):
        super().__init__()
        torch.manual_seed(0)
        self.pack, self.head, self.boxes = pack, nn.Linear(3, 3), nn.Linear(3, 4)

    def forward(self, images):
        features = images.mean((2, 3))
        return self.pack(self.head(features), self.boxes(2 * features))


def test_the_logits_are_found_in_a_tuple_or_a_dict(shapes):
    def outputs(pack):
        options = {"classes": ["1", "2", "10"], "images": shapes, "size": 8, "passes": 2}
        bundle = load_bundle(uq_perception.wrap(Packed(pack), out="bundle", **options))
        found = Engine(bundle, "cpu").classify(np.full((1, 8, 8, 3), 99, np.uint8), np.array([0]))
        return np.hstack([found["probabilities"][0], found["features"][0]])

    plain = outputs(lambda logits, _: logits)
    for pack in (lambda x, y: (y, x.softmax(1), x), lambda x, y: {"boxes": y, "out": x}):
        np.testing.assert_allclose(outputs(pack), plain, atol=1e-5)
    with pytest.raises(UQError, match="may be output 0 or output 1"):
        outputs(lambda x, y: (x, y[:, :3]))


def test_training_can_start_from_the_general_backbone():
    from uq_perception.training.networks import make_body
    from uq_perception.training.passes import bank_dropout
    from uq_perception.training.recipe import load_recipe

    recipe = load_recipe("general")
    body, width = make_body(recipe.network.model_copy(update={"pretrained": False}), 28)
    body.train()(torch.rand(2, 3, 28, 28)).square().sum().backward()
    learns = [block.mlp.fc1.weight.grad is not None for block in body.vit.blocks]
    assert learns == [False] * 9 + [True] * 3 and width == 768
    assert bank_dropout(body, recipe.passes, np.random.default_rng(0)) == 3
