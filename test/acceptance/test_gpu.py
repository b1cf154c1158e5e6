"""On a real GPU. It imports neither PyTorch nor TensorRT-RTX, so a Jetson can run it."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from uq_perception.engine.engine import Engine, graphs_of
from uq_perception.errors import BackendUnavailableError
from uq_perception.model.store import REFERENCE, load_bundle


@pytest.mark.gpu
@pytest.mark.parametrize("precision", ["fp32", "fp16"])
@pytest.mark.parametrize("backend", ["tensorrt", "tensorrt-rtx"])
@pytest.mark.parametrize("model", ["general", "stations"])
def test_engines_give_what_pytorch_gave_in_chunks_and_from_another_thread(
    model, backend, precision
):
    bundle = load_bundle(model)
    try:
        engine = Engine(bundle, backend, precision)
    except BackendUnavailableError as error:
        pytest.skip(str(error))
    for graph in graphs_of(bundle, precision):
        engine.load(graph.name)  # which holds it to the bundle's reference
    reference, copies = bundle.arrays(REFERENCE), 9
    crops, passes = np.tile(reference["classifier.crops"], (copies, 1, 1, 1)), np.arange(2, 6)
    with ThreadPoolExecutor(1) as other_thread:
        found = other_thread.submit(engine.classify, crops, passes).result()
    engine.close()
    for name, values in found.items():
        expected = np.concatenate([reference[f"classifier.{name}"][:, passes]] * copies)
        error = np.linalg.norm(values - expected) / np.linalg.norm(expected)
        assert error <= bundle.manifest.tolerances[precision]
