"""A picture of every cut-out that was taught, so that a person can see what was learnt."""

import io
from collections import defaultdict
from pathlib import Path

import PIL.Image
import PIL.ImageDraw

from uq_perception.errors import FrameError
from uq_perception.fitting.learning import examples_of, is_built_in
from uq_perception.fitting.lessons.learner import Learnt
from uq_perception.io.datasets.class_folders import SHEET
from uq_perception.io.files import atomic_file
from uq_perception.io.images import read_image

_TILE, _HEADING, _COLUMNS = (112, 80), 18, 12  # pixels, pixels and tiles
_PAPER, _DOUBTFUL = (128, 128, 128), (255, 170, 0)


def write_sheet(folder: Path, learnt: Learnt) -> None:
    """Doubtful photos come first, under their cause."""
    groups: dict[tuple[bool, str], list[PIL.Image.Image]] = defaultdict(list)
    examples = examples_of(learnt.bundle)
    examples = examples[~is_built_in(examples) | [int(x) in learnt.photos for x in examples.key]]
    for label, content in zip(examples.label.tolist(), examples.cut_out, strict=True):
        if content:
            groups[True, label].append(_tile(PIL.Image.open(io.BytesIO(content))))
    for photo, doubt in learnt.doubts.items():
        try:
            picture = PIL.Image.fromarray(read_image(photo.path))
        except FrameError:  # a video
            continue
        groups[False, f"{photo.label}, in doubt: {doubt}"].append(_tile(picture))
    heights = {key: _HEADING - (-len(some) // _COLUMNS) * _TILE[1] for key, some in groups.items()}
    sheet = PIL.Image.new("RGB", (_COLUMNS * _TILE[0], max(1, sum(heights.values()))), _PAPER)
    pen, top = PIL.ImageDraw.Draw(sheet), 0
    for (is_sure, title), tiles in sorted(groups.items(), key=lambda group: group[0]):
        pen.rectangle((0, top, sheet.width, top + _HEADING - 2), "white" if is_sure else _DOUBTFUL)
        pen.text((4, top), title, "black", font_size=_HEADING - 5)
        for number, tile in enumerate(tiles):
            row, column = divmod(number, _COLUMNS)
            sheet.paste(tile, (column * _TILE[0], top + _HEADING + row * _TILE[1]), tile)
        top += heights[is_sure, title]
    with atomic_file(folder / SHEET) as scratch:
        sheet.save(scratch, "PNG", compress_level=1)


def _tile(picture: PIL.Image.Image) -> PIL.Image.Image:
    tile = picture.convert("RGBA")
    tile.thumbnail((_TILE[0] - 4, _TILE[1] - 4))
    return tile
