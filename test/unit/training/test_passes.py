import numpy as np
import pytest
import torch
from torch import nn

from uq_perception.engine.engine import Engine
from uq_perception.engine.openvino_backend import OpenVino
from uq_perception.model.store import load_bundle
from uq_perception.training.bundling import rebuild
from uq_perception.training.export import run_module, with_int8_tolerance
from uq_perception.training.networks import Classifier
from uq_perception.training.passes import PassGraph, bank_dropout
from uq_perception.training.recipe import Views
from uq_perception.training.views import Normaliser, draw_views


class Residual(nn.Sequential):
    def forward(self, maps):
        return maps + super().forward(maps)


def graph_around(*layers):
    rng = np.random.default_rng(0)
    body = nn.Sequential(nn.Conv2d(3, 16, 3), *layers, nn.AdaptiveAvgPool2d(1), nn.Flatten())
    network = Classifier(body, 16, 2)
    bank_dropout(network, 6, rng)
    views, normaliser = draw_views(Views(), 2, rng), Normaliser((0.5,) * 3, (0.2,) * 3)
    return PassGraph([network], normaliser, views, size=8, classes=2, passes=6)


@pytest.mark.parametrize(
    ("layer", "stems"), [(nn.Dropout2d(0.5), 2), (Residual(nn.Dropout2d(0.5)), 6)]
)
def test_a_stem_runs_once_for_each_view_unless_a_skip_goes_around_the_dropout(layer, stems):
    graph, rows = graph_around(layer), []
    graph.members[0].body[0].register_forward_hook(lambda _, __, maps: rows.append(len(maps)))
    outputs = graph(torch.randint(256, (3, 8, 8, 3), dtype=torch.uint8), torch.arange(6).int())
    assert rows == [3 * stems]
    assert len(outputs["features"].flatten(0, 1).unique(dim=0)) == 3 * 6


@pytest.mark.parametrize("backend", ["onnxruntime", "openvino"])
def test_any_choice_of_passes_gives_what_unshared_passes_give(backend):
    bundle = load_bundle("stations")
    crops = np.random.default_rng(0).integers(256, size=(2, 80, 80, 3), dtype=np.uint8)
    graph, engine = rebuild(bundle), Engine(bundle, backend, "fp32")
    assert graph.shares_stems
    graph.shares_stems = False
    expected = run_module(graph, {"crops": crops, "passes": np.arange(15, dtype=np.int32)})
    for passes in ([7], [14, 4, 9], [5, 1, 2, 3, 9], [0, 5, 10, 3, 3, 8], range(15)):
        for name, found in engine.classify(crops, np.array(passes)).items():
            np.testing.assert_allclose(found, expected[name][:, list(passes)], atol=1e-4, rtol=1e-4)


def test_int8_is_left_out_where_the_cpu_backend_gets_it_wrong(monkeypatch, warnings_logged):
    bundle, load = load_bundle("stations"), OpenVino.load
    assert with_int8_tolerance(bundle).has_int8

    def load_faulty(backend, graph, threads):
        runner = load(backend, graph, threads)
        run = runner.run
        runner.run = lambda inputs: {name: 3 * values for name, values in run(inputs).items()}
        return runner

    monkeypatch.setattr(OpenVino, "load", load_faulty)
    assert not any("int8" in name for name in with_int8_tolerance(bundle).files)
    assert "FP32 only" in warnings_logged[0]
