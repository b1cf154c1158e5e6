"""Gives the web page a node to watch: the robot's, or one of its own in the simulator."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager

from uq_perception.ros.runtime import running, spin_until
from uq_perception.ros.tools.node_link import NodeLink
from uq_perception.ros.tools.processes import NodeProcess, isolate

logger = logging.getLogger(__name__)

_DISCOVERY = 2.0  # seconds
_SHORTEST_LIFE = 10.0  # seconds; a node that ends by itself so soon would do so again


@contextmanager
def watching(
    node_name: str, simulated: Mapping[str, object] | None
) -> Iterator[tuple[NodeLink, Callable[[], None]]]:
    """The link, and a function to call over and over. `simulated` has our own node's parameters."""
    with ExitStack() as stack:
        children = [] if simulated is None else _simulation(simulated, stack)
        executor = stack.enter_context(running())
        link = NodeLink(node_name)
        executor.add_node(link)
        spin_until(executor, lambda: link.is_up or children, _DISCOVERY)

        def spin() -> None:
            executor.spin_once(timeout_sec=0.1)
            for child in children:
                child.keep_alive()

        yield link, spin


class _Child:
    def __init__(self, start: Callable[[], NodeProcess]) -> None:
        self._start, self._node, self._started_at = start, start(), time.monotonic()

    def keep_alive(self) -> None:
        if (status := self._node.process.poll()) is None:
            return
        if status > 0 and time.monotonic() - self._started_at < _SHORTEST_LIFE:
            self._node.check()
        logger.warning("the %s node has ended, and is started again", self._node.name)
        self._node, self._started_at = self._start(), time.monotonic()

    def close(self) -> None:
        self._node.close()


def _simulation(parameters: Mapping[str, object], stack: ExitStack) -> list[_Child]:
    """It has no behaviour node, so nothing moves the arm."""
    from uq_perception.ros.tools.episode_runner import start_perception  # which needs MuJoCo

    isolate()
    starts = (lambda: start_perception(dict(parameters))), (lambda: NodeProcess("sim", {}))
    return [stack.enter_context(closing(_Child(start))) for start in starts]
