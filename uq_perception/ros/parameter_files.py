"""Reads a parameter file as people save it, and writes it as ROS wants it."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import ruamel.yaml
import yaml

from uq_perception.errors import UQError, listed
from uq_perception.io.files import atomic_file
from uq_perception.io.text import SchemaT, read_text, read_yaml, validated

_KEY = "ros__parameters"
_NODE_NAMES = ("uq_perception", "grasp_behaviour", "simulator")

Sections = list[tuple[str, dict[str, Any]]]  # patterns of nodes' full names, and their parameters


def with_clean_files(arguments: Sequence[str], nodes: Sequence[str], folder: Path) -> list[str]:
    """ROS arguments, with each parameter file replaced by one in `folder` for just these nodes.

    ROS's own parser stops at a tab or at [0, 0.5], and passes over a section that matches no node.
    In a file with a `/**` section, it also lets a node's own section win over a later `-p`.
    """
    cleaned = list(arguments)
    names = {node: _full_name(node, _values_of(("-r", "--remap"), arguments)) for node in nodes}
    for index, flag in enumerate(arguments[:-1]):
        if flag == "--params-file":
            source, target = Path(arguments[index + 1]), folder / f"{index}.yaml"
            later = _values_of(("-p", "--param"), arguments[index:])
            sections, content = _sections(source), {}
            for node, name in names.items():
                _check_it_is_meant(sections, node, name, source)
                values = _parameters(sections, name)
                content[name] = {_KEY: {k: _typed(v) for k, v in values.items() if k not in later}}
            target.write_text(yaml.safe_dump(content, allow_unicode=True), "utf-8")
            cleaned[index + 1] = str(target)
    return cleaned


def node_settings(source: Path, node: str, schema: type[SchemaT]) -> SchemaT:
    """What the file sets for that node in any namespace, for a command that stands in for it."""
    sections = _sections(source)
    names = {
        re.sub(r"\*+", "any", pattern) for pattern, _ in sections if pattern.endswith(f"/{node}")
    }
    if len({yaml.safe_dump(_parameters(sections, name)) for name in names}) > 1:
        raise UQError(f"{source} has several sections for {node}; give a file with one robot's")
    name = min(names, default=f"/{node}")
    if not any(_matches(pattern, name) for pattern, _ in sections):
        raise UQError(f"{source} has no section for {node}; give the file that this node is given")
    shared = _parameters([section for section in sections if _is_shared(section[0])], name)
    others = (shared.keys() - schema.model_fields.keys()) | {"use_sim_time"}
    values = {key: value for key, value in _parameters(sections, name).items() if key not in others}
    return validated(schema, values, source)


def _values_of(flags: Sequence[str], arguments: Sequence[str]) -> dict[str, str]:
    """As in ROS, the first rule for a name counts."""
    rules = [
        value.partition(":=") for flag, value in itertools.pairwise(arguments) if flag in flags
    ]
    return {name: value for name, _, value in reversed(rules)}


def _full_name(node: str, remaps: dict[str, str]) -> str:
    def remapped(*keys: str) -> Iterator[str]:
        return (
            new for old, new in reversed(remaps.items()) if old.removeprefix(f"{node}:") in keys
        )

    namespace, name = next(remapped("__ns"), ""), next(remapped("__node", "__name"), node)
    return f"{namespace.rstrip('/')}/{name}"


def _sections(source: Path) -> Sections:
    def within(section: object, path: str) -> Iterator[tuple[str, dict[str, Any]]]:
        if not isinstance(section, dict) or not section or (_KEY in section and not path):
            raise UQError(f"{source}: parameters go under `NODE_NAME:` and then `{_KEY}:`")
        for key, value in section.items():
            name = str(key).strip("/")
            if key == _KEY:
                if not isinstance(value, dict | None):
                    raise UQError(f"{source}: `{_KEY}:` must hold `name: value` lines")
                yield path, value or {}
            elif "param" in name.lower():
                raise UQError(f"{source}: unknown key '{key}'; did you mean '{_KEY}'?")
            else:
                nearest = get_close_matches(name.rpartition("/")[2], _NODE_NAMES, n=1, cutoff=0.85)
                if nearest and nearest[0] not in name:
                    raise UQError(f"{source}: unknown node '{key}'; did you mean '{nearest[0]}'?")
                yield from within(value, f"{path}/{name}")

    return list(within(read_yaml(source), ""))


def _check_it_is_meant(sections: Sections, node: str, name: str, source: Path) -> None:
    """A file for the other node alone is fine. One that misses its node is a mistake."""
    named = [pattern for pattern, _ in sections if not _is_shared(pattern)]
    if any(_matches(pattern, name) for pattern in named):
        return
    namespace, _, own = name.rpartition("/")
    is_missed = any(pattern.rpartition("/")[2] in (node, own) for pattern in named)
    neighbours = [name, *(f"{namespace}/{other}" for other in _NODE_NAMES)]
    if is_missed or not any(_matches(p, other) for p, _ in sections for other in neighbours):
        raise UQError(
            f"{source} has no section for the node {name}, but only for "
            f"{listed(pattern for pattern, _ in sections)}; name its section `/**/{own}:`"
        )


def _is_shared(pattern: str) -> bool:
    return pattern.endswith("*")


def _matches(pattern: str, name: str) -> bool:
    expression = re.escape(pattern).replace(r"/\*\*", r"(/\w+)*").replace(r"\*", r"\w+")
    return bool(re.fullmatch(expression, name))


def _parameters(sections: Sections, name: str) -> dict[str, Any]:
    """A section wins over one with more wildcards, and a node's own over a shared one."""
    ordered = sorted(
        sections, key=lambda section: (not _is_shared(section[0]), -section[0].count("*"))
    )
    return {
        k: v for pattern, values in ordered if _matches(pattern, name) for k, v in values.items()
    }


def _typed(value: object) -> object:
    """ROS wants all of a list's items to be of one type, and cannot type an empty one."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list) and any(isinstance(item, float) for item in value):
        return [float(item) if isinstance(item, int) else item for item in value]
    return [""] if value == [] else value


class EditedFile:
    """A parameter file in which one node's values change. All else stays, with the comments."""

    def __init__(self, path: Path, node: str) -> None:
        self._path, self._yaml = path, ruamel.yaml.YAML()
        self._yaml.width, self._yaml.preserve_quotes = 100, True
        is_there = path.exists() and bool(read_yaml(path))
        names = (
            [name for name, _ in _sections(path) if name.endswith(f"/{node}")] if is_there else []
        )
        self._content = self._yaml.load(read_text(path).expandtabs(2)) if is_there else {}
        keys = [key for key in self._content if f"/{key}".endswith(f"/{node}")]
        if len(names) > 1 or len(keys) != len(names):
            raise UQError(f"{path} has several or nested sections for {node}; name another file")
        section = self._content.setdefault(keys[0] if keys else f"/**/{node}", {})
        self.values: dict[str, Any] = section.get(_KEY) or {}
        section[_KEY] = self.values

    def save(self, news: Mapping[str, str | Sequence[float]]) -> None:
        for name, value in news.items():
            if not isinstance(value, str):
                value = ruamel.yaml.CommentedSeq(map(_plain_float, value))
                value.fa.set_flow_style()
            self.values[name] = value
        with atomic_file(self._path) as scratch:
            self._yaml.dump(self._content, scratch)


def _plain_float(value: float) -> float:
    """YAML 1.1 takes 1e-05 for text, so nothing may be small enough to be written so."""
    return round(float(value), 6) if abs(value) >= 1e-4 else 0.0
