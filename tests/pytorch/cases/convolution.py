"""Random settings, at sizes that reach every convolution kernel, and the layers that share their code."""

from collections.abc import Iterator
from random import choice, randint

import torch
from case import call, layer

LONGEST = {1: 80, 2: 13, 3: 6}


def feature_map(rank: int, channels: int) -> torch.Tensor:
    batch = choice([[], [1], [2]])
    return torch.randn(*batch, channels, *(randint(4, LONGEST[rank]) for _ in range(rank)))


def sizes(count: int, least: int, most: int) -> int | tuple[int, ...]:
    return choice([randint(least, most), tuple(randint(least, most) for _ in range(count))])


def convolutions(rank: int) -> Iterator[object]:
    groups = choice([1, 1, 2, 3, 9])
    inputs, outputs = groups * choice([1, 1, 2, 5]), groups * choice([1, 1, 2, 3, 9])
    x = feature_map(rank, inputs)
    shape = (inputs, outputs, choice([1, 3, sizes(rank, 1, 4)]))
    shared = {"dilation": choice([1, sizes(rank, 1, 2)]), "groups": groups, "bias": choice([True, False])}
    stride = choice([1, sizes(rank, 1, 3)])
    mode = choice(["zeros", "zeros", "reflect", "replicate", "circular"])

    yield layer(f"Conv{rank}d", *shape, stride, sizes(rank, 0, 3), padding_mode=mode, **shared).forward(x)
    yield layer(f"Conv{rank}d", *shape, padding="same", padding_mode=mode, **shared).forward(x)
    yield layer(f"ConvTranspose{rank}d", *shape, stride, sizes(rank, 0, 1), **shared).forward(x)
    yield layer(f"ConvTranspose{rank}d", *shape, 2, 1, sizes(rank, 0, 1), **shared).forward(x)


def depthwise() -> Iterator[object]:
    for name in ("Conv2d", "ConvTranspose2d"):
        for kernel, stride, padding in torch.cartesian_prod(*map(torch.tensor, ([3, 5], [1, 2], [0, 1, 2]))).tolist():
            channels = choice([3, 8, 13])
            x = torch.randn(2, channels, 7, choice([11, 12]))
            yield layer(name, channels, channels, kernel, stride, padding, groups=channels).forward(x)


def patches() -> Iterator[object]:
    x = feature_map(2, choice([1, 3, 8]))
    settings = (sizes(2, 1, 2), sizes(2, 1, 2), sizes(2, 0, 2), sizes(2, 1, 3))
    yield layer("Unfold", *settings).forward(x)
    yield layer("Fold", tuple(x.shape[-2:]), *settings).forward(torch.nn.functional.unfold(x, *settings))


def cases() -> Iterator[object]:
    for rank in LONGEST:
        for _ in range(20):
            yield from convolutions(rank)
        for kind in ("Zero", "Reflection", "Replication"):
            yield layer(f"{kind}Pad{rank}d", sizes(2 * rank, -1, 3)).forward(feature_map(rank, 5))
        yield layer(f"CircularPad{rank}d", sizes(2 * rank, 0, 3)).forward(feature_map(rank, 5))
        yield layer(f"ConstantPad{rank}d", sizes(2 * rank, -1, 3), 1.5).forward(feature_map(rank, 5))

    yield from depthwise()
    for _ in range(10):
        yield from patches()

    x = torch.randn(1, 2, 4, 5)
    for output_size in ([7, 9], [8, 10], [1, 3, 8, 9], [9, 9], [8]):
        yield layer("ConvTranspose2d", 2, 3, 3, 2, 1).forward(x, output_size)
    for transposed in (False, True):
        weight = torch.randn(2, 2, 2, 3)
        yield call("torch.convolution", x, weight, torch.randn(2), [2, 1], [1, 0], [1, 1], transposed, [0, 0], 1)
