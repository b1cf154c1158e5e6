from pathlib import Path

import pytest
import torch

from uq_perception.errors import UQError
from uq_perception.model.store import load_bundle
from uq_perception.training.bundling import rebuild
from uq_perception.training.passes import BankedDropout, replace_layers
from uq_perception.training.recipe import Slimming
from uq_perception.training.slimming import slimmed
from uq_perception.training.views import channels_first


def weights_in(network):
    return sum(parameter.numel() for parameter in network.parameters())


def test_the_refit_keeps_features_nearer_than_cutting_channels_does(rendered):
    graph = rebuild(load_bundle("stations"))
    crops = torch.tensor(rendered.image).unfold(0, 80, 80).unfold(1, 80, 80).flatten(0, 1)
    images = graph.normaliser(channels_first(crops.permute(0, 2, 3, 1)))
    whole = graph.members[0].body
    replace_layers(whole, lambda m: torch.nn.Identity() if isinstance(m, BankedDropout) else None)
    with torch.no_grad():
        cut, refitted = (
            (
                slimmed(whole, Slimming(share=0.5), batches).eval()(images[::2])
                - whole(images[::2])
            ).norm()
            for batches in ((), [images[1::2]])
        )
    assert refitted < cut
    assert weights_in(slimmed(whole, Slimming(share=0.5))) < 0.55 * weights_in(whole)


def test_only_a_resnet_can_be_slimmed():
    with pytest.raises(UQError, match="slim: null"):
        slimmed(torch.nn.Conv2d(3, 8, 3), Slimming(share=0.5))


def test_a_slim_recipe_learns_and_its_bundle_can_be_rebuilt(cli, shapes):
    Path("slim.yaml").write_text(
        "examples: plain\nint8: false\npasses: 6\npasses_per_view: 3\ncrop: {size: 32}\n"
        "network: {stages: 2, pretrained: false, frozen_stages: 0}\n"
        "schedule: {epochs: 3, epoch_size: 640}\nslim: {share: 0.25, blocks: 3, epochs: 2}"
    )
    done = cli("train", shapes, "--out", "bundle", "--recipe", "slim.yaml")
    assert done.status == 0, done.err
    (figures,) = cli("evaluate", shapes, "--model", "bundle", "--json").json
    assert figures["accuracy"]["share"] >= 0.9  # guessing names a third
    widths = [
        m.out_channels for n, m in rebuild(load_bundle("bundle")).named_modules() if "conv1" in n
    ]
    assert widths == [64, 64, 16, 32, 32]
