"""Bodies: modules from normalised images to feature vectors, with dropout inside."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import timm
import torch
from torch import Tensor, nn

from uq_perception.errors import UQError, suggest
from uq_perception.model.croppers.window import PATCH
from uq_perception.training import dinov2, paper_networks
from uq_perception.training.recipe import NetworkRecipe

OWN_NETWORKS: dict[str, Callable[[int, float, float], nn.Module]] = {
    "vgg16-study": paper_networks.vgg16,
    "wide-resnet-28-8": paper_networks.wide_resnet_28_8,
    "mini-xception": paper_networks.mini_xception,
    "duq-cnn": paper_networks.duq_cnn,
}


class Output(NamedTuple):
    logits: Tensor  # batch x classes, and one more for "unknown" where decoys are trained on
    features: Tensor  # batch x width
    extras: dict[str, Tensor]  # the engine contract's optional outputs, each of length batch


class Classifier(nn.Module):
    def __init__(self, body: nn.Module, width: int, outputs: int) -> None:
        super().__init__()
        self.body = body
        self.head = nn.Linear(width, outputs)

    def forward(self, images: Tensor) -> Output:
        features = self.body(images)
        return Output(self.head(features), features, {})


class Stages(nn.Module):
    """A timm backbone's first stages, with channel-wise dropout after each, as a feature map."""

    def __init__(self, recipe: NetworkRecipe) -> None:
        super().__init__()
        stages = _create(recipe, pretrained=False, features_only=True).feature_info.get_dicts()
        stages = [stage for stage in stages if stage["reduction"] >= 4][: recipe.stages or None]
        self.backbone = _create(
            recipe, recipe.pretrained, features_only=True, out_indices=[stages[-1]["index"]]
        )
        self.channels: int = stages[-1]["num_chs"]
        self.stride: int = stages[-1]["reduction"]
        paths = [self._path(stage["module"]) for stage in stages]
        self._frozen: list[nn.Module] = []
        self._rate = recipe.dropout
        if recipe.frozen_stages:
            self.freeze_up_to(self.backbone.get_submodule(paths[: recipe.frozen_stages][-1]))
        for path in paths if recipe.dropout else ():
            stage = self.backbone.get_submodule(path)
            self.backbone.set_submodule(path, nn.Sequential(stage, nn.Dropout2d(recipe.dropout)))

    def _path(self, name: str) -> str:
        return name if name in dict(self.backbone.named_modules()) else name.replace(".", "_")

    def freeze_up_to(self, last: nn.Module) -> None:
        modules = list(self.backbone.modules())
        end = modules.index(list(last.modules())[-1]) + 1
        self._frozen = [module for module in modules[:end] if not list(module.children())]
        for module in self._frozen:
            module.requires_grad_(False)

    def thaw(self, blocks: Sequence[nn.Module]) -> None:
        thawed = set(nn.ModuleList(blocks).requires_grad_(True).modules())
        self._frozen = [module for module in self._frozen if module not in thawed]

    def add_dropout_before(self, block: nn.Module) -> None:
        """Passes that part only at the last block share nearly all their work."""
        path = next(name for name, module in self.named_modules() if module is block)
        if self._rate:
            self.set_submodule(path, nn.Sequential(nn.Dropout2d(self._rate), block))

    def train(self, mode: bool = True) -> "Stages":
        super().train(mode)
        for module in self._frozen:
            module.eval()
        return self

    def forward(self, images: Tensor) -> Tensor:
        maps: list[Tensor] = self.backbone(images)
        return maps[-1]


def make_body(recipe: NetworkRecipe, size: int) -> tuple[nn.Module, int]:
    """The body, and the width of its features for `size` x `size` images."""
    body: nn.Module
    channels = len(recipe.mean)
    if recipe.name in OWN_NETWORKS:
        body = OWN_NETWORKS[recipe.name](channels, recipe.width, recipe.dropout)
    elif recipe.name == "general":
        if size % PATCH:
            raise UQError(f"general needs a crop.size that is a multiple of {PATCH}")
        backbone = recipe.model_copy(update={"name": dinov2.BACKBONE})
        vit = _create(backbone, recipe.pretrained, img_size=size)
        body = dinov2.FineTuned(vit, recipe.frozen_stages, recipe.dropout)
    elif recipe.stages:
        body = nn.Sequential(Stages(recipe), nn.AdaptiveAvgPool2d(1), nn.Flatten())
    else:
        whole = _create(recipe, recipe.pretrained, num_classes=0)
        body = nn.Sequential(whole, nn.Dropout(recipe.dropout))
    try:
        with torch.no_grad():
            width = body.eval()(torch.zeros(2, channels, size, size)).shape[1]
    except (RuntimeError, AssertionError) as error:
        raise UQError(f"{recipe.name} cannot take crop.size {size}: {error}") from None
    return body, width


def _create(recipe: NetworkRecipe, pretrained: bool, **options: Any) -> Any:
    if not timm.is_model(recipe.name):
        known = ["general", *OWN_NETWORKS, *timm.list_models()]
        hint = suggest(recipe.name, known)
        raise UQError(f"no network '{recipe.name}'; {hint[:200]}")
    try:
        return timm.create_model(
            recipe.name, pretrained=pretrained, in_chans=len(recipe.mean), **options
        )
    except OSError as error:
        raise UQError(
            f"cannot download the weights of {recipe.name} ({type(error).__name__}); connect to "
            "huggingface.co once, or set `network: {pretrained: false}` in a recipe"
        ) from None
