"""`general` and `teach`, on the simulator's table and on the real images."""

import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from places import ROOT

import uq_perception
from uq_perception.fitting.learning import examples_of, learn
from uq_perception.fitting.lessons.offers import examples_in, of_photos, of_scenes
from uq_perception.fitting.reading import PhotoReader
from uq_perception.geometry.agreement import NO_TABLE
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import REFUSED, Annotation, Sample
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.datasets.yolo import write_config
from uq_perception.io.datasets.yolo_labels import write_labels
from uq_perception.io.depth_files import write_depth
from uq_perception.io.images import write_image
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.store import load_bundle
from uq_perception.perception.object_notes import ObjectNote, read_note
from uq_perception.perception.settings import Settings
from uq_perception.sim.flaws import CAMERA


@pytest.fixture(scope="module")
def reader(general):
    return PhotoReader(general.bundle, Settings(), general.engine)


@pytest.fixture(scope="module")
def carrot(reader, rendered, carrot_box):
    return lesson(reader, rendered.image[carrot_box.slices], "carrot")


def lesson(reader, image, name):
    photos = of_photos([Sample(name, image, (Annotation(name),))], reader, None)
    return Examples.joined(examples_in(photos, reader))


def named(examples, name):
    return replace(examples, label=np.full(len(examples), name))


def verdict(general, bundle, image, box=None, **options):
    perception = general.with_bundle(bundle)
    found = perception.predict(image, [box], **options)[0] if box else perception.classify(image)
    return found.reasons[0] if found.uncertain else found.label


def test_one_tight_crop_teaches_a_class_that_is_then_known_turned(
    general, rendered, carrot, carrot_box
):
    assert verdict(general, general.bundle, rendered.image, carrot_box) == "unknown"
    result = learn(general.bundle, [carrot])
    assert result.bundle.manifest.classes == (*general.classes, "carrot")
    assert verdict(general, result.bundle, rendered.image, carrot_box) == "carrot"
    turned = np.rot90(rendered.image[carrot_box.grown(1.2).slices])
    assert verdict(general, result.bundle, turned) == "carrot"
    assert "needs more photos" in result.report.classes[-1].advice[0]
    assert "no new images" in general.with_bundle(result.bundle).certificate_doubts[0]


def test_a_later_lesson_corrects_an_earlier_one(general, rendered, carrot, carrot_box):
    wrong = learn(general.bundle, [named(carrot, "AXIS")]).bundle
    assert verdict(general, wrong, rendered.image, carrot_box) == "AXIS"
    for name, expected in (("carrot", "carrot"), (REFUSED, "unknown")):
        corrected = learn(wrong, [named(carrot, name)])
        assert verdict(general, corrected.bundle, rendered.image, carrot_box) == expected
        assert corrected.report.replaced == 1 and REFUSED not in corrected.bundle.manifest.classes


def test_one_picture_under_two_names_is_reported_and_flagged(
    general, rendered, carrot, carrot_box, warnings_logged
):
    both = learn(general.bundle, [Examples.joined([carrot, named(carrot, "parsnip")])]).bundle
    assert "carrot, parsnip" in warnings_logged[0]
    assert verdict(general, both, rendered.image, carrot_box) == "ambiguous"


def test_teaching_a_photo_again_changes_nothing(general, carrot):
    once = learn(general.bundle, [carrot]).bundle
    assert learn(once, [carrot]).bundle.model_id == once.model_id


def test_forgetting_keeps_no_example_of_the_class_and_all_others(general):
    before, bundle = examples_of(general.bundle), learn(general.bundle, dropped=["M30"]).bundle
    assert np.array_equal(examples_of(bundle).features, before.features[before.label != "M30"])
    assert "M30" not in bundle.manifest.classes and not bundle.manifest.size.same_shape
    again = learn(bundle, [before[before.label == "MOTOR"]], ["MOTOR"]).bundle
    assert "MOTOR" in again.manifest.classes and "MOTOR" in bundle.manifest.size.heights_mm
    assert "MOTOR" not in again.manifest.size.heights_mm  # it may be another part of that name
    ranges = learn(bundle, [before[before.label == "M30"]]).bundle.manifest.size.ranges_mm
    assert ranges["M20"][1] < ranges["M30"][0]


def test_with_all_forgotten_everything_is_refused_until_it_is_taught(
    general, rendered, carrot, carrot_box
):
    learn(general.bundle, dropped=general.classes).bundle.save(Path("empty"))
    empty = load_bundle("empty")
    assert verdict(general, empty, rendered.image, carrot_box) == "unknown"
    one = learn(empty, [carrot]).bundle
    found = general.with_bundle(one).predict(rendered.image)
    assert one.manifest.classes == ("carrot",) and len(found) > 1
    assert [d.box.iou(carrot_box) > 0.5 for d in found if not d.uncertain] == [True]


def test_confusable_classes_are_named(general):
    examples = examples_of(general.bundle)
    half = np.flatnonzero(examples.label == "MOTOR")[::2]
    files = dict.fromkeys(examples.key[half].tolist(), "engine.png")
    report = learn(general.bundle, [named(examples[half], "ENGINE")], files=files).report
    confused = {one.name: one.confused_with for one in report.classes}
    assert "MOTOR" in confused["ENGINE"] and "ENGINE" in confused["MOTOR"]
    assert "is confused with MOTOR" in str(report) and not confused["CONTAINER_BOX_RED"]


def test_a_small_object_in_a_photo_is_found(general, reader, rendered, carrot_box):
    photo = np.full((700, 900, 3), np.median(rendered.image, axis=(0, 1)), np.uint8)
    part = rendered.image[carrot_box.slices]
    photo[80 : 80 + part.shape[0], 600 : 600 + part.shape[1]] = part
    bundle = learn(general.bundle, [lesson(reader, photo, "carrot")]).bundle
    assert verdict(general, bundle, rendered.image, carrot_box) == "carrot"


def test_a_cut_out_teaches_what_its_frame_would(reader, rendered, carrot_box):
    path = Path("carrot.png")
    scene = Sample(
        "", rendered.image, (Annotation("carrot", Box(*carrot_box / np.tile([640, 480], 2))),)
    )
    (offer,) = of_scenes([scene], reader, None, 400)
    path.write_bytes(offer.picture)
    (found,) = examples_in(
        of_photos([Sample("", path, (Annotation("carrot"),))], reader, None), reader
    )
    (box,) = reader.finder.refined(rendered.image, [carrot_box])
    (shape,) = reader.outlines(rendered.image, [box])
    note = ObjectNote.in_frame(rendered.image, box, shape.rim, NO_TABLE, 400)
    expected = reader.example(rendered.image, note, "carrot")
    assert expected.distances_from(found.features[:, 0])[0, 0] < 0.1
    assert found.millimetres == pytest.approx(expected.millimetres, rel=0.01)
    cv2.imwrite(str(path), cv2.imread(str(path))[5:])
    assert read_note(path) is None


def test_the_command_takes_several_kinds_at_once_and_learns_sizes_from_depth(
    cli, general, rendered, carrot_box, can_box
):
    write_image(Path("scenes/images/train/a.png"), rendered.image)
    write_depth(Path("scenes/depth/train/a.png"), rendered.depth / 1000)
    write_labels(Path("scenes/labels/train/a.txt"), [(0, carrot_box)], 640, 480)
    write_config(Path("scenes"), ["Möhre"], ["train"], CAMERA)
    for folder in ("_unknown", "_unsorted"):
        write_image(Path("crops", folder, "can.png"), rendered.image[can_box.slices])
    Path("crops/_unknown/broken.jpg").write_text("not a picture")
    done = cli("teach", "scenes", "crops", "--out", "mine", "--json")
    assert done.json[0]["unknown_examples"] == 1 and not done.json[0]["certified"]
    assert "broken.jpg" in done.err

    assert uq_perception.teach(out="mine", forget="MOTOR") == Path("mine")
    bundle = load_bundle("mine")
    assert "MOTOR" not in bundle.manifest.classes
    for factor, expected in ((1, "Möhre"), (2, "wrong_size")):
        seen = {"depth": rendered.depth * factor, "camera": CAMERA}
        assert verdict(general, bundle, rendered.image, carrot_box, **seen) == expected


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--out", "b"], "nothing to teach"),
        (["nowhere", "--out", "b"], "does not exist"),
        (["empty", "--out", "b"], "one folder per class"),
        (["--forget", "bearing", "--out", "b"], "did you mean 'BEARING'"),
        (["--forget", "M20", "--model", "stations", "--out", "b"], "cannot be taught"),
        (["--forget", "M20", "--out", ROOT / "models/general"], "shipped bundle"),
        (["--forget", "M20", "--out", "notes"], "not a bundle"),
        (["empty", "--frame-width-mm", "nan", "--out", "b"], "millimetres"),
    ],
)
def test_bad_requests_name_their_cause_and_write_nothing(cli, arguments, cause):
    Path("empty").mkdir()
    Path("notes").mkdir()
    Path("notes/mine.txt").write_text("mine")
    done = cli("teach", *arguments)
    assert done.status == 1 and cause in done.err
    assert sorted(map(str, Path().rglob("*"))) == ["empty", "notes", "notes/mine.txt"]


def test_general_is_certified_and_fits_in_git(general):
    assert not general.certificate_doubts and general.classes == load_bundle().manifest.classes
    assert max(map(len, general.bundle.files.values())) < 50e6


@pytest.mark.slow
def test_calibrate_never_certifies_on_what_was_taught(cli, data):
    for folder, suffix in (("images", "jpg"), ("labels", "txt")):
        Path(f"seen/{folder}/val").mkdir(parents=True)
        shutil.copy(data / f"stations/{folder}/train/foil_319.{suffix}", f"seen/{folder}/val")
    write_config(Path("seen"), load_dataset(data / "stations").classes, ["val"])
    done = cli("calibrate", "seen", "--model", "general", "--out", "b")
    assert "left out of the risk bound" in done.err and "UNCERTIFIED" in done.out


@pytest.mark.slow
def test_ten_tools_are_learnt_from_their_photos(data, general):
    import general as benchmark

    photos, scenes = (load_dataset(data / "hand_tools" / name) for name in ("photos", "scenes"))
    bundle = benchmark.taught(general, photos).bundle
    images = benchmark.ImageSet("", scenes.for_measuring(), scenes=True)
    coverage, wrong = benchmark.figures(benchmark.run_trial(general.with_bundle(bundle), images))
    assert coverage.share >= 0.7 and wrong.count <= 2
