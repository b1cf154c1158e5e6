import itertools
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from places import SUPPORT
from samples import COLOURS, shape_image, write_class_folders

import uq_perception
from uq_perception.engine.engine import Engine
from uq_perception.fitting.calibrate import calibrate
from uq_perception.fitting.conditions import with_scale
from uq_perception.fitting.image_record import ImageRecord
from uq_perception.fitting.selection import clean_parts
from uq_perception.geometry.box import match
from uq_perception.io.datasets.dataset import Annotation, Dataset, Sample
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.datasets.splits import Partition, partition
from uq_perception.io.images import read_image, write_image
from uq_perception.model.manifest import CalibrationGoal
from uq_perception.model.store import MEMORY, load_bundle
from uq_perception.perception.certificate import doubts_about_setup
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings
from uq_perception.perception.stream import Stream
from uq_perception.sim.dataset import render_dataset


@pytest.mark.parametrize(
    ("settings", "precision", "said"),
    [
        ({}, "fp16", "FP16 run on a CPU"),
        ({"rule": "none"}, "int8", "the rule is `none`"),
        ({"rule": "threshold"}, "int8", "the rule is `threshold`"),
        ({"finder": "depth"}, "int8", "the finder is `depth`"),
    ],
)
def test_certified_is_about_what_is_running(settings, precision, said):
    manifest = load_bundle("stations").manifest
    assert not doubts_about_setup(manifest, Settings(), "int8")
    (doubt,) = doubts_about_setup(manifest, Settings(**settings), precision)
    assert said in doubt


@pytest.mark.slow
def test_with_depth_calibration_counts_what_the_node_accepts():
    render_dataset(Path("tables"), tables=3, seed=5)
    dataset, bundle = load_dataset(Path("tables")), load_bundle("sim")
    # Tight enough that the dimensions refuse some, which calibration has to see.
    tight = bundle.manifest.size.model_copy(update={"tolerance_mm": 1.0})
    bundle = calibrate(bundle.changed(size=tight), dataset, CalibrationGoal(), finder="depth")
    stream = Stream(Perception(bundle, Settings(backend="cpu", finder="depth")))
    right, reasons = [], set()
    for sample in [*dataset.splits["train"], *dataset.splits["val"]]:
        image = sample.read()
        found = stream.process(image, sample.table_reading(image), reuse=False)
        pairs = match([one.box for one in found], [a.box(image) for a in sample.annotations])
        reasons |= {test.test for one in found for test in one.failed_tests}
        right += [
            row in pairs and sample.annotations[pairs[row]].label == one.label
            for row, one in enumerate(found)
            if not one.uncertain
        ]
    proof = stream.perception.scorer.thresholds.certificate
    assert "dimension error" in reasons and bundle.manifest.calibration.finder == "depth"
    assert (proof.accepted, proof.wrong) == (len(right), right.count(False)) != (0, 0)


def test_added_and_renamed_images_never_move_training_images_into_validation(tiny, shapes):
    trained = {read_image(s.source).tobytes() for s in partition(load_dataset(shapes)).fit}
    for index, path in enumerate(sorted((shapes / "train").rglob("*.png"))):
        write_image(Path("grown", path.parent.name, f"{index * 7 % 180}_.bmp"), read_image(path))
    write_class_folders(Path("grown"), 11, seed=3)
    dataset = load_dataset(Path("grown"))
    parts = clean_parts(dataset, ImageRecord.of(load_bundle(tiny), dataset))
    assert len(parts.val) > 20 and len(trained) > 90
    assert not trained & {sample.read().tobytes() for sample in parts.val + parts.held_out}


def test_training_images_in_a_val_folder_are_left_out_and_named(cli, tiny, shapes):
    write_class_folders(Path("venue/train"), 8, seed=4)
    for sample in partition(load_dataset(shapes)).fit:
        write_image(Path("venue/val", *sample.source.parts[-2:]), sample.read())
    done = cli("calibrate", "venue", "--model", tiny, "--out", "bundle")
    assert "that the bundle was fitted on" in done.err
    assert "no validation image is new" in done.out and "; certified" not in done.out


def test_near_identical_frames_count_once(tiny):
    rng = np.random.default_rng(0)
    shots = [(name, shape_image(colour, rng)) for name, colour in COLOURS.items()] * 60
    val = [
        Sample(
            f"{index}", (image + rng.integers(0, 5, image.shape)).astype("u1"), (Annotation(name),)
        )
        for index, (name, image) in enumerate(shots)
    ]
    write_class_folders(Path("venue"), 4, seed=8)
    dataset = load_dataset(Path("venue"))
    dataset = replace(dataset, splits={**dataset.splits, "val": val})
    fitted = calibrate(
        load_bundle(tiny), dataset, CalibrationGoal()
    ).manifest.calibration.thresholds
    assert {t.certificate.certified for t in fitted} == {False}
    assert 1 <= fitted[0].certificate.images <= 3


def test_captured_frames_are_split_by_time():
    frames = [Sample(str(n), np.zeros((1, 1, 3)), (Annotation("ab"[n % 2]),)) for n in range(60)]
    val = partition(Dataset("venue", ("a", "b"), True, {"train": frames})).val
    assert [int(sample.name) for sample in val] == list(range(20, 40))


def test_evaluate_says_when_it_measures_on_what_the_bundle_has_seen(cli, tiny, shapes):
    pytest.importorskip("sklearn")
    shutil.copytree(shapes / "train", "only")
    done = cli("evaluate", "only", "--model", tiny, "--json")
    assert "measuring on the train split" in done.err and "fitted on" in done.err
    assert done.json[0]["images_seen_before"] > 100
    assert cli("evaluate", shapes, "--model", tiny, "--json").json[0]["images_seen_before"] == 0


def test_a_venues_size_correction_ends_with_the_venue(data):
    import shifts

    home, bundle = load_dataset(data / "stations"), load_bundle("stations")
    scenes, engine = home.splits["val"], Engine(bundle, "cpu")
    higher = Partition([shifts.zoomed(scene, 0.8) for scene in scenes], [], [])
    moved = with_scale(bundle, home, higher, engine, is_new=True)
    assert moved.manifest.conditions.venue_factor == pytest.approx(0.8, abs=0.03)
    back = with_scale(moved, home, Partition(scenes, [], []), engine, is_new=True)
    assert back.manifest.conditions.venue_factor == 1


def test_calibrate_certifies_a_taught_bundle_on_all_images_and_teaches_it_nothing(cli):
    def discs(folder, count, seed):
        rng = np.random.default_rng(seed)
        for (name, colour), number in itertools.product(COLOURS.items(), range(count)):
            write_image(Path(folder, name, f"{number}.png"), shape_image(colour, rng))

    taught = SUPPORT / "stored/bundles/3-taught"
    for folder, count in (("few", 3), ("many", 40)):
        discs(folder, count, seed=count)
        assert cli("calibrate", folder, "--model", taught, "--out", f"{folder}.out").status == 0
    before, few, many = map(load_bundle, (taught, "few.out", "many.out"))
    assert before.files[MEMORY] == few.files[MEMORY] == many.files[MEMORY]
    limits = [bundle.manifest.calibration.thresholds[0] for bundle in (before, few, many)]
    assert limits[0].novelty == limits[1].novelty >= limits[2].novelty
    assert [one.certificate.certified for one in limits] == [False, False, True]
    assert limits[2].certificate.images == 120 and not limits[2].certificate.wrong
    assert cli("calibrate", "many", "--out", "many.out", "--known-kept", 0.9).status == 0
    many = load_bundle("many.out")
    limits[2] = many.manifest.calibration.thresholds[0]
    assert limits[0].novelty > limits[2].novelty
    assert few.manifest.conditions.glare is None and many.manifest.conditions.glare > 0
    assert cli("calibrate", "few", "--out", "many.out", "--known-kept", 0.9).status == 0
    again = load_bundle("many.out").manifest
    assert again.conditions == many.manifest.conditions
    assert again.calibration.thresholds[0].novelty == limits[2].novelty
    refused = cli("calibrate", "few", "--model", taught, "--out", "b", "--score", "variance")
    assert refused.status == 1 and "add images" in refused.err


def test_an_earlier_venue_is_dropped_aloud_unless_the_new_one_is_added(cli, tiny):
    def remembered():
        return len(load_bundle("bundle").arrays("memory.safetensors")["venue_known"])

    shutil.copytree(tiny, "bundle")
    for seed, name in enumerate(("hall", "lab"), start=20):
        write_class_folders(Path(name), 6, seed)
    cli("calibrate", "hall", "--out", "bundle")
    one_venue = remembered()
    assert "earlier venue (hall) is dropped" in cli("calibrate", "lab", "--out", "bundle").err
    assert "dropped" not in cli("calibrate", "hall", "--out", "bundle", "--add").err
    assert remembered() == 2 * one_venue


def test_edited_thresholds_are_reported_and_uncertified(warnings_logged):
    load_bundle("stations").save(Path("edited"))
    path = Path("edited/manifest.yaml")
    path.write_text(path.read_text().replace("    novelty: -", "    novelty: ", 1))
    assert uq_perception.load("edited", backend="cpu").certificate_doubts
    assert "manifest.yaml was edited" in warnings_logged[0]
