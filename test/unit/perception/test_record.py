"""The decision log, and what `summary` makes of it."""

import errno
import json
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import uq_perception
from uq_perception.errors import UQError
from uq_perception.geometry.agreement import NO_TABLE
from uq_perception.geometry.box import Box
from uq_perception.io.decision_log import LogFile, read_log
from uq_perception.io.images import read_image
from uq_perception.perception.detection import Detection
from uq_perception.perception.record import Record
from uq_perception.perception.stream import Stream

LOG = Path("log.jsonl")
IMAGE = np.random.default_rng(0).integers(256, size=(120, 160, 3), dtype=np.uint8)


def thing(number, *reasons, label="nut"):
    blank = Detection.unscored(Box(20, 20, 60, 60), None, None, None, None, 1)
    return replace(blank, id=number, label=label, reasons=reasons)


def record(*frames, megabytes=1.0):
    with closing(Record(LogFile(LOG, megabytes * 1e6))) as log:
        for number, frame in enumerate(frames, 1):
            log.note(IMAGE, frame, number * 10**9, "model-1")
    return list(read_log(LOG))


def until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_an_object_has_one_line_and_a_picture_if_any_frame_accepted_it():
    entering = [thing(1, "cut_off"), thing(2, "cut_off")]
    nut, carrot = record(*[entering] * 9, [thing(1), thing(2, "unknown")], entering)
    assert (nut.verdict, nut.model, carrot.verdict, carrot.reason) == (
        "accepted",
        "model-1",
        "skipped",
        "unknown",
    )
    assert read_image(Path(nut.picture)).shape == (96, 96, 3) and not carrot.picture
    assert len([json.loads(line) for line in LOG.read_text().splitlines()]) == 2


def test_a_later_verdict_and_outcome_go_into_the_line_that_is_there():
    with closing(Record(LogFile(LOG, 1e6))) as log:
        log.note(IMAGE, [thing(1, "glare")], 10**9, "m")
        until(lambda: "glare" in LOG.read_text())
        log.note(IMAGE, [thing(1)], 2 * 10**9, "m")
        log.note(IMAGE, [replace(thing(1), arrival=1)], 5 * 10**9, "m")
        log.note_outcome(1, 2 * 10**9, "picked")
    assert [(x.verdict, x.outcome) for x in read_log(LOG)] == [
        ("accepted", "picked"),
        ("accepted", None),
    ]


@pytest.mark.parametrize(("between", "lines"), [("bare", 2), ("same", 1)])
def test_two_parts_that_follow_each_other_at_one_place_are_two(rendered, box_of, between, lines):
    box, bare = box_of("M30"), rendered.image.copy()
    bare[box.slices] = np.median(bare, axis=(0, 1))
    stream, middle = (
        Stream(uq_perception.load("sim")),
        bare if between == "bare" else rendered.image,
    )
    # With "same", the finder has only missed it for a frame.
    shots = (rendered.image, [box]), (middle, []), (rendered.image, [box]), (rendered.image, [box])
    assert (
        len(record(*(stream.process(image, NO_TABLE, True, boxes) for image, boxes in shots)))
        == lines
    )


def test_the_log_and_its_pictures_stay_under_their_limit_and_keep_the_newest():
    for start in range(0, 120, 20):  # with restarts
        lines = record(*([thing(number)] for number in range(start, start + 20)), megabytes=0.1)
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 0.1e6
    assert [x.id for x in lines] == [*range(120 - len(lines), 120)] and len(lines) > 5
    assert {Path(x.picture) for x in lines} == {path for path in files if path.suffix == ".jpg"}


def test_a_full_disk_is_named_and_the_lines_follow_once_there_is_room():
    limits, handler = (
        resource.getrlimit(resource.RLIMIT_FSIZE),
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN),
    )
    with closing(Record(LogFile(LOG, 1e6))) as log:
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
            log.note(IMAGE, [thing(number, "unknown") for number in range(9)], 10**9, "m")
            until(lambda: log.problem)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            signal.signal(signal.SIGXFSZ, handler)
        until(lambda: not log.problem)
    assert [json.loads(line)["id"] for line in LOG.read_text().splitlines()] == [*range(9)]


def test_a_disk_that_is_full_from_the_start_does_not_stop_the_node(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", full)
        log = Record(LogFile(LOG, 1e6))
        log.note(IMAGE, [thing(1)], 10**9, "m")
        until(lambda: "No space" in log.problem)
    log.close()
    assert [line.id for line in read_log(LOG)] == [1] and not log.problem


def test_an_outcome_reaches_a_line_that_has_gone_to_the_older_file():
    with closing(Record(LogFile(LOG, 0.04e6))) as log:
        log.note(IMAGE, [thing(number) for number in range(5)], 10**9, "m")
        until(Path("log.jsonl.1").exists)
        log.note_outcome(0, 10**9, "picked")
    assert [x.outcome for x in read_log(LOG)] == ["picked", None, None, None, None]


def test_neither_zeros_from_a_power_cut_nor_a_picture_that_fails_keeps_lines_back():
    LOG.write_bytes(bytes(400))
    Path("log.jsonl.pictures").touch()
    assert [line.id for line in record([thing(1), thing(2), thing(3)])] == [1, 2, 3]


def test_a_stalled_disk_holds_up_no_frame(monkeypatch):
    stalled, freed = threading.Event(), threading.Event()
    monkeypatch.setattr(os, "fsync", lambda _: stalled.set() or freed.wait(10))
    with closing(Record(LogFile(LOG, 1e6))) as log:
        log.note(IMAGE, [thing(1)], 10**9, "m")
        assert stalled.wait(10)
        start = time.monotonic()
        log.note(IMAGE, [thing(2)], 10**9, "m")
        assert time.monotonic() - start < 1
        freed.set()
    assert len(list(read_log(LOG))) == 2


def test_it_outlasts_a_kill_and_a_line_that_a_power_cut_tore(warnings_logged):
    program = (
        "from test_record import *; log = Record(LogFile(LOG, 1e6)); "
        "log.note(IMAGE, [thing(1)], 1, 'm'); time.sleep(1); os.kill(os.getpid(), 9)"
    )
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path])
    }
    assert (
        subprocess.run([sys.executable, "-c", program], env=environment, timeout=60).returncode
        == -9
    )
    LOG.write_text(LOG.read_text() + LOG.read_text()[:40])
    assert [line.id for line in record([thing(2)])] == [1, 2]
    assert "1 damaged line" in warnings_logged[0]


def test_another_file_or_a_second_writer_is_refused():
    Path("notes.txt").write_text("mine")
    with pytest.raises(UQError, match="no decision log"):
        LogFile(Path("notes.txt"), 1e6)
    with closing(LogFile(LOG, 1e6)), pytest.raises(UQError, match="another node"):
        LogFile(LOG, 1e6)
    assert Path("notes.txt").read_text() == "mine"


def test_summary_counts_by_class_reason_and_day(cli):
    record([thing(1), thing(2, "unknown"), thing(3, "glare"), thing(4, label="Mutter groß")])
    first, *others = LOG.read_text().splitlines()
    yesterday = json.loads(first) | {"time": "2026-12-30T23:30:00+01:00", "outcome": "picked"}
    LOG.write_text("\r\n".join([json.dumps(yesterday), *others]), "utf-8-sig")
    (counts,) = cli("summary", LOG, "--json").json
    assert counts["by_day"]["2026-12-30"] == {"seen": 1, "accepted": 1, "skipped": 0, "picked": 1}
    assert {k: v["seen"] for k, v in counts["by_class"].items()} == {
        "nut": 2,
        "_unknown": 1,
        "Mutter groß": 1,
    }
    assert {k: v["seen"] for k, v in counts["by_reason"].items()} == {
        "accepted": 2,
        "unknown": 1,
        "glare": 1,
    }
    assert "4 objects" in cli("summary", LOG).out and cli("summary", "missing").status
