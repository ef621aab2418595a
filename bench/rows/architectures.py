"""Small whole networks of many kinds, with random weights."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from row import given, network


class Function(nn.Module):
    """`function(input, *modules)` as a module."""

    def __init__(self, function: Callable[..., Tensor], *modules: nn.Module) -> None:
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(modules)

    def forward(self, x: Tensor) -> Tensor:
        return self.function(x, *self.parts)


def residual(*layers: nn.Module) -> nn.Module:
    return Function(lambda x, branch: x + branch(x), nn.Sequential(*layers))


def permute(*order: int) -> nn.Module:
    return Function(lambda x: x.permute(order))


def repeat(count: int, make: Callable[[], nn.Module]) -> nn.Module:
    return nn.Sequential(*(make() for _ in range(count)))


def perceptron(width: int, hidden: int, activation: type[nn.Module] = nn.GELU) -> nn.Module:
    return nn.Sequential(nn.Linear(width, hidden), activation(), nn.Linear(hidden, width))


def convolve(inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, 1, groups), nn.BatchNorm2d(outputs))


def unet(inputs: int = 3, width: int = 12, levels: int = 3) -> nn.Module:
    def block(channels: int) -> nn.Module:
        return nn.Sequential(nn.Conv2d(channels, width, 3, padding=1), nn.GroupNorm(4, width), nn.SiLU())

    if levels == 0:
        return block(inputs)
    inner = nn.Sequential(nn.MaxPool2d(2), unet(width, 2 * width, levels - 1), nn.Upsample(None, 2, "bilinear"))
    return nn.Sequential(block(inputs), Function(lambda x, deep: torch.cat([x, deep(x)], 1), inner), block(3 * width))


def convnext() -> nn.Module:
    def block(width: int) -> nn.Module:
        mix = nn.Conv2d(width, width, 7, padding=3, groups=width)
        return residual(
            mix, permute(0, 2, 3, 1), nn.LayerNorm(width), perceptron(width, 4 * width), permute(0, 3, 1, 2)
        )

    stages = [(3, 40, 4), (40, 80, 2), (80, 160, 2)]
    return nn.Sequential(*(nn.Sequential(nn.Conv2d(a, b, step, step), block(b), block(b)) for a, b, step in stages))


def efficientnet() -> nn.Module:
    def block(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Module:
        wide, narrow = 6 * inputs, inputs // 4
        squeeze = [nn.AdaptiveAvgPool2d(1), nn.Conv2d(wide, narrow, 1), nn.SiLU(), nn.Conv2d(narrow, wide, 1)]
        excite = Function(lambda x, gate: x * gate(x).sigmoid(), nn.Sequential(*squeeze))
        layers = [convolve(inputs, wide, 1), nn.SiLU(), convolve(wide, wide, kernel, stride, wide), nn.SiLU(), excite]
        return (residual if stride == 1 else nn.Sequential)(*layers, convolve(wide, outputs, 1))

    blocks = [(16, 24, 3, 2), (24, 24, 3, 1), (24, 40, 5, 2), (40, 40, 5, 1), (40, 80, 3, 2), (80, 80, 5, 1)]
    return nn.Sequential(convolve(3, 16, 3, 2), nn.SiLU(), *(block(*settings) for settings in blocks))


def shufflenet() -> nn.Module:
    def step(x: Tensor, branch: nn.Module) -> Tensor:
        kept, changed = x.chunk(2, 1)
        return torch.cat([kept, branch(changed)], 1).unflatten(1, (2, -1)).transpose(1, 2).flatten(1, 2)

    def block() -> nn.Module:
        layers = [convolve(58, 58, 1), nn.ReLU(), convolve(58, 58, 3, 1, 58), convolve(58, 58, 1), nn.ReLU()]
        return Function(step, nn.Sequential(*layers))

    return nn.Sequential(convolve(3, 24, 3, 2), nn.MaxPool2d(3, 2, 1), convolve(24, 116, 1, 2), repeat(6, block))


def densenet() -> nn.Module:
    def block(width: int) -> nn.Module:
        layers = [nn.BatchNorm2d(width), nn.ReLU(), convolve(width, 48, 1), nn.ReLU(), nn.Conv2d(48, 12, 3, padding=1)]
        return Function(lambda x, grow: torch.cat([x, grow(x)], 1), nn.Sequential(*layers))

    return nn.Sequential(convolve(3, 24, 3), *map(block, range(24, 96, 12)), nn.AvgPool2d(2))


def detector() -> nn.Module:
    def pyramid(x: Tensor, pool: nn.Module, head: nn.Module) -> Tensor:
        maps = [x]
        for _ in range(3):
            maps.append(pool(maps[-1]))
        return head(F.interpolate(torch.cat(maps, 1), scale_factor=2)).flatten(2)

    def decode(x: Tensor) -> Tensor:
        sides = x[:, :64].unflatten(1, (4, 16)).softmax(2) * torch.arange(16.0)[:, None]
        return torch.cat([sides.sum(2), x[:, 64:].sigmoid()], 1).transpose(1, 2)

    stages = [(3, 8), (8, 16), (16, 32), (32, 48)]
    body = (nn.Sequential(convolve(inputs, outputs, 3, 2), nn.SiLU()) for inputs, outputs in stages)
    return nn.Sequential(*body, Function(pyramid, nn.MaxPool2d(5, 1, 2), nn.Conv2d(192, 144, 1)), Function(decode))


def super_resolution() -> nn.Module:
    blocks = repeat(3, lambda: residual(nn.ReflectionPad2d(1), nn.Conv2d(24, 24, 3), nn.PReLU(24)))
    return nn.Sequential(nn.Conv2d(3, 24, 5, padding=2), blocks, nn.Conv2d(24, 27, 3, padding=1), nn.PixelShuffle(3))


def patches(width: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(3, width, 16, 16), nn.Flatten(2), permute(0, 2, 1))


def mixer() -> nn.Module:
    def block() -> nn.Module:
        across = residual(nn.LayerNorm(128), permute(0, 2, 1), perceptron(100, 64), permute(0, 2, 1))
        return nn.Sequential(across, residual(nn.LayerNorm(128), perceptron(128, 512)))

    return nn.Sequential(patches(128), repeat(4, block))


def self_attention(width: int, heads: int) -> nn.Module:
    """With its products written out, as many models have it."""

    def attend(x: Tensor) -> Tensor:
        query, key, value = x.unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
        return ((query @ key.transpose(2, 3) * (width / heads) ** -0.5).softmax(-1) @ value).transpose(1, 2).flatten(2)

    return residual(nn.LayerNorm(width), nn.Linear(width, 3 * width), Function(attend), nn.Linear(width, width))


def swin() -> nn.Module:
    def in_windows(x: Tensor, block: nn.Module) -> Tensor:
        windows = x.roll((-3, -3), (1, 2)).view(4, 7, 4, 7, 48).transpose(1, 2).reshape(16, 49, 48)
        return block(windows).view(4, 4, 7, 7, 48).transpose(1, 2).reshape(x.shape).roll((3, 3), (1, 2))

    def block() -> nn.Module:
        return nn.Sequential(Function(in_windows, self_attention(48, 3)), residual(perceptron(48, 192)))

    return nn.Sequential(nn.Conv2d(3, 48, 4, 4), permute(0, 2, 3, 1), repeat(3, block))


def conformer() -> nn.Module:
    def block() -> nn.Module:
        gate = [nn.LayerNorm(144), permute(0, 2, 1), nn.Conv1d(144, 288, 1), nn.GLU(1)]
        mix = [nn.Conv1d(144, 144, 31, padding=15, groups=144), nn.BatchNorm1d(144), nn.SiLU(), nn.Conv1d(144, 144, 1)]
        feed = residual(nn.LayerNorm(144), perceptron(144, 576, nn.SiLU))
        return nn.Sequential(feed, self_attention(144, 4), residual(*gate, *mix, permute(0, 2, 1)))

    return nn.Sequential(nn.Conv1d(80, 144, 3, 2, 1), permute(0, 2, 1), repeat(3, block), nn.LogSoftmax(-1))


def separator() -> nn.Module:
    def block(dilation: int) -> nn.Module:
        mix = nn.Conv1d(128, 128, 3, 1, dilation, dilation, 128)
        layers = [nn.Conv1d(48, 128, 1), nn.PReLU(), nn.GroupNorm(1, 128), mix, nn.PReLU(), nn.GroupNorm(1, 128)]
        return residual(*layers, nn.Conv1d(128, 48, 1))

    mask = Function(lambda x, blocks: x * blocks(x).sigmoid(), nn.Sequential(*(block(2**level) for level in range(6))))
    return nn.Sequential(nn.Conv1d(1, 48, 16, 8), mask, nn.ConvTranspose1d(48, 1, 16, 8))


def vocoder() -> nn.Module:
    def stage(width: int, factor: int) -> nn.Module:
        blocks = (residual(nn.LeakyReLU(0.1), nn.Conv1d(width, width, 7, 1, 3 * gap, gap)) for gap in (1, 3, 5))
        return nn.Sequential(nn.LeakyReLU(0.1), nn.ConvTranspose1d(2 * width, width, 2 * factor, factor), *blocks)

    stages = [stage(32, 8), stage(16, 8), stage(8, 4)]
    return nn.Sequential(nn.Conv1d(80, 64, 7, padding=3), *stages, nn.Conv1d(8, 1, 7, padding=3), nn.Tanh())


class DecoderStep(nn.Module):
    """One token through a layer with RMS norm, rotary positions, shared keys and a gated perceptron."""

    def __init__(self) -> None:
        super().__init__()
        sizes = [(256, 384), (256, 256), (256, 1408), (704, 256), (256, 2000)]
        self.linears = nn.ModuleList(nn.Linear(*size, bias=False) for size in sizes)

    def forward(self, x: Tensor, angles: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        def normalize(x: Tensor) -> Tensor:
            return x * (x.pow(2).mean(-1, keepdim=True) + 1e-6).rsqrt()

        def rotate(x: Tensor) -> Tensor:
            return x * angles.cos() + torch.cat([-x[..., 16:], x[..., :16]], -1) * angles.sin()

        def extend(past: Tensor, new: Tensor) -> Tensor:
            return torch.cat([past, new], 2)[:, :, None].expand(-1, -1, 4, -1, -1).flatten(1, 2)

        project, merge, widen, narrow, head = self.linears
        query, key, value = project(normalize(x)).view(1, 12, 1, 32).split([8, 2, 2], 1)
        mixed = F.scaled_dot_product_attention(rotate(query), extend(keys, rotate(key)), extend(values, value))
        x = x + merge(mixed.flatten(1))
        gate, signal = widen(normalize(x)).chunk(2, -1)
        return head(normalize(x + narrow(F.silu(gate) * signal)))


def point_cloud() -> nn.Module:
    def edges(x: Tensor) -> Tensor:
        nearest = (2 * x @ x.T - x.square().sum(1)).topk(10).indices
        return torch.cat([x[nearest] - x[:, None], x[:, None].expand(-1, 10, -1)], 2).permute(2, 0, 1)[None]

    return nn.Sequential(Function(edges), convolve(6, 64, 1), nn.LeakyReLU(0.2), Function(lambda x: x.amax(3)))


ROWS = [
    network("U-Net", unet, given(1, 3, 96, 96)),
    network("ConvNeXt", convnext, given(1, 3, 128, 128)),
    network("EfficientNet", efficientnet, given(1, 3, 160, 160)),
    network("ShuffleNet", shufflenet, given(1, 3, 224, 224)),
    network("DenseNet", densenet, given(1, 3, 32, 32)),
    network("detector", detector, given(1, 3, 320, 320)),
    network("super-resolution", super_resolution, given(1, 3, 72, 96)),
    network("MLP-Mixer", mixer, given(1, 3, 160, 160)),
    network("Swin", swin, given(1, 3, 112, 112)),
    network("Conformer", conformer, given(1, 80, 250)),
    network("Conv-TasNet", separator, given(1, 1, 16000)),
    network("vocoder", vocoder, given(1, 80, 40)),
    network("Llama step", DecoderStep, given(1, 256), given(32), *[given(1, 2, 200, 32)] * 2),
    network("point cloud", point_cloud, given(512, 3)),
]
