from pathlib import Path

import numpy as np
import pytest
import torch
from samples import TINY_RECIPE
from torch import nn

from uq_perception.model.store import load_bundle
from uq_perception.training.bundling import rebuild
from uq_perception.training.method import make_method
from uq_perception.training.methods.duq import Duq
from uq_perception.training.recipe import load_recipe


def duq_network(method, settings):
    Path("r.yaml").write_text(
        f"{TINY_RECIPE}method: {method}\n".replace("duq: {", f"duq: {{{settings}")
    )
    return make_method(load_recipe("r.yaml"), 100).network().eval()


@pytest.mark.parametrize(("settings", "std"), [("", 0.3 / 8), ("initial_std: 0.5, ", 0.5)])
def test_the_recipe_sets_duqs_initial_weights(settings, std):
    assert duq_network("duq", settings).embed.weight.std().item() == pytest.approx(std, rel=0.03)


@pytest.mark.parametrize(("settings", "factor"), [("", np.e), ("scale_range: 10, ", 10)])
def test_e_duqs_scale_starts_at_the_length_scale_and_spans_its_range(settings, factor):
    network = duq_network("e-duq", settings)
    for bias, expected in ((0, 0.3), (50, 0.3 * factor), (-50, 0.3 / factor)):
        nn.init.constant_(network.scale.bias, bias)
        scale = network(torch.zeros(1, 3, 16, 16)).extras["aleatoric"]
        assert scale.item() == pytest.approx(expected)


def test_duqs_centroids_end_at_the_class_means_of_the_finished_network(cli, shapes, monkeypatch):
    epoch, finish = [], Duq.finish

    def watched(method, network, batches):
        epoch.extend(batches)
        finish(method, network, epoch)

    monkeypatch.setattr(Duq, "finish", watched)
    options = ("--recipe", shapes / "tiny.yaml", "--out", "bundle", "--method", "duq")
    assert cli("train", shapes, *options).status == 0
    network = rebuild(load_bundle("bundle")).members[0]
    images, labels = (torch.cat(column) for column in zip(*epoch, strict=True))
    assert len(labels) == 320  # the tiny recipe's epoch
    embedded = network.embed(network(images).features).reshape(-1, *network.shape)
    means = [embedded[labels == label, label].mean(dim=0) for label in range(network.shape[0])]
    torch.testing.assert_close(network.sums / network.counts, torch.stack(means), atol=2e-3, rtol=0)


def test_a_class_that_the_last_epoch_lacks_keeps_its_centroid():
    network = duq_network("duq", "")
    before = network.sums.clone()
    network.settle_centroids([(torch.rand(2, 3, 16, 16), torch.tensor([7, 100]))])  # 100 is unknown
    assert (network.sums != before).any(dim=1).nonzero().tolist() == [[7]]
