"""From scenes, photos, videos and other bundles to the pictures that the store keeps."""

import base64
import io
import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from uq_perception.arrays import Array, Image
from uq_perception.fitting.lessons.choosing import Backgrounds, choose
from uq_perception.fitting.lessons.frames import FrameNote, write_frame
from uq_perception.fitting.reading import PhotoReader, key_of
from uq_perception.geometry.agreement import NO_TABLE, TableReading
from uq_perception.geometry.box import Box, WholePicture
from uq_perception.io.datasets.dataset import REFUSED, TABLE, Sample, readable
from uq_perception.io.datasets.fingerprints import pixel_digest
from uq_perception.io.images import decode_image, png_of
from uq_perception.model.croppers.outline import Outline, Outlined
from uq_perception.model.likeness import cut_outs
from uq_perception.model.likeness.examples import Examples
from uq_perception.perception.detection import simplified_outline
from uq_perception.perception.object_notes import ObjectNote, cut_out, read_note

logger = logging.getLogger(__name__)


class Offer(NamedTuple):
    """A lesson that is not in the store yet."""

    label: str
    picture: bytes  # a PNG with its note
    source: str = ""  # where it came from, for the user
    frame: tuple[Path, ...] = ()  # that frame's files
    is_teammates: bool = False  # then a name of ours comes first


class Shown(NamedTuple):
    """One object in a frame."""

    label: str
    given: Box  # which makes its key
    note: ObjectNote


def in_frame(
    image: Image,
    shown: Sequence[Shown],
    others: Sequence[Box],
    reading: TableReading,
    keep_in: Path | None,
    source: str = "",
    is_labelled: bool = False,
) -> list[Offer]:
    """The frame is written in `keep_in`, with its depth and the `others` that lay in it."""
    photo, files, table = pixel_digest(image), tuple[Path, ...](), reading.table
    if keep_in:
        objects = [one.note.outline or simplified_outline(one.note.box, None) for one in shown]
        objects += [
            simplified_outline(box, box.outline.rim if isinstance(box, Outlined) else None)
            for box in others
        ]
        camera = table.camera if table else None
        note = FrameNote(
            width=image.shape[1], objects=tuple(objects), is_labelled=is_labelled, camera=camera
        )
        files = write_frame(keep_in, photo, image, note, table.depth if table else None)
    return [
        Offer(label, cut_out(image, note.model_copy(update=links)), source, files)
        for label, given, note in shown
        for links in [{"photo": photo, "key": key_of(photo, given)}]
    ]


def of_scenes(
    scenes: Sequence[Sample],
    reader: PhotoReader,
    keep_in: Path | None,
    frame_width_mm: float | None,
) -> Iterator[Offer]:
    """By the label's own outline; or else by the finder's, which is how the robot sees it."""
    finder = reader.manifest.finder
    has_outlines = finder and finder.maps == "regions" and reader.settings.finder != "depth"
    for sample, image in _with_progress(scenes):
        if not (labels := sample.annotations):
            yield Offer(TABLE, png_of(image), sample.name)
            continue
        reading = sample.table_reading(image)
        boxes = [
            one.box(image)
            if (rim := one.outline(image)) is None
            else Outlined.by(Outline.around(rim), image)
            for one in labels
        ]
        boxes = reader.finder.refined(image, boxes, reading) if has_outlines else boxes
        shapes = reader.outlines(image, boxes)
        if not all(shape.is_found for shape in shapes):
            logger.warning("%s: no object stands out, so the whole box is taught", sample.name)
        notes = (
            ObjectNote.in_frame(image, box, shape.rim, reading, frame_width_mm)
            for box, shape in zip(boxes, shapes, strict=True)
        )
        shown = [Shown(x.label, x.box(image), note) for x, note in zip(labels, notes, strict=True)]
        yield from in_frame(image, shown, (), reading, keep_in, sample.name, is_labelled=True)


def of_photos(
    photos: Sequence[Sample],
    reader: PhotoReader,
    keep_in: Path | None,
    frame_width_mm: float | None = None,
    tables: Iterable[Image] = (),
) -> Iterator[Offer]:
    """Each is a cut-out with its note, a tight crop, one object on a table, or the bare table."""
    plain = []
    for sample, image in readable(photos):
        if isinstance(sample.source, Path) and read_note(sample.source):
            yield Offer(_label_of(sample), sample.source.read_bytes(), sample.name)
            continue
        plain.append(sample)
        if _label_of(sample) == TABLE:
            yield Offer(TABLE, png_of(image), sample.name)
    backgrounds = Backgrounds(
        image for some in (tables, (x.read() for x in plain)) for image in some
    )
    for sample, image in _with_progress([one for one in plain if _label_of(one) != TABLE]):
        label, whole = _label_of(sample), Box.of(image)
        box, found, is_frame, doubt = choose(image, backgrounds, reader)
        (shape,) = reader.outlines(image, [box])
        is_crop = isinstance(box, WholePicture)
        box = shape.box.intersection(whole) if is_crop and shape.is_found else box
        reading = NO_TABLE if is_crop else sample.table_reading(image)
        note = ObjectNote.in_frame(image, box, shape.rim, reading, frame_width_mm)
        news: dict[str, object] = {"doubt": doubt}
        if frame_width_mm:  # then the photo is a camera's whole frame
            news |= {"mm_per_pixel": frame_width_mm / whole.width, "camera": image.shape[1::-1]}
        elif not (is_frame or reading.table):
            news["camera"] = None
        if not shape.is_found:
            news["outline"] = simplified_outline(box, None)
        shown = [Shown(label, whole, note.model_copy(update=news))]
        yield from in_frame(image, shown, found, NO_TABLE, keep_in, sample.name)


def of_examples(examples: Examples, source: str) -> Iterator[Offer]:
    """Another bundle's, each from its cut-out."""
    for row, label in enumerate(examples.label.tolist()):
        image, outline = cut_outs.unpacked(examples.cut_out[row])
        rim, sides = outline.points, examples.sides_mm[row].tolist()
        pixels, (width, height) = Outline.around(rim).diagonal, examples.camera[row].tolist()
        zoom = pixels / (examples.frame_widths[row] * width or math.nan)
        note = ObjectNote(
            box=outline.box,
            outline=rim.tolist(),
            mm_per_pixel=_if_finite(examples.millimetres[row] / pixels),
            camera=(width, height) if math.isfinite(zoom) else None,
            zoom=_if_finite(zoom) or 1.0,
            webp=base64.b64encode(examples.cut_out[row]).decode(),
            sides_mm=sides if math.isfinite(sum(sides)) else None,
            photo=int(examples.photo[row]),
            key=int(examples.key[row]),
        )
        yield Offer(label, cut_out(image, note), source, is_teammates=True)


def examples_in(offers: Iterable[Offer], reader: PhotoReader) -> list[Examples]:
    """For a bundle that no folder of lessons stands behind."""
    noted = ((offer, note_of(offer.picture)) for offer in offers if offer.label != TABLE)
    return [
        reader.example(decode_image(offer.picture), note, offer.label)
        for offer, note in noted
        if note and (offer.label == REFUSED or not note.doubt)
    ]


def note_of(picture: bytes) -> ObjectNote | None:
    return read_note(io.BytesIO(picture))


def _label_of(photo: Sample) -> str:
    return photo.annotations[0].label if photo.annotations else REFUSED


def _if_finite(value: Array | float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _with_progress(samples: Sequence[Sample]) -> Iterable[tuple[Sample, Image]]:
    return tqdm(readable(samples), "photos", len(samples), leave=False, disable=None, delay=1)
