"""The body of `general`'s finder and outliner: MobileNetV3, with its coarse maps led back up."""

import timm
from torch import Tensor, nn

from uq_perception.training.views import Normaliser, channels_first

BACKBONE = "mobilenetv3_large_100.ra_in1k"
IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CHANNELS = 64
_CONTEXT_CHANNELS = 96


def conv(
    inputs: int, outputs: int, kernel: int = 3, dilation: int = 1, stride: int = 1
) -> nn.Module:
    padding = dilation * (kernel // 2) * (stride == 1)
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def doubled(maps: Tensor) -> Tensor:
    return nn.functional.interpolate(maps, scale_factor=2)


class Pyramid(nn.Module):
    """From uint8 images to: the normalised images, edges at stride 4, and shapes at stride 8."""

    def __init__(self, height: int, pretrained: bool) -> None:
        super().__init__()
        net = timm.create_model(BACKBONE, pretrained=pretrained)
        self.normaliser, self._rows = Normaliser(*IMAGENET), height // 16
        # The first layers see most pixels and have least to learn, so they stay as they are.
        self.to_4 = nn.Sequential(net.conv_stem, net.bn1, *net.blocks[:2]).requires_grad_(False)
        self.to_8, self.to_16, self.to_32 = net.blocks[2], net.blocks[3:5], net.blocks[5]
        self.from_32, self.from_16 = conv(160, _CONTEXT_CHANNELS), conv(112, _CONTEXT_CHANNELS, 1)
        self.context = nn.ModuleList(
            conv(_CONTEXT_CHANNELS, _CONTEXT_CHANNELS, dilation=step) for step in (2, 4, 1)
        )
        self.narrow, self.from_8 = conv(_CONTEXT_CHANNELS, CHANNELS, 1), conv(40, CHANNELS, 1)
        self.merge = conv(CHANNELS, CHANNELS)

    def train(self, mode: bool = True) -> "Pyramid":
        super().train(mode)
        self.to_4.eval()
        return self

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        pixels = self.normaliser(channels_first(images))
        at_4 = self.to_4(pixels)
        at_8 = self.to_8(at_4)
        at_16 = self.to_16(at_8)
        context = self.from_16(at_16) + doubled(self.from_32(self.to_32(at_16)))[:, :, : self._rows]
        for layer in self.context:
            context = context + layer(context)
        return pixels, at_4, self.merge(self.from_8(at_8) + doubled(self.narrow(context)))
