"""LabelMe's JSON, CVAT's XML, polygons in any form, and labels that we do not read."""

import base64
import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from uq_perception.errors import UQError
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.images import png_of, write_image

PICTURE = np.zeros((100, 200, 3), np.uint8)
HEXAGON = [[20, 30], [30, 10], [50, 10], [60, 30], [50, 50], [30, 50]]
BOXES = {"nut": (20, 10, 40, 40), "bar": (100, 60, 80, 20), "ring": (130, 10, 40, 40)}


def labelme(folder, stem="a", shapes=None, **changes):
    write_image(Path(folder, f"{stem}.jpg"), PICTURE)
    shapes = shapes or [
        {"label": "nut", "points": HEXAGON, "shape_type": "polygon"},
        {"label": "bar", "points": [[180, 80], [100, 60]], "shape_type": "rectangle"},
        {"label": "ring", "points": [[150, 30], [150, 50]], "shape_type": "circle"},
    ]
    content = {"shapes": shapes, "imagePath": f"..\\old\\{stem}.jpg", "imageData": None}
    content |= {"imageWidth": 200, "imageHeight": 100} | changes
    Path(folder, f"{stem}.json").write_text(json.dumps(content))


def cvat(folder, body):
    size = "<original_size><width>200</width><height>100</height></original_size>"
    text = (
        f"<annotations><version>1.1</version><meta><task>{size}</task></meta>{body}</annotations>"
    )
    Path(folder, "annotations.xml").write_text(f'<?xml version="1.0" encoding="utf-8"?>\n{text}')


def cvat_images(folder):
    write_image(Path(folder, "images/Train/a.jpg"), PICTURE)
    points = ";".join(f"{x}.00,{y}.00" for x, y in HEXAGON)
    cvat(
        folder,
        '<image id="0" name="a.jpg" subset="Train" width="200" height="100"><tag label="day"/>'
        f'<polygon label="nut" points="{points}"/>'
        '<box label="bar" xtl="130" ytl="30" xbr="150" ybr="110" rotation="90.0"/>'
        '<ellipse label="ring" cx="150" cy="30" rx="20" ry="20"/></image>',
    )


def boxes_of(sample):
    return {a.label: tuple(round(x) for x in a.box(PICTURE)) for a in sample.annotations}


@pytest.mark.parametrize("write", [labelme, cvat_images, lambda folder: labelme(f"{folder}/train")])
def test_each_form_gives_the_same_boxes_and_outlines(write):
    write("data")
    write_image(Path("data/Visualization/a.jpg"), PICTURE)
    dataset = load_dataset(Path("data"))
    (sample,) = dataset.splits["train"]
    assert dataset.has_scenes and boxes_of(sample) == BOXES and "Visual" not in sample.name
    nut, bar, ring = (one.outline(PICTURE) for one in sample.annotations)
    assert nut == pytest.approx(np.array(HEXAGON)) and bar is None
    assert np.hypot(*(ring - [150, 30]).T) == pytest.approx(20)


def test_grouped_pieces_are_one_object_and_lines_are_named(warnings_logged):
    pieces = [[[10, 10], [20, 10], [20, 20]], [[40, 10], [50, 10], [50, 30]]]
    shapes = [{"label": "key", "points": points, "group_id": 0} for points in pieces]
    labelme("data", shapes=[*shapes, {"label": "tip", "points": [[5, 5]], "shape_type": "point"}])
    assert boxes_of(load_dataset(Path("data")).splits["train"][0]) == {"key": (10, 10, 40, 20)}
    assert "points and lines" in warnings_logged[0]


def test_a_cvat_video_gives_its_frames():
    for number in range(2):
        write_image(Path(f"data/images/frame_{number:06d}.PNG"), PICTURE)
    box = '<box frame="{}" outside="{}" xtl="100" ytl="60" xbr="180" ybr="80"/>'
    cvat("data", f'<track id="0" label="bar">{box.format(0, 0)}{box.format(1, 1)}</track>')
    assert list(map(boxes_of, load_dataset(Path("data")).splits["train"])) == [
        {"bar": BOXES["bar"]}
    ]


@pytest.mark.parametrize(
    ("corners", "box"),
    [([[100, 60], [180, 80]], BOXES["bar"]), ([[60, 120], [80, 190]], (10, 60, 70, 20))],
    ids=["drawn upright", "drawn as stored"],
)
def test_a_sideways_photo_with_its_stored_size(corners, box):
    shapes = [{"label": "bar", "points": corners, "shape_type": "rectangle"}]
    labelme("data", shapes=shapes, imageWidth=100, imageHeight=200)
    exif = PIL.Image.Exif()
    exif[PIL.ExifTags.Base.Orientation] = 6
    PIL.Image.new("RGB", (100, 200)).save("data/a.jpg", exif=exif)
    assert boxes_of(load_dataset(Path("data")).splits["train"][0]) == {"bar": box}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("day1/a.jpg.json", '{"objects": [{"points": {"exterior": []}}]}'),
        ("day1/via.json", '{"a.jpg": {"regions": []}}'),
        ("boxes.csv", "filename,class,xmin,ymin,xmax,ymax"),
    ],
)
def test_labels_in_another_form_are_refused_by_name(name, text):
    write_image(Path("data/day1/a.jpg"), PICTURE)
    Path("data", name).write_text(text)
    with pytest.raises(UQError, match=f"no form that we read .{name}"):
        load_dataset(Path("data"))


@pytest.mark.parametrize("folder", ["train", "images"])
def test_a_split_without_labels_is_no_class(folder):
    write_image(Path("data", folder, "a.jpg"), PICTURE)
    with pytest.raises(UQError, match="no labels that we read"):
        load_dataset(Path("data"))


def test_a_split_may_list_images_and_a_polygon_is_an_outline():
    write_image(Path("data/images/a.jpg"), PICTURE)
    Path("data/labels").mkdir()
    Path("data/labels/a.txt").write_text(
        "0 " + " ".join(map(str, np.ravel(np.divide(HEXAGON, (200, 100)))))
    )
    Path("data/data.yaml").write_text("train: [images/a.jpg]\nnames: [nut]")
    (nut,) = load_dataset(Path("data")).splits["train"][0].annotations
    assert nut.outline(PICTURE) == pytest.approx(np.array(HEXAGON))


@pytest.mark.parametrize("name", ["_Unknown", "unknown", "Never grasp", "NEVER_GRASP"])
def test_names_that_mean_refuse(name):
    for folder in ("nut", name):
        write_image(Path("folders", folder, "a.png"), PICTURE)
    labelme("scenes", shapes=[{"label": label, "points": HEXAGON} for label in ("nut", name)])
    folders, scenes = (load_dataset(Path(kind)) for kind in ("folders", "scenes"))
    assert folders.classes == scenes.classes == ("nut",) and len(folders.decoys) == 1
    assert scenes.splits["train"][0].annotations[1].label == "_unknown"


def test_a_class_folder_whose_name_is_not_utf_8_is_refused():
    write_image(Path("data/M\udcfctter/a.png"), PICTURE)
    with pytest.raises(UQError, match="not valid UTF-8"):
        load_dataset(Path("data"))


@pytest.mark.parametrize("form", ["labelme", "cvat"])
def test_a_missing_images_labels_go_to_no_other_of_its_name(form, warnings_logged):
    if form == "labelme":
        labelme("data/day1")
        labelme("data/day2", shapes=[{"label": "bolt", "points": HEXAGON}])
        Path("data/day2/a.jpg").unlink()
    else:
        write_image(Path("data/images/day1/a.jpg"), PICTURE)
        entry = '<image name="day{}/a.jpg"><polygon label="{}" points="1,1;9,1;9,9"/></image>'
        cvat("data", entry.format(2, "bolt") + entry.format(1, "nut"))
    (sample,) = load_dataset(Path("data")).splits["train"]
    assert "bolt" not in boxes_of(sample) and "day2" in " ".join(warnings_logged)


def test_a_labelme_file_is_not_named_for_a_split():
    labelme("data/train", stem="test_1")
    assert len(load_dataset(Path("data")).splits["train"]) == 1


def test_images_beside_masks_are_no_classes():
    for folder in ("images", "masks"):
        write_image(Path("data", folder, "a.png"), PICTURE)
    with pytest.raises(UQError, match="no labels that we read"):
        load_dataset(Path("data"))


def test_a_cvat_frame_that_nobody_labelled_is_no_empty_table_unless_it_is_tagged():
    cvat_images("data")
    more = '<image name="b.jpg"/><image name="c.jpg"><tag label="_table"/></image></annotations>'
    labels = Path("data/annotations.xml")
    labels.write_text(labels.read_text().replace("</annotations>", more))
    for stem in "bc":
        write_image(Path(f"data/images/Train/{stem}.jpg"), PICTURE)
    samples = load_dataset(Path("data")).splits["train"]
    assert {Path(one.name).stem: len(one.annotations) for one in samples} == {"a": 3, "c": 0}


def test_cvat_tracks_of_one_group_are_one_object():
    write_image(Path("data/images/frame_000000.PNG"), PICTURE)
    box = '<box frame="0" xtl="{}" ytl="60" xbr="{}" ybr="80"/>'
    track = f'<track label="bar" group_id="1">{box}</track>'
    cvat("data", track.format(100, 130) + track.format(150, 180))
    (sample,) = load_dataset(Path("data")).splits["train"]
    assert len(sample.annotations) == 1 and boxes_of(sample) == {"bar": BOXES["bar"]}


def test_a_labelme_file_may_hold_its_image_and_shapes_to_ignore():
    shapes = [{"label": name, "points": HEXAGON} for name in ("nut", "__ignore__")]
    labelme("data", shapes=shapes, imageData=base64.b64encode(png_of(PICTURE + 7)).decode())
    Path("data/a.jpg").unlink()
    dataset = load_dataset(Path("data"))
    (sample,) = dataset.splits["train"]
    assert dataset.classes == ("nut",) and boxes_of(sample) == {"nut": BOXES["nut"]}
    assert np.array_equal(sample.read(), PICTURE + 7)
