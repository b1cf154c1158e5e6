"""Reading and writing bundles. A bundle is read whole, so it cannot change under a node."""

import hashlib
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pydantic_core
import safetensors.numpy
import yaml

from uq_perception.arrays import Array
from uq_perception.bundle.manifest import FORMAT_VERSION, Manifest, Precision
from uq_perception.errors import UQError
from uq_perception.files import atomic_folder, shipped
from uq_perception.text import read_yaml, validated

MANIFEST = "manifest.yaml"
WEIGHTS = "weights.safetensors"
REFERENCE = "reference.safetensors"
MEMORY = "memory.safetensors"
IMAGE_RECORD = "images.safetensors"
SHIPPED_BUNDLES = ("stations", "sim")


def graph_file(graph: str, precision: Precision = "fp32") -> str:
    """FP16 has no file: it is derived from the FP32 graph when an engine is built."""
    return f"{graph}.int8.onnx" if precision == "int8" else f"{graph}.onnx"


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
        described = {k: v for k, v in self.manifest.as_stored().items() if k != "files"}
        content = pydantic_core.to_json(described).decode() + repr(self.checksums)
        return f"{self.manifest.method}-{hashlib.sha256(content.encode()).hexdigest()[:12]}"

    @property
    def has_int8(self) -> bool:
        return graph_file("classifier", "int8") in self.files

    def arrays(self, name: str) -> dict[str, Array]:
        return safetensors.numpy.load(self.files[name])

    def changed(self, files: Mapping[str, bytes] | None = None, **fields: object) -> "Bundle":
        return Bundle(self.manifest.model_copy(update=fields), {**self.files, **(files or {})})

    def save(self, folder: Path) -> None:
        """Replace `folder` in one step. Files of the user's own in it, such as a card, stay."""
        check_replaceable(folder)
        manifest = self.manifest.model_copy(update={"files": self.checksums})
        ours = [
            MANIFEST,
            WEIGHTS,
            REFERENCE,
            MEMORY,
            IMAGE_RECORD,
            "classifier*.onnx",
            "finder*.onnx",
        ]
        with atomic_folder(folder) as scratch:
            if folder.exists():
                shutil.copytree(
                    folder, scratch, dirs_exist_ok=True, ignore=shutil.ignore_patterns(*ours)
                )
            for name, content in self.files.items():
                (scratch / name).write_bytes(content)
            text = yaml.safe_dump(
                manifest.as_stored(),
                sort_keys=False,
                allow_unicode=True,
                default_flow_style=None,
            )
            (scratch / MANIFEST).write_text(text, "utf-8")


def check_replaceable(folder: Path) -> None:
    occupied = folder.exists() and (not folder.is_dir() or any(folder.iterdir()))
    if occupied and not (folder / MANIFEST).is_file():
        raise UQError(f"{folder} exists and is not a bundle; choose a new or empty folder")


def load_bundle(name_or_path: str | Path | None = None) -> Bundle:
    """A folder, or a shipped bundle by its name. The default is the one trained on real images."""
    name = str(name_or_path or SHIPPED_BUNDLES[0])
    folder = Path(name).expanduser()
    if name in SHIPPED_BUNDLES and not (name_or_path and (folder / MANIFEST).is_file()):
        folder = shipped(f"models/{name}")
    if not (folder / MANIFEST).is_file():
        raise UQError(
            f"{folder} is not a bundle: it has no {MANIFEST}; give a folder that `train` wrote, "
            f"or one of {', '.join(SHIPPED_BUNDLES)}"
        )
    manifest = _read_manifest(folder / MANIFEST)
    needed = {graph_file("classifier"), REFERENCE, MEMORY, *manifest.files}
    needed |= {graph_file("finder")} if manifest.finder else set()
    for file in sorted(needed):
        if Path(file).name != file or not (folder / file).is_file():
            raise UQError(f"{folder / file} is missing; copy the whole bundle again")
    bundle = Bundle(manifest, {file: (folder / file).read_bytes() for file in needed})
    for file, checksum in bundle.checksums.items():
        if checksum != manifest.files.get(file):
            raise UQError(f"{folder / file} was altered or cut short; copy the bundle again")
    return bundle


def _read_manifest(path: Path) -> Manifest:
    data = read_yaml(path)
    version = data.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise UQError(
            f"{path} has format_version {version}, and this release reads up to "
            f"{FORMAT_VERSION}; upgrade uq_perception"
        )
    return validated(Manifest, data, path)
