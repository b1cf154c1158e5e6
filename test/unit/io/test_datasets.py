import gzip
import pickle
import shutil
import struct

import numpy as np
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from samples import write_class_folders

from uq_perception.errors import UQError
from uq_perception.fitting.image_record import ImageRecord
from uq_perception.fitting.selection import clean_parts
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import readable
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.datasets.splits import partition
from uq_perception.io.datasets.yolo_labels import read_labels, write_labels
from uq_perception.io.images import write_image

LABELS = "0 0.5 0.5 0.2 0.4\n1 0.25 0.25 0.1 0.1\n"
CONFIG = "train: images/train\nval: images/val\nnames: [nut, 'no']\n"


def yolo(root, config=CONFIG, labels=LABELS, encoding="utf-8", layout="{kind}/{split}", val="val"):
    for split in ("train", val):
        images, texts = (root / layout.format(kind=k, split=split) for k in ("images", "labels"))
        write_image(images / "a.png", np.zeros((8, 8, 3), np.uint8))
        texts.mkdir(parents=True)
        (texts / "a.txt").write_bytes(labels.encode(encoding))
    (root / "data.yaml").write_bytes(config.encode(encoding))
    dataset = load_dataset(root)
    return dataset.classes, {name: s[0].annotations for name, s in dataset.splits.items()}


@pytest.mark.parametrize(
    "variant",
    [
        {"labels": LABELS.replace("\n", "\r\n"), "config": CONFIG.replace("\n", "\r\n")},
        {"encoding": "utf-8-sig"},
        {"encoding": "utf-16"},
        {"labels": "\n" + LABELS.replace("\n", "\n\n").rstrip()},
        {"labels": LABELS.replace(" ", "\t").replace(".", ",")},
        {"config": "train: images\\train\nval: images\\val\nnames:\n\t0: nut\n\t1: no\n"},
        {
            "config": "train: ../train/images\nval: ../valid/images\nnc: 2\nnames: [nut, no]",
            "layout": "{split}/{kind}",
            "val": "valid",
        },
    ],
)
def test_yolo_as_people_save_it(tmp_path, variant):
    assert yolo(tmp_path / "odd", **variant) == yolo(tmp_path / "clean")


@pytest.mark.parametrize(
    ("variant", "said"),
    [
        ({"labels": LABELS + "2 .5 .5 .1 .1"}, r"a\.txt, line 3: class id 2"),
        ({"labels": "0 320 240 50 50"}, r"a\.txt, line 1: coordinates must be fractions"),
        ({"config": CONFIG.replace("names", "nmaes")}, "did you mean 'names'"),
        ({"config": CONFIG + "val: x"}, "given twice"),
        ({"config": "names: [a]\ntrain: " + "x" * 300}, "check the path of `train`"),
        ({"config": "names:\n    0: a\n\t1: b"}, "indent with spaces only"),
    ],
)
def test_yolo_mistakes_are_named(tmp_path, variant, said):
    with pytest.raises(UQError, match=said):
        yolo(tmp_path, **variant)


def test_an_empty_label_file_is_an_empty_table_and_decoys_are_no_class(tmp_path):
    classes, splits = yolo(tmp_path, CONFIG.replace("]", ", _unknown]"), labels="")
    assert (classes, splits["train"]) == (("nut", "no"), ())


@given(st.lists(st.tuples(st.integers(0, 2), *[st.integers(1, 50)] * 4), unique=True))
def test_written_labels_read_back(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "labels.txt"
    write_labels(path, [(row[0], Box(*row[1:])) for row in rows], 100, 100)
    read = [
        ("abc".index(a.label), *a.fractions.scaled(100).rounded()) for a in read_labels(path, "abc")
    ]
    assert read == rows


@given(st.text("0123456789.,;-e \n\r\tnaif#", max_size=30))
def test_any_label_text_gives_boxes_inside_the_image_or_names_a_line(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "labels.txt"
    path.write_text(f"0 .5 .5 .1 {text}")
    try:
        boxes = [annotation.fractions for annotation in read_labels(path, "abc")]
    except UQError as error:
        assert "line" in str(error)
    else:
        assert boxes and all(
            box.area > 0 and box.x >= 0 and box.bottom <= 1 + 1e-9 for box in boxes
        )


def test_class_folders_map_by_name_and_pass_over_junk(tmp_path, warnings_logged):
    write_class_folders(tmp_path / "train", 2, 0)
    write_class_folders(tmp_path / "val", 1, 1, {"10": (0, 0, 0)})
    for junk in (
        ".DS_Store",
        "1/._x.jpg",
        "1/Thumbs.db",
        "__MACOSX/a.png",
        "1/.ipynb_checkpoints/a.png",
        "1/cut.png",
    ):
        (tmp_path / "train" / junk).parent.mkdir(exist_ok=True)
        (tmp_path / "train" / junk).write_bytes(b"x")
    dataset = load_dataset(tmp_path)
    assert dataset.classes == ("1", "2", "10")
    assert dataset.splits["val"][0].annotations[0].label == "10"
    assert len(list(readable(dataset.splits["train"]))) == 6
    assert ["cut.png" in message for message in warnings_logged] == [True]


def test_leaks_and_small_classes_are_warned_of(tmp_path, warnings_logged):
    write_class_folders(tmp_path / "train", 4, 0)
    shutil.copytree(tmp_path / "train/1", tmp_path / "val/1")
    dataset = load_dataset(tmp_path)
    assert not clean_parts(dataset, ImageRecord()).val
    assert "both train and val" in warnings_logged[0]
    assert "calibrate on for 1, 2, 10" in warnings_logged[1]


def test_the_parts_are_disjoint_and_leave_test_alone(shapes):
    dataset = load_dataset(shapes)
    parts = partition(dataset)
    names = [sample.name for sample in parts.fit + parts.held_out + parts.val]
    assert sorted(names) == sorted(sample.name for sample in dataset.splits["train"])


@pytest.mark.parametrize("name", ["mnist", "fashion-mnist", "svhn", "cifar10", "cifar100"])
def test_standard_datasets_in_their_official_formats(tmp_path, monkeypatch, name):
    pytest.importorskip("torchvision")
    from uq_perception.io.datasets.standard_datasets import load_standard

    images = np.random.default_rng(0).integers(256, size=(2, 32, 32, 3), dtype=np.uint8)
    for module in ("cifar", "svhn"):  # our two images cannot have the official checksum
        monkeypatch.setattr(f"torchvision.datasets.{module}.check_integrity", lambda *_: True)
    if "mnist" in name:
        images = images[..., :1].repeat(3, axis=3)
        content = struct.pack(">4I", 0x803, 2, 32, 32) + images[..., 0].tobytes()
        (tmp_path / "t10k-images-idx3-ubyte.gz").write_bytes(gzip.compress(content))
        (tmp_path / "t10k-labels-idx1-ubyte").write_bytes(struct.pack(">2I2B", 0x801, 2, 0, 1))
    elif name == "svhn":
        content = {"X": images.transpose(1, 2, 3, 0), "y": np.array([[10], [1]])}
        scipy.io.savemat(tmp_path / "test_32x32.mat", content)
    else:
        folder, test, meta, prefix = {
            "cifar10": ("cifar-10-batches-py", "test_batch", "batches.meta", ""),
            "cifar100": ("cifar-100-python", "test", "meta", "fine_"),
        }[name]
        (tmp_path / folder).mkdir()
        batch = {"data": images.transpose(0, 3, 1, 2).reshape(2, -1), f"{prefix}labels": [0, 1]}
        (tmp_path / folder / test).write_bytes(pickle.dumps(batch))
        (tmp_path / folder / meta).write_bytes(pickle.dumps({f"{prefix}label_names": ["a", "b"]}))
    dataset = load_standard(name, tmp_path)
    samples = dataset.splits["test"]
    assert (np.stack([sample.read() for sample in samples]) == images).all()
    assert tuple(sample.annotations[0].label for sample in samples) == dataset.classes[:2]
