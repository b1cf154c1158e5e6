"""Brings a folder of lessons up to the present layout. Only this knows the older ones.

Both earlier layouts hid their choices, so a plain copy lost them. The first noted its base as text.
"""

import json
from contextlib import suppress
from pathlib import Path

from uq_perception.fitting.lessons.journal import HISTORY
from uq_perception.io.files import atomic_file
from uq_perception.io.text import read_text

_FIRST_BASE = f"{HISTORY}/base.txt"


def stored_text(folder: Path, name: str) -> str | None:
    """Of `choices.json` or `base.json`. A folder that cannot be written is read as it is."""
    for path in (folder / name, folder / f".{name}"):
        if path.exists():
            return read_text(path)
    if name == "base.json" and (folder / _FIRST_BASE).exists():
        base = read_text(folder / _FIRST_BASE).strip()
        return json.dumps({"name": base, "is_chosen": base != "general"})
    return None


def migrate(folder: Path, names: tuple[str, ...]) -> None:
    """Undo goes on working, since the history is told the new names first."""
    with suppress(OSError):
        for record in (folder / HISTORY).glob("*/*[eg].json"):  # done, doing and undoing
            old = new = record.read_bytes()
            for name in names:
                new = new.replace(f'".{name}"'.encode(), f'"{name}"'.encode())
            if new != old:
                with atomic_file(record) as scratch:
                    scratch.write_bytes(new)
        for name in names:
            if (text := stored_text(folder, name)) is not None and not (folder / name).exists():
                with atomic_file(folder / name) as scratch:
                    scratch.write_text(text, "utf-8")
            (folder / f".{name}").unlink(missing_ok=True)
        (folder / _FIRST_BASE).unlink(missing_ok=True)
