"""“Never grasp” holds: in any pose, through any later lesson, and whatever befalls the folder."""

import shutil
from dataclasses import replace
from pathlib import Path

import drawn_parts as drawn
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from drawn_parts import BLUE, RED, pliers, screwdriver, shot
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from sensor_msgs.msg import Image
from uq_perception_msgs.msg import ClassifiedObjectArray

from uq_perception.errors import UQError
from uq_perception.fitting.learning import learn
from uq_perception.fitting.lessons.adding import add
from uq_perception.fitting.lessons.learner import Learner
from uq_perception.fitting.lessons.offers import Shown, examples_in, in_frame, of_scenes
from uq_perception.fitting.lessons.store import Lessons
from uq_perception.fitting.reading import PhotoReader
from uq_perception.geometry.agreement import NO_TABLE
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.images import write_image
from uq_perception.model.store import load_bundle
from uq_perception.perception.object_notes import ObjectNote
from uq_perception.perception.observations import observe
from uq_perception.perception.settings import Settings
from uq_perception.ros.messages import image_message
from uq_perception.ros.perception.node import PerceptionNode
from uq_perception.sim.catalogue import OFFICIAL
from uq_perception.sim.episode import Episode, Item
from uq_perception.sim.flaws import CAMERA
from uq_perception.sim.world import World

pytestmark = pytest.mark.slow

RINGS = {"M20", "M30", "R20", "BEARING", "DISTANCE_TUBE"}
LOOKALIKES = RINGS, {"F20_20_B", "S40_40_B"}, {"F20_20_G", "S40_40_G"}


@pytest.fixture(scope="module")
def sim(general):
    return general.with_bundle(load_bundle("sim"), finder="depth")


def seen(solid, rng):
    place = rng.uniform((0.24, -0.05), (0.29, 0.05))
    world = World(Episode((Item(solid, *place, rng.uniform(-np.pi, np.pi)),), 0))
    image, depth = world.photograph()
    world.close()
    return {"image": image, "depth": depth, "camera": CAMERA}


@pytest.mark.parametrize("solid", OFFICIAL, ids=lambda solid: solid.name)
def test_one_look_bans_a_part_at_any_yaw_and_place(sim, solid):
    rng = np.random.default_rng(0)
    first, *fresh = (seen(solid, rng) for _ in range(7))
    assert any(not one.uncertain for frame in fresh for one in sim.predict(**frame))
    box = max(sim.predict(**first), key=lambda one: one.box.area).box
    (look,) = sim.look(first["image"], [box])
    note = ObjectNote.in_frame(first["image"], box, look.rim, NO_TABLE)
    offers = in_frame(first["image"], [Shown(REFUSED, box, note)], (), NO_TABLE, None)
    bans = examples_in(offers, PhotoReader(sim.bundle, Settings(), sim.engine))
    model = sim.with_bundle(learn(sim.bundle, bans).bundle)
    assert [
        one.label for frame in fresh for one in model.predict(**frame) if not one.uncertain
    ] == []


def test_five_real_looks_ban_a_class_and_leave_the_others(general, data):
    dataset, reader = load_dataset(data / "stations"), PhotoReader(general.bundle, Settings())
    looks = examples_in(of_scenes(dataset.splits["val"], reader, None, None), reader)
    test = observe(
        dataset.splits["test"], general.bundle.manifest, general.finder, general.engine.outline
    )
    features = general.engine.classify(test.crops, np.arange(8))

    def accepted(bundle):
        scorer = general.with_bundle(bundle).scorer
        scores = scorer.scores_from(
            scorer.runner.interpret(features, test.crops).part, test.measures
        )
        return scorer.flag.accepts(scores)

    before = accepted(learn(general.bundle).bundle)
    for number, name in enumerate(general.classes):
        if not (bans := [x for x in looks if x.label[0] == name][:5]):
            continue
        after = accepted(
            learn(general.bundle, [replace(x, label=np.array([REFUSED])) for x in bans]).bundle
        )
        assert not after[test.truth == number].any(), name
        alike = next((group for group in LOOKALIKES if name in group), {name})
        others = test.known & ~np.isin(test.truth, [general.classes.index(x) for x in alike])
        assert after[others].sum() >= 0.97 * before[others].sum(), name


@pytest.fixture
def photos():
    rng = np.random.default_rng(0)
    for name, sprite in (("pliers", pliers(RED)), ("driver", screwdriver(BLUE))):
        for number in range(3):
            write_image(Path(f"photos/{name}/{number}.png"), shot(sprite, rng).image)
    return Path("photos")


@pytest.fixture
def lessons(cli, photos):
    """The pliers are a class, and one later look at them is a ban."""
    write_image(Path("ban/_unknown/a.png"), shot(pliers(RED), np.random.default_rng(5)).image)
    assert cli("teach", photos, "--lessons", "lessons", "--fresh").status == 0
    done = cli("teach", "ban", "--lessons", "lessons")
    assert "pliers" in done.out and "cannot be told from" in done.out
    return Lessons(Path("lessons"))


def granted(general, bundle):
    rng, model = np.random.default_rng(9), general.with_bundle(load_bundle(bundle))
    frames = [shot(sprite, rng).image for sprite in (pliers(RED), screwdriver(BLUE)) * 2]
    return {one.label for frame in frames for one in model.predict(frame) if not one.uncertain}


def test_only_an_explicit_act_lifts_a_ban_and_every_way_gives_one_bundle(cli, general, lessons):
    assert granted(general, "lessons/.bundle") == {"driver"}
    Path("copy").mkdir()
    for path in lessons.folder.glob("[!.]*"):  # as `cp -r lessons/* copy`
        (shutil.copytree if path.is_dir() else shutil.copy)(path, Path("copy", path.name))
    assert cli("teach", "--lessons", "copy", "--out", "copied").status == 0
    assert cli("teach", "lessons", "--out", "exported").status == 0
    on_the_node = Learner("general", lessons, Settings()).learn().bundle
    assert {load_bundle(x).model_id for x in ("copied", "exported")} == {on_the_node.model_id}
    assert set(on_the_node.manifest.classes) == {"pliers", "driver"}

    shutil.copy("ban/_unknown/a.png", "photos/pliers/a.png")
    assert "Not taught, since it is marked" in cli("teach", "photos", "--lessons", "lessons").err
    assert granted(general, "lessons/.bundle") == {"driver"}
    assert cli("teach", "--lessons", "lessons", "--forget", "_unknown").status == 0
    assert granted(general, "lessons/.bundle") == {"driver", "pliers"}
    assert "Undone" in cli("teach", "--lessons", "lessons", "--undo").out
    assert granted(general, "lessons/.bundle") == {"driver"}


@pytest.mark.parametrize("name", ["_unknown copy", "_unknown (2)", "Never grasp this", "_UNKNOWN"])
def test_a_folder_that_is_meant_as_a_ban_is_no_class(photos, name):
    (photos / "pliers").rename(photos / name)
    dataset = load_dataset(photos)
    assert dataset.classes == ("driver",) and len(dataset.decoys) == 3


def test_a_file_in_a_class_and_among_the_bans_is_banned(cli, general, photos):
    shutil.copytree(photos / "pliers", photos / "_unknown")
    assert cli("teach", photos, "--fresh", "--out", "b").status == 0
    assert granted(general, "b") == {"driver"}


def test_a_path_one_level_too_high_is_refused_by_name(cli, lessons):
    shutil.copytree("lessons", "all/lessons")
    shutil.copytree("photos", "all/more")
    for words in (("all", "--out", "b"), ("photos", "--lessons", "all")):
        done = cli("teach", *words)
        assert done.status == 1 and "all/lessons" in done.err and not Path("b").exists()


def test_a_refused_command_changes_nothing(cli, lessons, tiny):
    shutil.copytree(tiny, "trained")
    write_image(Path("more/wrench/a.png"), shot(drawn.wrench(), np.random.default_rng(0)).image)
    before = lessons.content(), load_bundle("trained").model_id
    for words in (("--fresh",), ("--lessons", "lessons")):
        assert "--replace" in cli("teach", "more", *words, "--out", "trained").err
    assert (lessons.content(), load_bundle("trained").model_id) == before


def test_a_model_that_the_lessons_would_overrule_is_refused(ros, cli, photos):
    assert cli("teach", photos, "--lessons", "lessons", "--model", "general").status == 0
    node = ros.start(PerceptionNode, lessons="lessons", threads=1)
    assert "the lessons build on general" in ros.set(node, model="sim").reason


def test_a_node_under_another_name_grants_nothing_without_the_bans(ros, lessons):
    first = ros.start(PerceptionNode, lessons="lessons", threads=1)
    ros.executor.remove_node(first)
    first.destroy_node()
    ros.start(PerceptionNode, ["--ros-args", "-r", "__ns:=/arm"], threads=1)
    assert ros.diagnosed("follows no lessons").level == DiagnosticStatus.ERROR


def cut_short(folder):
    for path in folder.glob("_unknown/*"):
        path.write_bytes(path.read_bytes()[:200])


def as_lfs_pointer(folder):
    for path in folder.glob("_unknown/*"):
        path.write_text("version https://git-lfs.github.com/spec/v1\n")


def without_bans(folder):
    shutil.rmtree(folder / "_unknown")


def dead_link(folder):
    without_bans(folder)
    (folder / "_unknown").symlink_to("nowhere")


def emptied(folder):
    shutil.rmtree(folder)
    folder.mkdir()


def moved(folder):
    folder.rename(folder.with_name("away"))


def test_no_state_of_the_folder_grants_a_banned_part(ros, cli, lessons):
    folder, rng, reader = (
        lessons.folder,
        np.random.default_rng(0),
        PhotoReader(load_bundle("general"), Settings()),
    )
    shutil.copytree(folder, "backup")
    state, faults = {}, [cut_short, as_lfs_pointer, without_bans, dead_link, emptied, moved]

    def start():
        parameters = {"lessons": str(folder), "threads": 1, "reliability": "reliable"}
        state["node"] = ros.start(PerceptionNode, **parameters)

    def accepted(sprite):
        """None while the node answers no frame."""
        header = ros.header()
        camera.publish(image_message(header, shot(sprite, rng).image))
        for _ in range(20):
            ros.pause(0.05)
            if answers := [one for one in results if one.header == header]:
                return {one.label for one in answers[0].objects if not one.uncertain}
        return None

    start()
    results, camera = ros.listen(ClassifiedObjectArray, "objects"), ros.speak(Image, "image")

    class Steps(RuleBasedStateMachine):
        @rule(fault=st.sampled_from(faults))
        def damage(self, fault):
            self.put_back_a_plain_copy()
            fault(folder)
            state["is_damaged"] = True
            assert ros.diagnosed("nothing is granted").level == DiagnosticStatus.ERROR
            assert not accepted(screwdriver(BLUE))

        @rule()
        def put_back_a_plain_copy(self):
            if state.pop("is_damaged", False):
                for path in (folder, folder.with_name("away")):
                    shutil.rmtree(path, ignore_errors=True)
                shutil.copytree("backup", folder, ignore=shutil.ignore_patterns(".*"))
            assert any(accepted(screwdriver(BLUE)) == {"driver"} for _ in range(30))

        @rule()
        def restart(self):
            ros.executor.remove_node(state["node"])
            state["node"].destroy_node()
            start()

        @rule()
        def teach_the_banned_part_as_a_class(self):
            scenes = drawn.write_scenes("more", {"pliers": [shot(pliers(RED), rng)]})
            offers = list(of_scenes(load_dataset(Path(scenes)).splits["train"], reader, None, None))
            try:
                add(Learner("general", Lessons(folder), Settings()), offers)
            except UQError as refusal:
                assert state["is_damaged"] and "missing" in str(refusal)
            else:
                assert "is_damaged" not in state
                ros.pause(1)

        @invariant()
        def the_banned_part_is_refused(self):
            assert not accepted(pliers(RED))

    limits = {"phases": [Phase.generate], "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(
        Steps, settings=settings(max_examples=2, stateful_step_count=5, **limits)
    )
    steps = Steps()
    for fault in faults:
        steps.damage(fault)
        if fault in (emptied, moved):
            steps.teach_the_banned_part_as_a_class()
            steps.restart()
        steps.the_banned_part_is_refused()
    assert cli("teach", "--lessons", folder, "--forget-missing").status == 0
    assert Lessons(folder).whole_content().is_empty
