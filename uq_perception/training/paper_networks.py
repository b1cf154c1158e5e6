"""The bodies of the two reports. `width` scales every layer; `dropout` is the rate inside.

Manivannan (2020), section 4.2, and van Amersfoort et al. (2020).
"""

from torch import Tensor, nn


class _Residual(nn.Module):
    def __init__(self, branch: nn.Module, shortcut: nn.Module) -> None:
        super().__init__()
        self.branch, self.shortcut = branch, shortcut

    def forward(self, maps: Tensor) -> Tensor:
        total: Tensor = self.branch(maps) + self.shortcut(maps)
        return total


def _conv(inputs: int, outputs: int, stride: int = 1, padding: int = 1) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, padding, bias=False)
    return [convolution, nn.BatchNorm2d(outputs), nn.ReLU()]


def _pooled_conv(inputs: int, outputs: int, padding: int = 1) -> list[nn.Module]:
    """Pooling before the ReLU gives the same values, for a quarter of its work."""
    *linear, relu = _conv(inputs, outputs, padding=padding)
    return [*linear, nn.MaxPool2d(2), relu]


def _scaled(width: float, *channels: int) -> list[int]:
    return [max(4, round(count * width)) for count in channels]


def vgg16(channels: int, width: float, dropout: float) -> nn.Module:
    """The study has a rate of 0.2 between convolutions, and 0.5 after the dense layers."""
    layers: list[nn.Module] = []
    inputs = channels
    for outputs, depth in zip(_scaled(width, 64, 128, 256, 512, 512), (2, 2, 3, 3, 3), strict=True):
        for index in range(depth):
            layers += _conv(inputs, outputs)
            layers.append(nn.Dropout(dropout) if index < depth - 1 else nn.MaxPool2d(2))
            inputs = outputs
    layers += [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    for _ in range(2):
        layers += [nn.Linear(inputs, inputs), nn.ReLU(), nn.Dropout(min(2.5 * dropout, 0.5))]
    return nn.Sequential(*layers)


def wide_resnet_28_8(channels: int, width: float, dropout: float) -> nn.Module:
    inputs = 16
    layers: list[nn.Module] = [nn.Conv2d(channels, inputs, 3, padding=1, bias=False)]
    for group, outputs in enumerate(_scaled(width, 128, 256, 512)):
        for block in range(4):
            stride = 2 if group and not block else 1
            branch = nn.Sequential(
                nn.BatchNorm2d(inputs),
                nn.ReLU(),
                *_conv(inputs, outputs, stride),
                nn.Dropout(dropout),
                nn.Conv2d(outputs, outputs, 3, padding=1, bias=False),
            )
            shortcut = nn.Identity() if block else nn.Conv2d(inputs, outputs, 1, stride)
            layers.append(_Residual(branch, shortcut))
            inputs = outputs
    layers += [nn.BatchNorm2d(inputs), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    return nn.Sequential(*layers)


def mini_xception(channels: int, width: float, dropout: float) -> nn.Module:
    """Three blocks of three separable convolutions. The channel counts are ours."""
    inputs, *blocks = _scaled(width, 32, 64, 128, 256)
    layers = _conv(channels, inputs, stride=2)
    for outputs in blocks:
        branch: list[nn.Module] = []
        for index in range(3):
            branch += [
                nn.Conv2d(outputs if index else inputs, outputs, 1, bias=False),
                nn.Conv2d(outputs, outputs, 3, padding=1, groups=outputs, bias=False),
                nn.BatchNorm2d(outputs),
                nn.ReLU(),
            ]
        branch += [nn.MaxPool2d(3, 2, padding=1), nn.Dropout(dropout)]
        layers.append(_Residual(nn.Sequential(*branch), nn.Conv2d(inputs, outputs, 1, 2)))
        inputs = outputs
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten())


def duq_cnn(channels: int, width: float, dropout: float) -> nn.Module:
    """For 28-pixel images. The paper has no dropout here."""
    first, second, third, features = _scaled(width, 64, 128, 128, 256)
    return nn.Sequential(
        *_pooled_conv(channels, first),
        *_pooled_conv(first, second),
        *_pooled_conv(second, third, padding=0),
        nn.Flatten(),
        nn.Dropout(dropout),
        nn.Linear(4 * third, features),
        nn.ReLU(),
    )
