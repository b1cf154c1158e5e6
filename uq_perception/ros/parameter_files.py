"""Reads a parameter file as people save it, and writes it as ROS wants it."""

from difflib import get_close_matches
from pathlib import Path

import yaml

from uq_perception.errors import UQError
from uq_perception.text import read_yaml

_KEY = "ros__parameters"
_NODE_NAMES = ("uq_perception", "grasp_behaviour", "simulator")


def rewrite(source: Path, target: Path) -> None:
    """ROS's own parser stops at a tab or at [0, 0.5], and passes over a misspelt section."""
    content = read_yaml(source)
    _check_sections(content, source)
    target.write_text(yaml.safe_dump(_with_uniform_lists(content), allow_unicode=True), "utf-8")


def _check_sections(section: object, source: Path) -> None:
    if not isinstance(section, dict) or not section:
        raise UQError(f"{source}: parameters go under `NODE_NAME:` and then `{_KEY}:`")
    for key, value in section.items():
        if key != _KEY and "param" in str(key).lower():
            raise UQError(f"{source}: unknown key '{key}'; did you mean '{_KEY}'?")
        nearest = get_close_matches(str(key).strip("/"), _NODE_NAMES, n=1, cutoff=0.85)
        if nearest and nearest[0] not in str(key):
            raise UQError(f"{source}: unknown node '{key}'; did you mean '{nearest[0]}'?")
        if key != _KEY:
            _check_sections(value, source)


def _with_uniform_lists(value: object) -> object:
    if isinstance(value, dict):
        return {key: _with_uniform_lists(item) for key, item in value.items()}
    if isinstance(value, list) and any(isinstance(item, float) for item in value):
        return [float(item) if isinstance(item, int) else item for item in value]
    return [""] if value == [] else value
