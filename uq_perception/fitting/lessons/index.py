"""What must not go missing from a folder of lessons: its bans, its choices and its finder.

The folder's own index lists them, so any copy can be checked. A node also notes the bans that it
was given outside the folder, since an empty folder in its place would have no index either.
"""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from uq_perception.io.files import atomic_file, state_file
from uq_perception.io.text import Schema, read_yaml, validated

INDEX = "index.json"


class Index(Schema):
    needed: dict[str, str] = {}  # noqa: RUF012  (SHA-256 by file; empty where it may be edited)
    lifted: tuple[str, ...] = ()  # of those that the page or a command has taken away

    @classmethod
    def of(cls, folder: Path) -> "Index | None":
        path = folder / INDEX
        return validated(cls, read_yaml(path), path) if path.exists() else None

    def save(self, folder: Path) -> None:
        with atomic_file(folder / INDEX) as scratch:
            scratch.write_text(self.model_dump_json(indent=1), "utf-8")

    def with_files(self, present: Mapping[str, str]) -> "Index":
        """A file that it lists already keeps its digest, or damage would pass for a new file."""
        needed = {**present, **self.needed}
        return Index(needed=needed, lifted=tuple(sorted({*self.lifted} - {*needed.values()})))

    def without(self, gone: Mapping[str, str]) -> "Index":
        """Files that were taken away on purpose."""
        digests = set(gone.values()) - {""}
        needed = {k: v for k, v in self.needed.items() if k not in gone and v not in digests}
        return Index(needed=needed, lifted=tuple(sorted({*self.lifted, *digests})))

    def lacking(self, present: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
        """A ban may have been renamed, but must be whole."""
        wanted = {k: v for k, v in given.items() if v not in self.lifted} | self.needed
        whole = set(present.values())
        return {k: v for k, v in wanted.items() if not (v in whole if v else k in present)}


class Given(Schema):
    """What a node on this machine has had from a folder."""

    folder: str
    bans: dict[str, str] = {}  # noqa: RUF012  (SHA-256 by file)
    had_index: bool = False

    @classmethod
    def of(cls, folder: Path) -> "Given":
        path = _file(folder)
        return validated(cls, read_yaml(path), path) if path.exists() else cls(folder=str(folder))

    @classmethod
    def all(cls) -> Iterator["Given"]:
        for path in sorted(state_file("given").parent.glob("given.*.json")):
            yield validated(cls, read_yaml(path), path)

    def save(self) -> None:
        with atomic_file(_file(Path(self.folder))) as scratch:
            scratch.write_text(self.model_dump_json(), "utf-8")


def _file(folder: Path) -> Path:
    return state_file(f"given.{hashlib.sha256(bytes(folder)).hexdigest()[:16]}.json")
