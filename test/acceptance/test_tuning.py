"""A user follows the advice on a real belt of fasteners, and the finder learns that belt."""

from pathlib import Path

import drawn_parts as drawn
import numpy as np
import pytest

import uq_perception
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.datasets.yolo import write_config
from uq_perception.io.datasets.yolo_labels import write_labels
from uq_perception.io.images import write_image
from uq_perception.model.store import load_bundle

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def write_lessons(folder, dataset, photos):
    for label, name in enumerate(dataset.classes):
        own = [one for one in dataset.splits["train"] if one.annotations[0].label == name]
        for row in np.linspace(0, len(own) - 1, min(photos, len(own))).astype(int):
            image, stem = own[row].read(), f"train/{label}_{row}"
            write_image(Path(folder, f"images/{stem}.png"), image)
            boxes = [(label, own[row].annotations[0].box(image))]
            write_labels(Path(folder, f"labels/{stem}.txt"), boxes, *image.shape[1::-1])
    write_config(Path(folder), dataset.classes, ["train"])
    return folder


def test_following_the_advice_gets_to_nearly_every_part(cli, data):
    belt, bundle = data / "cells/fasteners", Path("lessons/.bundle")
    dataset = load_dataset(belt)

    def measured(*options):
        return cli("evaluate", belt, "--model", bundle, "--json", *options).json[0]

    def teach(*words):
        done = cli("teach", *words, "--lessons", "lessons")
        assert done.status == 0, done.err

    teach(write_lessons("5", dataset, 5), "--fresh")
    more, options = [40], []
    for _ in range(6):
        figures = measured(*options)
        advice = figures["verdict"][2]
        if figures["coverage"]["share"] >= 0.94:
            break
        if "teach --tune" in advice:
            teach("--tune")
        elif "--caution lowest" in advice and not options:
            options = ["--caution", "lowest"]
        else:
            assert advice.startswith("Next, teach") and more, advice
            teach(write_lessons(f"{more[-1]}", dataset, more.pop()))
    assert figures["coverage"]["share"] >= 0.94 and figures["wrong_accepts"]["share"] <= 0.02
    before = load_bundle(bundle).files["finder.onnx"]
    teach("--forget", "NUT")
    assert load_bundle(bundle).files["finder.onnx"] == before

    # The tuned finder still sees a stranger on another table.
    stranger = drawn.shot(drawn.pliers(drawn.GREEN), np.random.default_rng(0))
    for precision in ("int8", "fp32"):
        model = uq_perception.load(bundle, precision=precision)
        assert model.bundle.manifest.finder.is_tuned and model.engine.precision == precision
        assert any(one.box.iou(stranger.box) > 0.5 for one in model.predict(stranger.image))
    assert_tensorrt_takes_the_finder(load_bundle(bundle))
    while Path("lessons/_finder/finder.onnx").exists():
        teach("--undo")
    assert load_bundle(bundle).files["finder.onnx"] == load_bundle().files["finder.onnx"]


def assert_tensorrt_takes_the_finder(bundle):
    from tensorrt_rules import violations_as_compiled

    from uq_perception.engine.engine import graphs_of

    (finder,) = (graph for graph in graphs_of(bundle, "fp16") if graph.name == "finder")
    assert not violations_as_compiled(finder)
