"""The store of lessons: any change can be undone, and none is ever half made."""

import os
import resource
import shutil
import signal
from pathlib import Path

import cv2
import numpy as np
import pytest

from uq_perception.errors import UQError
from uq_perception.fitting.lessons.store import Lessons, class_name
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.files import locked_folder


def picture(seed, side=16):
    pixels = np.random.default_rng(seed).integers(256, size=(side, side, 3), dtype=np.uint8)
    return cv2.imencode(".png", pixels)[1].tobytes()


def add(lessons, pictures, reviewed=()):
    with lessons.change("teaching") as change:
        lessons.review(change, reviewed)
        for name, some in pictures.items():
            for one in some:
                change.write(change.free_name(class_name(name), ".png"), one)


def content(lessons):
    photos = sorted((photo.label, photo.path.read_bytes()) for photo in lessons.photos())
    return photos, lessons.reviewed(), lessons.content().choices


def ids(lessons, label):
    return [photo.id for photo in lessons.photos() if photo.label == label]


CHANGES = [
    lambda lessons: add(lessons, {"nut": [picture(1), picture(2)]}, reviewed=["a.png"]),
    lambda lessons: add(lessons, {"_unknown": [picture(3)]}),
    lambda lessons: lessons.rename(ids(lessons, "nut"), "Mutter Ø8 <b>"),
    lambda lessons: lessons.set_dropped(["M20"], True),
    lambda lessons: lessons.set_caution("high"),
    lambda lessons: lessons.dismiss(["b.png", "c.png"]),
    lambda lessons: lessons.remove(ids(lessons, "Mutter Ø8 <b>")[:1]),
]


def test_lessons_are_a_dataset_and_each_change_can_be_undone_after_a_restart():
    states = []
    lessons = Lessons(Path("lessons"))
    for change in CHANGES:
        states.append(content(lessons))
        change(lessons)
        assert content(lessons) != states[-1]
    dataset = load_dataset(Path("lessons"))
    assert dataset.classes == ("Mutter Ø8 <b>",) and len(dataset.decoys) == 1
    lessons = Lessons(Path("lessons"))
    for state in reversed(states):
        number, _ = lessons.latest_change
        lessons.undo(number)
        assert content(lessons) == state
        with pytest.raises(UQError, match="have changed"):  # as from a second page
            lessons.undo(number)


@pytest.mark.parametrize("renames", range(4))
@pytest.mark.parametrize(
    "change", [CHANGES[2], lambda lessons: lessons.undo(1)], ids=["rename", "undo"]
)
def test_a_kill_leaves_a_change_whole_or_not_at_all(change, renames):
    lessons = Lessons(Path("whole"))
    CHANGES[0](lessons)
    before = content(lessons)
    change(lessons)
    after = content(lessons)
    if not (child := os.fork()):
        try:
            lessons, rename, left = Lessons(Path("killed")), Path.rename, iter(range(renames))
            CHANGES[0](lessons)
            Path.rename = lambda *paths: (
                os.kill(os.getpid(), signal.SIGKILL) if next(left, None) is None else rename(*paths)
            )
            change(lessons)
        finally:
            os._exit(0)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1]) or renames == 3
    lessons = Lessons(Path("killed"))
    assert content(lessons) in (before, after)


def test_a_full_disk_refuses_a_change_whole():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    lessons = Lessons(Path("lessons"))
    CHANGES[0](lessons)
    before = content(lessons), lessons.latest_change
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            add(lessons, {"nut": [picture(4), picture(5, side=64)]})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (content(lessons), lessons.latest_change) == before


@pytest.mark.parametrize(
    "name",
    ["", " ", "..", "../out", "/abs", "a\\b", ".hidden", "a\0b", "x" * 61, "val", "labels", "away"],
)
def test_no_name_leads_out_of_the_folder_or_changes_its_layout(name):
    Path("elsewhere").mkdir()
    lessons = Lessons(Path("lessons"))
    Path("lessons").mkdir()
    Path("lessons/away").symlink_to("../elsewhere")
    with pytest.raises(UQError):
        add(lessons, {name: [picture(1)]})
    assert not list(Path().rglob("*.png"))


def test_a_correction_keeps_a_files_own_name():
    lessons = Lessons(Path("lessons"))
    Path("lessons/bolt").mkdir(parents=True)
    Path("lessons/bolt/IMG_1.png").write_bytes(picture(1))
    lessons.rename([lessons.photos()[0].id], "never grasp")
    (photo,) = lessons.photos()
    assert photo.label == "_unknown" and photo.path.name.endswith(" IMG_1.png")


def test_deleting_the_history_loses_only_undo():
    lessons = Lessons(Path("lessons"))
    Path("lessons/.history").mkdir(parents=True)
    Path("lessons/.history/base.txt").write_text("/bundles/mine")  # as version 0.1 left it
    lessons.set_dropped(["M20"], True)
    before = lessons.content()
    shutil.rmtree("lessons/.history")
    assert lessons.content() == before and before.base.name == "/bundles/mine"
    assert lessons.latest_change is None and lessons.set_caution("low").startswith("Done")


def test_a_stalled_program_does_not_keep_the_lessons_from_being_read():
    lessons = Lessons(Path("lessons"))
    CHANGES[0](lessons)
    with locked_folder(lessons.folder):
        assert len(lessons.photos()) == 2
