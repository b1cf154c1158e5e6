"""Makes a trained ResNet faster: prune the channels inside its blocks, then distil from the whole.

Only a block's inner channels go, so every feature map keeps its meaning. The layer after them is
refitted by least squares (He et al., 2017), which leaves distillation little to mend.
"""

import copy
from collections.abc import Sequence

import torch
from timm.models.resnet import BasicBlock
from torch import Tensor, nn

from uq_perception.errors import UQError
from uq_perception.training.networks import Output, Stages
from uq_perception.training.recipe import Slimming

_MULTIPLE = 16  # of channels, which a CPU's vectors take at once
_RIDGE = 1e-3
_TEMPERATURE = 2.0
_FEATURE_WEIGHT = 10.0
_ROUGH_SHARE = 0.2  # of the crops, for each kind of harm


@torch.no_grad()
def slimmed(network: nn.Module, recipe: Slimming, batches: Sequence[Tensor] = ()) -> nn.Module:
    """A copy with fewer inner channels. Without `batches`, only its shapes are right."""
    slim = copy.deepcopy(network).eval()
    blocks = [layer for layer in slim.modules() if isinstance(layer, BasicBlock)]
    stages = next((layer for layer in slim.modules() if isinstance(layer, Stages)), None)
    if not blocks or stages is None:
        raise UQError("`slim` needs some `stages` of resnet18 or resnet34; set `slim: null`")
    whole, blocks = blocks[: -recipe.blocks], blocks[-recipe.blocks :]
    seen: dict[nn.Module, list[Tensor]] = {block.conv2: [] for block in blocks}
    hooks = [c.register_forward_pre_hook(lambda conv, x: seen[conv].append(x[0])) for c in seen]
    for batch in batches:
        slim(batch)
    for block, hook in zip(blocks, hooks, strict=True):
        hook.remove()
        count = _MULTIPLE * max(1, round(recipe.share * block.conv2.in_channels / _MULTIPLE))
        _prune(block, count, seen[block.conv2])
    if whole:
        stages.freeze_up_to(whole[-1])
    stages.thaw(blocks)
    stages.add_dropout_before(blocks[-1])
    return slim


def _prune(block: BasicBlock, count: int, inner_maps: Sequence[Tensor]) -> None:
    first, norm, second = block.conv1, block.bn1, block.conv2
    kept, weight = torch.arange(count), second.weight[:, :count]
    if inner_maps:
        maps = torch.cat(list(inner_maps))
        effect = maps.std(dim=(0, 2, 3)) * second.weight.transpose(0, 1).flatten(1).norm(dim=1)
        kept = effect.topk(count).indices
        wanted = second(maps)
        weight = _refitted(maps[:, kept], wanted)
        missing = wanted - nn.functional.conv2d(maps[:, kept], weight, padding=1)
        block.bn2.running_mean -= missing.mean(dim=(0, 2, 3))
    first.weight, second.weight = nn.Parameter(first.weight[kept]), nn.Parameter(weight.clone())
    norm.weight, norm.bias = nn.Parameter(norm.weight[kept]), nn.Parameter(norm.bias[kept])
    norm.running_mean, norm.running_var = norm.running_mean[kept], norm.running_var[kept]
    first.out_channels = norm.num_features = second.in_channels = count


def _refitted(maps: Tensor, wanted: Tensor) -> Tensor:
    """The 3 x 3 kernels that best give `wanted`, but for its mean."""
    patches = nn.functional.unfold(maps, 3, padding=1).transpose(1, 2).flatten(0, 1)
    patches = patches - patches.mean(dim=0)
    gram = patches.T @ patches
    gram += _RIDGE * gram.diagonal().mean() * torch.eye(len(gram))
    kernels = torch.linalg.solve(gram, patches.T @ wanted.permute(0, 2, 3, 1).flatten(0, 2))
    return torch.Tensor(kernels.T.reshape(wanted.shape[1], -1, 3, 3))


def roughened(crops: Tensor) -> Tensor:
    """Badly exposed, smeared or mixed, so that the pupil learns where its teacher has doubts."""

    def sometimes(low: float, high: float) -> Tensor:
        chance, share = torch.rand(2, len(crops), 1, 1, 1, device=crops.device)
        return (chance < _ROUGH_SHARE) * (low + (high - low) * share)

    images = crops * sometimes(-0.6, 1.0).exp()
    smeared = torch.stack([images.roll(step, 2) for step in range(-3, 4)]).mean(dim=0)
    images = images.lerp(smeared, sometimes(0.5, 1.0))
    return images.lerp(images.roll(1, 0), sometimes(0.1, 0.5)).clamp(0, 255)


def classifier_mimicry(found: Output, teacher: nn.Module, images: Tensor) -> Tensor:
    """Hinton et al.'s (2015) loss on the logits, and one on the features that novelty rests on.

    The labels are left out: with them, the pupil grows surer than its teacher.
    """
    with torch.no_grad():
        wanted = teacher(images)
    ours, theirs = ((x.logits / _TEMPERATURE).log_softmax(dim=1) for x in (found, wanted))
    divergence = nn.functional.kl_div(ours, theirs, reduction="batchmean", log_target=True)
    apart = 1 - nn.functional.cosine_similarity(found.features, wanted.features).mean()
    return _TEMPERATURE**2 * divergence + _FEATURE_WEIGHT * apart
