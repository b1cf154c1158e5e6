"""Datasets in CVAT's own XML, for images or for a video's frames."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from uq_perception.errors import UQError
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.dataset import TABLE, Dataset
from uq_perception.io.datasets.exports import FileIndex, split_in, split_of, text_or_nothing
from uq_perception.io.datasets.scenes import LabelledImage, Shape, ellipse, scene_dataset
from uq_perception.io.text import read_text

_MAX_BYTES = 512 << 20


def is_cvat(file: Path) -> bool:
    text = text_or_nothing(file, _MAX_BYTES) if file.suffix.lower() == ".xml" else ""
    return "<annotations>" in text and "<version>" in text


def read_cvat(root: Path, files: Sequence[Path], images: Sequence[Path]) -> Dataset:
    index, labelled, missing = FileIndex(root, images), [], []
    for file in files:
        try:
            content = ElementTree.fromstring(read_text(file, _MAX_BYTES).strip())
            entries = *content.findall("image"), *_frames_of_tracks(content)
            names = {entry.attrib["name"] for entry in entries}
            for entry in entries:
                name, subset = entry.attrib["name"], entry.get("subset", "")
                image = index.find(f"{subset}/{name}", file)
                if not image or _best_named(image, names) not in (name, None):
                    missing.append(name)
                    continue
                size = float(entry.get("width", 0)), float(entry.get("height", 0))
                shapes = [_shape(one) for one in entry if one.tag != "tag"]
                if not shapes and all(tag.get("label") != TABLE for tag in entry):
                    continue  # CVAT lists every frame, whether or not anyone has looked at it
                split = split_in(subset, file.stem) or split_of(image, root)
                labelled.append(LabelledImage(file, image, size, shapes, split))
        except KeyError as error:
            raise UQError(f"{file}: {error} is missing; export it again from CVAT") from None
        except (ElementTree.ParseError, ValueError) as error:
            raise UQError(f"{file}: not usable as CVAT's XML: {error}") from None
    return scene_dataset(root, labelled, images, missing)


def _best_named(image: Path, names: set[str]) -> str | None:
    """Where one folder's image is missing, another folder's may have the same file name."""
    endings = ("/".join(image.parts[start:]) for start in range(len(image.parts)))
    return next((ending for ending in endings if ending in names), None)


def _frames_of_tracks(content: Element) -> Iterator[Element]:
    """As the format for images would have them. CVAT writes a track's shape for every frame."""
    frames: dict[int, list[Element]] = defaultdict(list)
    for track in content.findall("track"):
        for shape in track:
            if shape.get("outside") != "1":
                shape.attrib |= {k: v for k, v in track.items() if k in ("label", "group_id")}
                frames[int(shape.attrib["frame"])].append(shape)
    size = {side: content.findtext(f".//original_size/{side}", "0") for side in ("width", "height")}
    for number, shapes in frames.items():
        frame = Element("image", size, name=f"frame_{number:06d}.png")
        frame.extend(shapes)
        yield frame


def _shape(element: Element) -> Shape:
    def numbers(*names: str) -> list[float]:
        return [float(element.attrib[name]) for name in names]

    label, group = element.attrib["label"], element.get("group_id")
    turn = math.radians(float(element.get("rotation", 0)))
    if element.tag == "box":
        corners = np.reshape(numbers("xtl", "ytl", "xbr", "ybr"), (2, 2))
        return Shape(label, Box.enclosing(corners).turned(turn), group=group)
    if element.tag == "mask":
        return Shape(label, Box(*numbers("left", "top", "width", "height")), group=group)
    if element.tag == "ellipse":
        points = ellipse(np.array(numbers("cx", "cy")), *numbers("rx", "ry"), turn=turn)
    elif element.tag == "polygon":
        points = np.array([pair.split(",") for pair in element.attrib["points"].split(";")], float)
    else:
        return Shape(label, None)
    return Shape(label, Box.enclosing(points), points, group)
