"""DINOv2-small (Oquab et al., 2023), `general`'s backbone, in operators that TensorRT 8.5 has."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

BACKBONE = "vit_small_patch14_dinov2.lvd142m"
WIDTH = 384
_HEADS, _BLOCKS_IN_A_STAGE = 6, 3


def embedded(vit: Any, images: Tensor) -> Tensor:
    """The class token, and one for each patch."""
    patches = vit.patch_embed.proj(images).flatten(2).transpose(1, 2)
    first = vit.cls_token.expand(patches.shape[0], -1, -1)
    tokens: Tensor = torch.cat([first, patches], dim=1) + vit.pos_embed
    return tokens


def attended(block: Any, tokens: Tensor) -> Tensor:
    """The first half of one block."""
    count, depth = int(tokens.shape[1]), WIDTH // _HEADS
    qkv = block.attn.qkv(block.norm1(tokens)).reshape(-1, count, 3, _HEADS, depth)
    queries, keys, values = qkv.permute(2, 0, 3, 1, 4).unbind(0)
    attention = (queries * depth**-0.5 @ keys.transpose(2, 3)).softmax(dim=3)
    mixed = (attention @ values).transpose(1, 2).reshape(-1, count, WIDTH)
    result: Tensor = tokens + block.ls1(block.attn.proj(mixed))
    return result


def through(
    block: Any, tokens: Tensor, dropout: Callable[[Tensor], Tensor] | None = None
) -> Tensor:
    """One block. Its tokens share one dropout mask, since masks of their own would average out."""
    tokens = attended(block, tokens)
    hidden = block.mlp.act(block.mlp.fc1(block.norm2(tokens)))
    if dropout:
        hidden = hidden * dropout(hidden[:, :1] * 0 + 1)
    result: Tensor = tokens + block.ls2(block.mlp.fc2(hidden))
    return result


class FineTuned(nn.Module):
    """As a body for `train`. Three blocks count as a stage, and each that learns has dropout."""

    def __init__(self, vit: Any, frozen_stages: int, dropout: float) -> None:
        super().__init__()
        self.vit, self._frozen = vit, frozen_stages * _BLOCKS_IN_A_STAGE
        if self._frozen:
            vit.requires_grad_(False)
            nn.ModuleList([*vit.blocks[self._frozen :], vit.norm]).requires_grad_(True)
        self.dropouts = nn.ModuleList(nn.Dropout(dropout) for _ in vit.blocks[self._frozen :])

    def forward(self, images: Tensor) -> Tensor:
        tokens = embedded(self.vit, images)
        dropouts = [*[None] * self._frozen, *self.dropouts]
        for block, dropout in zip(self.vit.blocks, dropouts, strict=False):
            tokens = through(block, tokens, dropout)
        tokens = self.vit.norm(tokens)
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1)
