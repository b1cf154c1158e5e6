"""No command changes or removes a file that is not the product's own earlier output."""

import resource
import shutil
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from uq_perception.errors import UQError
from uq_perception.io.images import write_image
from uq_perception.io.recordings.paths import open_frames
from uq_perception.io.recordings.video import VideoWriter, write_poster
from uq_perception.model.store import load_bundle

NOISE = np.random.default_rng(0).integers(256, size=(20, 48, 64, 3), dtype=np.uint8)
USERS_FILES = [
    "notes.txt",
    "holiday.mp4",
    "new.png",
    "other/manifest.yaml",
    "other/classifier.onnx",
    "reports/report.html",
    "tables/report.csv",
    "labelled/data.yaml",
    "bundle/mine.onnx",
    "bundle/classifier.old.onnx",
    "bundle/backup/manifest.yaml",
    "bundle/backup/classifier.onnx",
    "bundle.checkpoints/mine.pt",
    "recorded/a.mcap",
]
PLACES = [
    *USERS_FILES,
    *sorted({str(Path(name).parent) for name in USERS_FILES}),
    *("clip.mp4", "data", "data/train", "new", "new.mp4", "bundle/new", "notes.txt/new"),
]
COMMANDS = [
    "calibrate data --model {model} --out",
    "evaluate data --model {model} --out",
    "capture clip.mp4 --model {model} --count 1 --out",
    "sim --dataset",
    "replay clip.mp4 --model {model} --video",
    "replay clip.mp4 --model {model} --record",
]
TRAINING_COMMANDS = [
    "train data --recipe {recipe} --epochs 1 --out",
    "compare data --recipe {recipe} --epochs 1 --methods softmax --passes --out",
    "build --model {model} --backend tensorrt-rtx --out",
]
ROUTES = ["itself", "absolute", "link", "hard link", "linked folder", "there and back"]


def write_video(path, pictures=NOISE):
    with closing(VideoWriter(Path(path))) as video:
        for picture in pictures:
            video.write(picture)


def names_in(folder):
    return {path.name for path in Path(folder).iterdir()}


def route_to(place, route):
    alias = Path(f"alias{Path(place).suffix}")
    if route == "link":
        alias.symlink_to(place)
    elif route == "hard link" and Path(place).is_file():
        alias.hardlink_to(place)
    elif route == "there and back":
        return Path("unmade/..", place)
    elif route == "linked folder":
        Path("here").symlink_to(".")
        return Path("here", place)
    else:
        return Path(place).absolute() if route == "absolute" else Path(place)
    return alias


@pytest.fixture
def holds(cli, tiny, shapes, tmp_path, monkeypatch):
    def check(command, place, route):
        monkeypatch.chdir(tempfile.mkdtemp(dir=tmp_path))
        shutil.copytree(shapes, "data")
        for name in USERS_FILES:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(f"mine: {name}\n")
        write_video("clip.mp4", NOISE[:1])  # our own output, but now an input
        before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
        shutil.copytree(tiny, "bundle", dirs_exist_ok=True)
        words = command.format(model=tiny, recipe=shapes / "tiny.yaml").split()
        done = cli(*words, route_to(place, route))
        if "clip.mp4" not in words and place == "clip.mp4":
            del before[Path(place)]
        assert {path: path.is_file() and path.read_bytes() for path in before} == before
        assert done.status == 0 or "uq-perception: " in done.err
        assert load_bundle("bundle") and Path.cwd().exists()
        return done.status

    return check


def few(count):
    return settings(
        max_examples=count,
        deadline=None,
        derandomize=True,
        phases=[Phase.explicit, Phase.generate],  # shrinking would start the nodes for minutes
        suppress_health_check=[HealthCheck.function_scoped_fixture],
    )


@few(30)
@given(st.sampled_from(COMMANDS), st.sampled_from(PLACES), st.sampled_from(ROUTES))
@example(COMMANDS[0], "bundle", "link")
@example(COMMANDS[0], "other", "itself")
@example(COMMANDS[0], "other", "there and back")
@example(COMMANDS[1], "reports", "there and back")
@example(COMMANDS[2], "labelled", "there and back")
@example(COMMANDS[3], "labelled", "there and back")
@example(COMMANDS[1], "tables", "itself")
@example(COMMANDS[4], "clip.mp4", "hard link")
@example(COMMANDS[4], "holiday.mp4", "link")
def test_no_command_touches_a_users_file(holds, command, place, route):
    holds(command, place, route)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_does_write_to_a_free_place(holds, command):
    place = "new.mp4" if command.endswith("--video") else "new"
    assert holds(command, place, "itself") == 0 and Path(place).exists()


@pytest.mark.slow
@few(8)
@given(st.sampled_from(TRAINING_COMMANDS), st.sampled_from(PLACES), st.sampled_from(ROUTES))
@example(TRAINING_COMMANDS[0], "bundle", "itself")
def test_nor_does_training_or_building(holds, command, place, route):
    holds(command, place, route)


@pytest.mark.parametrize("suffix", ["mp4", "avi", "mov", "mkv"])
def test_our_own_video_is_replaced_and_plays_whole(suffix, warnings_logged):
    for count in (20, 5):
        write_video(f"a.{suffix}", NOISE[:count])
        assert len(list(open_frames(Path(f"a.{suffix}")))) == count
    assert not warnings_logged and names_in(".") == {f"a.{suffix}"}


def test_the_picture_beside_a_video_replaces_only_ours(warnings_logged):
    write_image(Path("mine.png"), NOISE[0])
    for name, picture in (("ours", NOISE[0]), ("ours", NOISE[1]), ("mine", NOISE[1])):
        write_poster(Path(f"{name}.mp4"), picture)
    pictures = [cv2.imread(f"{name}.png")[..., ::-1] for name in ("mine", "ours")]
    assert np.array_equal(pictures, NOISE[:2]) and "mine.png" in warnings_logged[0]


@contextmanager
def disk_with_room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("suffix", ["mp4", "avi", "mkv"])
def test_a_full_disk_is_an_error_and_keeps_the_earlier_video(suffix):
    write_video(path := Path(f"a.{suffix}"), NOISE[:2])
    before = path.read_bytes()
    with pytest.raises((UQError, OSError)), disk_with_room_for(10_000):
        write_video(path)
    assert path.read_bytes() == before and names_in(".") == {path.name}


def test_a_video_that_is_cut_short_says_how_short(warnings_logged):
    write_video(path := Path("a.avi"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    count = len(list(open_frames(path)))
    assert f"ends after {count} of its 20 frames" in warnings_logged[0]


def test_a_kill_at_any_step_of_saving_leaves_one_whole_bundle(tiny, monkeypatch):
    old, rename = load_bundle(tiny), Path.replace
    new = old.changed({"weights.safetensors": b"new"}, method="other")
    old.save(Path("bundle"))
    moments = []

    def remember(source, target):
        moments.append(shutil.copytree("bundle", Path(f"killed{len(moments)}")))
        return rename(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", remember)
        new.save(Path("bundle"))
    assert {load_bundle(folder).model_id for folder in moments} == {old.model_id, new.model_id}
    for folder in moments:
        old.save(folder)
        assert names_in(folder) == names_in(tiny)


def test_a_bundle_is_saved_in_the_working_folder_without_replacing_it(tiny):
    before = Path.cwd().stat().st_ino
    for _ in range(2):
        load_bundle(tiny).save(Path())
    assert Path.cwd().stat().st_ino == before and load_bundle(".") == load_bundle(tiny)


@pytest.mark.parametrize("command", ["calibrate", "evaluate"])
def test_a_place_that_cannot_be_written_fails_before_the_work(cli, command):
    if command == "evaluate":
        pytest.importorskip("sklearn")
    done = cli(command, "not even read", "--out", "/proc/out")
    assert done.status == 1 and "cannot write in /proc/out" in done.err
