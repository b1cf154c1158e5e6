"""From `general`'s three networks to the files of its graphs, and their reference outputs."""

from typing import NamedTuple

import numpy as np
import onnx
from torch import nn

from tools.general import eight_bits, features, finder, outliner
from uq_perception.arrays import Array
from uq_perception.geometry.box import Box
from uq_perception.model.croppers.outline import Outline
from uq_perception.model.manifest import Manifest, OutlinerSpec
from uq_perception.model.store import REFERENCE, SHARED_WEIGHTS, Bundle, graph_file
from uq_perception.training import export


class Graphs(NamedTuple):
    """The files of one network."""

    name: str
    files: dict[str, bytes]


def of_classifier(network: features.GeneralFeatures, usual_crops: Array) -> Graphs:
    """Its FP32 and INT8 graphs share one file of weights."""
    passes = np.arange(features.PASSES, dtype=np.int32)
    batches = np.array_split(usual_crops, -(-len(usual_crops) // 8))
    eight_bits.with_byte_products(
        network,
        lambda: [export.run_module(network, {"crops": x, "passes": passes[:2]}) for x in batches],
    )
    inputs = {"crops": _reference_crops(), "passes": passes}
    files = export.graph_files({"classifier": network}, {"classifier": inputs}, {})
    plain = onnx.load_from_string(files[graph_file("classifier")])
    with eight_bits.rounding_inputs(network):
        rounded = export.with_compact_weights(export.to_onnx(network, inputs, ["features"], False))
    shared = onnx.ModelProto()
    in_both = {t.name for t in rounded.graph.initializer} & {
        t.name for t in plain.graph.initializer
    }
    shared.graph.initializer.extend(t for t in plain.graph.initializer if t.name in in_both)
    for model, precision in ((plain, "fp32"), (rounded, "int8")):
        own = [tensor for tensor in model.graph.initializer if tensor.name not in in_both]
        model.graph.ClearField("initializer")
        model.graph.initializer.extend(own)
        files[graph_file("classifier", precision)] = model.SerializeToString()  # type: ignore[arg-type]
    return Graphs("classifier", files | {SHARED_WEIGHTS: shared.SerializeToString()})


def of_first_finder(network: nn.Module) -> bytes:
    """Its graph, which is then trained further."""
    assert isinstance(network, finder.RegionFinder)
    network.take_raw_pixels()
    inputs = {"images": export.synthetic_images(1, finder.SPEC.width, finder.SPEC.height)}
    return export.to_onnx(network, inputs, ["masks", "codes"], True).SerializeToString()


def of_outliner(network: nn.Module) -> Graphs:
    eight_bits.with_byte_convolutions(network)
    inputs = {"windows": export.synthetic_images(2, outliner.SIDE, outliner.SIDE)}
    return Graphs("outliner", export.graph_files({"outliner": network}, {"outliner": inputs}, {}))


def with_graphs(base: Bundle, *news: Graphs) -> Bundle:
    """With no classes, and with `base`'s graphs where there are no new ones."""
    files = {name: x for name, x in base.files.items() if name.endswith((".onnx", ".weights"))}
    reference = base.arrays(REFERENCE)
    for name, own in news:
        reference = {key: x for key, x in reference.items() if not key.startswith(f"{name}.")}
        reference |= Bundle(base.manifest, own).arrays(REFERENCE)
        files |= own
    manifest = Manifest(
        head="examples",
        method="mcd-tta",
        classes=("none yet",),
        passes=features.PASSES,
        passes_per_view=features.PASSES_PER_VIEW,
        outputs=("features",),
        crop=features.CROP,
        finder=finder.SPEC,
        outliner=OutlinerSpec(size=outliner.SIDE),
        tolerances=export.TOLERANCES,
        training={},
    )
    return Bundle(manifest, files | {REFERENCE: export.packed(reference)})


def _reference_crops() -> Array:
    """Every load runs the reference inputs, so they are few."""
    masks = np.zeros((2, 64, 64), np.uint8)
    masks[0, 24:40, 4:60] = masks[1, 10:54, 14:50] = 1
    images = export.synthetic_images(2, 192, 192)
    shapes = [Outline(Box.of(images[0]), mask) for mask in masks]
    return np.stack(
        [shape.cut(image, features.CROP) for shape, image in zip(shapes, images, strict=True)]
    )
