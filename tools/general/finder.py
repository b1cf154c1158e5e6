"""`general`'s finder: the network whose maps `uq_perception.model.finders.regions` reads."""

import timm
import torch
from torch import Tensor, nn

from tools.general.pyramid import IMAGENET, conv, doubled
from uq_perception.geometry.ellipses import CODE_LENGTH
from uq_perception.model.manifest import LEAST_REGION, FinderSpec
from uq_perception.training.views import Normaliser, channels_first

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
SPEC = FinderSpec(width=512, height=384, min_score=LEAST_REGION, maps="regions")
MASKS = 3  # of objects, of contacts between them, and of places where one is covered


class RegionFinder(nn.Module):
    """uint8 frames to the logits of `masks` at stride 2, and to `codes` at stride 4."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        net = timm.create_model(BACKBONE, pretrained=pretrained)
        self.normaliser: nn.Module = Normaliser(*IMAGENET)
        # The first layers see most pixels and have least to learn, so they stay as they are.
        self.to_4 = nn.Sequential(net.conv_stem, net.bn1, net.blocks[0]).requires_grad_(False)
        self.to_8, self.to_16, self.to_32 = net.blocks[1:4]
        self.wide = nn.Sequential(*(_Residual(128, step) for step in (1, 2)))
        self.from_32, self.from_16 = conv(128, 96, 1), conv(96, 96, 1)
        self.context = nn.Sequential(*(_Residual(96, step) for step in (2, 1)))
        self.narrow_16, self.from_8, self.merge_8 = conv(96, 64, 1), conv(64, 64, 1), conv(64, 64)
        self.narrow_8, self.from_4 = conv(64, 32, 1), conv(32, 32, 1)
        self.from_pixels, self.merge_4 = conv(3, 32, kernel=4, stride=4), conv(32, 32)
        self.masks = nn.Conv2d(32, 4 * MASKS, 3, padding=1)
        self.masks.bias = nn.Parameter(torch.tensor([-1.5, -4, -4]).repeat_interleave(4))
        self.coarse_codes, self.fine_codes = (nn.Conv2d(n, CODE_LENGTH, 1) for n in (64, 32))
        for layer in self.modules():
            if isinstance(layer, nn.BatchNorm2d):
                layer.momentum = 0.02

    def train(self, mode: bool = True) -> "RegionFinder":
        super().train(mode)
        self.to_4.eval()
        return self

    @torch.no_grad()
    def take_raw_pixels(self) -> None:
        """Once trained. To normalise each channel takes a quarter of the time in INT8."""
        scale, offset = self.normaliser.get_buffer("scale"), self.normaliser.get_buffer("offset")
        for layers in (self.to_4, self.from_pixels):
            weights, norm = layers.get_parameter("0.weight"), layers.get_submodule("1")
            shift = (weights * (offset + scale * _Centred.MIDDLE)).sum(dim=(1, 2, 3))
            norm.get_buffer("running_mean").sub_(shift)
            weights.mul_(scale)
        self.normaliser = _Centred()

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        pixels = self.normaliser(channels_first(images))
        at_4 = self.to_4(pixels)
        at_8 = self.to_8(at_4)
        at_16 = self.to_16(at_8)
        up_32 = self.wide(self.to_32(at_16))
        up_16 = self.context(self.from_16(at_16) + doubled(self.from_32(up_32)))
        up_8 = self.merge_8(self.from_8(at_8) + doubled(self.narrow_16(up_16)))
        details = self.from_4(at_4) + self.from_pixels(pixels)
        up_4 = self.merge_4(details + doubled(self.narrow_8(up_8)))
        return {
            "masks": nn.functional.pixel_shuffle(self.masks(up_4), 2),
            "codes": doubled(self.coarse_codes(up_8)) + self.fine_codes(up_4),
        }


class _Centred(nn.Module):
    MIDDLE = 114

    def forward(self, images: Tensor) -> Tensor:
        return images - self.MIDDLE


class _Residual(nn.Module):
    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()
        self.layer = conv(channels, channels, dilation=dilation)

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.layer(maps)
