"""Gives the web page a node to watch: the robot's, or one of its own in the simulator."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from uq_perception.ros.runtime import running
from uq_perception.ros.tools.node_link import NodeLink
from uq_perception.ros.tools.processes import NodeProcess, isolate
from uq_perception.ui.learner import Learner


@contextmanager
def watching(
    node_name: str, learner: Learner, simulated: bool
) -> Iterator[tuple[NodeLink, Callable[[], None]]]:
    """The link, and a function to call over and over."""
    with ExitStack() as stack:
        children = _simulation(learner, stack) if simulated else []
        executor = stack.enter_context(running())
        link = NodeLink(node_name, learner)
        executor.add_node(link)

        def spin() -> None:
            executor.spin_once(timeout_sec=0.1)
            for child in children:
                child.check()

        yield link, spin


def _simulation(learner: Learner, stack: ExitStack) -> list[NodeProcess]:
    """It has no behaviour node, so nothing moves the arm."""
    from uq_perception.ros.tools.episode_runner import start_perception  # which needs MuJoCo

    isolate()
    parameters = {"model": learner.base_name, "crop_folder": str(learner.lessons.folder)}
    perception = start_perception(learner.settings.model_dump() | parameters)
    stack.enter_context(closing(perception))
    return [perception, stack.enter_context(closing(NodeProcess("sim", {})))]
