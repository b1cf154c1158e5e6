"""Serves `~/detect`: each request is answered from a frame that was taken after it."""

import copy
import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from uq_perception_msgs.msg import ClassifiedObjectArray
from uq_perception_msgs.srv import Detect

from uq_perception.errors import suggest
from uq_perception.io.recordings.pairing import stamp_ns


@dataclass(eq=False)
class _Request:
    after_ns: int
    deadline: float
    answer: Future = field(default_factory=Future)
    result: ClassifiedObjectArray | None = None


class DetectService:
    """The worker's thread calls `wants` and `offer`; the node's calls `settle`."""

    def __init__(
        self,
        node: Node,
        default_timeout: Callable[[], float],
        classes: Callable[[], Sequence[str] | None],
    ) -> None:
        """`classes` gives None while the node is not active."""
        self._node, self._default_timeout, self._classes = node, default_timeout, classes
        self._requests: list[_Request] = []
        self._lock = threading.Lock()
        self._wake = node.create_guard_condition(self.settle)
        # Or a request that waits would keep the camera's callbacks from running.
        group = ReentrantCallbackGroup()
        node.create_service(Detect, "~/detect", self._serve, callback_group=group)

    def wants(self, time_ns: int) -> bool:
        with self._lock:
            return any(self._is_waiting(request, time_ns) for request in self._requests)

    def offer(self, result: ClassifiedObjectArray) -> None:
        with self._lock:
            for request in self._requests:
                if self._is_waiting(request, stamp_ns(result.header)):
                    request.result = result
                    self._wake.trigger()

    def settle(self) -> None:
        """Answer the requests that have a usable frame, or have waited for long enough."""
        with self._lock:
            for request in list(self._requests):
                if (
                    request.result and request.result.frame_ok
                ) or time.monotonic() > request.deadline:
                    self._requests.remove(request)
                    request.answer.set_result(None)
                    self._wake.trigger()  # so that the executor comes back to `_serve` at once

    @staticmethod
    def _is_waiting(request: _Request, time_ns: int) -> bool:
        return time_ns > request.after_ns and not (request.result and request.result.frame_ok)

    async def _serve(self, asked: Detect.Request, response: Detect.Response) -> Detect.Response:
        if (classes := self._classes()) is None:
            response.message = "the node is not active"
            return response
        if not 0 <= asked.timeout < math.inf:
            response.message = f"timeout must be 0 or more seconds, not {asked.timeout}"
            return response
        if misspelt := [label for label in asked.labels if label not in classes]:
            response.message = f"no class '{misspelt[0]}'; {suggest(misspelt[0], classes)}"
            return response
        timeout = asked.timeout or self._default_timeout()
        request = _Request(self._node.get_clock().now().nanoseconds, time.monotonic() + timeout)
        with self._lock:
            self._requests.append(request)
        await request.answer
        if request.result:
            response.result, response.success = copy.copy(request.result), request.result.frame_ok
            response.result.objects = [
                found
                for found in request.result.objects
                if not asked.labels or found.label in asked.labels
            ]
            response.message = request.result.frame_error
        else:
            response.message = (
                f"no frame stamped after the request came in {timeout:g} s; see /diagnostics, and "
                "check that the camera is on this node's clock"
            )
        return response
