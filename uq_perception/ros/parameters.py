"""Declares a schema's fields as ROS parameters, and refuses bad values at start and at run time."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, Generic, get_args, get_origin

from pydantic.fields import FieldInfo
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from uq_perception.errors import UQError
from uq_perception.io.text import SchemaT, all_limits, validated


class Parameters(Generic[SchemaT]):
    """`values` is always valid as a whole. `locked` says why a parameter cannot change just now.

    `appliers` act on a parameter whenever it is set, and refuse the value by raising UQError.
    """

    def __init__(
        self,
        node: Node,
        schema: type[SchemaT],
        locked: Callable[[str], str | None],
        appliers: Mapping[str, Callable[[Any], None]] | None = None,
    ) -> None:
        self._schema, self._locked, self._name = schema, locked, node.get_name()
        self._appliers = appliers or {}
        given = {
            name: p for name, p in node._parameter_overrides.items() if not node.has_parameter(name)
        }
        for name in given.keys() - schema.model_fields.keys():
            # A file for all nodes (/**) may hold another's parameters, so only near misses stop us.
            if nearest := get_close_matches(name, schema.model_fields, n=1, cutoff=0.75):
                raise UQError(f"{self._name}: no parameter '{name}'; did you mean '{nearest[0]}'?")
            node.get_logger().warning(f"ignoring the unknown parameter '{name}'")
        self.values = self._with({}, list(given.values()))
        for name, field in schema.model_fields.items():
            value = getattr(self.values, name)
            value = list(value) if isinstance(value, tuple) else value
            node.declare_parameter(name, value, _descriptor(field), ignore_override=True)
        node.add_on_set_parameters_callback(self._on_set)

    def _with(self, base: dict[str, Any], changes: Sequence[Parameter]) -> SchemaT:
        for change in changes:
            if field := self._schema.model_fields.get(change.name):
                base[change.name] = _plain(change.value, field)
        return validated(self._schema, base, f"{self._name}: parameter")

    def _on_set(self, changes: Sequence[Parameter]) -> SetParametersResult:
        for change in changes:
            if change.type_ == Parameter.Type.NOT_SET and change.name in self._schema.model_fields:
                reason = f'{change.name} cannot be undeclared; an empty list is written [""]'
                return SetParametersResult(successful=False, reason=reason)
        try:
            values = self._with(self.values.model_dump(), changes)
        except UQError as error:
            return SetParametersResult(successful=False, reason=str(error))
        for name in self._schema.model_fields:
            if getattr(values, name) != getattr(self.values, name) and (why := self._locked(name)):
                return SetParametersResult(successful=False, reason=f"{name} cannot change {why}")
        try:
            for name in self._appliers.keys() & {change.name for change in changes}:
                self._appliers[name](getattr(values, name))
        except UQError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self.values = values
        return SetParametersResult(successful=True)


def _plain(value: Any, field: FieldInfo) -> Any:
    if get_origin(field.annotation) is not tuple:
        return value
    # ROS cannot type an empty list, so it arrives as None, or is written as [""].
    items = [value] if isinstance(value, str | int | float) else value or ()
    return tuple(item for item in items if item != "")


def _descriptor(field: FieldInfo) -> ParameterDescriptor:
    # Dynamic typing lets `1` stand for `1.0`; the schema checks the type.
    descriptor = ParameterDescriptor(description=field.description or "", dynamic_typing=True)
    choices = [choice for choice in get_args(field.annotation) if isinstance(choice, str)]
    if choices:
        descriptor.additional_constraints = f"one of {', '.join(choices)}"
    if limits := all_limits(field):
        low, high = limits
        if field.annotation is int:
            descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
        else:
            span = FloatingPointRange(from_value=float(low), to_value=float(high))
            descriptor.floating_point_range = [span]
    return descriptor
