"""Each labelling tool's export gives the boxes that were drawn."""

import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from places import SUPPORT

from uq_perception.errors import UQError
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.images import write_image
from uq_perception.io.recordings.paths import open_frames

PHOTO = np.zeros((100, 200, 3), np.uint8)
LINE, NAMES, YAML = "1 0.5 0.5 0.2 0.4", "nut\nécrou\n", "names: [nut, écrou]\n"
DRAWN = [("écrou", pytest.approx((0.4, 0.3, 0.2, 0.4)))]
CORNERS = "0.4 0.3 0.6 0.3 0.6 0.7 0.4 0.7"


def coco(name, size=(200, 100), **annotation):
    box = {"id": 1, "image_id": 7, "category_id": 5, "bbox": [80, 30, 40, 40], **annotation}
    images = [{"id": 7, "file_name": name, "width": size[0], "height": size[1]}]
    categories = [{"id": 0, "name": "project"}, {"id": 5, "name": "écrou"}]
    return json.dumps({"images": images, "categories": categories, "annotations": [box]})


def voc(name, size=(200, 100)):
    return (
        f'<?xml version="1.0" encoding="utf-8"?>\n<annotation><filename>{name}</filename>'
        f"<size><width>{size[0]}</width><height>{size[1]}</height></size><object><name>écrou</name>"
        "<bndbox><xmin>80</xmin><ymin>30</ymin><xmax>120.0</xmax><ymax>70</ymax></bndbox>"
        "</object></annotation>"
    )


def export(files, encoding="utf-8"):
    """A file without content is a photo."""
    for name, text in files.items():
        path = Path("export", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_image(path, PHOTO) if text is None else path.write_bytes(text.encode(encoding))
    return Path("export")


def boxes(folder):
    return {
        split: [(a.label, a.fractions) for sample in samples for a in sample.annotations]
        for split, samples in load_dataset(folder).splits.items()
    }


def ultralytics(line=LINE, config=""):
    return {"data.yaml": YAML + config, "images/train/a.jpg": None, "labels/train/a.txt": line}


ONE_SPLIT = {
    "Label Studio, YOLO": {
        "classes.txt": NAMES,
        "notes.json": '{"categories": []}',
        "images/a.jpg": None,
        "labels/a.txt": LINE,
    },
    "labelImg, beside": {"classes.txt": NAMES, "a.jpg": None, "a.txt": LINE},
    "labelImg, apart": {"boxes/classes.txt": NAMES, "photos/a.jpg": None, "boxes/a.txt": LINE},
    "CVAT, list": ultralytics(config="train: train.txt") | {"train.txt": "data/images/train/a.jpg"},
    "CVAT, default": {
        "data.yaml": YAML + "default: default.txt\npath: .",
        "default.txt": "data/images/default/a.jpg",
        "images/default/a.jpg": None,
        "labels/default/a.txt": LINE,
    },
    "another config name": {"parts.yaml": YAML, "images/a.jpg": None, "labels/a.txt": LINE},
    "in an archive's folder": {f"parts/{name}": text for name, text in ultralytics().items()},
    "confidence": ultralytics(f"{LINE} 0.87"),
    "track": ultralytics(f"{LINE} 12"),
    "confidence and track": ultralytics(f"{LINE} 0.87 1"),
    "turned, with a track": ultralytics(f"1 {CORNERS} 3"),
    "polygon, with both": ultralytics(f"1 {CORNERS} 0.9 3"),
    "pose": ultralytics(f"{LINE} 0.1 0.1 0 0", "kpt_shape: [2, 2]"),
    "pose, visible": ultralytics(f"{LINE} 0.1 0.1 2 0 0 0", "kpt_shape: [2, 3]"),
    "Label Studio, COCO": {
        "result.json": coco("/data/upload/1\\a%20b.jpg"),
        "images/a b.jpg": None,
    },
    "COCO, of larger images": {
        "a.json": coco("a.jpg", (400, 200), bbox=[160, 60, 80, 80]),
        "a.jpg": None,
    },
    "CVAT, COCO turned": {
        "annotations/instances_default.json": coco("a.jpg", attributes={"rotation": 90}),
        "images/default/a.jpg": None,
    },
    "labelImg, VOC": {"a.xml": voc("old name.jpg", (0, 0)), "a.jpg": None},
}
TWO_SPLITS = {
    "CVAT, YOLO 1.1": {
        "obj.names": NAMES,
        "obj.data": "classes = 2\ntrain = data/train.txt\nvalid = data/test.txt\nbackup = backup/",
        "train.txt": "data/obj_train_data/a.jpg",
        "test.txt": "data/obj_Other_data/a.jpg",
        **{
            f"obj_{s}_data/a.{e}": t
            for s in ("train", "Other")
            for e, t in (("jpg", None), ("txt", LINE))
        },
    },
    "Roboflow, no test": {
        "data.yaml": YAML + "train: ../train/images\nval: ../valid/images\ntest: ../test/images",
        **{f"{s}/images/a.jpg": None for s in ("train", "valid")},
        **{f"{s}/labels/a.txt": LINE for s in ("train", "valid")},
    },
    "Roboflow, COCO": {
        **{f"{s}/_annotations.coco.json": coco("a.jpg") for s in ("train", "valid")},
        **{f"{s}/a.jpg": None for s in ("train", "valid")},
    },
    "CVAT, COCO": {
        **{f"annotations/instances_{s}.json": coco("a.jpg") for s in ("Train", "Validation")},
        **{f"images/{s}/a.jpg": None for s in ("Train", "Validation")},
    },
    "CVAT, VOC": {
        **{f"Annotations/{stem}.xml": voc(f"{stem}.jpg") for stem in "ab"},
        **{f"JPEGImages/{stem}.jpg": None for stem in "ab"},
        "SegmentationClass/a.png": None,
        "ImageSets/Main/Train.txt": "a\n",
        "ImageSets/Main/Validation.txt": "b\n",
    },
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("tool", ONE_SPLIT | TWO_SPLITS)
def test_an_export_gives_the_boxes_that_were_drawn(tool, encoding):
    splits = ["train"] if tool in ONE_SPLIT else ["train", "val"]
    folder = export((ONE_SPLIT | TWO_SPLITS)[tool], encoding)
    assert boxes(folder) == dict.fromkeys(splits, DRAWN)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"obj_train_data/a.jpg": None, "obj_train_data/a.txt": LINE}, "no class names"),
        ({"obj.names": NAMES, "obj_train_data/a.txt": LINE}, "export it with the images"),
        ({"a.json": coco("b.jpg"), "a.jpg": None}, "export it with the images"),
        ({"a.json": coco("a.jpg", (100, 200)), "a.jpg": None}, "labelled at 100x200"),
        ({"a.json": coco("a.jpg", category_id=9), "a.jpg": None}, "annotation 1 lacks"),
        ({"a.xml": voc("a.jpg")[:-5], "a.jpg": None}, r"a\.xml: not usable"),
        (ultralytics(f"{LINE} .1 .1 2 .2 .2 2 .3 .3 2"), "kpt_shape"),
        ({"annotations.xml": "<annotations/>", "images/a.jpg": None}, "no form that we read"),
        ({"train/_annotations.csv": "", "train/a.jpg": None}, "no form that we read"),
        (ONE_SPLIT["labelImg, beside"] | {"b.jpg": None, "b.xml": voc("b.jpg")}, "mixes"),
        (ONE_SPLIT["labelImg, beside"] | {"old/classes.txt": "a\nb"}, "same ids other names"),
    ],
)
def test_a_doubtful_export_is_refused_with_its_cause(files, said):
    with pytest.raises(UQError, match=said):
        load_dataset(export(files))


def test_a_missing_image_is_named_and_is_no_empty_table(warnings_logged):
    listing = {"train.txt": "images/train/a.jpg\nimages/train/gone.jpg", "labels/train/b.txt": LINE}
    dataset = load_dataset(export(ultralytics(config="train: train.txt") | listing))
    assert len(dataset.splits["train"]) == 1
    assert "gone.jpg" in warnings_logged[0] and "b.txt" in warnings_logged[1]


def test_a_command_says_what_it_took_a_dataset_for(cli):
    done = cli("calibrate", export(ultralytics()), "--out", "bundle")
    assert "read as YOLO, with 2 classes (nut, écrou): train has 1 images with 1 boxes" in done.err


def test_class_folders_name_all_that_they_leave_out(warnings_logged):
    names = ("train/nut/a.jpg", "train/loose.jpg", "test/b.jpg", "extra/nut/c.jpg")
    folder = export(dict.fromkeys(names) | {"train/nut/raw.dng": "", "classes.txt": "nut"})
    assert load_dataset(folder).classes == ("nut",)
    for name in ("raw.dng", "loose.jpg", "export/test", "export/extra"):
        assert name in " ".join(warnings_logged)


def test_links_are_followed_once():
    folder = export({"nut/a.jpg": None, "screw/b.jpg": None, "../elsewhere/c.jpg": None})
    for link, target in {"nut/more": "elsewhere", "nut/up": "export", "self": "export"}.items():
        (folder / link).symlink_to(Path(target).absolute())
    Path("elsewhere/again").symlink_to(Path("elsewhere").absolute())
    samples = load_dataset(folder).splits["train"]
    found = [(Path(sample.name).name, sample.annotations[0].label) for sample in samples]
    assert found == [("a.jpg", "nut"), ("c.jpg", "nut"), ("b.jpg", "screw")]


def test_a_phones_photos_are_read():
    red = np.full((64, 96, 3), (200, 30, 30), np.uint8)
    Path("phone").mkdir()
    PIL.Image.fromarray(red).save("phone/a.AVIF")
    Path("phone/b.HEIC").write_bytes((SUPPORT / "red.heic").read_bytes())
    images = [frame.decode() for frame in open_frames(Path("phone"))]
    assert len(images) == 2 and np.allclose(images, red, atol=6)


@pytest.mark.parametrize(
    "files",
    [
        {"train/a.json": coco("a.jpg"), "val/a.json": coco("a.jpg", bbox=[0, 0, 9, 9])},
        {"train/a.xml": voc("a.jpg"), "day2/a.xml": voc("a.jpg", (400, 200))},
        {"classes.txt": NAMES, "boxes/train/a.txt": LINE, "val/a.jpg": None},
    ],
)
def test_an_image_never_gets_the_labels_of_its_namesake(files):
    found = boxes(export({"train/a.jpg": None, **files}))
    assert found["train"] == DRAWN and not found.get("val")


def test_a_triangle_on_the_lower_edge_is_no_tracked_box():
    found = boxes(export(ultralytics("0 0.4 0.8 0.6 0.8 0.5 1")))
    assert found["train"] == [("nut", pytest.approx((0.4, 0.8, 0.2, 0.2)))]


def test_notes_do_not_turn_class_folders_into_scenes():
    notes = {"meta.yaml": YAML, "classes.txt": NAMES, "log.txt": "1 2 3 4 5"}
    assert not load_dataset(export({"nut/a.jpg": None, **notes})).has_scenes


def test_capture_does_not_hide_another_tools_dataset(cli):
    folder = export(ONE_SPLIT["Label Studio, YOLO"])
    assert "another layout" in cli("capture", folder / "images", "--out", folder).err
