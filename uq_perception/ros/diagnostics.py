"""Publishes one node's status on /diagnostics, each second."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.timer import Timer

_PERIOD = 1.0  # seconds


class Health(NamedTuple):
    errors: list[str]
    warnings: list[str]
    facts: Mapping[str, object]


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> Timer:
    """A stopped bag stops the node's own clock, and must not stop this."""
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def publish_diagnostics(node: Node, subject: str, check: Callable[[], Health]) -> None:
    publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)

    def report() -> None:
        errors, warnings, facts = check()
        level = DiagnosticStatus.WARN if warnings else DiagnosticStatus.OK
        status = DiagnosticStatus(
            name=f"{node.get_name()}: {subject}",
            hardware_id=node.get_fully_qualified_name(),
            level=DiagnosticStatus.ERROR if errors else level,
            message="; ".join(errors + warnings) or "ok",
            values=[KeyValue(key=key, value=str(value)) for key, value in facts.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = node.get_clock().now().to_msg()
        publisher.publish(message)

    steady_timer(node, _PERIOD, report)
