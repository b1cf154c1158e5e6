"""Reading and writing bundles. A bundle is read whole, so it cannot change under a node."""

import hashlib
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import get_args

import safetensors.numpy
import yaml

from uq_perception.arrays import Array
from uq_perception.errors import UQError
from uq_perception.io.files import atomic_file, shipped
from uq_perception.io.images import is_junk
from uq_perception.io.outputs import check_writable
from uq_perception.io.text import read_text, read_yaml
from uq_perception.model.manifest import (
    LEAST_REGION,
    Calibration,
    FinderSpec,
    Manifest,
    Precision,
    model_id_of,
)
from uq_perception.model.migrate import migrated_examples, migrated_manifest

GRAPHS = ("classifier", "finder", "outliner")
MANIFEST = "manifest.yaml"
WEIGHTS = "weights.safetensors"
REFERENCE = "reference.safetensors"
MEMORY = "memory.safetensors"
IMAGE_RECORD = "images.safetensors"
_INCOMING = ".uq_perception.incoming"
SHIPPED_BUNDLES = ("general", "stations", "sim")  # the first is the default


def graph_file(graph: str, precision: Precision = "fp32") -> str:
    """FP16 has no file: it is derived from the FP32 graph when an engine is built."""
    return f"{graph}.int8.onnx" if precision == "int8" else f"{graph}.onnx"


SHARED_WEIGHTS = "classifier.weights"  # of both of its graphs, where a bundle has this file
_FILE_NAMES = {WEIGHTS, SHARED_WEIGHTS, REFERENCE, MEMORY, IMAGE_RECORD} | {
    graph_file(graph, precision) for graph in GRAPHS for precision in get_args(Precision)
}


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    files: Mapping[str, bytes] = field(repr=False)

    @cached_property
    def checksums(self) -> dict[str, str]:
        return {name: hashlib.sha256(self.files[name]).hexdigest() for name in sorted(self.files)}

    @cached_property
    def model_id(self) -> str:
        """Changes with the weights and with the thresholds."""
        manifest = self.manifest
        if manifest.earlier_id and not manifest.is_edited:
            return manifest.earlier_id
        return model_id_of(manifest.described(), self.checksums)

    @property
    def has_int8(self) -> bool:
        return graph_file("classifier", "int8") in self.files

    def graph_parts(self, name: str, precision: Precision) -> tuple[bytes, ...]:
        """Joined, they are an ONNX file: Protocol Buffers merge what follows."""
        shared = self.files.get(SHARED_WEIGHTS, b"") if name == "classifier" else b""
        return self.files[graph_file(name, precision)], shared

    def arrays(self, name: str) -> dict[str, Array]:
        return safetensors.numpy.load(self.files[name])

    def changed(self, files: Mapping[str, bytes] | None = None, **fields: object) -> "Bundle":
        return Bundle(
            self.manifest.model_copy(update={**fields, "earlier_id": None}),
            {**self.files, **(files or {})},
        )

    def calibrated(self, calibration: Calibration) -> "Bundle":
        return Bundle(self.changed(calibration=calibration).manifest.sealed(), self.files)

    def save(self, folder: Path) -> None:
        """Replace the files that the old manifest lists, and no others.

        The new ones are first written whole to a folder inside, where `load_bundle` also looks.
        So a full disk or a kill leaves one whole bundle, the old or the new.
        """
        folder = folder.resolve()
        check_replaceable(folder)
        _move_in(folder)
        manifest = self.manifest.model_copy(update={"files": self.checksums, "network_of": None})
        try:
            for name, content in self.files.items():
                with atomic_file(folder / _INCOMING / name) as scratch:
                    scratch.write_bytes(content)
            with atomic_file(folder / _INCOMING / MANIFEST) as scratch:
                scratch.write_text(as_yaml(manifest), "utf-8")
            if not _listed_files(folder / _INCOMING):
                raise UQError(f"{folder} was not written: a name in it is no valid text")
        finally:
            _move_in(folder)


def with_finder(bundle: Bundle, files: Mapping[str, bytes]) -> Bundle:
    """`files` are a tuned finder's graphs and reference outputs. With none, it keeps its own."""
    if not files:
        return bundle
    own = {name: x for name, x in bundle.files.items() if not name.startswith("finder.")}
    reference = {k: v for k, v in bundle.arrays(REFERENCE).items() if not k.startswith("finder.")}
    reference |= safetensors.numpy.load(files[REFERENCE])
    graphs = {k: v for k, v in files.items() if bundle.has_int8 or k == graph_file("finder")}
    height, width = reference["finder.images"].shape[1:3]
    spec = FinderSpec(
        width=width, height=height, min_score=LEAST_REGION, maps="regions", is_tuned=True
    )
    news = own | graphs | {REFERENCE: safetensors.numpy.save(reference)}
    return Bundle(bundle.changed(finder=spec).manifest, news)


def as_yaml(manifest: Manifest) -> str:
    stored = manifest.model_dump(mode="json")
    return yaml.safe_dump(stored, sort_keys=False, allow_unicode=True, default_flow_style=None)


def _move_in(folder: Path) -> None:
    """Finish a save that got as far as its manifest, or discard one that did not."""
    incoming = folder / _INCOMING
    if new := _listed_files(incoming):
        for name in _listed_files(folder) - new:
            (folder / name).unlink(missing_ok=True)
        for name in (*new, MANIFEST):
            if (incoming / name).exists():
                (incoming / name).replace(folder / name)
    shutil.rmtree(incoming, ignore_errors=True)


def _listed_files(folder: Path) -> set[str]:
    """Empty unless the folder has a bundle's manifest; other programs use that name too."""
    try:
        manifest = yaml.load(read_text(folder / MANIFEST).expandtabs(2), yaml.CSafeLoader)
    except (UQError, yaml.YAMLError, ValueError):
        return set()
    files = manifest.get("files") if isinstance(manifest, dict) else None
    if not isinstance(files, dict) or "format_version" not in manifest:
        return set()
    return files.keys() & _FILE_NAMES if graph_file("classifier") in files else set()


def is_bundle(folder: Path) -> bool:
    return bool(_listed_files(folder) | _listed_files(folder / _INCOMING))


def check_replaceable(folder: Path) -> None:
    folder = folder.resolve()  # or `new/..` would seem not to exist
    check_writable(folder)
    ours = _listed_files(folder) | _listed_files(folder / _INCOMING)
    present = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if not ours and any(not is_junk(name) and name != "lost+found" for name in present):
        raise UQError(f"{folder} exists and is not a bundle; choose a new or empty folder")
    if in_the_way := sorted((present & _FILE_NAMES) - ours):
        raise UQError(f"{folder / in_the_way[0]} is not part of the bundle there; rename it")


def load_bundle(name_or_path: str | Path | None = None) -> Bundle:
    """A folder, or a shipped bundle by its name."""
    name = str(name_or_path or SHIPPED_BUNDLES[0])
    folder = Path(name).expanduser()
    if name in SHIPPED_BUNDLES and not (name_or_path and (folder / MANIFEST).is_file()):
        folder = shipped(f"models/{name}")
    moving = list((folder / _INCOMING).glob("*"))
    elsewhere = {path.name: path for path in moving if folder / _INCOMING / MANIFEST in moving}

    def path_of(file: str) -> Path:
        return elsewhere.get(file, folder / file)

    if not path_of(MANIFEST).is_file():
        raise UQError(
            f"{folder} is not a bundle: it has no {MANIFEST}; give a folder that `teach` or "
            f"`train` wrote, or one of {', '.join(SHIPPED_BUNDLES)}"
        )
    manifest = migrated_manifest(read_yaml(path_of(MANIFEST)), path_of(MANIFEST))
    needed = {graph_file("classifier"), REFERENCE, MEMORY, *manifest.files}
    needed |= {graph_file(graph) for graph in ("finder", "outliner") if getattr(manifest, graph)}
    if manifest.network_of:
        lender = shipped(f"models/{manifest.network_of}")
        borrowed = {file for file in needed if not path_of(file).exists()}
        elsewhere |= {file: lender / file for file in borrowed}
        # Its examples rest on that very classifier, but a later finder will do.
        newer = {file for file in borrowed if not file.startswith("classifier")}
        theirs = yaml.load(read_text(lender / MANIFEST), yaml.CSafeLoader)["files"]
        manifest = manifest.model_copy(
            update={"files": manifest.files | {x: theirs[x] for x in newer}}
        )
    for file in sorted(needed):
        if Path(file).name != file or not path_of(file).is_file():
            raise UQError(f"{folder / file} is missing; copy the whole bundle again")
    bundle = Bundle(manifest, {file: path_of(file).read_bytes() for file in needed})
    for file, checksum in bundle.checksums.items():
        if checksum != manifest.files.get(file):
            raise UQError(f"{folder / file} was altered or cut short; copy the bundle again")
    _check_fits_graphs(bundle, folder)
    if manifest.is_teachable and not manifest.likeness:
        manifest, memory = migrated_examples(manifest, bundle.arrays(MEMORY))
        return Bundle(manifest, {**bundle.files, MEMORY: safetensors.numpy.save(memory)})
    return bundle


def _check_fits_graphs(bundle: Bundle, folder: Path) -> None:
    """The reference arrays have the shapes that the graphs were exported with."""
    manifest, reference = bundle.manifest, bundle.arrays(REFERENCE)
    passes = len(reference["classifier.passes"])
    if manifest.is_teachable:
        classes = int(bundle.arrays(MEMORY)["class_count"][0])
    else:
        classes = reference["classifier.probabilities"].shape[2]
    sizes = [
        ("crop.size", manifest.crop.size, reference["classifier.crops"].shape[2]),
        ("the number of classes", len(manifest.classes), classes),
        ("passes", manifest.passes, min(passes, manifest.passes)),
    ]
    if manifest.finder:
        height, width = reference["finder.images"].shape[1:3]
        sizes += [("finder.height", manifest.finder.height, height)]
        sizes += [("finder.width", manifest.finder.width, width)]
    if manifest.outliner:
        sizes += [("outliner.size", manifest.outliner.size, reference["outliner.windows"].shape[1])]
    for name, stated, real in sizes:
        if stated != real:
            raise UQError(
                f"{folder / MANIFEST}: {name} is {stated}, but the graph was made for {real}; "
                "restore the manifest, or train again"
            )
