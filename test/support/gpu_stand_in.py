"""Stands in for the absent GPU: PyCUDA's driver, and the half of TensorRT that runs engines.

Engines are still compiled by the real TensorRT-RTX; their graphs then run on ONNX Runtime. It
is strict where a GPU is: the context must be current on the calling thread, copies need pinned
memory and room, and nothing happens before the stream is synchronised.
"""

import threading
from collections import Counter
from types import SimpleNamespace

import numpy as np
import onnxruntime
import tensorrt_rtx

from uq_perception.engine.tensorrt_build import Compiler

TYPES = {
    "tensor(float)": tensorrt_rtx.DataType.FLOAT,
    "tensor(int32)": tensorrt_rtx.DataType.INT32,
    "tensor(uint8)": tensorrt_rtx.DataType.UINT8,
}


class Cuda:
    Error = type("Error", (Exception,), {})

    def __init__(self):
        self.memory, self.pinned, self.streams = {}, [], []
        self.allocations, self.room = 0, float("inf")
        self.calls = Counter()
        self._thread = threading.local()

    @property
    def depth(self):
        return getattr(self._thread, "depth", 0)

    def require_context(self):
        assert self.depth > 0, "no current context on this thread"

    def init(self):
        pass

    def Device(self, number):  # noqa: N802
        def shift(by):
            self._thread.depth = self.depth + by

        context = SimpleNamespace(push=lambda: shift(1), pop=lambda: shift(-1))
        return SimpleNamespace(
            retain_primary_context=lambda: context,
            name=lambda: "stand-in",
            compute_capability=lambda: (8, 7),
        )

    def Stream(self):  # noqa: N802
        self.require_context()
        queue = []

        def synchronize():
            self.require_context()
            self.calls["waits"] += 1
            while queue:
                queue.pop(0)()

        self.streams.append(
            SimpleNamespace(handle=len(self.streams), queue=queue, synchronize=synchronize)
        )
        return self.streams[-1]

    def pagelocked_empty(self, shape, dtype):
        self.require_context()
        memory = PinnedMemory(shape * np.dtype(dtype).itemsize)
        memory.cuda = self
        self.pinned.append(np.ndarray(shape, dtype, memory))
        return self.pinned[-1]

    def mem_alloc(self, nbytes):
        self.require_context()
        if nbytes > self.room:
            raise self.Error("cuMemAlloc failed: out of memory")
        self.room -= nbytes
        self.allocations += 1
        self.memory[self.allocations] = np.zeros(nbytes, np.uint8)
        return Allocation(self, self.allocations)

    def memcpy_htod_async(self, dest, src, stream):
        host, device = self._views(src, dest)
        self.calls.update(uploads=1, bytes_up=host.nbytes)
        stream.queue.append(lambda: np.copyto(device, host))

    def memcpy_dtoh_async(self, dest, src, stream):
        host, device = self._views(dest, src)
        self.calls["downloads"] += 1
        stream.queue.append(lambda: np.copyto(host, device))

    def _views(self, host, allocation):
        self.require_context()
        assert any(host.base is pinned or host is pinned for pinned in self.pinned), "not pinned"
        assert host.flags.c_contiguous, "PyCUDA takes only contiguous buffers"
        assert host.nbytes <= self.memory[int(allocation)].nbytes
        return host.view(np.uint8), self.memory[int(allocation)][: host.nbytes]


class PinnedMemory(bytearray):
    """The `base` of PyCUDA's page-locked arrays."""

    def free(self):
        self.cuda.require_context()
        self.cuda.pinned = [array for array in self.cuda.pinned if array.base is not self]


class Allocation:
    def __init__(self, cuda, address):
        self._cuda, self._address = cuda, address

    def __int__(self):
        return self._address

    def free(self):
        self._cuda.require_context()
        del self._cuda.memory[self._address]


class Runtime:
    def __init__(self, cuda, graphs):
        """`graphs` maps each plan that this GPU can load to what it was compiled from."""
        self._cuda, self._graphs = cuda, graphs
        self.distort = lambda values: values

    def deserialize_cuda_engine(self, serialized_engine):
        self._cuda.require_context()
        graph = self._graphs.get(serialized_engine)
        return graph and ICudaEngine(self._cuda, graph, self.distort)


class ICudaEngine:
    def __init__(self, cuda, graph, distort):
        session = onnxruntime.InferenceSession(Compiler("tensorrt_rtx").prepared(graph))
        self._types = {t.name: t.type for t in session.get_inputs() + session.get_outputs()}
        self._parts = cuda, graph, session, distort

    @property
    def num_io_tensors(self):
        return len(self._types)

    def get_tensor_name(self, index):
        return list(self._types)[index]

    def get_tensor_dtype(self, name):
        return TYPES[self._types[name]]

    def create_execution_context(self):
        return IExecutionContext(*self._parts)


class IExecutionContext:
    def __init__(self, cuda, graph, session, distort):
        cuda.require_context()
        self._cuda, self._graph, self._session, self._distort = cuda, graph, session, distort
        self._shapes, self._addresses = {}, {}
        least = {name: np.zeros(r.least, self._dtype(name)) for name, r in graph.inputs.items()}
        self._least = dict(zip(graph.outputs, session.run(graph.outputs, least), strict=True))

    def set_input_shape(self, name, shape):
        least, _, most = self._graph.inputs[name]
        fits = all(a <= n <= b for a, n, b in zip(least, shape, most, strict=True))
        if fits:
            self._shapes[name] = tuple(shape)
        return fits

    def get_tensor_shape(self, name):
        if name in self._shapes or "passes" not in self._shapes:
            return self._shapes.get(name) or self._least[name].shape
        return (self._shapes["crops"][0], self._shapes["passes"][0], *self._least[name].shape[2:])

    def set_tensor_address(self, name, memory):
        assert type(memory) is int
        self._addresses[name] = memory
        return True

    def execute_async_v3(self, stream_handle):
        self._cuda.require_context()
        self._cuda.calls["launches"] += 1
        shapes = dict(self._shapes)

        def execute():
            inputs = {name: self._tensor(name, shape) for name, shape in shapes.items()}
            outputs = self._session.run(self._graph.outputs, inputs)
            for name, values in zip(self._graph.outputs, outputs, strict=True):
                self._tensor(name, values.shape)[...] = self._distort(values)

        self._cuda.streams[stream_handle].queue.append(execute)
        return True

    def _dtype(self, name):
        return {"crops": np.uint8, "images": np.uint8, "passes": np.int32}.get(name, np.float32)

    def _tensor(self, name, shape):
        memory = self._cuda.memory[self._addresses[name]]
        return memory.view(self._dtype(name))[: np.prod(shape)].reshape(shape)
