"""Lets a callback wait for slow work, such as an engine's build, while its node goes on."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

from rclpy.node import Node

_PERIOD = 0.005  # seconds


def while_listening(node: Node, work: Callable[[], None]) -> None:
    """The executor is held by the caller, so this serves the node's subscriptions and timers."""
    with ThreadPoolExecutor(1) as other_thread:
        result = other_thread.submit(work)
        while wait([result], _PERIOD).not_done:
            for subscription in list(node.subscriptions):
                with subscription.handle:
                    taken = subscription.handle.take_message(subscription.msg_type, False)
                if taken:
                    subscription.callback(taken[0])
            for timer in list(node.timers):
                if timer.is_ready():
                    with timer.handle:
                        timer.handle.call_timer()
                    timer.callback()
        result.result()
