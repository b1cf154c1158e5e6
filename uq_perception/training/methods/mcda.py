"""MC dropout with a predicted noise on the logits (Kendall and Gal, 2017).

The loss is cross-entropy plus -log mean_t softmax(logits + sigma * noise_t)[label].
"""

import math

import torch
from torch import Tensor, nn

from uq_perception.training.method import Method
from uq_perception.training.networks import Classifier, Output, make_body

_NOISE_SAMPLES = 25


class NoisyClassifier(Classifier):
    def __init__(self, body: nn.Module, width: int, outputs: int) -> None:
        super().__init__(body, width, outputs)
        self.noise = nn.Linear(width, 1)

    def forward(self, images: Tensor) -> Output:
        logits, features, _ = super().forward(images)
        sigma = nn.functional.softplus(self.noise(features))[:, 0]
        return Output(logits, features, {"aleatoric": sigma})


def sampled_loss(logits: Tensor, sigma: Tensor, labels: Tensor) -> Tensor:
    noise = torch.randn(_NOISE_SAMPLES, *logits.shape, device=logits.device)
    log_probabilities = (logits + sigma[:, None] * noise).log_softmax(dim=2)
    log_mean = log_probabilities.logsumexp(dim=0) - math.log(_NOISE_SAMPLES)
    return nn.functional.nll_loss(log_mean, labels)


class AleatoricDropout(Method):
    run_name = "mcda"
    drops = True

    def network(self) -> nn.Module:
        return NoisyClassifier(*make_body(self.recipe.network, self.recipe.crop.size), self.outputs)

    def loss(self, network: nn.Module, images: Tensor, labels: Tensor, examples: int) -> Tensor:
        logits, _, extras = network(images)
        plain = nn.functional.cross_entropy(logits, labels)
        return plain + sampled_loss(logits, extras["aleatoric"], labels)


METHOD = AleatoricDropout
