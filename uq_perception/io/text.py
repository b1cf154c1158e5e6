"""The one way in for text files that people edit: encodings, YAML and schemas."""

import re
from pathlib import Path
from typing import Any, TypeVar, get_args

import ftfy
import ruamel.yaml
import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.fields import FieldInfo

from uq_perception.errors import UQError, suggest

MAX_TEXT_BYTES = 16 << 20
_TWICE = r"\1 is given twice; keep one"

# Pasted text brings these along, and nobody can see them.
_INVISIBLE = str.maketrans({"\u00a0": " ", "\u200b": None, "\ufeff": None, "\x1a": None})


class Schema(BaseModel):
    """A frozen record that refuses unknown keys, naming the nearest right one."""

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, protected_namespaces=()
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: object) -> object:
        for key, value in data.items() if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'; {suggest(str(key), cls.model_fields)}")
            _refuse_truth_for_number(key, value, cls.model_fields[key])
        return data


def _refuse_truth_for_number(key: str, value: object, field: FieldInfo) -> None:
    """pydantic would take `true` for 1."""
    items = value if isinstance(value, list | tuple) else [value]
    wants_number = {field.annotation, *get_args(field.annotation)} & {int, float}
    if wants_number and any(isinstance(item, bool) for item in items):
        span = " from {:g} to {:g}".format(*all_limits(field)) if all_limits(field) else ""
        raise ValueError(f"{key}: must be a number{span}, not true or false")


SchemaT = TypeVar("SchemaT", bound=Schema)


def validated(schema: type[SchemaT], data: object, source: object) -> SchemaT:
    """`data` as a `schema`, or one line that says what is wrong in `source`."""
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(str(part) for part in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        field = schema.model_fields.get(where)
        if field and problem["type"].startswith(("greater", "less")) and all_limits(field):
            message = "must be from {:g} to {:g}".format(*all_limits(field))
        if isinstance(problem["input"], str | int | float):
            message += f", not {problem['input']!r}"
        raise UQError(f"{source}: {where}{': ' if where else ''}{message}") from None


def all_limits(field: FieldInfo) -> tuple[float, ...]:
    """A number's least and greatest value, or nothing unless it has both."""
    limits = [getattr(m, name) for name in ("ge", "le") for m in field.metadata if hasattr(m, name)]
    return tuple(limits) if len(limits) == 2 else ()


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """Text in UTF-8, UTF-16 or Windows-1252, with any line endings, as clean text."""
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
        if len(raw) > limit:
            raise UQError(f"{path} is over the {limit >> 20} MB limit for a text file")
        text, _ = ftfy.guess_bytes(raw)
    except OSError as error:
        raise UQError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise UQError(f"{path} is not a text file; save it as UTF-8") from None
    return ftfy.fixes.fix_line_breaks(text).translate(_INVISIBLE)


def read_yaml(path: Path, *, as_text: bool = False) -> dict[Any, Any]:
    """A YAML mapping. With `as_text` every scalar stays a string, so a class `no` is not False."""
    text = read_text(path)
    spaced = text.expandtabs(2)  # editors indent with tabs, which YAML forbids
    try:
        # ruamel refuses a repeated key. PyYAML gives the types, since it writes our files.
        data = ruamel.yaml.YAML(typ="base", pure=True).load(spaced)
        data = data if as_text else yaml.safe_load(spaced)
    except (ruamel.yaml.error.MarkedYAMLError, yaml.MarkedYAMLError) as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = re.sub(
            r"found duplicate key (.+?) with.*", _TWICE, error.problem or "", flags=re.S
        )
        hint = "; indent with spaces only" if "\t" in text else ""
        raise UQError(f"{path}, line {line}: not valid YAML: {problem}{hint}") from None
    except (ruamel.yaml.YAMLError, yaml.YAMLError):
        raise UQError(f"{path} is not a text file; save it as UTF-8") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise UQError(f"{path}: not valid YAML: {error}") from None
    if not isinstance(data, dict | None):
        raise UQError(f"{path} must hold `key: value` lines")
    return data or {}
