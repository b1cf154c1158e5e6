"""What earlier releases shipped and stored, taken from their own commits, still works."""

import importlib
import io
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import drawn_parts as drawn
import numpy as np
import pytest
import yaml
from places import ROOT
from safetensors.numpy import load_file

import uq_perception
from uq_perception.fitting.learning import examples_of
from uq_perception.fitting.lessons.store import Lessons
from uq_perception.io.images import write_image
from uq_perception.model.store import load_bundle
from uq_perception.ros.behaviour.node import BehaviourNode
from uq_perception.ros.parameter_files import with_clean_files
from uq_perception.ros.perception.node import PerceptionNode
from uq_perception.sim.flaws import CAMERA

MODEL_IDS = {
    "4b0e49a": {"stations": "mcd-tta-18bc9e48dec8", "sim": "mcd-tta-092c46c63273"},
    "d380276": {
        "general": "mcd-tta-c209f52e4d7c",
        "stations": "mcd-tta-ce1fc937b55d",
        "sim": "mcd-tta-01a7b8055a8d",
    },
    "44a828a": {
        "general": "mcd-tta-220f9f0f1519",
        "stations": "mcd-tta-ce1fc937b55d",
        "sim": "mcd-tta-ac7e400c8832",
    },
}


@pytest.fixture(scope="module", params=MODEL_IDS)
def commit(request):
    return request.param


@pytest.fixture(scope="module")
def release(commit, tmp_path_factory):
    command = [
        "git",
        "-C",
        ROOT,
        "archive",
        commit,
        "models",
        "config",
        "docs",
        "uq_perception",
        "uq_perception_msgs",
    ]
    done = subprocess.run(command, capture_output=True, timeout=60)
    if done.returncode:
        pytest.skip(f"this checkout does not hold commit {commit}")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder)
    return folder


def test_its_bundles_open_whole_and_keep_their_ids(commit, release):
    assert {path.name for path in (release / "models").iterdir()} == MODEL_IDS[commit].keys()
    for name, model_id in MODEL_IDS[commit].items():
        folder = release / "models" / name
        load_bundle(folder).save(Path(name))
        copy, stored = (
            load_bundle(Path(name)),
            yaml.safe_load((folder / "manifest.yaml").read_text()),
        )
        changed = {
            file for file, digest in stored["files"].items() if copy.checksums[file] != digest
        }
        is_taught = copy.manifest.is_teachable  # and so gets limits of its own, and a new id
        assert changed <= ({"memory.safetensors"} if is_taught else set())
        if is_taught:
            keys = load_file(folder / "memory.safetensors")["examples.key"]
            assert np.array_equal(examples_of(copy).key, keys)
        assert (copy.model_id == model_id) != is_taught and not copy.manifest.is_edited
        assert list(copy.manifest.classes) == stored["classes"]


@pytest.mark.parametrize("commit", ["d380276"], indirect=True)
def test_a_taught_bundle_keeps_its_network_and_gains_colour_with_new_photos(cli, release):
    rng, old = np.random.default_rng(0), release / "models/general"
    drawn.write_scenes(
        "mine", {"pliers": [drawn.shot(drawn.pliers(drawn.RED), rng) for _ in range(3)]}
    )
    (report,) = cli("teach", "mine", "--model", old, "--out", "b", "--json").json
    assert [one["needs_photos_again"] for one in report["classes"]] == [True] * 15 + [False]
    model = uq_perception.load("b")
    assert model.bundle.files["classifier.onnx"] == (old / "classifier.onnx").read_bytes()
    assert len(examples_of(model.bundle)) == 425 + 3
    red, green = (drawn.shot(drawn.pliers(colour), rng) for colour in (drawn.RED, drawn.GREEN))
    assert not model.predict(red.image, [red.box])[0].uncertain
    assert model.predict(green.image, [green.box])[0].reasons == ("unknown",)


WRITES_LESSONS = {
    "d380276": """
from uq_perception.ui.lessons import Lessons
lessons = Lessons(Path("lessons"))
for name in ("pliers", "_unknown"):
    lessons.add(name, [Path(name, "a.png").read_bytes()])
""",
    "44a828a": """
from uq_perception.fitting.lessons.store import Lessons
lessons = Lessons(Path("lessons"))
lessons.set_dropped(["M20"], True)
for name in ("pliers", "_unknown"):
    lessons.add({name: [Path(name, "a.png").read_bytes()]})
""",
}


@pytest.mark.parametrize("commit", WRITES_LESSONS, indirect=True)
def test_its_folder_of_lessons_opens_whole_and_can_be_undone(commit, release, cli):
    rng = np.random.default_rng(0)
    for name, sprite in (("pliers", drawn.pliers(drawn.RED)), ("_unknown", drawn.wrench())):
        one = drawn.shot(sprite, rng)
        write_image(Path(name, "a.png"), one.image[one.box.grown(1.1).slices])
    program = f"import sys; sys.path.insert(0, '{release}')\nfrom pathlib import Path"
    subprocess.run([sys.executable, "-c", program + WRITES_LESSONS[commit]], check=True, timeout=60)
    assert not Path("lessons/index.json").exists()
    (report,) = cli("teach", "--lessons", "lessons", "--out", "b", "--json").json
    names = {one["name"] for one in report["classes"]}
    assert "pliers" in names and report["unknown_examples"] == 1
    assert ("M20" in names) == (commit == "d380276")
    for _ in range(2 + (commit == "44a828a")):
        assert "Undone" in cli("teach", "--lessons", "lessons", "--undo").out
    assert Lessons(Path("lessons")).whole_content().is_empty


def test_its_bundle_still_sorts_the_demos_table(release, rendered):
    model = uq_perception.load(release / "models/sim", finder="depth")
    found = model.predict(rendered.image, depth=rendered.depth, camera=CAMERA)
    assert sorted(one.label for one in found if not one.uncertain) == ["F20_20_G", "M20_100", "M30"]


@pytest.mark.parametrize("commit", ["4b0e49a"], indirect=True)
def test_its_graphs_are_rewritten_for_old_tensorrt(release):
    pytest.importorskip("tensorrt_rtx")
    from tensorrt_rules import violations, violations_as_compiled

    from uq_perception.engine.engine import graphs_of

    for graph in graphs_of(load_bundle(release / "models/stations"), "fp16"):
        assert "Slice with a computed input 3" in violations(graph.onnx, "8.5")
        assert not violations_as_compiled(graph)


def test_its_config_starts_both_nodes_and_a_slot_is_given_a_corrected_line(commit, release, ros):
    arguments = ["--ros-args", "--params-file", str(release / "config/uq_perception.yaml")]
    cleaned = with_clean_files(arguments, ["uq_perception", "grasp_behaviour"], Path())
    ros.start(PerceptionNode, cleaned)
    node = ros.start(BehaviourNode, cleaned)
    assert ros.set(node, move_arm=True).successful
    if commit != "4b0e49a":  # whose second slot no youBot can reach
        return
    line = re.search("tray slot 2 is out.*?`(.*?)`", ros.diagnosed("tray slot").message)[1]
    assert len(yaml.safe_load(line)["tray_slots"]) == 3 * 8


def test_its_messages_keep_their_fields_and_their_constants(release):
    def lines(path):
        statements = [re.sub(r"\s*#.*", "", line) for line in path.read_text().splitlines()]
        return [s for s in statements if s and "=" not in s], {s for s in statements if "=" in s}

    definitions = list((release / "uq_perception_msgs").glob("*/*.*"))
    assert len(definitions) >= 5
    for path in definitions:
        (fields, constants), (ours, more) = lines(path), lines(ROOT / path.relative_to(release))
        assert set(fields) <= set(ours) and constants <= more


def test_its_documented_names_and_commands_are_still_there(release, rendered):
    from argparse import ArgumentParser
    from shlex import split

    pages = "\n".join(page.read_text() for page in (release / "docs").glob("*.md"))
    commands = re.findall(r"^uq-perception (.*)$", pages.replace("\\\n", " "), re.MULTILINE)
    assert len(commands) > 20
    for name, *arguments in (split(line, comments=True) for line in commands):
        parser = ArgumentParser(allow_abbrev=False)
        importlib.import_module(f"uq_perception.cli.{name.replace('-', '_')}").add_arguments(parser)
        parser.parse_args(arguments)
    found = uq_perception.load().classify(rendered.image)
    fields = re.findall(r"`(\w+)", re.search(r"\| `Detection` \|(.*)", pages)[1])
    assert len(fields) >= 14 and not [name for name in fields if not hasattr(found, name)]
