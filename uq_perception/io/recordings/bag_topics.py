"""Tells which of a bag's topics are one camera's colour, depth and camera info."""

import itertools
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from uq_perception.errors import UQError, suggest
from uq_perception.geometry.agreement import ALIGN_DEPTH
from uq_perception.io.depth_codecs import is_16_bit_grey_png
from uq_perception.io.ros_images import depth_encoding, is_depth

_TRANSPORTS = ("", "/compressedDepth", "/compressed", "/zstd")  # the best first
_NOT_DEPTH = re.compile(r"(?<![a-z])(ir|infra\w*|confidence|thermal)(?![a-z])", re.IGNORECASE)
_ALIGNED = re.compile("align|regist|to_(rgb|color)")


class CameraTopics(NamedTuple):
    colour: str
    depth: str | None
    info: str | None
    has_depth: bool  # be it usable or not
    unusable: list[str]  # each with its cause


def choose_topics(firsts: Mapping[str, Any], wanted: str | None, bag: object) -> CameraTopics:
    """`firsts` holds the first message of each image and camera info topic."""
    infos = [name for name, first in firsts.items() if hasattr(first, "distortion_model")]
    images = sorted(firsts.keys() - set(infos), key=lambda n: (_transport(n), n))
    depths = [name for name in images if _holds_depth(name, firsts[name])]
    colour = _colour(firsts, images, depths, wanted, bag)
    rivals = [name for name in images if name not in depths and "depth" not in name]
    depths = [  # one that lies nearer to another camera's images is that camera's
        name
        for name in depths
        if name != colour and all(_nearness(name, r) <= _nearness(name, colour) for r in rivals)
    ]
    ours = _frame(firsts[colour])

    def best(names: list[str]) -> str | None:
        """One that names no frame may be ours, and then its name decides."""
        return max(
            (name for name in names if not ours or _frame(firsts[name]) in (ours, "")),
            key=lambda name: (
                _frame(firsts[name]) == ours,
                name in depths and bool(_ALIGNED.search(name)),
                _nearness(name, colour),
            ),
            default=None,
        )

    depth = best(depths)
    # Without frames to compare, the info beside another camera's images is that camera's.
    others = {_folder(name) for name in images} - {_folder(colour)}
    others -= {_folder(depth)} if depth and _ALIGNED.search(depth) else set()
    info = best([n for n in infos if (ours and _frame(firsts[n])) or _folder(n) not in others])
    unusable = [
        f"{name}, whose frame '{_frame(firsts[name])}' is not that of {colour} ('{ours}'); {cure}"
        for found, names, cure in (
            (depth, depths, ALIGN_DEPTH),
            (info, infos, "record the colour camera's camera_info"),
        )
        for name in ([] if found else names)
    ]
    if depth and not infos:
        unusable.append(f"{depth}, since there is no camera_info; record the colour camera's")
    return CameraTopics(colour, depth, info, bool(depths), unusable)


def _colour(
    firsts: Mapping[str, Any], images: list[str], depths: list[str], wanted: str | None, bag: object
) -> str:
    if wanted:
        for transport in _TRANSPORTS:
            for name in images:
                if name.strip("/") == wanted.strip("/") + transport:
                    return name
        raise UQError(f"{bag} has no images on {wanted}; {suggest(wanted, images)}")
    cameras: dict[str, str] = {}
    for name in images:
        if not is_depth(firsts[name]) and _base(name) not in map(_base, depths):
            cameras.setdefault(_base(name), name)
    if len(images) == 1 and not is_depth(firsts[images[0]]):  # mono16, whatever its name
        return images[0]
    if not cameras:
        raise UQError(f"{bag} has only depth topics ({', '.join(images)}), and no colour")
    if len(cameras) > 1:
        names = ", ".join(cameras.values())
        raise UQError(f"{bag} has several image topics; give --topic: {names}")
    return cameras.popitem()[1]


def _holds_depth(name: str, first: Any) -> bool:
    """mono16 is also a grey camera's encoding, and 16UC1 an infrared one's."""
    says_depth = "depth" in _base(name).lower()
    # These formats do not say what they hold.
    is_bare = getattr(first, "format", "") == "zstd" or is_16_bit_grey_png(first.data)
    is_numbers = is_depth(first) or (says_depth and (bool(depth_encoding(first)) or is_bare))
    return is_numbers and not _NOT_DEPTH.search("/".join(_base(name).split("/")[-2:]))


def _nearness(first: str, second: str) -> int:
    """How many namespaces two topics share."""
    pairs = zip(first.split("/"), second.split("/"), strict=False)
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _frame(message: Any) -> str:
    return str(message.header.frame_id).lstrip("/")


def _transport(name: str) -> int:
    return max(rank for rank, ending in enumerate(_TRANSPORTS) if name.endswith(ending))


def _base(name: str) -> str:
    return name.removesuffix(_TRANSPORTS[_transport(name)])


def _folder(name: str) -> str:
    return _base(name).rpartition("/")[0]
