"""Reads a parameter file as people save it, and writes it as ROS wants it."""

import itertools
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from uq_perception.errors import UQError
from uq_perception.io.text import SchemaT, read_yaml, validated

_KEY = "ros__parameters"
_NODE_NAMES = ("uq_perception", "grasp_behaviour", "simulator")


def with_clean_files(arguments: Sequence[str], folder: Path) -> list[str]:
    """ROS arguments, with each parameter file replaced by a rewritten one in `folder`."""
    cleaned = list(arguments)
    for index, flag in enumerate(arguments[:-1]):
        if flag == "--params-file":
            later = itertools.pairwise(arguments[index:])
            given = {value.partition(":=")[0] for key, value in later if key in ("-p", "--param")}
            cleaned[index + 1] = str(folder / f"{index}.yaml")
            rewrite(Path(arguments[index + 1]), Path(cleaned[index + 1]), given)
    return cleaned


def rewrite(source: Path, target: Path, overridden: Collection[str] = ()) -> None:
    """ROS's own parser stops at a tab or at [0, 0.5], and passes over a misspelt section.

    In a file with a `/**` section, it also lets a node's own section win over a later `-p`.
    """
    content = read_yaml(source)
    _check_sections(content, source)
    cleaned = _with_uniform_lists(_without(content, overridden))
    target.write_text(yaml.safe_dump(cleaned, allow_unicode=True), "utf-8")


def _without(section: dict[Any, Any], names: Collection[str]) -> dict[Any, Any]:
    return {
        key: {name: value for name, value in (inner or {}).items() if name not in names}
        if key == _KEY
        else _without(inner, names)
        for key, inner in section.items()
    }


def _check_sections(section: object, source: Path) -> None:
    if not isinstance(section, dict) or not section:
        raise UQError(f"{source}: parameters go under `NODE_NAME:` and then `{_KEY}:`")
    for key, value in section.items():
        if key != _KEY and "param" in str(key).lower():
            raise UQError(f"{source}: unknown key '{key}'; did you mean '{_KEY}'?")
        nearest = get_close_matches(str(key).strip("/"), _NODE_NAMES, n=1, cutoff=0.85)
        if nearest and nearest[0] not in str(key):
            raise UQError(f"{source}: unknown node '{key}'; did you mean '{nearest[0]}'?")
        if key == _KEY and not isinstance(value, dict | None):
            raise UQError(f"{source}: `{_KEY}:` must hold `name: value` lines")
        if key != _KEY:
            _check_sections(value, source)


def _with_uniform_lists(value: object) -> object:
    if isinstance(value, dict):
        return {key: _with_uniform_lists(item) for key, item in value.items()}
    if isinstance(value, list) and any(isinstance(item, float) for item in value):
        return [float(item) if isinstance(item, int) else item for item in value]
    return [""] if value == [] else value


def node_settings(source: Path, node: str, schema: type[SchemaT]) -> SchemaT:
    """What the file sets for that node, for a command that stands in for it."""
    content = read_yaml(source)
    _check_sections(content, source)
    values: dict[str, Any] = {}

    def gather(section: dict[Any, Any], path: str) -> None:
        for key, inner in section.items():
            if key != _KEY:
                gather(inner, str(key))
            elif path.endswith(node):
                values.update(inner or {})
            elif path.endswith("*"):
                values.update(
                    {k: v for k, v in (inner or {}).items() if k in schema.model_fields} | values
                )

    gather(content, "")
    values.pop("use_sim_time", None)
    return validated(schema, values, source)
