"""Whatever is taught, corrected, undone or killed, the node runs what the store says."""

import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import drawn_parts
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from page_harness import Server, until
from uq_perception_msgs.msg import PerceptionStatus

import uq_perception
from uq_perception.fitting.lessons.link import link_lessons
from uq_perception.fitting.lessons.store import Lessons
from uq_perception.io.datasets.dataset import label_for
from uq_perception.io.images import read_image, write_image
from uq_perception.model.store import load_bundle
from uq_perception.ros.perception.node import PerceptionNode
from uq_perception.ros.perception.status import LATCHED
from uq_perception.ros.tools.processes import NodeProcess

pytestmark = pytest.mark.slow

NAMES, PARTS = st.sampled_from(["pliers", "driver", "Never grasp"]), st.integers(0, 3)
SPRITES = [
    drawn_parts.pliers(drawn_parts.RED),
    drawn_parts.screwdriver(drawn_parts.BLUE),
    drawn_parts.wrench(),
    drawn_parts.lump(drawn_parts.GREEN, np.random.default_rng(0)),
]


def write_photo(path, part):
    shot = drawn_parts.shot(SPRITES[part], np.random.default_rng(part), length_mm=120)
    write_image(path, shot.image[shot.box.grown(1.1).slices])
    return path.read_bytes()


def command(*arguments):
    words = [sys.executable, "-m", "uq_perception", *arguments, "--threads", "1"]
    return subprocess.Popen(words, stdout=subprocess.DEVNULL)


@pytest.fixture
def base():
    """A small one, so that each change is quick to learn."""
    write_photo(Path("first/lump/a.png"), 3)
    return str(uq_perception.teach("first", out="base", fresh=True).resolve())


def test_the_node_always_runs_what_the_store_says(ros, base):
    store, heard, stack, is_over = Lessons(Path("lessons")), [], ExitStack(), threading.Event()
    store.folder.mkdir()
    link_lessons("/uq_perception", store.folder)
    ros.node.create_subscription(PerceptionStatus, "/uq_perception/status", heard.append, LATCHED)
    listener = threading.Thread(target=ros.wait, args=(is_over.is_set, 390))

    def start_node():
        return stack.enter_context(
            closing(NodeProcess("perception", {"model": base, "threads": 1}))
        )

    def start_page():
        return stack.enter_context(closing(Server("--model", base, "--threads", 1)))

    def is_as_the_store_says(status):
        content = store.content()
        # A part is known by its photo's size, and its newest name counts.
        names = {read_image(photo.path).shape: photo.label for photo in content.photos}
        classes = {"lump"} - set(content.choices.dropped) | set(names.values())
        expected = classes - {"_unknown"} or {"_unknown"}
        return (status.lessons_revision, set(status.class_names)) == (
            content.revision,
            expected,
        )

    def teach_on_page(part, name):
        assert (
            parts["page"].ask("api/upload?batch=a", write_photo(Path("upload.png"), part))[0] == 200
        )
        assert (
            parts["page"].ask("api/upload/name", {"batch": "a", "count": 1, "name": name})[0] == 200
        )

    def start_teaching(part, name):
        folder = Path(f"photos{time.time_ns()}")
        write_photo(folder / name / "a.png", part)
        return command("teach", folder, "--lessons", "lessons", "--model", base)

    class Steps(RuleBasedStateMachine):
        @rule(part=st.integers(0, 2), name=NAMES)
        def teach_or_correct(self, part, name):
            teach_on_page(part, name)

        @rule(name=NAMES, other=NAMES)
        def teach_from_both_at_once(self, name, other):
            is_any_refused = "_unknown" in {photo.label for photo in store.photos()}
            teaching = start_teaching(0, name)
            teach_on_page(1, other)
            assert teaching.wait(90) == 0
            labels = {photo.label for photo in store.photos()}
            # Neither lifts a ban of the same photo.
            for given in (name, other):
                assert label_for(given) in labels or (is_any_refused and "_unknown" in labels)

        @rule(name=NAMES)
        def rename_all_of_a_class(self, name):
            photos = store.photos()
            if ids := [photo.id for photo in photos if photo.label == photos[0].label]:
                assert parts["page"].ask("api/photos/rename", {"ids": ids, "name": name})[0] == 200

        @rule(action=st.sampled_from(["drop", "restore"]))
        def drop_or_restore(self, action):
            assert parts["page"].ask(f"api/classes/{action}", {"names": ["lump"]})[0] == 200

        @rule()
        def undo(self):
            if change := store.latest_change:
                assert parts["page"].ask("api/undo", {"number": change[0]})[0] == 200

        @rule(seconds=st.floats(1, 3))
        def kill_a_command(self, seconds):
            teaching = start_teaching(2, "driver")
            time.sleep(seconds)
            teaching.kill()
            teaching.wait()

        @rule(part=st.integers(0, 2), name=NAMES)
        def teach_while_the_node_is_dead(self, part, name):
            parts["node"].process.kill()
            teach_on_page(part, name)
            parts["page"].close()
            heard.clear()
            parts["node"], parts["page"] = start_node(), start_page()
            first = until(lambda: [status for status in heard if status.model_id])[0]
            assert is_as_the_store_says(first), (first.class_names, store.content())

        @invariant()
        def the_node_follows(self):
            until(lambda: heard and is_as_the_store_says(heard[-1]))

    with stack:
        listener.start()
        stack.callback(listener.join)
        stack.callback(is_over.set)
        parts = {"node": start_node(), "page": start_page()}
        limits = settings(
            max_examples=2,
            stateful_step_count=12,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        run_state_machine_as_test(Steps, settings=limits)
        for step in (Steps.teach_from_both_at_once, Steps.teach_while_the_node_is_dead):
            step(None, *(("pliers", "driver") if "both" in step.__name__ else (1, "Never grasp")))


def test_a_node_that_restarts_in_the_same_process_has_its_lessons(ros, base):
    write_photo(Path("lessons/pliers/a.png"), 0)
    link_lessons("/uq_perception", Path("lessons").resolve())
    server, heard = Server("--threads", 1), []
    ros.node.create_subscription(PerceptionStatus, "/uq_perception/status", heard.append, LATCHED)
    with closing(server), ThreadPoolExecutor(1) as page:
        for _ in range(2):
            heard.clear()
            node = ros.start(PerceptionNode, model=base, threads=1)
            assert set(ros.wait(lambda: heard)[0].class_names) == {"lump", "pliers"}
            in_use = page.submit(until, lambda: "All lessons" in str(server.ask("api/state")[1]))
            ros.wait(in_use.done, 60)
            assert in_use.result()
            ros.executor.remove_node(node)
            node.destroy_node()
            ros.pause(0.3)
    os.rename("lessons", "elsewhere")  # noqa: PTH104
    ros.start(PerceptionNode, model=base, threads=1)
    assert ros.diagnosed("that folder is gone").level == DiagnosticStatus.ERROR


def test_two_commands_on_one_bundle_keep_both_lessons(base, cli):
    for part, name in enumerate(("pliers", "driver")):
        write_photo(Path(name, name, "a.png"), part)
    both = [command("teach", name, "--out", base) for name in ("pliers", "driver")]
    assert [one.wait(90) for one in both] == [0, 0]
    (described,) = cli("info", base, "--json").json
    assert {(c["name"], c["source"]) for c in described["classes"]} == {
        (name, "taught") for name in ("lump", "pliers", "driver")
    }
    assert not described["certified"] and "pliers" in cli("info", base).out


def test_no_command_writes_over_lessons_or_a_shipped_bundle(base, cli, shapes):
    write_photo(Path("more/pliers/a.png"), 0)
    before = load_bundle(base).model_id
    for words in (
        ("teach", "more", "--model", "general"),
        ("calibrate", shapes, "--model", "stations"),
        ("train", shapes),
    ):
        assert "--replace" in cli(*words, "--out", base).err
        shipped = uq_perception.io.files.shipped("models/sim")
        assert "shipped bundle" in cli(*words, "--out", shipped, "--replace").err
    assert load_bundle(base).model_id == before


def test_a_teammates_bundle_joins_the_lessons_as_one_change(base, cli):
    write_photo(Path("theirs/pliers/a.png"), 0)
    uq_perception.teach("theirs", out="their_bundle", fresh=True)
    done = cli("teach", "their_bundle", "--lessons", "lessons", "--model", base, "--json")
    assert {one["name"] for one in done.json[0]["classes"]} == {"lump", "pliers"}
    assert Lessons(Path("lessons")).latest_change == (1, "teaching 1 photo as pliers")
    assert json.loads(Path("lessons/base.json").read_text())["name"] == base


def test_teaching_the_same_again_undoes_no_never_grasp(base, cli):
    write_photo(Path("photos/pliers/a.png"), 0)
    command = "teach", "photos", "--lessons", "lessons", "--model", base
    assert cli(*command).status == 0
    lessons = Lessons(Path("lessons"))
    lessons.rename([photo.id for photo in lessons.photos()], "never grasp")
    assert "Not taught, since it is marked" in cli(*command).err
    assert [photo.label for photo in lessons.photos()] == ["_unknown"]
    refused = cli("teach", "photos", "--lessons", "lessons", "--model", "general")
    assert refused.status and "--replace" in refused.err and lessons.content().base.name == base
