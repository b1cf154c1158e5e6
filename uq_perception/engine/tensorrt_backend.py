"""TensorRT on an NVIDIA GPU, through PyCUDA."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from uq_perception.arrays import Array
from uq_perception.engine.backend import Backend, Graph, require
from uq_perception.engine.tensorrt_build import Compiler, read_cached
from uq_perception.errors import BackendUnavailableError, UQError
from uq_perception.io.files import cache_folder


def engine_folder() -> Path:
    return cache_folder() / "engines"


class Gpu:
    """The primary context, which other libraries in the process share."""

    def __init__(self) -> None:
        self.cuda: Any = require("pycuda.driver", "pip install pycuda")
        try:
            self.cuda.init()
            device = self.cuda.Device(0)
            self._context = device.retain_primary_context()
        except self.cuda.Error as error:
            raise BackendUnavailableError(f"no usable GPU ({error}); check nvidia-smi") from None
        self.name = f"{device.name()} {device.compute_capability()}"

    @contextmanager
    def current(self) -> Iterator[None]:
        """A context is current on one thread only, and ROS calls from any."""
        self._context.push()
        try:
            yield
        except self.cuda.Error as error:
            raise UQError(f"the GPU failed: {error}") from None
        finally:
            self._context.pop()


class _Buffer(NamedTuple):
    host: Array  # flat and pinned
    device: Any


class TensorRtRunner:
    """Buffers are allocated once, for the largest shapes. Each call uses the start of them."""

    def __init__(self, gpu: Gpu, trt: Any, runtime: Any, engine: Any, graph: Graph) -> None:
        """The GPU's context must be current."""
        self._gpu = gpu
        self._owners = [engine, runtime]  # which have to outlive the execution context
        self._outputs = graph.outputs
        self._buffers: dict[str, _Buffer] = {}
        self._passes: Array = np.empty(0)
        self._context: Any = None
        self._stream = gpu.cuda.Stream()
        try:
            self._allocate(trt, engine, graph)
        except BaseException:
            self.close()
            raise

    def _allocate(self, trt: Any, engine: Any, graph: Graph) -> None:
        cuda, self._context = self._gpu.cuda, engine.create_execution_context()
        if self._context is None:
            raise UQError("the GPU has too little free memory for the engine")
        for name, shapes in graph.inputs.items():
            self._context.set_input_shape(name, shapes.most)
        for name in map(engine.get_tensor_name, range(engine.num_io_tensors)):
            shape = tuple(self._context.get_tensor_shape(name))
            if min(shape) < 0:
                raise UQError(f"TensorRT cannot tell the shape of {name} before it runs")
            host = cuda.pagelocked_empty(
                math.prod(shape), _numpy_type(trt, engine.get_tensor_dtype(name))
            )
            self._buffers[name] = _Buffer(host, cuda.mem_alloc(host.nbytes))
            if not self._context.set_tensor_address(name, int(self._buffers[name].device)):
                raise UQError(f"TensorRT refuses the buffer for {name}; its log above says why")

    def run(self, inputs: dict[str, Array]) -> dict[str, Array]:
        cuda, results = self._gpu.cuda, {}
        with self._gpu.current():
            for name, values in inputs.items():
                if not self._context.set_input_shape(name, values.shape):
                    raise UQError(f"the engine was not built for {name} of shape {values.shape}")
                host, device = self._buffers[name]
                if name == "passes":  # most calls ask for the first ones, which are still there
                    if np.array_equal(values, self._passes):
                        continue
                    self._passes = values.copy()
                np.copyto(host[: values.size].reshape(values.shape), values)
                cuda.memcpy_htod_async(device, host[: values.size], self._stream)
            if not self._context.execute_async_v3(self._stream.handle):
                raise UQError("TensorRT could not run the engine; its log above says why")
            for name in self._outputs:
                shape = tuple(self._context.get_tensor_shape(name))
                host, device = self._buffers[name]
                cuda.memcpy_dtoh_async(host[: math.prod(shape)], device, self._stream)
                results[name] = host[: math.prod(shape)].reshape(shape)
            self._stream.synchronize()
        return {name: values.copy() for name, values in results.items()}

    def close(self) -> None:
        """PyCUDA frees only on the thread that retained the context, or while it is current."""
        with self._gpu.current():
            self._context = self._stream = None
            while self._owners:
                del self._owners[0]
            while self._buffers:
                host, device = self._buffers.popitem()[1]
                host.base.free()  # type: ignore[union-attr]
                device.free()


def _numpy_type(trt: Any, dtype: Any) -> type:
    """`trt.nptype` of 8.5 needs `np.bool`, which NumPy 1.24 lacks."""
    kinds = trt.DataType
    return {kinds.FLOAT: np.float32, kinds.INT32: np.int32, kinds.UINT8: np.uint8}[dtype]


class TensorRt(Backend):
    name = "tensorrt"
    precisions = ("fp16", "fp32")

    def __init__(self) -> None:
        self._gpu = Gpu()  # first, since it fails fast and TensorRT is slow to import
        self._compiler = Compiler(self.name.replace("-", "_"))

    def load(self, graph: Graph, threads: int) -> TensorRtRunner:
        compiler = self._compiler
        path = compiler.cache_path(graph, self._gpu.name, engine_folder())
        with self._gpu.current():
            runtime = compiler.trt.Runtime(compiler.log)
            cached = read_cached(path)
            engine = runtime.deserialize_cuda_engine(cached) if cached else None
            if engine is None:
                engine = runtime.deserialize_cuda_engine(compiler.build(graph, path))
            if engine is None:
                raise UQError(f"{self.name} cannot load its own engine on {self._gpu.name}")
            return TensorRtRunner(self._gpu, compiler.trt, runtime, engine, graph)


class TensorRtRtx(TensorRt):
    name = "tensorrt-rtx"
